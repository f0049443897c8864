"""The table of a corpus's documents, their aligned segments, and the account of its files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from kolokat.readers import account
from kolokat.readers.account import FileRecord
from kolokat.readers.document import NO_HEADER, Document, Header
from kolokat.runtime.arrays import Ints, Mask

_METADATA = pl.List(pl.Struct({"field": pl.String, "value": pl.String}))
DOCUMENTS = pl.Schema({"name": pl.String(), "lang": pl.String(), "words": pl.Int64(), "metadata": _METADATA})
TRANSLATIONS = pl.List(pl.Struct({"lang": pl.String, "text": pl.String}))
_PLACES = pl.Schema({"document": pl.Int64(), "start": pl.Int64(), "id": pl.String()})
SEGMENT_IDS = pl.Schema({**_PLACES, "translations": TRANSLATIONS})


@dataclass(frozen=True, eq=False)
class Documents:
    # A row a document; its index is the document's id. `lang` and `metadata` are null where nothing tells them.
    table: pl.DataFrame = field(default_factory=DOCUMENTS.to_frame)
    # A row an aligned segment, by document id. `start` is its offset in the document.
    segment_ids: pl.DataFrame = field(default_factory=SEGMENT_IDS.to_frame)
    # A row a `FileRecord`: the files that were read, and those that were left out.
    files: pl.DataFrame = field(default_factory=account.SCHEMA.to_frame)

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def names(self) -> list[str]:
        return self.table["name"].to_list()

    def select(self, selected: Mask) -> "Documents":
        """Keep the documents that a mask over their ids selects, and renumber them."""
        ids = self.segment_ids["document"].to_numpy()
        renumbered = self.segment_ids.with_columns(document=(np.cumsum(selected, dtype=np.int64) - 1).take(ids))
        return Documents(self.table.filter(selected), renumbered.filter(selected.take(ids)), self.files)

    def followed_by(self, added: "Documents") -> "Documents":
        """Append documents. A file that was met again keeps its latest record."""
        return Documents(
            pl.concat([self.table, added.table]),
            pl.concat([self.segment_ids, added.segment_ids.with_columns(pl.col("document") + len(self))]),
            pl.concat([self.files, added.files]).unique("file", keep="last", maintain_order=True),
        )


@dataclass
class DocumentCollector:
    """Collects names, headers and files' records while the documents' text streams into shards."""

    names: list[str] = field(default_factory=list)
    # By document id, for those that have one.
    headers: dict[int, Header] = field(default_factory=dict)
    files: list[FileRecord] = field(default_factory=list)

    def without_records(self, items: Iterable[Document | FileRecord]) -> Iterator[Document]:
        for item in items:
            if isinstance(item, FileRecord):
                self.files.append(item)
            else:
                yield item

    def add(self, document: Document) -> int:
        """Record a document or piece, and return the id of its first name."""
        first = len(self.names) - document.continues
        self.names += document.names[document.continues :]
        for index, header in document.headers.items():
            self.headers[first + index] = self.headers.get(first + index, NO_HEADER).with_later(header)
        return first

    def extend(self, other: Self) -> None:
        self.headers |= {len(self.names) + id: header for id, header in other.headers.items()}
        self.names += other.names
        self.files += other.files

    def finish(self, words: Ints) -> Documents:
        """Build the tables, given each document's number of words."""
        langs = {id: header.lang for id, header in self.headers.items() if header.lang}
        fields = [(id, *item) for id, header in self.headers.items() for item in header.metadata.items()]
        segments = [(id, *segment) for id, header in self.headers.items() for segment in header.segment_ids]
        absent = {name: pl.repeat(None, len(words), dtype=DOCUMENTS[name], eager=True) for name in ("lang", "metadata")}
        table = pl.DataFrame({"name": self.names, "words": words, **absent}).cast(DOCUMENTS)
        if langs:
            table = table.with_columns(table["lang"].scatter([*langs], [*langs.values()]))
        if fields:
            metadata = pl.DataFrame(fields, {"id": pl.UInt32, "field": pl.String, "value": pl.String}, orient="row")
            metadata = metadata.group_by("id").agg(metadata=pl.struct("field", "value"))
            table = table.drop("metadata").with_row_index("id").join(metadata, "id", "left", maintain_order="left")
        files = account.as_table(self.files)
        detected = pl.col("name").replace_strict(files["file"], files["lang"], default=None, return_dtype=pl.String)
        table = table.select(DOCUMENTS.names()).with_columns(pl.col("lang").fill_null(detected))
        translations = [
            pl.repeat(None, len(header.segment_ids), dtype=TRANSLATIONS, eager=True)
            if header.translations is None
            else header.translations
            for header in self.headers.values()
            if header.segment_ids
        ]
        aligned = pl.DataFrame(segments, _PLACES, orient="row")
        aligned = aligned.with_columns(translations=pl.concat([pl.Series(dtype=TRANSLATIONS), *translations]))
        return Documents(table, aligned, files)
