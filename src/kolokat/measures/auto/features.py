"""The features of rows. Each depends on the row and its corpus alone, never on which other rows are scored."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kolokat.candidates.neighbours import Beside, variety
from kolokat.candidates.rows import Rows
from kolokat.grouping import Floats, Ints, Relation
from kolokat.measures.auto.words import Words

Values = NDArray[Any]


class Facts:
    """What the features of some rows share."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.store, self.words = rows, rows.extraction.store, Words.of(rows.extraction.store)
        self.freq = rows.freq.astype(np.float64)
        self.total = float(self.store.vocabulary.total)

    def value(self, name: str) -> Floats:
        return np.broadcast_to(FEATURES[name].compute(self), len(self.rows)).astype(np.float64)

    def each(self, by_form: Values) -> list[Values]:
        return [by_form.take(forms) for forms in self.rows.forms]

    def at(self, position: int, by_form: Values) -> Values:
        return by_form.take(self.rows.forms[position])

    def most(self, by_form: Values) -> Values:
        return reduce(np.maximum, self.each(by_form))

    def mean(self, by_form: Values) -> Floats:
        """Over the content words."""
        return sum(value * weight for value, weight in zip(self.each(by_form), self._weights, strict=True))

    def extreme(self, pick: np.ufunc, values: list[Floats]) -> Floats:
        """Over the content words."""
        inner = (np.where(weight > 0, value, values[0]) for value, weight in zip(values, self._weights, strict=True))
        return reduce(pick, inner)

    @cached_property
    def _weights(self) -> list[Floats]:
        content = self.each(self.words.content)
        content[0] = np.ones(len(self.rows), np.bool_)
        count = np.sum(content, axis=0)
        return [each / count for each in content]

    @cached_property
    def log_counts(self) -> list[Floats]:
        return [np.log(np.maximum(count, self.freq)) for count in self.each(self.words.count)]

    @cached_property
    def shares(self) -> list[Floats]:
        """For each word, the logarithm of the share of its occurrences that are in the row."""
        return [np.log(self.freq) - count for count in self.log_counts]

    @cached_property
    def keyness(self) -> list[Floats]:
        """For each word, how many powers of ten more common it is here than in general language."""
        scale = 9 - np.log10(self.total + _SMALL_CORPUS)
        counts, general = self.log_counts, self.each(self.words.zipf)
        return [count / np.log(10) + scale - zipf for count, zipf in zip(counts, general, strict=True)]

    @cached_property
    def _places(self) -> Ints:
        return self.rows.extraction.neighbours[self.rows.n].places(self.rows.gram)

    @cached_property
    def documents(self) -> Floats:
        return self.rows.extraction.neighbours[self.rows.n].documents.take(self._places).astype(np.float64)

    @cached_property
    def sides(self) -> list[Ints]:
        tally = self.rows.extraction.neighbours[self.rows.n]
        return [np.ascontiguousarray(side.take(self._places, axis=0).T) for side in (tally.left, tally.right)]

    def beside(self, side: int, *kinds: Beside) -> Floats:
        return self.sides[side][list(kinds)].sum(axis=0, dtype=np.float64)

    def sameness(self, which: int) -> Floats:
        """0 if the word before (0), the word after (1) or the words around (2) never repeat, and towards 1 if so."""
        draws = self.freq - (self.beside(which, Beside.EDGE, Beside.BRACKET) if which < 2 else 0)
        return 1 - variety(self.rows.extraction.neighbours[self.rows.n].seen[which].take(self._places), draws)

    @cached_property
    def capitals(self) -> dict[str, Floats]:
        """The shares of the occurrences that are spelled in each way."""
        extraction, n, words = self.rows.extraction, self.rows.n, self.words
        went = extraction.variant_of_spelling[n]
        owners, variants = self.rows.variants()
        kept, ids = Relation.of(went, np.arange(len(went)), len(extraction.variants[n])).join(variants)
        owners, counts = owners.take(kept), extraction.spellings[n].count.take(ids)
        spellings = extraction.spellings.symbols(n, ids)

        def total(marked: Values) -> Floats:
            return np.bincount(owners, counts * marked, len(self.rows)).astype(np.float64)

        away = ~self.store.vocabulary.spellings["opens"].to_numpy().take(spellings[0])
        usual = self.at(0, words.capital_share)
        return {
            "first": (total(away & words.capital.take(spellings[0])) + 0.2 * usual) / (total(away) + 0.2),
            "last": total(words.capital.take(spellings[-1])) / self.freq,
            "upper": total(reduce(np.logical_or, (words.upper.take(each) for each in spellings))) / self.freq,
        }


