"""One corpus under one set of settings: its list, the orders of that list, and the evidence for a row."""

import secrets
import threading
import time
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl

from kolokat.api.corpus import Corpus
from kolokat.errors import UsageError
from kolokat.messages import noting
from kolokat.ranking.learning import Learner
from kolokat.ranking.resolve import from_formula
from kolokat.runtime.arrays import Ints
from kolokat.termbase.database import Termbase
from kolokat.termbase.listing import Listing
from kolokat.web.tasks import Task

LINES, EXAMPLES, COLLOCATES, CONTEXT = 40, 8, 40, 90
# Learning in the background rests so many times as long as it worked, to leave the processor to the page.
_REST = 3
# So many new terms are an import, which no request waits for.
_IMPORT = 50


class Review:
    def __init__(self, corpus: Corpus, table: pl.DataFrame, options: dict[str, Any], termbase: Termbase) -> None:
        """`table` is what `extract` gives with these options and the learner's measures."""
        self.corpus, self.options, self._table, self._termbase = corpus, options, table, termbase
        # Row numbers hold only within one review, which this names.
        self.id = secrets.token_hex(8)
        self.listing = Listing(table, termbase, self.look_up, pooled=options.get("match") != "overlap")
        self.patterns = self.listing.patterns(60)
        self._learned: tuple[int, Ints] = (-1, np.arange(len(table)))
        self._learning, self._fitting, self._scoring = Task(), threading.Lock(), threading.Lock()
        self._syncing = Task()
        self._scored = lru_cache(maxsize=8)(self._score)

    def look_up(self, terms: list[str]) -> pl.DataFrame:
        with noting():
            return self.corpus.score(terms, measure="freq", **self.options)

    def catch_up(self) -> None:
        """Take in the termbase's changes. Imported terms are looked up in the corpus, which goes on aside."""
        if self._termbase.uncounted(self.listing.revision, _IMPORT) < _IMPORT:
            self.listing.sync()
        else:
            self._syncing.start(self.listing.sync)

    def warm_soon(self) -> None:
        """The first query of each kind builds tables that later ones use."""

        def work() -> None:
            self.listing.searchable()
            for kind in ("concordance", "examples", "collocates"):
                self.evidence(0, kind)
            with self._fitting:
                self._learner  # noqa: B018

        if len(self._table):
            self._learning.start(work)

    @cached_property
    def _learner(self) -> Learner:
        return Learner(lambda: [self._table])

    def learn(self) -> None:
        """Bring the learned order up to date. Until something is decided, it is the table's own."""
        revision = self.listing.revision
        rows, accepted = self.listing.decided()
        if not len(rows):
            self._learned = revision, np.arange(len(self._table))
            return
        with self._fitting:
            if revision > self._learned[0]:
                self._learned = revision, _order(pl.Series(self._learner.scores(rows, accepted)))

    def learn_soon(self) -> None:
        def work() -> None:
            start = time.monotonic()
            self.learn()
            time.sleep(_REST * (time.monotonic() - start))

        self._learning.start(work)

    def ranking(self, formula: str | None) -> tuple[Ints, pl.Series | None]:
        """The rows in the order of a measure, and its scores; or without one, in the order last learned."""
        if formula is None:
            return self._learned[1], None
        with self._scoring:
            return self._scored(formula)

    def _score(self, formula: str) -> tuple[Ints, pl.Series]:
        measure, table, same = from_formula(formula), self._table, ["term", "lemmas", "pattern", "freq"]
        name = "freq" if measure.name.lower() == "freq" else measure.name
        if name not in table.columns or not table[name].dtype.is_numeric():
            with noting():
                scored = self.corpus.extract(measure=measure, columns=same, **self.options).unique(same)
            table = table.select(same).join(scored, on=same, how="left", maintain_order="left")
        return _order(table[name]), table[name]

    def row(self, row: int) -> dict[str, Any]:
        if not 0 <= row < len(self.listing.table):
            raise UsageError(f"row: there is none with the number {row}; reload the page")
        return self.listing.table.row(row, named=True)

    def evidence(self, row: int, kind: str, *, sort: Any = None, offset: int = 0) -> pl.DataFrame:
        """Concordance lines, the best examples, or collocates."""
        cells = self.row(row)
        if not cells["freq"]:
            return pl.DataFrame()
        term = cells["variants"][0] if self.options.get("match", "lemma") == "lemma" else cells["term"]
        with noting():
            if kind == "collocates":
                match: Any = "form" if self.options.get("match") == "form" else "lemma"
                return self.corpus.collocates(term, match=match, top=COLLOCATES, min_freq=1 + (cells["freq"] > 20))
            options: dict[str, Any] = {"examples": EXAMPLES} if kind == "examples" else {"sort": sort, "offset": offset}
            options |= {"top": LINES, "width": CONTEXT, **self.options}
            with suppress(UsageError):
                return self.corpus.concordance(term, lemmas=cells["lemmas"], **options)
            return self.corpus.concordance(term, **options)


def _order(scores: pl.Series) -> Ints:
    """Ties keep the table's order, and empty scores come last."""
    keyed = scores.cast(pl.Float64).fill_nan(None).to_frame("score").with_row_index("row")
    return keyed.sort("score", "row", descending=[True, False], nulls_last=True)["row"].to_numpy().astype(np.int64)
