"""What patterns and citation forms ask of a vocabulary's words, worked out once."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kolokat.corpus.shard_builder import FIELD
from kolokat.corpus.view import CorpusView
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.language.agreement import bits
from kolokat.language.readings import CASES, CLASSES, as_text, word_class
from kolokat.runtime.arrays import Ints, Mask, factorise, pack

_MARKS = ("tag", "number", "gender", "kind", "governs")
_CASES = [bits(case=case) for case in CASES]
# The share of a word's weight below which a class is rare for it.
_RARE = 0.1


def whole_cases(allowed: Ints) -> Ints:
    """Agreement bits, widened to every number and gender of their cases."""
    widened = np.zeros_like(allowed)
    for case in _CASES:
        widened |= ((allowed & case) != 0) * case
    return widened


class Traits:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, readings = vocabulary, vocabulary.readings
        coded = pl.col(_MARKS).to_physical() + 1
        keys: Ints = np.zeros(len(readings), np.int64)
        for column in readings.select(coded.fill_null(0)):
            codes = column.to_numpy()
            keys = pack(keys, codes, int(codes.max(initial=0)) + 1)
        # The few distinct sets of marks, and which of them each reading has.
        self.mark_ids = factorise(keys)[1]
        self.marks = as_text(readings[_MARKS][_examples(self.mark_ids)])

    @classmethod
    def of(cls, view: CorpusView) -> "Traits":
        return view.kept((cls,), lambda: cls(view.vocabulary))

    def each_reading(self, value: pl.Expr) -> NDArray[Any]:
        """The value of an expression over the marks."""
        return self.marks.select(value).to_series().to_numpy().take(self.mark_ids)

    @cached_property
    def has_cases(self) -> bool:
        return bool(self.marks["tag"].str.contains("^N.").any())

    @cached_property
    def lemmas(self) -> pl.Series:
        """Folded, by their ids."""
        readings = self.vocabulary.readings
        return readings["key"].gather(_examples(readings["lemma_id"].to_numpy())).str.splitn(FIELD, 2).struct[0]

    @cached_property
    def rare(self) -> Mask:
        """For each reading: its word is seldom of its class, or it is a noun that is more often an adjective."""
        readings = self.vocabulary.readings
        classes = self.each_reading(word_class().to_physical())
        keys = pack(readings["form"].to_numpy(), classes, len(CLASSES))
        shares = np.bincount(keys, readings["weight"].to_numpy(), len(self.vocabulary.forms) * len(CLASSES) + 1)
        rare: Mask = shares.take(keys) < np.maximum(_RARE, shares.take(keys + 1) * (classes == 0))
        return rare

    @cached_property
    def unknown(self) -> Mask:
        """For each form, as are those below."""
        unknown = np.zeros(len(self.vocabulary.forms), np.bool_)
        unknown[self.vocabulary.readings["form"].to_numpy().compress(self.each_reading(pl.col("tag") == "F"))] = True
        return unknown

    @cached_property
    def only_opens(self) -> Mask:
        return self.vocabulary.spellings["opens"].to_numpy().take(self.vocabulary.usual)

    @cached_property
    def capital(self) -> Mask:
        """At a sentence start, only an unknown word's capital counts."""
        return self.vocabulary.has_capital.take(self.vocabulary.usual) & (~self.only_opens | self.unknown)

    @cached_property
    def acronym(self) -> Mask:
        spellings = self.vocabulary.spellings["spelling"]
        return spellings.str.contains(r"^\p{Lu}\p{Ll}?\p{Lu}").to_numpy().take(self.vocabulary.usual)


def _examples(ids: Ints) -> Ints:
    """A place at which each id stands. None is missing."""
    places = np.empty(int(ids.max(initial=-1)) + 1, np.int64)
    places[ids] = np.arange(len(ids))
    return places