@dataclass(frozen=True)
class Feature:
    meaning: str
    compute: Callable[[Facts], Any]


# In a short text every word would look key, so it counts as this many words longer.
_SMALL_CORPUS = 20_000
FEATURES: dict[str, Feature] = {}


def _define(name: str, meaning: str, compute: Callable[[Facts], Any]) -> None:
    FEATURES[name] = Feature(meaning, compute)


def _beside(side: int, kinds: tuple[Beside, ...], facts: Facts) -> Floats:
    return facts.beside(side, *kinds) / (facts.freq + 1)


def _class_at(position: int, name: str, facts: Facts) -> Floats:
    return facts.at(position, facts.words.share(name))


def _class_anywhere(name: str, facts: Facts) -> Floats:
    return facts.most(facts.words.share(name))


_define("log-freq", "ln f", lambda x: np.log(x.freq))
_define("burstiness", "ln(f / docs)", lambda x: np.log(x.freq / x.documents))
_define("one-doc", "", lambda x: (x.documents == 1) * (1 - 1 / len(x.store.documents)))
_define("word-count", "n", lambda x: x.rows.n)
_define("first-share", "", lambda x: x.shares[0])
_define("last-share", "", lambda x: x.shares[-1])
_define("best-share", "", lambda x: x.extreme(np.maximum, x.shares))
_define("worst-share", "", lambda x: x.extreme(np.minimum, x.shares))
_define("first-keyness", "", lambda x: x.keyness[0])
_define("last-keyness", "", lambda x: x.keyness[-1])
_define("best-keyness", "", lambda x: x.extreme(np.maximum, x.keyness))
_define("worst-keyness", "", lambda x: x.extreme(np.minimum, x.keyness))
_define("first-zipf", "", lambda x: x.at(0, x.words.zipf))
_define("last-zipf", "", lambda x: x.at(-1, x.words.zipf))
_define("mean-zipf", "", lambda x: x.mean(x.words.zipf))
_define("first-compounding", "", lambda x: x.at(0, x.words.opens))
_define("last-compounding", "", lambda x: x.at(-1, x.words.closes))
_define("first-letters", "", lambda x: np.log(x.at(0, x.words.letters)))
_define("last-letters", "", lambda x: np.log(x.at(-1, x.words.letters)))
_define("short-word", "", lambda x: np.maximum(*(x.at(at, x.words.letters) <= 2 for at in (0, -1))))
_define("has-digit", "", lambda x: x.most(x.words.digits))
_define("has-hyphen", "", lambda x: x.most(x.words.hyphen))
_define("first-capital", "", lambda x: x.capitals["first"])
_define("last-capital", "", lambda x: x.capitals["last"])
_define("both-capitals", "", lambda x: np.minimum(x.capitals["first"], x.capitals["last"]))
_define("all-capitals", "", lambda x: x.capitals["upper"])
_define("first-name", "", lambda x: x.at(0, x.words.capital_share))
_define("last-name", "", lambda x: x.at(-1, x.words.capital_share))
_define("nested-share", "", lambda x: x.rows.extraction.nesting.inside[x.rows.n].take(x.rows.gram) / x.freq)
_define("same-left", "", lambda x: x.sameness(0))
_define("same-right", "", lambda x: x.sameness(1))
_define("same-context", "", lambda x: x.sameness(2))
for _side, _name in enumerate(("left", "right")):
    for _kind in Beside:
        if _side or _kind != Beside.BRACKET:
            _define(f"{_name}-{_kind.name.lower().replace('_', '-')}", "", partial(_beside, _side, (_kind,)))
for _position, _name in ((0, "first"), (-1, "last")):
    for _class in ("noun", "adjective", "verb", "adverb", "unknown", "participle", "plural"):
        _define(f"{_name}-{_class}", "", partial(_class_at, _position, _class))
for _class in ("stop", "article", "conjunction", "possessive", "graded"):
    _define(f"has-{_class}", "", partial(_class_anywhere, _class))

NAMES = tuple(FEATURES)
