"""Unpack compressed files, archives and the attachments of e-mails, in memory and within limits."""

import bz2
import gzip
import io
import lzma
import tarfile
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, NamedTuple

from kolokat.errors import InputError
from kolokat.readers.format import File, is_hidden, suffix_of
from kolokat.tables.unpacking import BLOCK, Budget, Metered, checked, open_zip, take

MAX_DEPTH = 4
# The container of Office 97 to 2003, which also wraps the locked files of later versions.
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"

_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_SHORT = {".tgz": ".gz", ".txz": ".xz"}
_SIGNATURES = {b"\x1f\x8b": ".gz", b"\xfd7zXZ\0": ".xz", b"BZh91AY": ".bz2", b"PK\x03\x04": ".zip"}
SUFFIXES = frozenset({*_COMPRESSORS, *_SHORT, ".zip", ".tar", ".eml"})


class Member(NamedTuple):
    name: str
    # The suffix of the unpacked file: `.txt` for `a.txt.gz`.
    suffix: str
    # Takes the most bytes wanted, or -1. It works only until the next member is asked for.
    read: Callable[[int], bytes]
    # Whether it is one of an archive's files, rather than all of a compressed one.
    listed: bool
    # Where it is known beforehand.
    size: int | None = None


def packing_of(data: bytes) -> str:
    """Tell the suffix of an archive or compressed file from its first bytes; empty for any other file."""
    return next((suffix for signature, suffix in _SIGNATURES.items() if data.startswith(signature)), "")


def unpack(name: str, suffix: str, packed: IO[bytes]) -> Iterator[Member | InputError]:
    """Yield the files inside `packed`, at any depth, and an error for each inner archive that fails."""
    return _members(name, name.rpartition(".")[0], suffix, packed, Budget(name, packed), 0, False)


def _members(
    name: str, stem: str, suffix: str, stream: Any, budget: Budget, depth: int, listed: bool
) -> Iterator[Member | InputError]:
    """Unpack one layer, and recurse. `stem` is the name without `suffix` and those of the outer layers."""
    if suffix not in SUFFIXES:
        yield Member(name, suffix, lambda most: take(name, stream, most), listed)
        return
    if depth == MAX_DEPTH:
        raise InputError("formats.too-many-layers", name=name, most=MAX_DEPTH)
    if suffix in (".zip", ".tar", ".eml"):
        if suffix == ".eml" or (suffix == ".zip" and depth):
            stream = io.BytesIO(data := take(name, stream))
        if suffix == ".eml":
            from kolokat.readers import mime

            attached = mime.attachments(name, data) if data else []
            yield Member(name, suffix, stream.read, listed, len(data))
            files: Iterable[tuple[str, Any]] = ((path, io.BytesIO(content)) for path, content in attached)
        else:
            files = (_zipped if suffix == ".zip" else _tarred)(name, stream, budget)
        for path, inner in files:
            if not any(is_hidden(part) for part in path.split("/") if part not in (".", "..")):
                path = f"{name}/{path.removeprefix('./')}"
                try:
                    yield from _members(path, path.rpartition(".")[0], suffix_of(path), inner, budget, depth + 1, True)
                except InputError as error:
                    yield error
    else:
        unpacked = _COMPRESSORS[_SHORT.get(suffix, suffix)](stream)
        with checked(name):
            is_tar = suffix in _SHORT or unpacked.peek(512)[257:262] == b"ustar"
        inner, suffix = Metered(unpacked, budget), ".tar" if is_tar else suffix_of(stem)
        yield from _members(name, stem.rpartition(".")[0], suffix, inner, budget, depth + 1, listed)


def _zipped(name: str, stream: IO[bytes], budget: Budget) -> Iterator[tuple[str, Any]]:
    archive = open_zip(name, stream, budget)
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename.split("/")):
        if not entry.filename.endswith("/"):
            with checked(name):
                inner = archive.open(entry)
            yield entry.filename, Metered(inner, budget)


def _tarred(name: str, stream: IO[bytes], budget: Budget) -> Iterator[tuple[str, Any]]:
    with checked(name), tarfile.open(fileobj=stream, mode="r|") as archive:
        for entry in archive:
            if entry.isfile() and not entry.issparse():
                yield entry.name, archive.extractfile(entry)
        while stream.read(BLOCK):  # a compressor checks its sum only at the end
            pass


class Package:
    """A document that is a zip of parts: DOCX, PPTX, OpenDocument, EPUB."""

    def __init__(self, file: File, within: "Package | None" = None) -> None:
        """A package `within` another shares its limits."""
        self._depth: int = within._depth + 1 if within else 0
        if self._depth == MAX_DEPTH:
            raise InputError("formats.too-many-layers", name=file.name, most=MAX_DEPTH)
        stream = io.BytesIO(file.data)
        self.name = file.name
        self._budget: Budget = within._budget if within else Budget(file.name, stream)
        self._archive = open_zip(file.name, stream, self._budget)
        self.parts = frozenset(self._archive.namelist())

    def read(self, part: str) -> bytes:
        if part not in self.parts:
            raise InputError("formats.missing-part", name=self.name, part=part)
        with checked(self.name), self._archive.open(part) as stream:
            return take(self.name, Metered(stream, self._budget))
