"""Writing a file so that it is either the earlier one or the complete new one."""

import os
import platform
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kolokat.errors import InputError, UsageError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a path at which `atomic_write` would fail, before the work that fills it."""
    target = Path(os.path.realpath(path))
    try:
        if target.is_dir():
            raise UsageError(f"{path}: is a folder; name a file in it")
        if not target.parent.is_dir():
            raise UsageError(f"{path}: the folder {target.parent} does not exist; create it or choose another")
        if target.exists() and not os.access(target, os.W_OK):
            raise UsageError(f"{path}: the file is read-only; choose another name")
        if not _is_special(Path(path)) and not os.access(target.parent, os.W_OK):
            raise UsageError(f"{path}: you may not write in {target.parent}; choose another folder")
        if sys.platform == "win32" and target.is_file():
            target.open("r+b").close()  # Excel locks what it shows
    except OSError as error:
        remedy = "close it in other programs, or " * isinstance(error, PermissionError)
        raise UsageError(f"{path}: cannot be written ({error.strerror}); {remedy}choose another name") from error


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` when the block ends well, and is discarded otherwise.

    A symbolic link is followed, and an earlier file's permissions are kept.
    """
    check_writable(path)
    try:
        with Path(path).open("wb") if _is_special(Path(path)) else _replacing(Path(os.path.realpath(path))) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror or error}); "
            "check that the disk has room and that no other program has the file open"
        ) from error


def _is_special(path: Path) -> bool:
    """A device or named pipe is written to, never replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    """A draft's name holds its machine and process, so that one left by a killed run can be told and removed."""
    prefix = f".kolokat-{zlib.crc32(platform.node().encode()):x}-"
    for stale in target.parent.glob(f"{prefix}*.tmp"):
        import psutil

        with suppress(OSError, ValueError, OverflowError):
            if not psutil.pid_exists(int(stale.name.split("-")[2])):
                stale.unlink()
    draft = target.with_name(f"{prefix}{os.getpid()}-{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
