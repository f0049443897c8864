"""Unpack in memory within limits, so that a small file cannot stand for a huge one."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from kolokat.errors import InputError

# A file may unpack to FREE bytes plus RATIO times its size. Prose packs about 4:1, and tagged XML 30:1.
FREE = 128 << 20
RATIO = 100
# For a file that is held whole.
MAX_MEMBER = 2 << 30
BLOCK = 1 << 20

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


@contextmanager
def checked(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError("tables.damaged", name=name, cause=str(error)) from None


class Budget:
    """The bytes that all layers of a file may unpack to. It grows as the file is read, so a bomb is refused early."""

    def __init__(self, name: str, packed: IO[bytes], *, code: str = "tables.bomb") -> None:
        self.name, self.packed, self._code = name, packed, code
        self.reached = self.spent = 0

    @classmethod
    def of_whole(cls, name: str, table: bytes) -> "Budget":
        """For a table whose format does the packing."""
        packed = io.BytesIO(table)
        packed.seek(0, io.SEEK_END)
        return cls(name, packed, code="tables.table-bomb")

    def check(self, size: int) -> None:
        self.reached = max(self.reached, self.packed.tell())
        if self.spent + size > FREE + RATIO * self.reached:
            raise InputError(self._code, name=self.name, ratio=RATIO)

    def spend(self, size: int) -> None:
        self.check(size)
        self.spent += size


class Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], budget: Budget) -> None:
        self.stream, self.budget = stream, budget

    def read(self, size: int = -1) -> bytes:
        data = self.stream.read(min(size, BLOCK))
        self.budget.spend(len(data))
        return data


def check_size(name: str, size: int) -> None:
    if size > MAX_MEMBER:
        raise InputError("tables.too-large", name=name, gigabytes=MAX_MEMBER >> 30)


def take(name: str, stream: Any, most: int = -1) -> bytes:
    """Read the next `most` bytes, or with -1 all the rest."""
    taken = io.BytesIO()
    with checked(name):
        while block := stream.read(BLOCK if most < 0 else min(most - taken.tell(), BLOCK)):
            taken.write(block)
            check_size(name, taken.tell())
    return taken.getvalue()


def open_zip(name: str, stream: IO[bytes], budget: Budget) -> zipfile.ZipFile:
    with checked(name):
        archive = zipfile.ZipFile(stream)
    budget.check(sum(entry.file_size for entry in archive.infolist()))
    for entry in archive.infolist():
        if entry.flag_bits & 1:
            raise InputError("tables.zip-password", name=name)
        # zipfile puts no bound on what one read of the other methods unpacks to.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("tables.zip-method", name=name)
    return archive
