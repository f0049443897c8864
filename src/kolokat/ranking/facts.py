"""What the features of some rows share, each computed once."""

from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kolokat.candidates.name_cases import NameCases
from kolokat.candidates.neighbours import Neighbour, variety
from kolokat.candidates.rows import Rows
from kolokat.ranking.words import Words
from kolokat.runtime.arrays import Floats, Ints

# In a short text every word would look key, so a corpus counts as this many words longer.
_PADDING = 20_000

Values = NDArray[Any]


class Facts:
    def __init__(self, rows: Rows) -> None:
        self.rows, self.view, self.words = rows, rows.extraction.view, Words.of(rows.extraction.view)
        self.usage, self.tally = self.words.usage, rows.extraction.neighbours[rows.n]
        self.freq = rows.freq.astype(np.float64)

    def each(self, by_form: Values) -> list[Values]:
        return [by_form.take(forms) for forms in self.rows.forms]

    def at(self, position: int, by_form: Values) -> Values:
        return by_form.take(self.rows.forms[position])

    def most(self, by_form: Values) -> Values:
        return reduce(np.maximum, self.each(by_form))

    def extreme(self, pick: np.ufunc, values: list[Floats]) -> Floats:
        """Over the first word and the other content words."""
        content = self.each(self.words.content)
        return reduce(pick, (np.where(kept, value, values[0]) for value, kept in zip(values, content, strict=True)))

    @cached_property
    def log_counts(self) -> list[Floats]:
        return [np.log(np.maximum(count, self.freq)) for count in self.each(self.usage.count)]

    @cached_property
    def shares(self) -> list[Floats]:
        """For each word, the logarithm of the share of its occurrences that are in the row."""
        return [np.log(self.freq) - count for count in self.log_counts]

    @cached_property
    def keyness(self) -> list[Floats]:
        """For each word, how many powers of ten more common it is here than in general language."""
        scale = 9 - np.log10(self.view.vocabulary.total + _PADDING)
        counts, general = self.log_counts, self.each(self.words.zipf)
        return [count / np.log(10) + scale - zipf for count, zipf in zip(counts, general, strict=True)]

    @cached_property
    def _places(self) -> Ints:
        return self.tally.places(self.rows.gram)

    @cached_property
    def documents(self) -> Floats:
        return self.tally.documents.take(self._places).astype(np.float64)

    @cached_property
    def sides(self) -> list[Ints]:
        return [np.ascontiguousarray(side.take(self._places, axis=0).T) for side in (self.tally.left, self.tally.right)]

    def beside(self, side: int, *kinds: Neighbour) -> Floats:
        return self.sides[side][list(kinds)].sum(axis=0, dtype=np.float64)

    def sameness(self, which: int) -> Floats:
        """0 if the word before (0), the word after (1) or the words around (2) never repeat, and towards 1 if so."""
        draws = self.freq - (self.beside(which, Neighbour.EDGE, Neighbour.BRACKET) if which < 2 else 0)
        return 1 - variety(self.tally.seen[which].take(self._places), draws)

    @cached_property
    def mean_share(self) -> Floats:
        return (self.extreme(np.maximum, self.shares) + self.extreme(np.minimum, self.shares)) / 2

    @cached_property
    def nominative(self) -> Floats:
        """For a name in a language with cases, the chance of the variant that is likeliest a nominative; or NaN."""
        chance = np.full(len(self.rows), np.nan)
        names = np.flatnonzero((self.at(0, self.usage.share("name")) > 0.3) & ~self.most(~self.words.content))
        if len(names) and self.words.traits.has_cases:
            parent_ids, variants, counts = self.rows.take(names).each_variant()
            np.fmax.at(chance, names.take(parent_ids), NameCases.of(self.view).nominative(variants, counts))
        return chance

    @cached_property
    def capitals(self) -> dict[str, Floats]:
        """The shares of the occurrences that are spelled in each way."""
        extraction, n, words = self.rows.extraction, self.rows.n, self.words
        parent_ids, variants = self.rows.variants()
        kept, ids = extraction.spellings_of_variant[n].join(variants)
        parent_ids, counts = parent_ids.take(kept), extraction.spellings[n].count.take(ids)
        spellings = extraction.spellings.symbols(n, ids)

        def total(marked: Values) -> Floats:
            return np.bincount(parent_ids, counts * marked, len(self.rows)).astype(np.float64)

        away = ~self.view.vocabulary.spellings["opens"].to_numpy().take(spellings[0])
        usual, has_capital = self.at(0, words.capital_share), self.view.vocabulary.has_capital
        return {
            "first": (total(away & has_capital.take(spellings[0])) + 0.2 * usual) / (total(away) + 0.2),
            "last": total(has_capital.take(spellings[-1])) / self.freq,
            "upper": total(reduce(np.logical_or, (words.upper.take(each) for each in spellings))) / self.freq,
        }
