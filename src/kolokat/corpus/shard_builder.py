"""Tokenise a batch of documents into a shard with a vocabulary of its own."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from kolokat.corpus.shard import Shard
from kolokat.language.periods import CAPITAL, attach_periods
from kolokat.language.profile import Profile
from kolokat.language.readings import CODED, READING
from kolokat.language.separators import End, ending
from kolokat.language.tokeniser import WORD_START, Categorical, Tokenised, join_runs, tokenise
from kolokat.runtime.arrays import Ints, Mask, concat, factorise, gather, pack

# Separates a word from the fields of its reading; no word holds it.
FIELD = "\0"


@dataclass
class Batch:
    """The input of one shard: texts, or a table of tokens."""

    first_document: int
    # Whether that document began in an earlier batch.
    continues: bool = False
    texts: list[bytes | memoryview] = field(default_factory=list)
    # The indexes of the texts in which each line is an item.
    lists: list[int] = field(default_factory=list)
    size: int = 0
    table: pl.DataFrame | None = None


@dataclass(frozen=True)
class LocalShard:
    """A shard with its own type ids: 2 × the index in `words`, plus 1 if capitalised at a sentence start."""

    shard: Shard
    words: pl.Series
    # The count of each of `shard.types`.
    counts: Ints
    # How many code points of its last document it holds.
    tail: int

    def document_words(self) -> Ints:
        """The number of words that each of its documents has here. Only a first token can lack a word."""
        shard, words = self.shard, self.shard.document_lengths()
        filled = np.flatnonzero(words)
        firsts = shard.types.take(shard.type_ids.take(shard.document_starts.take(filled)))
        words[filled] -= (self.words.gather(firsts >> 1) == "").to_numpy()
        return words


def build_shard(batch: Batch, *, profile: Profile, line_breaks: bool) -> LocalShard:
    trees: dict[str, Any] = {}
    if batch.table is None:
        tokens = tokenise(batch.texts, profile, line_breaks=line_breaks)
        tokens, ends = attach_periods(tokens, profile, line_breaks=line_breaks)
        if batch.lists:
            _end_at_lines(tokens, ends, batch.lists)
        tail = int(np.count_nonzero(np.frombuffer(batch.texts[-1], np.int8) >= -64))
    else:
        tokens, ends, rows = _supplied(batch.table, line_breaks=line_breaks)
        if "relation" in batch.table.columns and batch.table["relation"].null_count() < len(batch.table):
            trees = _trees(batch.table, rows, (tokens.words.strings != "").to_numpy().take(tokens.words.ids))
        last = batch.table.filter(pl.col("document") == pl.col("document").last())
        tail = sum(int(last[column].str.len_chars().sum()) for column in ("form", "after"))
    words, separators = tokens.words, tokens.separators

    # Text is cut before a separator, which tells what it ends; supplied tokens are cut after a sentence.
    fresh = tokens.starts[int(batch.continues and batch.table is None) :]
    fresh = fresh[fresh < len(ends)]
    ends[tokens.starts[1:][tokens.starts[1:] > 0] - 1] = End.PARAGRAPH
    empty = fresh[(words.strings == "").to_numpy()[words.ids[fresh]]]
    ends[empty] = np.maximum(ends[empty], End.SENTENCE)
    opening = concat(np.flatnonzero(ends[:-1] >= End.CLAUSE.value) + 1, fresh)
    ids = np.multiply(words.ids, 2, dtype=np.intp)
    ids[opening] += words.strings.str.contains(CAPITAL).to_numpy().take(words.ids.take(opening))

    counts = np.bincount(ids)
    types = np.flatnonzero(counts)
    shard = Shard(
        type_ids=gather((np.cumsum(counts > 0) - 1).astype(np.min_scalar_type(len(types))), ids),
        separator_ids=separators.ids.astype(np.min_scalar_type(len(separators.strings))),
        ends=ends,
        types=types,
        separators=separators.strings,
        document_starts=tokens.starts,
        **trees,
    )
    return LocalShard(shard, words.strings, counts.take(types), tail)


def _end_at_lines(tokens: Tokenised, ends: Ints, lists: list[int]) -> None:
    """Raise `ends`, in these texts, to what `line_breaks` would give. A tab parts a line's items."""
    in_list = np.bincount(lists, minlength=len(tokens.starts)).repeat(np.diff(tokens.starts, append=len(ends))) > 0
    ended = ending(pl.first().str.replace(r"^ *\t[ \t]*$", "\n"), line_breaks=True)
    by_line = tokens.separators.strings.to_frame().select(ended).to_series().to_numpy()
    np.maximum(ends, gather(by_line, tokens.separators.ids), out=ends, where=in_list)


