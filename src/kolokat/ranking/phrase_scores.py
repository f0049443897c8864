"""Measures for phrases that a user lists, whether or not they have a row."""

import logging
from collections.abc import Sequence

import numpy as np
import polars as pl

from kolokat.candidates.columns import Describer
from kolokat.candidates.extraction import Extraction
from kolokat.candidates.lookup import look_up
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.settings import MAX_LENGTH, Settings
from kolokat.candidates.spelling import Speller
from kolokat.counting.search import count_sequences
from kolokat.language.readings import has_tag
from kolokat.measures.measure import Measure, headers, needs, score, score_columns
from kolokat.ranking.row_counts import Positions, score_rows
from kolokat.runtime.arrays import Floats, Ints, Mask, Ragged

log = logging.getLogger("kolokat")

_PLACE = "\0"


class RowlessCounts:
    """The `Counts` of phrases that have no row. Their parts may well occur."""

    def __init__(self, phrases: Phrases, members: Ints, words: list[Ints], match: str) -> None:
        self.n, self._phrases, self._words = len(words), phrases, words
        # Only under `overlap` has a sequence that the corpus lacks a frequency of its own.
        self._occurs = ~phrases.broken.take(members) & (match == "overlap")
        vocabulary = phrases.view.vocabulary
        parent_ids, forms = phrases.kin(match).pairs()
        self._words_of_type = vocabulary.by_type(Ragged.of(forms, parent_ids, len(vocabulary.forms)))
        self._counts: dict[Positions, Floats] = {(): np.full(len(self), float(vocabulary.total))}
        if not self._occurs.any():
            self._counts[tuple(range(self.n))] = np.zeros(len(self))

    def __len__(self) -> int:
        return len(self._occurs)

    def f(self, positions: Positions) -> Floats:
        if positions not in self._counts:
            columns, offsets = [self._words[at] for at in positions], tuple(at - positions[0] for at in positions)
            found = count_sequences(self._phrases.view, columns, offsets, self._words_of_type, len(self._phrases.words))
            self._counts[positions] = found * self._occurs if len(positions) == self.n else found
        return self._counts[positions]

    def has_tag(self, position: int, tag: str) -> Mask:
        return np.isin(self._words[position], self._phrases.readings.filter(has_tag(tag))["word"].to_numpy())

    def feature(self, name: str) -> Floats:
        return np.full(len(self), np.nan)


def score_phrases(
    phrases: Phrases, settings: Settings, measures: Sequence[Measure], columns: Sequence[str]
) -> pl.DataFrame:
    """A line for each phrase, in their order, with `term` as it was typed."""
    # Features such as `nested-freq` look at the other rows of the corpus.
    beyond = any(set(needs(measures, n).features) - {"T", "reference-rate"} for n in settings.lengths)
    every = look_up(phrases, settings, Extraction(phrases.view, settings) if beyond else None)
    several = [each.phrases[1:][np.diff(each.phrases) == 0] for each in every]
    _warn(phrases, np.unique(np.concatenate([[], *several])), "fit several rows, and got the most frequent")
    _warn(phrases, np.flatnonzero(phrases.lengths > MAX_LENGTH), f"have over {MAX_LENGTH} words, and were not counted")

    found = [each.commonest() for each in every]
    described = [name for name in columns if name not in ("term", "n")]
    tables = [
        pl.DataFrame(
            [
                pl.Series(_PLACE, each.phrases),
                *Describer(each.rows, Speller(each.rows.extraction)).table(described),
                *score_columns(measures, scores),
            ]
        )
        for each, scores in zip(found, score_rows(measures, [each.rows for each in found]), strict=True)
    ]
    rowless = np.setdiff1d(
        np.arange(len(phrases)), np.concatenate([np.empty(0, np.int64), *(f.phrases for f in found)])
    )
    _warn(phrases, rowless[phrases.punctuated.take(rowless)], "were not found, as punctuation can end a phrase")
    for members, words in phrases.by_length(rowless, MAX_LENGTH):
        counts = RowlessCounts(phrases, members, words, settings.match)
        freq = counts.f(tuple(range(counts.n))).astype(np.int64)
        table = pl.DataFrame({_PLACE: members, "freq": freq}).with_columns(
            docs=pl.when(pl.col("freq") == 0).then("freq")
        )
        tables.append(table.with_columns(score_columns(measures, score(measures, counts))))

    schema: dict[str, pl.DataType] = dict.fromkeys((_PLACE, "freq", "docs"), pl.Int64())
    schema |= dict.fromkeys(("lemmas", "pattern", "acronym", "why"), pl.String())
    schema |= dict.fromkeys(("variants", "spellings"), pl.List(pl.String))
    schema |= dict.fromkeys(headers(measures, []), pl.Float64())
    listed = pl.DataFrame({_PLACE: np.arange(len(phrases)), "term": phrases.typed, "n": phrases.lengths})
    scored = pl.concat([pl.DataFrame(schema=schema), *tables], how="diagonal_relaxed")
    return listed.join(scored, on=_PLACE, how="left", maintain_order="left")[headers(measures, columns)]


def _warn(phrases: Phrases, which: Ints, what: str) -> None:
    if len(which):
        examples = ", ".join(repr(text[:60]) for text in phrases.typed.gather(which[:3].astype(np.int64)))
        log.warning("%s of the phrases %s: %s%s", f"{len(which):,}", what, examples, ", …" * (len(which) > 3))
