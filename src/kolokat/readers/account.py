"""The account of a corpus's files: which were read, and why the others were not."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import polars as pl

from kolokat.messages import Message

Status = Literal["read", "copy", "other-language", "scanned", "empty", "unreadable", "no-reader", "excluded"]


class FileRecord(NamedTuple):
    """What became of one file. Reading gives each file's record after its documents."""

    file: str
    status: Status
    lang: str | None = None
    copy_of: str | None = None
    # Numbered from 1. A file that was read may have some.
    scanned_pages: Sequence[int] = ()
    # Why it was left out, or what its reader warned of.
    messages: Sequence[Message] = ()


SCHEMA = pl.Schema(dict.fromkeys(FileRecord._fields, pl.String))
SCHEMA["scanned_pages"] = pl.List(pl.UInt32)


def as_table(records: Iterable[FileRecord]) -> pl.DataFrame:
    """The records as a corpus holds and an index stores them, with the messages as JSON."""
    rows = [
        (*record[:-2], record.scanned_pages or None, _as_json(record.messages) if record.messages else None)
        for record in records
    ]
    return pl.DataFrame(rows, SCHEMA, orient="row")


def listing(files: pl.DataFrame, documents: pl.DataFrame, language: str = "en") -> pl.DataFrame:
    """`as_table`'s frame for users, with notes in `language`. `documents` has each document's `name` and `words`."""
    name = pl.col("name")
    # A file's documents are named FILE, FILE#ROW_OR_ID or FILE/ATTACHMENT.
    shorter = [name, *(name.str.replace(end, "") for end in ("#[^#]*$", "/[^/]*$", "#.*", "/[^/]*/[^/]*$"))]
    file = pl.coalesce(pl.when(each.is_in(files["file"].implode())).then(each) for each in shorter)
    sizes = documents.group_by(file=file).agg(pl.sum("words").cast(pl.Int64), documents=pl.len().cast(pl.Int64))
    notes = [stored and ". ".join(each.text(language) for each in _from_json(stored)) for stored in files["messages"]]
    joined = files.with_columns(note=pl.Series(notes, dtype=pl.String)).join(
        sizes, on="file", how="left", maintain_order="left"
    )
    return joined.select("file", "status", "words", "lang", "documents", "copy_of", "scanned_pages", "note")


def _as_json(messages: Sequence[Message]) -> str:
    return json.dumps(messages, default=lambda value: vars(value) if isinstance(value, Message) else str(value))


def _from_json(stored: str) -> list[Message]:
    return json.loads(stored, object_hook=lambda d: Message(d["code"], **d["values"]) if "values" in d else d)
