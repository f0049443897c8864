"""What each form most likely is, where no phrase around it decides."""

from functools import cached_property

import numpy as np

from kolokat.corpus.view import CorpusView
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.language.readings import CLASSES
from kolokat.runtime.arrays import Floats, Ints, Mask, Ragged, factorise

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
        self.word_class: Ints = vocabulary.senses["word_class"].to_numpy()
        self.weight: Floats = vocabulary.senses["weight"].to_numpy()
        # For each form.
        self.likeliest = vocabulary.likeliest

    @classmethod
    def of(cls, view: CorpusView) -> "Words":
        return view.kept("words", lambda: cls(view.vocabulary))

    def is_class(self, letter: str) -> Mask:
        return self.word_class == CLASSES.index(letter)

    def is_kind(self, *kinds: str) -> Mask:
        return self.vocabulary.readings["kind"].is_in(kinds).fill_null(False).to_numpy()

    @cached_property
    def plausible(self) -> Ragged:
        """Each form's plausible readings."""
        kept = np.flatnonzero(self.weight >= self._least.take(self.form))
        return Ragged(np.searchsorted(kept, self.vocabulary.readings_of_form.starts), kept)

    def plausible_among(self, readings: Ints) -> Ints:
        return readings.compress(self.weight.take(readings) >= self._least.take(self.form.take(readings)))

    @cached_property
    def _least(self) -> Floats:
        return PLAUSIBLE * self.weight.take(self.likeliest)

    @cached_property
    def auxiliary(self) -> Mask:
        """For each reading."""
        return self.is_kind("aux")

    def stop(self, forms: Ints) -> Mask:
        """Whether each of these forms is likeliest a stop word, an auxiliary or a number."""
        forms, which = factorise(forms)
        numbers = ~self.vocabulary.forms["folded"].gather(forms).str.contains(r"\p{L}").to_numpy()
        return ((self.is_class("X") | self.auxiliary).take(self.likeliest.take(forms)) | numbers).take(which)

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


def written_alike(view: CorpusView) -> Ints:
    """One number for the forms that differ only in the reading that the input gave them."""
    return view.kept(written_alike, lambda: view.vocabulary.forms["folded"].rle_id().to_numpy().astype(np.int32))
