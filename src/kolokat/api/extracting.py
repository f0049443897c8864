"""Ranked lists."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Unpack

import polars as pl

from kolokat.api.base import CorpusBase, StrPath, word_list
from kolokat.candidates.columns import DEFAULT_COLUMNS, check_columns
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.settings import RowOptions, Settings, check_top
from kolokat.measures.phrase_scores import score_phrases
from kolokat.measures.ranking import DEFAULT_MEASURE, Measures, extract, resolve_all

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
        return pl.concat(self.extract_batches(measure=measure, columns=columns, top=top, **options))

    def extract_batches(
        self,
        *,
        measure: Measures = DEFAULT_MEASURE,
        columns: str | Sequence[str] = DEFAULT_COLUMNS,
        top: int | None = None,
        **options: Unpack[RowOptions],
    ) -> Iterator[pl.DataFrame]:
        """The table of `extract` in pieces, for one that is too large for memory. `write_table` takes them too."""
        settings, measures, columns = Settings.of(**options), resolve_all(measure), check_columns(columns)
        check_top(top)
        return extract(self._store, settings, measures, columns, top)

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
