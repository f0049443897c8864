"""Quote an example and a definition for rows, in one pass over their occurrences."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kolokat.candidates.rows import Candidates
from kolokat.corpus.token_index import TokenIndex, token_index_of
from kolokat.corpus.word_contexts import hashed
from kolokat.evidence.examples import choose, occurrences_of, shortlist
from kolokat.evidence.sentences import sentences
from kolokat.language.descriptions import glossary_words
from kolokat.runtime.arrays import EMPTY, Ints, Mask, concat, pack, tally

# Of the sentences that may define a row, so many are read.
_DEFINITIONS = 10
# About this many occurrences of a frequent row are candidates for its example.
_SAMPLE = 50
_QUOTES = "\"'“”„«»‘’*_"
# A bracket that explains the term, such as its acronym.
_AFTER_TERM = rf"^[{_QUOTES}]*\s*(?:\([^()]{{1,30}}\)\s*)?"


def quotations(lengths: Sequence[Candidates], read: int, shared: Mask) -> pl.DataFrame:
    """For the rows of all lengths: `example`, `definition`, and the ids of the `documents` of those that are `shared`.

    Up to `read` occurrences of each row are considered for its example.
    """
    view, n = lengths[0].view, np.repeat([rows.n for rows in lengths], list(map(len, lengths)))
    token_index, size = token_index_of(view), len(view.documents)
    language = glossary_words(view.vocabulary.profile.code)
    cues = concat(view.words.folded.is_in(language["defining"].split()).to_numpy(), False)
    steps = np.maximum(np.concatenate([rows.freq for rows in lengths]) // _SAMPLE, 1).astype(np.uint64)
    examples, defining, documents = [(EMPTY, EMPTY)], [(EMPTY, EMPTY)], [EMPTY]
    for rows, positions in occurrences_of(lengths) if len(n) else ():
        cued = _may_define(token_index, positions, n.take(rows), cues)
        lots = hashed(token_index.numbers(positions).astype(np.uint64)) >> np.uint64(32)
        sampled = np.flatnonzero(lots % steps.take(rows) == 0) if read else EMPTY
        for found, at, limit in ((examples, sampled, read), (defining, cued, _DEFINITIONS)):
            at = at.take(shortlist(token_index, rows.take(at), positions.take(at), n.take(rows.take(at)), limit))
            found.append((rows.take(at), positions.take(at)))
        at = np.flatnonzero(shared.take(rows))
        documents.append(tally(pack(rows.take(at), token_index.documents(positions.take(at))[0], size))[0])

    def best(found: list[tuple[Ints, Ints]], limit: int) -> tuple[Ints, Ints, Ints]:
        rows, positions = map(np.concatenate, zip(*found, strict=True))
        at = shortlist(token_index, rows, positions, n.take(rows), limit)
        return rows.take(at), positions.take(at), n.take(rows.take(at))

    rows, positions, words = best(examples, read)
    chosen, table = choose(token_index, rows, positions, words, 1)
    held = pl.DataFrame(np.divmod(np.concatenate(documents), max(size, 1)), schema=["row", "documents"], orient="col")
    result = pl.DataFrame({"row": np.arange(len(n))})
    for columns in (
        table.select("example", row=rows.take(chosen)),
        _definitions(token_index, *best(defining, _DEFINITIONS)),
        held.group_by("row").agg("documents"),
    ):
        result = result.join(columns.cast({"row": pl.Int64}), on="row", how="left", maintain_order="left")
    return result.drop("row")


def _may_define(token_index: TokenIndex, positions: Ints, n: Ints, cues: Mask) -> Ints:
    """The indices of the occurrences that have one of the `cues` as their next word, or as the one after."""
    after = np.minimum(concat(positions + n, positions + n + 1), token_index.bases[-1] - 1)
    return np.flatnonzero(cues.take(token_index.forms(after)).reshape(2, -1).any(axis=0))


def _definitions(token_index: TokenIndex, rows: Ints, positions: Ints, n: Ints) -> pl.DataFrame:
    """For each `row` that has one, its first `definition`: from the term to the end of the sentence or list item."""
    language = glossary_words(token_index.view.vocabulary.profile.code)
    label = r"(?:^|[:;]|^\W*\w{1,4}[.)]|\s\(?\w{1,3}\)|\d\.)"
    opens = pl.col("left").str.contains(rf"(?i){label}[\s{_QUOTES}–—•-]*(?:(?:{language['defined']})[\s{_QUOTES}]*)?$")
    # Quotation marks single out a term anywhere in a sentence.
    quoted = pl.col("left").str.contains(rf"[{_QUOTES}]$") & pl.col("right").str.contains(rf"^[{_QUOTES}]")
    text = pl.col("left").str.extract(rf"(?i)(?:\b(?:{language['defined']})\s*)?[{_QUOTES}]*$", 0)
    text = text + pl.col("match") + pl.col("right").str.replace(r"[;,]\s+\(?\w{1,3}[.)]\s.*|;.*", "")
    return (
        sentences(token_index, positions, n)
        .with_columns(row=rows, position=positions, quoted=quoted)
        .filter(opens | quoted, pl.col("right").str.contains(rf"{_AFTER_TERM}(?:{language['definition']})"))
        .filter(~pl.col("right").str.contains(rf"[?:]\W*$|{_AFTER_TERM}(?:{language['no_definition']})"))
        .sort("quoted", "position", descending=[True, False])
        .unique("row", keep="first")
        .select("row", definition=text)
    )
