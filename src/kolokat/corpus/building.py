"""Documents to shards and their vocabulary."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from kolokat.corpus.arrow_files import File, ShardRef, Shards, draft_row
from kolokat.corpus.shard import Shard
from kolokat.corpus.shard_builder import FIELD, Batch, LocalShard, draft
from kolokat.errors import InputError
from kolokat.language.periods import LONGEST_END, next_sure_end
from kolokat.language.profile import Profile
from kolokat.language.tokeniser import Categorical
from kolokat.readers.document import Document, Text, Tokens
from kolokat.runtime.arrays import Ints, concat, narrow, pack
from kolokat.runtime.executor import Executor
from kolokat.runtime.paths import TempFolder

SHARD_BYTES = 1 << 23
# Shards may fill this part of the memory budget; the rest go to disk.
HELD_SHARE = 1 / 16
# Less than this is held without asking what the budget is.
ALWAYS_HELD = 1 << 25
MAX_SEGMENT_BYTES = 1 << 28
_BYTES_A_TOKEN = 6
_WORDS_A_MERGE = 1 << 18


@dataclass(frozen=True)
class Contents:
    """All that a corpus holds."""

    documents: list[str]
    # `raw`: the word exactly as written; `reading`: the one that the input gave it, its fields joined by FIELD,
    # or ""; `opens`: it is capitalised where a sentence starts; `count`.
    types: pl.DataFrame
    shards: Shards
    # Where the shards that did not fit in memory are.
    scratch: TempFolder | None

    def shelve(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame itself or, if memory is short, one mapped from disk."""
        # Two threads may bring the same table, and Windows opens no file while it is being replaced.
        stem = f"table_{secrets.token_hex(4)}"
        return File.write(self.scratch.path, stem, frame, durable=False).frame() if self.scratch else frame


