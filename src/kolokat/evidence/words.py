"""What each form most likely is, where no phrase around it decides."""

from functools import cached_property

import numpy as np
import polars as pl

from kolokat.corpus.store import Store
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.grouping import Floats, Ints, Mask, Relation, best_by, factorise, pack

CLASSES = "NAVRXF"
# A lemma and word class is plausible for a form with this share of the weight of its likeliest.
PLAUSIBLE = 0.25


class Words:
    """A reading is a place in the vocabulary's table of them."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, table = vocabulary, vocabulary.readings
        self.counts: Ints = vocabulary.forms["count"].to_numpy()
        self.form: Ints = table["form"].to_numpy()
        self.lemma: Ints = table["lemma_id"].to_numpy()
        # Places in CLASSES.
        self.word_class: Ints = table["tag"].str.head(1).cast(pl.Enum(list(CLASSES))).to_physical().to_numpy()
        lemmas = int(self.lemma.max(initial=0)) + 1
        senses = factorise(pack(pack(self.form, self.lemma, lemmas), self.word_class, len(CLASSES)))[1]
        # The cases of a noun share its weight, so they are weighed together. F only says that the rest are guesses.
        weights = table["weight"].to_numpy() * np.where(self.is_class("F"), 1e-9, 1)
        self.weight: Floats = np.bincount(senses, weights).astype(np.float64).take(senses)
        # For each form.
        self.likeliest: Ints = best_by(self.form, self.weight)

    @classmethod
    def of(cls, store: Store) -> "Words":
        return store.kept("words", lambda: cls(store.vocabulary))

    def is_class(self, letter: str) -> Mask:
        return self.word_class == CLASSES.index(letter)

    def is_kind(self, *kinds: str) -> Mask:
        return self.vocabulary.readings["kind"].is_in(kinds).fill_null(False).to_numpy()

    @cached_property
    def plausible(self) -> Relation:
        """Each form's plausible readings."""
        kept = np.flatnonzero(self.weight >= PLAUSIBLE * self.weight.take(self.likeliest).take(self.form))
        return Relation.of(self.form.take(kept), kept, len(self.counts))

    @cached_property
    def auxiliary(self) -> Mask:
        """For each reading."""
        return self.is_kind("aux")

    @cached_property
    def stop(self) -> Mask:
        """Whether each form is likeliest a stop word, an auxiliary or a number."""
        numbers = ~self.vocabulary.forms["folded"].str.contains(r"\p{L}").to_numpy()
        return (self.is_class("X") | self.auxiliary).take(self.likeliest) | numbers

    @cached_property
    def verb(self) -> Mask:
        """Whether each form is likeliest a verb."""
        return (self.is_class("V") | self.auxiliary).take(self.likeliest)

    @cached_property
    def refers_back(self) -> Mask:
        """Whether a sentence that starts with each form probably leans on the one before."""
        return self.is_kind("conj", "pron").take(self.likeliest)

    @cached_property
    def modifier(self) -> Mask:
        """Whether each form may stand between a noun and the word that governs it."""
        modifies = self.is_class("A") | self.is_class("R") | self.is_kind("det", "num", "possessive", "aux")
        return modifies.take(self.likeliest)

    @cached_property
    def determiner(self) -> Mask:
        return self.is_kind("det").take(self.likeliest)


def written_alike(store: Store) -> Ints:
    """One number for the forms that differ only in the reading that the input gave them."""
    return store.kept(written_alike, lambda: store.vocabulary.forms["folded"].rle_id().to_numpy().astype(np.int32))
