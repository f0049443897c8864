"""Ranked lists."""

import logging
from collections.abc import Iterable, Sequence
from typing import Unpack

import polars as pl

from kolokat.api.base import CorpusBase, StrPath, word_list
from kolokat.candidates.columns import DEFAULT_COLUMNS, check_columns
from kolokat.candidates.extraction import Extraction
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.rows import Rows
from kolokat.candidates.settings import RowOptions, Settings, check_top
from kolokat.measures.phrase_scores import score_phrases
from kolokat.measures.ranking import DEFAULT_MEASURE, Measures, rank, resolve_all

log = logging.getLogger("kolokat")

SCORE_MEASURES = ("pmi", "log-dice", "t-score", "log-likelihood")


class Extracting(CorpusBase):
    def extract(
        self,
        *,
        measure: Measures = DEFAULT_MEASURE,
        columns: str | Sequence[str] = DEFAULT_COLUMNS,
        top: int | None = None,
        **options: Unpack[RowOptions],
    ) -> pl.DataFrame:
        """The candidates, best first: the describing `columns`, then one for each measure. The first measure sorts.

        Options and their defaults: `n=(2, 4)`, `min_freq=2`, `min_docs=1`, `match="lemma"`,
        `filter="noun-phrase"` or `pattern`, and `keep_nested=False`.
        """
        settings, measures, columns = Settings.of(**options), resolve_all(measure), check_columns(columns)
        check_top(top)
        extraction = Extraction(self._store, settings)
        lengths = [Rows.listed(extraction, n) for n in settings.lengths]
        if not any(lengths):
            log.warning("no rows: %s", extraction.why_empty())
        return rank(lengths, measures, columns, top)

    def score(
        self,
        terms: StrPath | Iterable[str],
        *,
        measure: Measures = SCORE_MEASURES,
        columns: str | Sequence[str] = DEFAULT_COLUMNS,
        **options: Unpack[RowOptions],
    ) -> pl.DataFrame:
        """A line for each of `terms`, a list or a file, in any inflection and in that order.

        A phrase that `extract` lists with the same options gets its row's figures. Any other is counted too, however
        rare and whatever the filter; one that does not occur has a `freq` of 0.
        """
        settings, measures, columns = Settings.of(**options), resolve_all(measure), check_columns(columns)
        phrases = Phrases(self._store, word_list(terms, self._store.vocabulary.profile))
        return score_phrases(phrases, settings, measures, columns)
