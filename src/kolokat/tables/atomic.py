"""Write a file atomically: it is either the earlier one or the complete new one."""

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
            raise UsageError("tables.is-folder", path=path)
        if not target.parent.is_dir():
            raise UsageError("tables.no-folder", path=path, folder=target.parent)
        if target.exists() and not os.access(target, os.W_OK):
            raise UsageError("tables.read-only", path=path)
        if not _is_special(Path(path)) and not os.access(target.parent, os.W_OK):
            raise UsageError("tables.read-only-folder", path=path, folder=target.parent)
        if sys.platform == "win32" and target.is_file():
            target.open("r+b").close()  # Excel locks what it shows
    except OSError as error:
        code = "tables.locked" if isinstance(error, PermissionError) else "tables.bad-path"
        raise UsageError(code, path=path, cause=error.strerror) from error


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a stream whose content replaces `path` when the block ends well, and is discarded otherwise.

    A symbolic link is followed, and an earlier file's permissions are kept.
    """
    check_writable(path)
    try:
        with Path(path).open("wb") if _is_special(Path(path)) else _replacing(Path(os.path.realpath(path))) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError("tables.write-failed", path=path, cause=error.strerror or str(error)) from error


def _is_special(path: Path) -> bool:
    """A device or named pipe is written to, never replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    """A temporary file is named after its machine and process, so that one left by a killed run can be removed."""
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
