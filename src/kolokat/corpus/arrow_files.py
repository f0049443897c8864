"""Frames and drafts as Arrow files. A file's name holds its checksum, and it is checked when first read."""

import filecmp
import os
import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, overload

import numpy as np
import polars as pl
import pyarrow as pa
from xxhash import xxh3_64, xxh3_64_hexdigest

from kolokat.corpus.shard import Shard
from kolokat.corpus.shard_builder import LocalShard
from kolokat.errors import InputError
from kolokat.runtime import memory
from kolokat.runtime.arrays import Ints
from kolokat.runtime.paths import disk_errors, is_local

MANIFEST = "manifest.json"
NAME = re.compile(r"(?P<stem>[0-9a-z_]+)-(?P<checksum>[0-9a-f]{16})\.(?P<suffix>arrow|part)")
_SHARD_ARRAYS = ("type_ids", "separator_ids", "ends", "types", "document_starts")


@dataclass(eq=False)
class File:
    path: Path
    _checked: bool = False

    @classmethod
    def write(cls, folder: Path, stem: str, frame: pl.DataFrame, *, durable: bool) -> "File":
        table, digest = frame.rechunk().to_arrow(compat_level=pl.CompatLevel.newest()), xxh3_64()

        def path() -> Path:
            return folder / f"{stem}-{digest.hexdigest()}.arrow"

        with (
            whole_file(folder, path, durable=durable) as stream,
            pa.ipc.new_file(_Summed(stream, digest), table.schema) as file,
        ):
            file.write_table(table)
        return cls(path(), True)

    def table(self, *, lasting: bool = False) -> pa.Table:
        """Mapped into memory for as long as something refers to it. A lasting map holds its file open."""
        try:
            if is_local(self.path) and lasting:
                data = pa.py_buffer(memory.mapped(self.path))
            elif is_local(self.path):
                with pa.memory_map(str(self.path)) as mapped:
                    data = mapped.read_buffer()
            else:
                data = pa.py_buffer(self.path.read_bytes())
        except (OSError, ValueError) as error:
            raise self._damaged("is missing" if isinstance(error, FileNotFoundError) else "cannot be read") from None
        if not self._checked and not self.path.name.endswith(f"-{xxh3_64_hexdigest(data)}.arrow"):
            raise self._damaged("has changed")
        try:
            table = pa.ipc.open_file(data).read_all()
        except pa.ArrowException:
            raise self._damaged("is no Arrow file") from None
        self._checked = True
        return table

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.table(lasting=True))

    def arrays(self) -> dict[str, Any]:
        """The columns of `as_row`."""
        table = self.table()
        values = {name: table[name].chunk(0).values for name in table.column_names}
        numeric = {name for name, array in values.items() if pa.types.is_primitive(array.type)}
        return {name: np.from_dlpack(array) if name in numeric else pl.Series(array) for name, array in values.items()}

    def is_sound(self) -> bool:
        try:
            self.table()
        except InputError:
            return False
        return True

    def _damaged(self, cause: str) -> InputError:
        index = self.path.parent.parent
        with suppress(OSError):
            if self.path.name.encode() not in (index / MANIFEST).read_bytes():
                return InputError(f"{index}: has been rebuilt since it was opened; open it again")
        return InputError(f"{index}: damaged, as {self.path.name} {cause}; index the documents again")


@dataclass
class _Summed:
    stream: IO[bytes]
    digest: xxh3_64
    closed: bool = False

    def write(self, data: bytes) -> int:
        self.digest.update(data)
        return self.stream.write(data)


@contextmanager
def whole_file(folder: Path, path: Callable[[], Path], *, durable: bool) -> Iterator[IO[bytes]]:
    """A file that is written in `folder`, and gets its path only once it is whole."""
    part = folder / f"new-{secrets.token_hex(8)}.part"
    with disk_errors(folder):
        with part.open("wb") as stream:
            yield stream
            if durable and is_local(part):
                stream.flush()
                os.fsync(stream.fileno())
        try:
            (part.replace if is_local(part) else part.rename)(path())
        except PermissionError:
            # Windows replaces no file that is mapped, and one with the same checksum needs no replacing.
            if not (is_local(part) and filecmp.cmp(part, path(), shallow=False)):
                raise
            part.unlink()


def as_row(**arrays: Any) -> pl.DataFrame:
    """Arrays of any lengths, as the lists of one row."""
    return pl.DataFrame({name: pl.Series(values).implode() for name, values in arrays.items()})


def draft_row(draft: LocalShard) -> pl.DataFrame:
    arrays = {name: getattr(draft.shard, name) for name in (*_SHARD_ARRAYS, "separators")}
    return as_row(**arrays, words=draft.words, counts=draft.counts, tail=[draft.tail])


def read_draft(file: File) -> LocalShard:
    arrays = file.arrays()
    shard = Shard(**{name: arrays[name] for name in (*_SHARD_ARRAYS, "separators")}, first_document=0, offset=0)
    return LocalShard(shard, arrays["words"], arrays["counts"], int(arrays["tail"][0]))


@dataclass(frozen=True)
class ShardRef:
    """A draft in memory or on disk, and its place in a corpus."""

    source: Shard | File
    types: Ints
    first_document: int
    offset: int

    def load(self) -> Shard:
        shard = read_draft(self.source).shard if isinstance(self.source, File) else self.source
        return replace(shard, types=self.types, first_document=self.first_document, offset=self.offset)


class Shards(Sequence[Shard]):
    """Shards on disk are loaded as they are asked for, and take memory only while in use, unless `keep` is set."""

    def __init__(self, placed: list[ShardRef], *, keep: bool, owner: object = None) -> None:
        """`owner` is what the files last as long as."""
        self._placed, self._keep, self._owner = placed, keep, owner
        self._loaded: dict[int, Shard] = {}

    def __len__(self) -> int:
        return len(self._placed)

    def __iter__(self) -> Iterator[Shard]:
        return map(self.__getitem__, range(len(self)))

    @overload
    def __getitem__(self, place: int) -> Shard: ...
    @overload
    def __getitem__(self, place: slice) -> list[Shard]: ...
    def __getitem__(self, place: int | slice) -> Shard | list[Shard]:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        if place in self._loaded:
            return self._loaded[place]
        shard = self._placed[place].load()
        if self._keep:
            self._loaded[place] = shard
        return shard
