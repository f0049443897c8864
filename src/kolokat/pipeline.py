"""Rows, scored and described, in the order of their first measure."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from kolokat.candidates.columns import COLUMNS, Describer
from kolokat.candidates.extraction import Extraction
from kolokat.candidates.partitions import each_round
from kolokat.candidates.rows import Rows
from kolokat.candidates.settings import Settings
from kolokat.candidates.spelling import Speller
from kolokat.corpus.view import CorpusView
from kolokat.errors import UsageError
from kolokat.measures.measure import Measure, headers, needs, score_columns
from kolokat.ranking.auto import reasons
from kolokat.ranking.row_counts import score_rows
from kolokat.runtime.arrays import Floats, Ints
from kolokat.runtime.sorted_runs import merge_runs, save_run

log = logging.getLogger("kolokat")

# No measure has this name: it is no formula.
_SORTER = " score"
_FORMS = " forms"
# What describing and sorting take at their height, and the rows that always fit.
_BYTES_A_CELL = 150
FEW_ROWS = 50_000
# Small enough to share out evenly and to stay in cache.
_ROWS_A_PIECE = 100_000
EXPLAINING = ("spellings", "acronym", "why")

COLUMNS["why"] = lambda describer: reasons(describer.rows)


def check_auto(measures: Sequence[Measure], *, prefer: str | None, explain: bool) -> None:
    """Refuse the options of `auto` where they would do nothing, or explain another order than the rows have."""
    uses = ["auto" in needs([measure], 2).features for measure in measures]
    if prefer and not any(uses):
        raise UsageError("prefer: it changes only the measure auto; add that measure, or leave this out")
    if explain and not uses[0]:
        raise UsageError(f"explain: it gives the reasons of auto, but {measures[0].name[:60]} sorts; put auto first")


def extract(
    view: CorpusView, settings: Settings, measures: Sequence[Measure], columns: Sequence[str], top: int | None
) -> Iterator[pl.DataFrame]:
    """The ranked table in pieces, of which there is at least one. Each round is sorted, and then all are merged."""
    with each_round(view, settings, partial(_rank_round, measures, columns, top)) as results:
        if all(cause for _, cause in results):
            log.warning("no rows: %s", min(cause for _, cause in results))
        runs = [run for runs, _ in results for run in runs]
        for piece in merge_runs(runs, partial(_sorted, ties=_ties(view, settings)), top):
            yield piece[headers(measures, columns)]


def _rank_round(
    measures: Sequence[Measure],
    columns: Sequence[str],
    top: int | None,
    extraction: Extraction,
    folder: Callable[[], Path],
) -> tuple[Sequence[pl.DataFrame | Path], str]:
    """The round's rows as sorted runs and, if it has none, why. Ties go by `freq`, then `term`, then `lemmas`."""
    view, settings = extraction.view, extraction.settings
    lengths = [Rows.listed(extraction, n) for n in settings.lengths]
    cause = "" if any(lengths) else extraction.why_empty()
    view.executor.progress("Scoring", 0, 0)
    view.executor.make_room(sum(map(len, lengths)) * _BYTES_A_CELL * len(columns))
    scores = score_rows(measures, lengths)
    if top is not None:
        lengths, scores = _leading(lengths, scores, top)
    if "docs" in columns:
        extraction.documents  # noqa: B018 (a pass of its own, before the workers describe the rows)
    view.executor.progress("Describing", 0, 0)
    speller, ties = Speller(extraction), _ties(view, settings)
    names = [name for name in dict.fromkeys([*ties, *columns]) if name != _FORMS]

    def describe(rows: Rows, found: list[Floats], places: Ints) -> pl.DataFrame:
        rows, found = rows.take(places), [each.take(places) for each in found]
        sorter = pl.Series(_SORTER, found[0]).fill_nan(-np.inf)
        table = Describer(rows, speller).table(names).with_columns(*score_columns(measures, found), sorter)
        if _FORMS in ties:
            return table.with_columns(pl.concat_str(map(pl.Series, rows.forms), separator=" ").alias(_FORMS))
        return table

    def run(share: int, shares: int) -> pl.DataFrame:
        pieces = [
            (rows, found, places)
            for rows, found in zip(lengths, scores, strict=True)
            for part in [np.arange(len(rows) * share // shares, len(rows) * (share + 1) // shares)]
            for places in np.array_split(part, len(part) // _ROWS_A_PIECE + 1)
        ]
        return _sorted(pl.concat(view.executor.map(describe, *zip(*pieces, strict=True))), ties)[:top]

    count = sum(map(len, lengths))
    needed = count * _BYTES_A_CELL * (len(names) + len(measures))
    shares = 1 if count <= FEW_ROWS else min(count // FEW_ROWS, needed // view.executor.room(needed)) + 1
    if shares == 1 and extraction.complete:
        return [run(0, 1)], cause
    return [save_run(run(share, shares), folder()) for share in range(shares)], cause


def _ties(view: CorpusView, settings: Settings) -> list[str]:
    """Where a form has one reading for all its places, no two rows have the same term."""
    if (view.vocabulary.forms["reading"] != "").any():
        # Readings may differ in what no column shows, as a name does from a noun.
        return ["freq", "term", "lemmas", "pattern", _FORMS]
    return ["freq", "term", *(["lemmas", "pattern"] if settings.match == "lemma" else [])]


def _sorted(table: pl.DataFrame, ties: list[str]) -> pl.DataFrame:
    return table.sort(_SORTER, *ties, descending=[True, True, *[False] * (len(ties) - 1)])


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
