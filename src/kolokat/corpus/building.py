"""Documents to shards and their vocabulary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import polars as pl

from kolokat.corpus.shard import Shard
from kolokat.executor import Executor
from kolokat.grouping import Ints, factorise, pack, sum_by
from kolokat.language.periods import CAPITAL, next_sure_end, settle
from kolokat.language.profile import Profile
from kolokat.language.readings import READING
from kolokat.language.separators import End, ending
from kolokat.language.tokeniser import WORD_START, Coded, Tokenised, tokenise
from kolokat.readers.document import Document, Text, Tokens

SHARD_BYTES = 1 << 23
_BYTES_A_TOKEN = 6
# Parts a word from the fields of its reading; no text holds it.
FIELD = "\0"


@dataclass(frozen=True)
class Contents:
    """All that a corpus holds."""

    documents: list[str]
    # `raw`: the word exactly as written; `reading`: the one that the input gave it, its fields joined by FIELD,
    # or ""; `opens`: it is capitalised where a sentence starts; `count`.
    types: pl.DataFrame
    shards: list[Shard]


@dataclass
class _Batch:
    """What makes one shard: texts or a table of tokens."""

    first_document: int
    continues: bool = False
    texts: list[bytes | memoryview] = field(default_factory=list)
    size: int = 0
    table: pl.DataFrame | None = None


@dataclass(frozen=True)
class _Draft:
    """A shard whose `types` count in `words`, twice over: the odd ones open a sentence."""

    shard: Shard
    words: pl.Series
    counts: Ints
    continues: bool
    # The code points that it holds of its last document.
    tail: int


def build(documents: Iterable[Document], profile: Profile, executor: Executor, *, line_breaks: bool) -> Contents:
    names: list[str] = []
    batches = _batches(documents, names, profile, line_breaks=line_breaks)
    drafts = list(executor.map(partial(_draft, profile=profile, line_breaks=line_breaks), batches))
    none = np.empty(0, np.int64)
    words = Coded.of(pl.concat([pl.Series(dtype=pl.String), *(draft.words for draft in drafts)]))
    bases = np.cumsum([0, *(len(draft.words) for draft in drafts)])
    local = np.concatenate([none, *(d.shard.types + 2 * base for d, base in zip(drafts, bases, strict=False))])
    keys, ids = factorise(pack(words.ids.take(local >> 1), local & 1, 2))
    counts = sum_by(ids, np.concatenate([none, *(draft.counts for draft in drafts)]), len(keys))
    fields = words.strings.gather(keys >> 1).str.splitn(FIELD, 2).struct.rename_fields(["raw", "reading"])
    types = fields.struct.unnest().fill_null("").with_columns(opens=keys & 1 == 1, count=counts)

    shards, start, reached = [], 0, 0
    for draft in drafts:
        offset, stop = reached if draft.continues else 0, start + len(draft.counts)
        shards.append(replace(draft.shard, types=ids[start:stop], offset=offset))
        start, reached = stop, draft.tail + (offset if len(draft.shard.document_starts) == 1 else 0)
    return Contents(names, types, shards)


def _batches(documents: Iterable[Document], names: list[str], profile: Profile, line_breaks: bool) -> Iterator[_Batch]:
    """Gather small documents and cut large ones, adding their names to `names`."""
    batch = _Batch(0)
    for document in documents:
        if isinstance(document, Text):
            names.append(document.name)
            text, start = document.utf8, 0
            while (aim := start + SHARD_BYTES - batch.size) < len(text):
                stop = next_sure_end(text, max(aim, start + 1), profile, line_breaks=line_breaks)
                if stop == len(text):
                    break
                batch.texts.append(memoryview(text)[start:stop])
                yield batch
                batch, start = _Batch(len(names) - 1, continues=True), stop
            batch.texts.append(memoryview(text)[start:])
            batch.size += len(text) - start
            if batch.size < SHARD_BYTES:
                continue
        if batch.size:
            yield batch
        if isinstance(document, Tokens):
            yield from _token_batches(document.table, len(names))
            names += document.names
        batch = _Batch(len(names))
    if batch.size:
        yield batch


def _token_batches(table: pl.DataFrame, first_document: int) -> Iterator[_Batch]:
    documents = table["document"].to_numpy()
    stops = np.flatnonzero(table["ends_sentence"].to_numpy()[:-1] | (documents[1:] != documents[:-1])) + 1
    stops, start = np.append(stops, len(table)), 0
    while start < len(table):
        stop = stops[min(np.searchsorted(stops, start + SHARD_BYTES // _BYTES_A_TOKEN + 1), len(stops) - 1)]
        continues = bool(start and documents[start - 1] == documents[start])
        yield _Batch(first_document + int(documents[start]), continues, table=table[start:stop])
        start = int(stop)


def _draft(batch: _Batch, *, profile: Profile, line_breaks: bool) -> _Draft:
    if batch.table is None:
        tokens, ends = settle(tokenise(batch.texts, profile), profile, line_breaks=line_breaks)
        tail = np.count_nonzero(np.frombuffer(batch.texts[-1], np.int8) >= -64)
    else:
        tokens, ends = _supplied(batch.table, line_breaks=line_breaks)
        last = batch.table.filter(pl.col("document") == pl.col("document").last())
        tail = int(last["form"].str.len_chars().sum() + last["after"].str.len_chars().sum())
    words, separators = tokens.words, tokens.separators

    # Text is cut before a separator, which tells what it ends; supplied tokens are cut after a sentence.
    fresh = tokens.starts[int(batch.continues and batch.table is None) :]
    fresh = fresh[fresh < len(ends)]
    ends[tokens.starts[1:][tokens.starts[1:] > 0] - 1] = End.PARAGRAPH
    empty = fresh[(words.strings == "").to_numpy()[words.ids[fresh]]]
    ends[empty] = np.maximum(ends[empty], End.SENTENCE)
    opening = np.append(np.flatnonzero(ends[:-1] >= End.CLAUSE.value) + 1, fresh)
    ids = words.ids * 2
    ids[opening] += words.strings.str.contains(CAPITAL).to_numpy().take(words.ids.take(opening))

    counts = np.bincount(ids)
    types = np.flatnonzero(counts)
    shard = Shard(
        type_ids=(np.cumsum(counts > 0) - 1).astype(np.min_scalar_type(len(types))).take(ids),
        separator_ids=separators.ids.astype(np.min_scalar_type(len(separators.strings))),
        ends=ends,
        types=types,
        separators=separators.strings,
        document_starts=tokens.starts,
        first_document=batch.first_document,
        offset=0,
    )
    return _Draft(shard, words.strings, counts.take(types), batch.continues, int(tail))


def _supplied(table: pl.DataFrame, *, line_breaks: bool) -> tuple[Tokenised, Ints]:
    """Tokens without a letter or digit join the separator before them."""
    form, document, is_word = pl.col("form"), pl.col("document"), pl.col("is_word")
    word = form
    if "tag" in table.columns:
        fields = pl.concat_str(form, pl.col(READING).cast(pl.String).fill_null(""), separator=FIELD)
        word = pl.when(pl.col("tag").is_null()).then(form).otherwise(fields)
    table = table.with_columns(is_word=form.str.contains(WORD_START)).select(
        document,
        "ends_sentence",
        starts=is_word | document.ne_missing(document.shift()),
        word=pl.when(is_word).then(word).otherwise(pl.lit("")),
        separator=pl.when(is_word).then("after").otherwise(form + pl.col("after")),
        # An empty token is a gap in the input, which no phrase spans.
        breaks=~is_word,
    )
    tokens = (
        table.group_by(pl.col("starts").cum_sum().set_sorted(), maintain_order=True)
        .agg(pl.first("document", "word"), "separator", pl.any("ends_sentence", "breaks"))
        .with_columns(pl.col("separator").list.join(""))
    )
    separators = Coded.of(tokens["separator"])
    ends = separators.strings.to_frame().select(ending(pl.first(), line_breaks=line_breaks)).to_series().to_numpy()
    least = np.where(tokens["ends_sentence"].to_numpy(), End.SENTENCE, tokens["breaks"].to_numpy() * End.SEGMENT)
    least[-1] = End.SENTENCE
    documents = tokens["document"].to_numpy()
    starts = np.searchsorted(documents, np.arange(documents[0], documents[-1] + 1))
    ends = np.maximum(ends.take(separators.ids), least.astype(np.uint8))
    return Tokenised(Coded.of(tokens["word"]), separators, starts), ends
