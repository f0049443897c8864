"""Rows, scored and described, in the order of their first measure."""

import os
from collections.abc import Sequence

import numpy as np
import polars as pl

from kolokat.candidates.columns import Describer
from kolokat.candidates.rows import Rows
from kolokat.candidates.spelling import Speller
from kolokat.errors import UsageError
from kolokat.grouping import Floats
from kolokat.measures.measure import Measure, resolve
from kolokat.measures.row_counts import score_rows

# No measure has this name: it is no formula.
_SORTER = "\0"
DEFAULT_MEASURE = "local-mi"

Measures = str | os.PathLike[str] | Measure | Sequence[str | os.PathLike[str] | Measure]


def resolve_all(measures: Measures) -> list[Measure]:
    """One measure or several."""
    found = list(map(resolve, [measures] if isinstance(measures, str | os.PathLike | Measure) else measures))
    if not found:
        raise UsageError("measure: none is given; name at least one")
    return found


def rank(lengths: Sequence[Rows], measures: Sequence[Measure], columns: Sequence[str], top: int | None) -> pl.DataFrame:
    """Ties go by `freq`, then `term`, then `lemmas`. An empty score ranks last."""
    extraction = lengths[0].extraction
    executor = extraction.store.executor
    executor.progress("Scoring", 0, 0)
    scores = score_rows(measures, lengths)
    if top is not None:
        lengths, scores = _leading(lengths, scores, top)
    executor.progress("Describing", 0, 0)
    # Where a form has one reading for all its places, no two rows have the same term.
    ambiguous = extraction.settings.match == "lemma" or (extraction.store.vocabulary.forms["reading"] != "").any()
    ties = ["freq", "term", *(["lemmas", "pattern"] if ambiguous else [])]
    speller, names = Speller(extraction), list(dict.fromkeys([*ties, *columns]))
    table = pl.concat(
        Describer(rows, speller).table(names).with_columns(score_columns(measures, found), **{_SORTER: found[0]})
        for rows, found in zip(lengths, scores, strict=True)
    )
    table = table.with_columns(pl.col(_SORTER).fill_nan(-np.inf))
    table = table.sort(_SORTER, *ties, descending=[True, True, *[False] * (len(ties) - 1)])
    return table[:top][headers(measures, columns)]


def headers(measures: Sequence[Measure], columns: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*columns, *(measure.name for measure in measures if measure.name.lower() != "freq")]))


def score_columns(measures: Sequence[Measure], scores: Sequence[Floats]) -> list[pl.Series]:
    named = {measure.name: found for measure, found in zip(measures, scores, strict=True)}
    return [pl.Series(name, found, nan_to_null=True) for name, found in named.items() if name.lower() != "freq"]


def _leading(lengths: Sequence[Rows], scores: list[list[Floats]], top: int) -> tuple[list[Rows], list[list[Floats]]]:
    """The rows that may be among the first `top`, so that no others need describing."""
    first = np.nan_to_num(np.concatenate([found[0] for found in scores]), nan=-np.inf, neginf=-np.inf)
    kept = np.ones(len(first), np.bool_)
    if 0 < top < len(first):
        freq, cut = np.concatenate([rows.freq for rows in lengths]), np.partition(first, -top)[-top]
        kept, tied = first > cut, first == cut
        wanted = top - np.count_nonzero(kept)
        kept |= tied & (freq >= np.partition(freq[tied], -wanted)[-wanted])
    places = map(np.flatnonzero, np.split(kept, np.cumsum([len(rows) for rows in lengths[:-1]], dtype=np.int64)))
    taken = [
        (rows.take(at), [each[at] for each in found]) for rows, found, at in zip(lengths, scores, places, strict=True)
    ]
    return [rows for rows, _ in taken], [found for _, found in taken]
