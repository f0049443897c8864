"""A batch of text to a shard with a vocabulary of its own."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from kolokat.corpus.shard import Shard
from kolokat.grouping import Ints
from kolokat.language.periods import CAPITAL, settle
from kolokat.language.profile import Profile
from kolokat.language.readings import READING
from kolokat.language.separators import End, ending
from kolokat.language.tokeniser import WORD_START, Coded, Tokenised, tokenise

# Parts a word from the fields of its reading; no word holds it.
FIELD = "\0"


@dataclass
class Batch:
    """What makes one shard: texts or a table of tokens."""

    first_document: int
    # Whether that document began in an earlier batch.
    continues: bool = False
    texts: list[bytes | memoryview] = field(default_factory=list)
    size: int = 0
    table: pl.DataFrame | None = None


@dataclass(frozen=True)
class Draft:
    """A shard that is not yet part of a corpus. Its `types` count in `words`, twice over: odd ones open a sentence."""

    shard: Shard
    words: pl.Series
    # For each of the shard's types.
    counts: Ints
    # The code points that it holds of its last document.
    tail: int


def draft(batch: Batch, *, profile: Profile, line_breaks: bool) -> Draft:
    if batch.table is None:
        tokens, ends = settle(tokenise(batch.texts, profile), profile, line_breaks=line_breaks)
        tail = int(np.count_nonzero(np.frombuffer(batch.texts[-1], np.int8) >= -64))
    else:
        tokens, ends = _supplied(batch.table, line_breaks=line_breaks)
        last = batch.table.filter(pl.col("document") == pl.col("document").last())
        tail = sum(int(last[column].str.len_chars().sum()) for column in ("form", "after"))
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
        first_document=0,
        offset=0,
    )
    return Draft(shard, words.strings, counts.take(types), tail)


def _supplied(table: pl.DataFrame, *, line_breaks: bool) -> tuple[Tokenised, Ints]:
    """Tokens without a letter or digit join the separator before them."""
    form, document, is_word = pl.col("form"), pl.col("document"), pl.col("is_word")
    word = plain = form.str.replace_all(FIELD, "\ufffd", literal=True)
    if "tag" in table.columns:
        fields = pl.concat_str(plain, pl.col(READING).cast(pl.String).fill_null(""), separator=FIELD)
        word = pl.when(pl.col("tag").is_null()).then(plain).otherwise(fields)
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