def build(
    documents: Iterable[Document], profile: Profile, executor: Executor, *, line_breaks: bool, size: int = 0
) -> Contents:
    """`size` is about the bytes that are to come, so that every worker can get as many shards."""
    turns = max(1, -(-size // (SHARD_BYTES * executor.workers)))
    even = max(size // (turns * executor.workers) + 1, SHARD_BYTES // 8) if size else SHARD_BYTES
    names: list[str] = []
    merger, held, scratch = Merger(), 0, None
    kernel = partial(_draft_in_place, profile=profile, line_breaks=line_breaks)
    for made, first_document, continues in executor.map(kernel, batches(documents, names, profile, line_breaks, even)):
        source: Shard | File = made.shard
        held += made.shard.type_ids.nbytes + made.shard.separator_ids.nbytes + made.shard.ends.nbytes
        if held > ALWAYS_HELD and held > executor.budget * HELD_SHARE:
            scratch = scratch or TempFolder(executor.temp_dir)
            source = File.write(scratch.path, "shard", draft_row(made), durable=False)
        merger.add(made, source, first_document, continues=continues)
    types, placed = merger.finish()
    return Contents(names, types, Shards(placed, keep=scratch is None, owner=scratch), scratch)


def _draft_in_place(batch: Batch, *, profile: Profile, line_breaks: bool) -> tuple[LocalShard, int, bool]:
    return draft(batch, profile=profile, line_breaks=line_breaks), batch.first_document, batch.continues


class Merger:
    """Gives the types of drafts their ids in one vocabulary."""

    def __init__(self) -> None:
        self._words = pl.Series(dtype=pl.String)
        # Each word has two keys, as in a draft.
        self._counts = np.zeros(0, np.int64)
        self._keys: list[Ints] = []
        self._waiting: list[tuple[pl.Series, Ints, Ints]] = []
        self._places: list[tuple[Shard | File, int, int]] = []
        self._reached = 0

    def add(self, made: LocalShard, source: Shard | File, first_document: int, *, continues: bool) -> None:
        offset = self._reached if continues else 0
        self._reached = made.tail + (offset if len(made.shard.document_starts) == 1 else 0)
        self._places.append((source, first_document, offset))
        self._waiting.append((made.words, made.shard.types, made.counts))
        if sum(len(words) for words, _, _ in self._waiting) > max(_WORDS_A_MERGE, len(self._words)):
            self._merge()

    def _merge(self) -> None:
        start = len(self._words)
        coded = Categorical.of(pl.concat([self._words, *(words for words, _, _ in self._waiting)]))
        self._words = coded.strings
        self._counts = np.pad(self._counts, (0, 2 * len(self._words) - len(self._counts)))
        for words, types, counts in self._waiting:
            keys = pack(coded.ids[start:].take(types >> 1), types & 1, 2)
            np.add.at(self._counts, keys, counts)
            self._keys.append(narrow(keys, len(self._counts)))
            start += len(words)
        self._waiting.clear()

    def finish(self) -> tuple[pl.DataFrame, list[ShardRef]]:
        self._merge()
        used = np.flatnonzero(self._counts)
        ids = narrow(np.cumsum(self._counts > 0) - 1, len(used))
        fields = self._words.gather(used >> 1).str.splitn(FIELD, 2).struct.rename_fields(["raw", "reading"])
        types = fields.struct.unnest().fill_null("").with_columns(opens=used & 1 == 1, count=self._counts.take(used))
        return types, [
            ShardRef(source, ids.take(keys, out=keys), *place)
            for keys, (source, *place) in zip(self._keys, self._places, strict=True)
        ]


def batches(
    documents: Iterable[Document], names: list[str], profile: Profile, line_breaks: bool, most: int = 0
) -> Iterator[Batch]:
    """Gather small documents and cut large ones, adding their names to `names`."""
    batch, most = Batch(0), most or SHARD_BYTES
    for document in documents:
        if batch.size and (isinstance(document, Tokens) or (batch.size >= most and not document.continues)):
            yield batch
            batch = Batch(len(names))
        if isinstance(document, Tokens):
            yield from _token_batches(document, len(names) - document.continues)
            names += document.names[document.continues :]
            batch = Batch(len(names))
            continue
        text, start = _with_earlier(document, batch), 0
        # What was held had no end past the shard's size, so only its last bytes need another look.
        searched = len(text) - len(document.utf8) - LONGEST_END
        names += [document.name][document.continues :]
        while (aim := start + most - batch.size) < len(text):
            stop = next_sure_end(text, max(aim, start + 1, searched), profile, line_breaks=line_breaks)
            if stop - start > MAX_SEGMENT_BYTES:
                raise InputError(
                    f"{document.name}: over {MAX_SEGMENT_BYTES >> 20} MB without punctuation or a blank line; "
                    "if each line is a sentence, use --line-breaks"
                )
            if stop == len(text):
                break
            batch.texts.append(memoryview(text)[start:stop])
            yield batch
            batch, start = Batch(len(names) - 1, continues=True), stop
        batch.texts.append(memoryview(text)[start:])
        batch.size += len(text) - start
    if batch.size:
        yield batch


def _with_earlier(document: Text, batch: Batch) -> bytes:
    """A piece is joined to what the batch holds of its document, so that only we decide where a shard ends."""
    if not document.continues:
        return document.utf8
    earlier = batch.texts.pop()
    batch.size -= len(earlier)
    return b"".join([earlier, document.utf8])


def _token_batches(tokens: Tokens, first_document: int) -> Iterator[Batch]:
    table = tokens.table
    documents = table["document"].to_numpy()
    stops = np.flatnonzero(table["ends_sentence"].to_numpy()[:-1] | (documents[1:] != documents[:-1])) + 1
    stops, start = concat(stops, len(table)), 0
    while start < len(table):
        place = int(np.searchsorted(stops, start + SHARD_BYTES // _BYTES_A_TOKEN + 1))
        stop = int(stops[min(place, len(stops) - 1)])
        continues = documents[start - 1] == documents[start] if start else tokens.continues and documents[0] == 0
        yield Batch(first_document + int(documents[start]), bool(continues), table=table[start:stop])
        start = stop
