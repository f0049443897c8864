"""Compressed files and archives, unpacked in memory and within limits."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from kolokat.errors import InputError
from kolokat.readers.format import File, is_hidden, suffix_of

# An archive may unpack to FREE bytes plus RATIO times its size. Prose packs about 4:1, and tagged XML 30:1.
FREE = 128 << 20
RATIO = 100
# For a file that is held whole.
MAX_MEMBER = 2 << 30
MAX_DEPTH = 4
_BLOCK = 1 << 20

_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_SHORT = {".tgz": ".gz", ".txz": ".xz"}
_SIGNATURES = {b"\x1f\x8b": ".gz", b"\xfd7zXZ\0": ".xz", b"BZh91AY": ".bz2", b"PK\x03\x04": ".zip"}
SUFFIXES = frozenset({*_COMPRESSORS, *_SHORT, ".zip", ".tar"})
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


class Member(NamedTuple):
    name: str
    # Of the format that is left when the packing is taken off.
    suffix: str
    # Takes the most bytes wanted, or -1. It works only until the next member is asked for.
    read: Callable[[int], bytes]
    # Whether it is one of an archive's files, rather than all of a compressed one.
    listed: bool
    # Where it is known beforehand.
    size: int | None = None


def packing_of(data: bytes) -> str:
    """The suffix that packed data would have, or an empty string."""
    return next((suffix for signature, suffix in _SIGNATURES.items() if data.startswith(signature)), "")


def unpack(name: str, suffix: str, packed: IO[bytes]) -> Iterator[Member | InputError]:
    """The files inside `packed`, through any layers of packing; an error for each inner archive that fails."""
    return _members(name, name.rpartition(".")[0], suffix, packed, _Budget(name, packed), 0, False)


@contextmanager
def _checked(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{name}: damaged, or not what its name says ({error}); get a sound copy") from None


class _Budget:
    """Shared by all layers of one file, and earned as it is read, so a bomb is refused early however long it is."""

    def __init__(self, name: str, packed: IO[bytes]) -> None:
        self.name, self.packed = name, packed
        self.reached = self.spent = 0

    def check(self, size: int) -> None:
        self.reached = max(self.reached, self.packed.tell())
        if self.spent + size > FREE + RATIO * self.reached:
            raise InputError(f"{self.name}: unpacks to over {RATIO} times its size; if you trust it, unpack it first")


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], budget: _Budget) -> None:
        self.stream, self.budget = stream, budget

    def read(self, size: int = -1) -> bytes:
        data = self.stream.read(min(size, _BLOCK))
        self.budget.check(len(data))
        self.budget.spent += len(data)
        return data


def check_size(name: str, size: int) -> None:
    if size > MAX_MEMBER:
        raise InputError(f"{name}: over {MAX_MEMBER >> 30} GB when unpacked; unpack or split it first")


def _next_size(most: int, taken: int) -> int:
    return _BLOCK if most < 0 else min(most - taken, _BLOCK)


def _take(name: str, stream: Any, most: int = -1) -> bytes:
    taken = io.BytesIO()
    with _checked(name):
        while (most < 0 or taken.tell() < most) and (block := stream.read(_next_size(most, taken.tell()))):
            taken.write(block)
            check_size(name, taken.tell())
    return taken.getvalue()


def _members(
    name: str, stem: str, suffix: str, stream: Any, budget: _Budget, depth: int, listed: bool
) -> Iterator[Member | InputError]:
    """`stem` is the name without the suffixes that have been dealt with, `suffix` among them."""
    if suffix not in SUFFIXES:
        yield Member(name, suffix, lambda most: _take(name, stream, most), listed)
        return
    if depth == MAX_DEPTH:
        raise InputError(f"{name}: packed more than {MAX_DEPTH} layers deep; unpack it first")
    if suffix in (".zip", ".tar"):
        if suffix == ".zip" and depth:
            stream = io.BytesIO(_take(name, stream))
        for path, inner in (_zipped if suffix == ".zip" else _tarred)(name, stream, budget):
            if not any(is_hidden(part) for part in path.split("/") if part not in (".", "..")):
                path = f"{name}/{path.removeprefix('./')}"
                try:
                    yield from _members(path, path.rpartition(".")[0], suffix_of(path), inner, budget, depth + 1, True)
                except InputError as error:
                    yield error
    else:
        unpacked = _COMPRESSORS[_SHORT.get(suffix, suffix)](stream)
        with _checked(name):
            is_tar = suffix in _SHORT or unpacked.peek(512)[257:262] == b"ustar"
        inner, suffix = _Metered(unpacked, budget), ".tar" if is_tar else suffix_of(stem)
        yield from _members(name, stem.rpartition(".")[0], suffix, inner, budget, depth + 1, listed)


def _open_zip(name: str, stream: IO[bytes], budget: _Budget) -> zipfile.ZipFile:
    with _checked(name):
        archive = zipfile.ZipFile(stream)
    budget.check(sum(entry.file_size for entry in archive.infolist()))
    for entry in archive.infolist():
        if entry.flag_bits & 1:
            raise InputError(f"{name}: locked with a password; unpack it first")
        # zipfile puts no bound on what one read of the other methods unpacks to.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{name}: packed by a method other than Deflate; unpack it first")
    return archive


def _zipped(name: str, stream: IO[bytes], budget: _Budget) -> Iterator[tuple[str, Any]]:
    archive = _open_zip(name, stream, budget)
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename.split("/")):
        if not entry.filename.endswith("/"):
            with _checked(name):
                inner = archive.open(entry)
            yield entry.filename, _Metered(inner, budget)


def _tarred(name: str, stream: IO[bytes], budget: _Budget) -> Iterator[tuple[str, Any]]:
    with _checked(name), tarfile.open(fileobj=stream, mode="r|") as archive:
        for entry in archive:
            if entry.isfile() and not entry.issparse():
                yield entry.name, archive.extractfile(entry)
        while stream.read(_BLOCK):  # a compressor checks its sum only at the end
            pass


class Package:
    """A document that is a zip of parts: DOCX, ODT, EPUB."""

    def __init__(self, file: File) -> None:
        if file.data.startswith(b"\xd0\xcf\x11\xe0"):  # Office's older container, which also wraps locked files
            raise InputError(f"{file.name}: locked with a password, or in the old Word format; save it as plain DOCX")
        stream = io.BytesIO(file.data)
        self.name = file.name
        self._budget = _Budget(file.name, stream)
        self._archive = _open_zip(file.name, stream, self._budget)
        self.parts = frozenset(self._archive.namelist())

    def read(self, part: str) -> bytes:
        if part not in self.parts:
            raise InputError(f"{self.name}: damaged, as its part {part} is missing; get a sound copy")
        with _checked(self.name), self._archive.open(part) as stream:
            return _take(self.name, _Metered(stream, self._budget))
