"""Write documents' text to a stream, a file or a folder."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from kolokat.api.base import StrPath
from kolokat.errors import UsageError
from kolokat.runtime.paths import disk_errors, portable_name
from kolokat.tables.atomic import atomic_write, check_writable
from kolokat.tables.write import EXTENSIONS

# Each document's number and a part of its text, in order.
Parts = Iterable[tuple[int, bytes]]

_NOT_TEXT = (*EXTENSIONS, ".docx", ".odt", ".pdf", ".epub", ".gz", ".xz", ".zip")
_MAX_NAME_BYTES = 200


def check_text_output(target: StrPath | BinaryIO) -> None:
    """Refuse a target that cannot be used, before the work that fills it."""
    if not isinstance(target, str | os.PathLike):
        return
    if not _is_folder(target):
        check_writable(target)
        if Path(target).suffix.lower() in _NOT_TEXT:
            raise UsageError("inputs.not-text-output", path=target)
    elif not os.path.lexists(Path(target)):
        check_writable(Path(target))
    elif not Path(target).is_dir() or not os.access(target, os.R_OK | os.W_OK) or any(Path(target).iterdir()):
        raise UsageError("inputs.folder-not-empty", path=target)


def write_documents(parts: Parts, names: Sequence[str], target: StrPath | BinaryIO) -> None:
    if not isinstance(target, str | os.PathLike):
        _write_stream(parts, len(names), target)
    elif _is_folder(target):
        _write_folder(parts, names, Path(target))
    else:
        with atomic_write(target) as stream:
            _write_stream(parts, len(names), stream)


def _is_folder(path: StrPath) -> bool:
    return os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path)  # noqa: PTH112 (Path raises on long names)


def _write_stream(parts: Parts, documents: int, stream: BinaryIO) -> None:
    """Where there are several documents, each ends in a line break, so that rows of a table stay lines."""
    current, ended = 0, False
    for document, part in parts:
        if document > current:
            stream.write(b"\n" * (document - current - ended))
            current, ended = document, False
        stream.write(part)
        ended = part.endswith(b"\n") if part else ended
    if documents > 1:
        stream.write(b"\n" * (documents - current - ended))


def _write_folder(parts: Parts, names: Sequence[str], folder: Path) -> None:
    """The files appear when all are complete."""
    paths, exists = _file_names(names), folder.exists()
    with (
        disk_errors(folder),
        TemporaryDirectory(prefix=".kolokat-", dir=folder if exists else folder.parent) as scratch,
    ):
        draft = Path(scratch, "draft")
        draft.mkdir()
        for path in paths:
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).touch(exist_ok=False)
        for document, part in parts:
            with (draft / paths[document]).open("ab") as file:
                file.write(part)
        for entry in list(draft.iterdir()) if exists else [draft]:
            entry.rename(folder / entry.relative_to(draft))


def _file_names(names: Sequence[str]) -> list[Path]:
    """Distinct paths that keep the documents' folders, below the one that they share, and never lead outside."""
    steps = [[_safe(step) for step in re.split(r"[/\\]", name) if step.strip(". ")] or ["_"] for name in names]
    shared = len(os.path.commonprefix([each[:-1] for each in steps]))  # noqa: RUF071 (lists of steps)
    taken = {_key("/".join(each[shared:depth])) for each in steps for depth in range(shared + 1, len(each))}
    paths, numbers = [], count(2)
    for each in steps:
        stem = re.sub(r"(?i)\.txt$", "", "/".join(each[shared:]))
        path = f"{stem}.txt"
        while _key(path) in taken:
            path = f"{stem} ({next(numbers)}).txt"
        taken.add(_key(path))
        paths.append(Path(path))
    return paths


def _safe(step: str) -> str:
    step = step.encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore")
    return portable_name(re.sub(r"^\.", "_", step))


def _key(path: str) -> str:
    """What two paths share that macOS or Windows takes for one."""
    return unicodedata.normalize("NFD", path).casefold()
