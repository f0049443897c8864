"""From what the user names to the files that are there."""

import io
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from kolokat.errors import InputError, UsageError
from kolokat.readers import archives
from kolokat.readers.format import by_suffix, is_hidden, suffix_of

StrPath = str | os.PathLike[str]


class Source(NamedTuple):
    name: str
    path: str
    suffix: str
    size: int
    # Named by the user, rather than found in a folder.
    named: bool
    # What a pipe gave, as it can be read only once.
    data: bytes | None = None

    def open(self) -> IO[bytes]:
        try:
            # Path() would cost as much as reading a tiny file does.
            return open(self.path, "rb", buffering=0) if self.data is None else io.BytesIO(self.data)  # noqa: PTH123
        except OSError as error:
            raise _refused(self.name, error) from None


@dataclass(frozen=True)
class Sources:
    files: list[Source]
    # By suffix, the files in folders that are of no text type.
    passed_over: Counter[str]
    # A part of the input may well hold nothing to read.
    whole: bool = True

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    def split(self, most: int) -> list["Sources"]:
        """Runs of files of about `most` bytes each, that a process in another folder can open."""
        parts: list[Sources] = []
        size = most
        for file in self.files:
            if size >= most:
                parts.append(Sources([], Counter() if parts else self.passed_over, whole=False))
                size = 0
            parts[-1].files.append(file._replace(path=os.path.abspath(file.path)))  # noqa: PTH100
            size += file.size
        return parts


def find(inputs: StrPath | Iterable[StrPath]) -> Sources:
    """The files that paths, folders and "-" stand for: each once, in the order given, and in a folder by name."""
    paths = [os.fspath(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    if not paths:
        raise UsageError("inputs: none given; name files or folders, or - for standard input")
    files: dict[str, Source] = {}
    passed_over: dict[str, str] = {}
    folders: set[str] = set()
    for path in dict.fromkeys(paths):
        if path == "-":
            files[path] = _piped("stdin", sys.stdin.buffer.read())
            continue
        path = str(Path(path).expanduser()) if path.startswith(("~/", "~\\")) else path
        real = os.path.realpath(path)
        try:
            size = os.stat(path).st_size  # noqa: PTH116 (Path("") is the current folder)
            if Path(path).is_dir():
                for key, source in _walk(path, real, folders):
                    if is_wanted(source.suffix):
                        files.setdefault(key, source)
                    else:
                        passed_over[key] = source.suffix
            elif Path(path).is_file():
                source = files.get(real) or Source(printable(path), path, suffix_of(path), size, True)
                files[real] = source._replace(named=True)
            else:
                files[real] = _piped(path, Path(path).read_bytes())
        except OSError as error:
            raise _refused(error.filename or path, error) from None
    sources = Sources(list(files.values()), Counter(suffix for key, suffix in passed_over.items() if key not in files))
    if not files:
        raise nothing_to_read(printable(paths[0]), sources.passed_over)
    return sources


def is_wanted(suffix: str) -> bool:
    """Whether a file that the user did not name is worth opening."""
    return not suffix or suffix in by_suffix() or suffix in archives.SUFFIXES


def printable(name: str) -> str:
    """A file name may hold bytes that are no characters."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def tally(suffixes: Counter[str]) -> str:
    return ", ".join(f"{count:,} {suffix or 'without a suffix'}" for suffix, count in suffixes.most_common(8))


def nothing_to_read(name: str, passed_over: Counter[str]) -> InputError:
    only = f", only {tally(passed_over)}" if passed_over else ""
    return InputError(
        f"{name}: holds no documents{only}; name the files themselves, or a table's text column with --column"
    )


def _piped(name: str, data: bytes) -> Source:
    return Source(name, name, "", len(data), True, data)


def _refused(name: str, error: OSError) -> InputError:
    remedy = "check the path" if isinstance(error, FileNotFoundError) else "check the path and its permissions"
    return InputError(f"{printable(name)}: {(error.strerror or 'cannot be read').lower()}; {remedy}")


def _walk(folder: str, real: str, seen: set[str]) -> Iterator[tuple[str, Source]]:
    """Each file under `folder`, with its real path."""
    if real in seen:  # named twice, or a link that leads back
        return
    seen.add(real)
    with os.scandir(folder) as listing:
        entries = sorted((entry for entry in listing if not is_hidden(entry.name)), key=lambda entry: entry.name)
    for entry in entries:
        key = os.path.realpath(entry.path) if entry.is_symlink() else real.rstrip(os.sep) + os.sep + entry.name
        if entry.is_dir():
            yield from _walk(entry.path, key, seen)
        elif (regular := entry.is_file()) or not Path(key).exists():  # a broken link is reported when it is read
            name = printable(entry.path.removeprefix(f".{os.sep}"))
            yield key, Source(name, entry.path, suffix_of(entry.name), entry.stat().st_size if regular else 0, False)