def _supplied(table: pl.DataFrame, *, line_breaks: bool) -> tuple[Tokenised, Ints, Ints]:
    """Make a shard's tokens from supplied ones, with each one's `End` and row in `table`.

    A supplied token without a letter or digit joins the separator before it.
    """
    forms = Categorical.of(table["form"])
    is_word = forms.strings.str.contains(WORD_START).to_numpy().take(forms.ids)
    documents = table["document"].to_numpy()
    opens = is_word | concat(True, documents[1:] != documents[:-1])
    firsts = np.flatnonzero(opens)

    # Words are spelt out once for each distinct form and reading.
    keys = np.where(is_word, forms.ids + 1, 0)
    word = plain = pl.col("form").str.replace_all(FIELD, "\ufffd", literal=True)
    if "tag" in table.columns:
        lemmas = Categorical.of(table["lemma"].cast(pl.String).fill_null(""))
        keys = factorise(pack(keys, lemmas.ids, len(lemmas.strings)))[1]
        for mark, values in CODED.items():
            codes = (table[mark].cast(values).to_physical() + 1).fill_null(0).to_numpy()
            keys = pack(keys, codes, len(values.categories) + 1)
        fields = pl.col(READING).cast(pl.String).fill_null("").str.replace_all(FIELD, "\ufffd", literal=True)
        spelt = pl.concat_str(plain, fields, separator=FIELD)
        word = pl.when(pl.col("tag").is_null()).then(plain).otherwise(spelt)
    keys, ids = factorise(keys.take(firsts))
    examples = np.empty(len(keys), np.int64)
    examples[ids] = firsts
    word = pl.when(pl.Series(is_word.take(examples))).then(word).otherwise(pl.lit(""))
    words = Categorical.of(table[examples].select(word).to_series())
    words = Categorical(words.ids.take(ids), words.strings)

    gaps = table.select(pl.when(pl.Series(is_word)).then("after").otherwise(pl.col("form") + pl.col("after")))
    separators = Categorical.of(join_runs(gaps.to_series(), concat(firsts, len(gaps))))
    ends = separators.strings.to_frame().select(ending(pl.first(), line_breaks=line_breaks)).to_series().to_numpy()
    # An empty token is a gap in the input, which no phrase spans.
    least = np.where(table["ends_sentence"].to_numpy(), np.uint8(End.SENTENCE), ~is_word * np.uint8(End.SEGMENT))
    least = np.maximum.reduceat(least, firsts)
    least[-1] = End.SENTENCE
    documents = documents.take(firsts)
    starts = np.searchsorted(documents, np.arange(documents[0], documents[-1] + 1))
    ends = np.maximum(ends.take(separators.ids), least.astype(np.uint8))
    return Tokenised(words, separators, starts), ends, firsts


def _trees(table: pl.DataFrame, rows: Ints, is_word: Mask) -> dict[str, Any]:
    """Make a shard's fields for heads and relations. `rows` and `is_word` are indexed by its tokens."""
    sentences = np.cumsum(concat(False, table["ends_sentence"].to_numpy()))
    head_rows = rows + table["head"].fill_null(0).to_numpy().take(rows)
    heads = np.searchsorted(rows, head_rows).clip(max=len(rows) - 1)
    valid = (rows.take(heads) == head_rows) & is_word & is_word.take(heads)
    valid &= sentences.take(rows) == sentences.take(rows.take(heads))
    distances = np.where(valid, heads - np.arange(len(rows)), 0)
    relations = Categorical.of(table["relation"].gather(rows).set(pl.Series(~is_word), "").fill_null(""))
    return {
        "heads": distances.astype(np.min_scalar_type(-1 - int(np.abs(distances).max()))),
        "relation_ids": relations.ids.astype(np.min_scalar_type(len(relations.strings))),
        "relations": relations.strings,
    }
