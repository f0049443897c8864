"""Find the files that paths, folders, URLs and standard input stand for."""

import io
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

from kolokat.errors import InputError, UsageError
from kolokat.messages import Message
from kolokat.readers import archives
from kolokat.readers.account import FileRecord
from kolokat.readers.format import FOREIGN, by_suffix, is_hidden, suffix_of
from kolokat.runtime.paths import TempFolder, as_path, disk_errors, is_local, is_url

StrPath = str | os.PathLike[str]

# What a pipe gives beyond this goes to a temporary file.
PIPE_BYTES = 32 << 20


class Source(NamedTuple):
    name: str
    path: str
    suffix: str
    size: int
    # Named by the user, rather than found in a folder.
    named: bool
    # What a pipe gave, or the file that holds it, as it can be read only once.
    data: bytes | Path | None = None
    # The URL that the user named, on whose file system `path` is. A name found there is never taken for a URL.
    url: str | None = None

    def open(self) -> IO[bytes]:
        if isinstance(self.data, bytes):
            return io.BytesIO(self.data)
        try:
            if self.url:
                stream: IO[bytes] = _remote(self.url).fs.open(self.path, "rb")
                return stream
            # Path() would cost as much as reading a tiny file does.
            return open(self.data or self.path, "rb", buffering=0)  # noqa: PTH123
        except OSError as error:
            raise _refused(self.name, error) from None

    def portable(self) -> "Source":
        """Return it in a form that a process in another folder can open."""
        if self.url is None:
            return self._replace(path=os.path.abspath(self.path))  # noqa: PTH100
        if self.url.startswith("memory://"):  # each process has its own
            with self.open() as stream:
                return self._replace(data=stream.read())
        return self


@dataclass(frozen=True)
class Sources:
    files: list[Source]
    # The files that are not opened: those in folders that have no reader, and the excluded ones.
    others: Sequence[FileRecord] = ()
    # Whether it is an error if none holds text, which it is not for a part of the input.
    whole: bool = True
    # The folders that hold what pipes gave, and last as long as this does.
    scratch: list[TempFolder] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    def split(self, most: int) -> list["Sources"]:
        """Split into runs of files of about `most` bytes each, that a process in another folder can open."""
        parts: list[Sources] = []
        size = most
        for file in self.files:
            if size >= most:
                parts.append(Sources([], () if parts else self.others, whole=False))
                size = 0
            parts[-1].files.append(file.portable())
            size += file.size
        return parts


