"""Ranked lists."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Unpack

import polars as pl

from kolokat.api.base import CorpusBase, StrPath, word_list
from kolokat.candidates.columns import DEFAULT_COLUMNS, check_columns
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.settings import MAX_LENGTH, RowOptions, Settings, check_top
from kolokat.measures.measure import Measure
from kolokat.pipeline import EXPLAINING, check_auto, extract
from kolokat.ranking.phrase_scores import score_phrases
from kolokat.ranking.resolve import DEFAULT_MEASURE, Measures, resolve_all
from kolokat.tables.frames import Frame

log = logging.getLogger("kolokat")

SCORE_MEASURES = ("pmi", "log-dice", "t-score", "log-likelihood")


class Extracting(CorpusBase):
    def extract(
        self,
        *,
        measure: Measures = DEFAULT_MEASURE,
        columns: str | Sequence[str] = DEFAULT_COLUMNS,
        top: int | None = None,
        explain: bool = False,
        learn_from: StrPath | Frame | Sequence[str] | None = None,
        **options: Unpack[RowOptions],
    ) -> pl.DataFrame:
        """The candidates, best first: the describing `columns`, then one for each measure. The first measure sorts.

        Options and their defaults: `n=(2, 4)`, `min_freq=2`, `min_docs=1`, `match="lemma"`,
        `filter="noun-phrase"` or `pattern`, and `keep_nested=False`. `prefer` makes the measure `auto` favour "terms",
        "names" or "phrases". `explain` adds the columns `spellings`, `acronym` and `why`.

        `learn_from` is a workbench project, a table of `term` and `label`, or a list of accepted terms. The rows that
        it decides are left out, and the others are sorted by a further column, `learned`.
        """
        return pl.concat(
            self.extract_batches(
                measure=measure, columns=columns, top=top, explain=explain, learn_from=learn_from, **options
            )
        )

    def extract_batches(
        self,
        *,
        measure: Measures = DEFAULT_MEASURE,
        columns: str | Sequence[str] = DEFAULT_COLUMNS,
        top: int | None = None,
        explain: bool = False,
        learn_from: StrPath | Frame | Sequence[str] | None = None,
        **options: Unpack[RowOptions],
    ) -> Iterator[pl.DataFrame]:
        """The table of `extract` in pieces, for one that is too large for memory. `write_table` takes them too."""
        settings, measures, columns = Settings.of(**options), resolve_all(measure), check_columns(columns)
        check_top(top)
        check_auto(measures, prefer=settings.prefer, explain=explain)
        columns += EXPLAINING * explain
        _note_uncovered(measures, settings.lengths)
        if learn_from is not None:
            from kolokat.api.learning import learned_batches

            return learned_batches(self._view, settings, measures, columns, top, learn_from)
        return extract(self._view, settings, measures, columns, top)

    def score(
        self,
        terms: StrPath | Frame | Iterable[str],
        *,
        measure: Measures = SCORE_MEASURES,
        columns: str | Sequence[str] = DEFAULT_COLUMNS,
        **options: Unpack[RowOptions],
    ) -> pl.DataFrame:
        """A line for each of `terms`, a list, a file or a frame, in any inflection and in that order.

        A phrase that `extract` lists with the same options gets its row's figures. Any other is counted too, however
        rare and whatever the filter; one that does not occur has a `freq` of 0.
        """
        settings, measures, columns = Settings.of(**options), resolve_all(measure), check_columns(columns)
        phrases = Phrases(self._view, word_list(terms, self._view.vocabulary.profile))
        if not len(phrases):
            name = os.fspath(terms) if isinstance(terms, str | os.PathLike) else "terms"
            log.warning("no rows: %s holds no phrases; list them, one a row", name)
        _note_uncovered(measures, [n for n in range(1, MAX_LENGTH + 1) if n in phrases.lengths])
        return score_phrases(phrases, settings, measures, columns)


def _note_uncovered(measures: Sequence[Measure], lengths: Iterable[int]) -> None:
    uncovered: dict[str, list[str]] = {}
    for measure in measures:
        if missing := ", ".join(str(n) for n in lengths if not measure.covers(n)):
            uncovered.setdefault(missing, []).append(repr(measure.name[:60]))
    for missing, names in uncovered.items():
        log.warning("%s: not defined for n = %s, so those rows have no score", ", ".join(names), missing)
