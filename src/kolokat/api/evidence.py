"""Occurrences in context."""

import logging
from collections.abc import Sequence
from typing import Literal, Unpack

import numpy as np
import polars as pl

from kolokat.api.base import CorpusBase
from kolokat.candidates.settings import RowOptions, Settings, check_top
from kolokat.corpus.token_index import TokenIndex
from kolokat.errors import check_choice, check_range
from kolokat.evidence.collocates import Collocates, Search, check_measures
from kolokat.evidence.concordance import MAX_WIDTH, SORTS, example_lines, lines, page
from kolokat.evidence.examples import check_examples
from kolokat.evidence.occurrences import PhraseQuery
from kolokat.ranking.resolve import Measures, resolve_all

log = logging.getLogger("kolokat")

COLLOCATE_MEASURE = "log-dice"


class Evidence(CorpusBase):
    def concordance(
        self,
        term: str,
        *,
        sort: Literal["position", "left", "right"] | None = None,
        width: int = 60,
        top: int | None = None,
        offset: int = 0,
        examples: int | None = None,
        lemmas: str | None = None,
        row: int | None = None,
        **options: Unpack[RowOptions],
    ) -> pl.DataFrame:
        """Every occurrence of the term's row: `document`, `start`, `end`, `left`, `match` and `right`.

        With the options that `extract` was given, there are as many lines as the row's `freq`. `top` and `offset`
        give one page of them. `examples` picks that many for a dictionary, the best first unless `sort` is given,
        and adds the whole sentence as `example`. Where the term fits several rows, `lemmas` (as that column of the
        row) or `row` (1 for the most frequent) says which is meant.
        """
        settings = Settings.of(**options)
        check_choice("sort", sort or "position", SORTS)
        check_top(top)
        check_examples(examples or 0)
        check_range("width", width, 0, MAX_WIDTH)
        check_range("offset", offset, 0, 2**62)
        typed, token_index = PhraseQuery(self._view, term, "term"), TokenIndex.of(self._view)
        # Settings that list no single words give one no row, and the default filter would hide its verb forms.
        chosen = 1 in settings.lengths or "filter" in options or settings.pattern or lemmas or row is not None
        if typed.n == 1 and settings.match == "lemma" and not chosen:
            positions = typed.inflections()[0].positions
        else:
            positions = typed.row(settings, lemmas=lemmas, row=row).positions
        if examples is None:
            return lines(
                token_index, page(token_index, positions, typed.n, sort=sort, offset=offset, top=top), typed.n, width
            )
        positions, table = example_lines(token_index, positions, typed.n, examples)
        wanted = page(
            token_index, np.sort(positions) if sort else positions, typed.n, sort=sort, offset=offset, top=top
        )
        order = np.argsort(positions)
        return table[order.take(np.searchsorted(positions, wanted, sorter=order))]

    def collocates(
        self,
        word: str,
        *,
        window: int | tuple[int, int] = Search.window,
        pattern: str | Sequence[str] | None = None,
        measure: Measures = COLLOCATE_MEASURE,
        match: Literal["lemma", "form"] = Search.match,
        min_freq: int = Search.min_freq,
        keep_stop_words: bool = False,
        grouped: bool = True,
        top: int | None = None,
    ) -> pl.DataFrame:
        """What goes with a word or phrase: `collocate`, `pattern`, `freq`, `position`, `phrase`, and the measures.

        `window` is the words on each side, or on the left and on the right, inside a segment. A `pattern` such as
        "V N" has the word at one end and the collocate at the other; modifiers between them are passed over.
        The first measure picks the `top` rows and sorts them, inside each pattern unless `grouped` is false.
        """
        search = Search(
            window=tuple(window) if isinstance(window, Sequence) else (window, window),  # type: ignore[arg-type]
            pattern=(pattern,) if isinstance(pattern, str) else tuple(pattern or ()),
            match=match,
            min_freq=min_freq,
            keep_stop_words=keep_stop_words,
        )
        measures = resolve_all(measure)
        check_measures(measures)
        check_top(top)
        typed = PhraseQuery(self._view, word, "word")
        collocates = Collocates(typed, search)
        table = collocates.table(measures, top=top, grouped=grouped)
        if collocates.occurs and table.is_empty() and top != 0:
            remedies = ["a wider --window"] + ["--min-freq 1"] * (min_freq > 1) + ["another --pattern"] * bool(pattern)
            log.warning("no rows: nothing goes with %s often enough; try %s", typed.shown, " or ".join(remedies))
        return table