def find(
    inputs: StrPath | Iterable[StrPath], *, exclude: Iterable[StrPath] = (), temp_dir: StrPath | None = None
) -> Sources:
    """Find each file once, in the order given, and in a folder by name.

    Files and folders in `exclude` are left out, unless the user named them and nothing else.
    """
    paths = [_local(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    if not paths:
        raise UsageError("inputs.none-given")
    files: dict[str, Source] = {}
    others: dict[str, FileRecord] = {}
    folders: set[str] = set()
    scratch: list[TempFolder] = []

    def add(found: Iterable[tuple[str, Source]]) -> None:
        for key, source in found:
            if source.named:
                files[key] = files.get(key, source)._replace(named=True)
            elif is_wanted(source.suffix):
                files.setdefault(key, source)
            else:
                others[key] = without_reader(source.name, source.suffix)

    for path in dict.fromkeys(paths):
        if path == "-":
            files[path] = _piped("stdin", sys.stdin.buffer, scratch, temp_dir)
            continue
        if is_url(path):
            add(_list(path))
            continue
        path = str(Path(path).expanduser()) if path.startswith(("~/", "~\\")) else path
        path = path.replace("/", os.sep)  # or a name would hold both kinds
        real = os.path.realpath(path)
        try:
            size = os.stat(path).st_size  # noqa: PTH116 (Path("") is the current folder)
            if Path(path).is_dir():
                add(_walk(path, real, folders))
            elif Path(path).is_file():
                add([(real, Source(printable(path), path, suffix_of(path), size, True))])
            else:
                with Path(path).open("rb") as pipe:
                    files[real] = _piped(path, pipe, scratch, temp_dir)
        except OSError as error:
            raise _refused(error.filename or path, error) from None
    excluded = {os.path.realpath(path) for path in exclude}
    if within := tuple(path + os.sep for path in excluded if Path(path).is_dir()):
        excluded |= {key for key in files if key.startswith(within)}
    if not all(key in excluded and source.named for key, source in files.items()):
        others |= {key: FileRecord(files.pop(key).name, "excluded") for key in sorted(excluded & files.keys())}
    if not files and not others:
        raise InputError("inputs.empty-folder", name=printable(_shown(paths[0])))
    return Sources([*files.values()], [record for key, record in others.items() if key not in files], scratch=scratch)


def is_wanted(suffix: str) -> bool:
    """Whether a file that the user did not name is worth opening."""
    return not suffix or suffix in by_suffix() or suffix in archives.SUFFIXES


def printable(name: str) -> str:
    """A file name may hold bytes that are no characters."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def without_reader(name: str, suffix: str) -> FileRecord:
    advice = [Message(FOREIGN[suffix], name=name, suffix=suffix)] if suffix in FOREIGN else []
    return FileRecord(name, "no-reader", messages=advice)


def _piped(name: str, pipe: IO[bytes], scratch: list[TempFolder], temp_dir: StrPath | None) -> Source:
    data = pipe.read(PIPE_BYTES)
    if len(data) < PIPE_BYTES:
        return Source(name, name, "", len(data), True, data)
    scratch.append(TempFolder(temp_dir))
    path = scratch[-1].path / "piped"
    with disk_errors(path), path.open("wb") as copy:
        copy.write(data)
        shutil.copyfileobj(pipe, copy, 1 << 20)
        return Source(name, name, "", copy.tell(), True, path)


def _local(place: StrPath) -> str:
    """A file:// URL is a path like any other."""
    return str(path) if is_url(place) and is_local(path := as_path(place)) else os.fspath(place)


def _remote(url: str) -> Any:
    return as_path(url)


def _shown(place: str) -> str:
    """A URL's password and query are secrets that must not reach a result."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", place).rstrip("/") if is_url(place) else place


def _list(url: str) -> list[tuple[str, Source]]:
    """List the file at `url`, or each file under it, by name."""
    place, shown = _remote(url), _shown(url)
    try:
        entry = place.fs.info(place.path)
        if entry["type"] != "directory":
            return [(shown, Source(shown, place.path, suffix_of(shown), entry["size"] or 0, True, url=url))]
        entries = place.fs.find(place.path, detail=True)
    except FileNotFoundError:
        raise InputError("inputs.no-such-url", name=shown) from None
    except Exception as error:  # each protocol's package has errors of its own
        raise InputError("inputs.url-failed", name=shown, cause=type(error).__name__) from error
    found = []
    for path in sorted(entries, key=lambda path: path.split("/")):
        inner = path.removeprefix(place.path).strip("/")
        if inner and not path.endswith("/") and not any(map(is_hidden, inner.split("/"))):
            name = printable(f"{shown}/{inner}")
            found.append((name, Source(name, path, suffix_of(inner), entries[path]["size"] or 0, False, url=url)))
    return found


def _refused(name: str, error: OSError) -> InputError:
    code = "inputs.no-such-file" if isinstance(error, FileNotFoundError) else "inputs.refused"
    return InputError(code, name=printable(name), cause=(error.strerror or str(error)).lower())


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    # Windows has a flag for it. Under Documents, it hides links such as My Music, which nobody may open.
    if sys.platform == "win32" and entry.stat(follow_symlinks=False).st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN:
        return True
    return is_hidden(entry.name)


def _walk(folder: str, real: str, seen: set[str]) -> Iterator[tuple[str, Source]]:
    """Yield each file under `folder`, with its real path."""
    if real in seen:  # named twice, or a link that leads back
        return
    seen.add(real)
    with os.scandir(folder) as listing:
        entries = sorted((entry for entry in listing if not _is_hidden(entry)), key=lambda entry: entry.name)
    for entry in entries:
        # A junction on Windows is a link that passes for a folder.
        may_be_link = entry.is_symlink() or entry.is_dir()
        key = os.path.realpath(entry.path) if may_be_link else real.rstrip(os.sep) + os.sep + entry.name
        if entry.is_dir():
            yield from _walk(entry.path, key, seen)
        elif (regular := entry.is_file()) or not Path(key).exists():  # a broken link is reported when it is read
            name = printable(entry.path.removeprefix(f".{os.sep}"))
            yield key, Source(name, entry.path, suffix_of(entry.name), entry.stat().st_size if regular else 0, False)
