"""What citation forms need to know of each choice (a form taken as one lemma), and the making of nominatives."""

from functools import cached_property

import numpy as np
import polars as pl

from kolokat.corpus.matching import Matching
from kolokat.corpus.traits import Traits
from kolokat.corpus.view import CorpusView
from kolokat.language.agreement import agreement, bits
from kolokat.language.readings import GENDERS, NUMBERS, as_text, has_tag
from kolokat.runtime.arrays import Ints, Mask, argmax_by, factorise, pack, sum_by

# A lemma is mostly plural if its sure plurals outnumber its sure singulars by this much.
_PLURAL_ODDS = 1.5
# The letters in which a nominative, and any other form, may differ from what the two share; and the fewest shared.
_NOMINATIVE_ENDING, _ANY_ENDING, STEM = 3, 6, 3
_MARKS = ("lemma_id", "tag", "number", "gender")


class Inflector:
    def __init__(self, matching: Matching, traits: Traits) -> None:
        self._matching, self._vocabulary, self.traits = matching, matching.vocabulary, traits
        self._readings = self._vocabulary.readings
        self._forms = matching.choices.pairs()[0]
        self.nouns, self.adjectives = self._test(has_tag("N")), self._test(has_tag("A"))
        self.has_cases = traits.has_cases
        self.has_numbers = bool(self._test(pl.col("number").is_not_null()).any())

    @classmethod
    def of(cls, view: CorpusView) -> "Inflector":
        return view.kept((cls,), lambda: cls(Matching.of(view, "lemma"), Traits.of(view)))

    def _test(self, test: pl.Expr) -> Mask:
        """For each reading."""
        return self.traits.each_reading(test.fill_null(False))

    def _united(self, values: Ints | Mask) -> Ints:
        """For each choice, the bits that any of its readings has."""
        readings = self._matching.readings
        united: Ints = np.bitwise_or.reduceat(values.take(readings.values), readings.starts[:-1])
        return united

    @cached_property
    def links(self) -> Mask:
        """Readings that may stand among adjectives."""
        return self._test(pl.col("tag").is_in(["R", "F"]) | (pl.col("kind") == "conj"))

    @cached_property
    def _bits(self) -> Ints:
        return self.traits.each_reading(agreement())

    @cached_property
    def noun_bits(self) -> Ints:
        """A name whose guessed lemma the corpus lacks may be its own nominative: Sinatra, not of Sinatr."""
        own = self._united(self._bits * self.nouns)
        of_form = np.bitwise_or.reduceat(own, self._matching.choices.starts[:-1]).take(self._forms)
        lemmas = self._matching.choices.values
        unseen = sum_by(lemmas, self.is_lemma.astype(np.int64), self._matching.alphabet).take(lemmas) == 0
        return np.where(self.is_name & unseen, own | of_form & bits(case="n", number="s"), own)

    @cached_property
    def adjective_bits(self) -> Ints:
        return self._united(self._bits * self.adjectives)

    @cached_property
    def is_name(self) -> Mask:
        return self._united(self._test(pl.col("kind") == "name")) != 0

    @cached_property
    def is_unknown(self) -> Mask:
        return self.traits.unknown.take(self._forms)

    @cached_property
    def is_capital(self) -> Mask:
        return self.traits.capital.take(self._forms)

    @cached_property
    def is_acronym(self) -> Mask:
        return self.traits.acronym.take(self._forms)

    @cached_property
    def is_lemma(self) -> Mask:
        readings = self._matching.readings
        keys = self._readings["key"].gather(readings.values.take(readings.starts[:-1]))
        return (keys == self._vocabulary.forms["folded"].gather(self._forms)).to_numpy()

    @cached_property
    def mostly_plural(self) -> Mask:
        """Whether the whole corpus has the noun mostly in the plural."""
        lemmas, counts = self._matching.choices.values, self._vocabulary.forms["count"].to_numpy().take(self._forms)
        singular, plural = (self.noun_bits & bits(number=number) != 0 for number in "sp")
        singulars, plurals = (
            sum_by(lemmas, counts * sure, self._matching.alphabet) for sure in (singular & ~plural, plural & ~singular)
        )
        return (plurals > singulars * _PLURAL_ODDS).take(lemmas)

    def nominatives(self, choices: Ints, nouns: Mask, allowed: Ints) -> pl.Series:
        """Each noun's or adjective's nominative, in a number and gender that its bits allow; null if none is known."""
        if not len(choices) or not self.has_numbers:
            return pl.repeat(None, len(choices), dtype=pl.String, eager=True)
        plural = allowed & bits(number="s") == 0
        allowed = allowed & np.where(plural, bits(number="p"), bits(number="s"))
        gender = np.argmax([allowed & bits(gender=gender) != 0 for gender in GENDERS], axis=0)
        keys, which = factorise(pack(choices, gender * 4 + plural * 2 + nouns, 12))
        choices, gender, plural, nouns = keys // 12, keys % 12 // 4, keys & 2 != 0, keys & 1 != 0
        parent_ids, options = self._matching.readings.join(choices)
        of_class = np.where(nouns.take(parent_ids), self.nouns.take(options), self.adjectives.take(options))
        readings = as_text(self._readings[options.take(argmax_by(parent_ids, of_class))])
        # A noun has its own gender, which its number may change: dijete, djeca.
        asked = readings.select(
            "lemma",
            "lemma_id",
            "degree",
            invariant=pl.col("tag").str.len_chars() == 1,
            marked=pl.col("number").is_not_null() & pl.col("gender").is_not_null(),
            like=self._vocabulary.spellings["spelling"].gather(self._vocabulary.usual.take(self._forms.take(choices))),
            tag=pl.Series(["An", "Nn"]).gather(nouns.astype(np.int8)),
            number=pl.Series(["s", "p"]).gather(plural.astype(np.int8)),
            gender=pl.Series(list(GENDERS)).gather(gender),
        )
        forms = self._vocabulary.lexicon.inflect(asked)
        if forms.has_nulls():
            forms = forms.fill_null(self._attested(asked))
        return forms.gather(which)

    def citable(self, words: pl.Series) -> tuple[Ints, Ints]:
        """The lemmas for which these folded words could be generated: each word's place, and the lemma.

        Analysis leaves out rare readings, such as that of vedro as an adjective, but generation does not.
        """
        folded = self._vocabulary.forms["folded"]
        start, stop = self._vocabulary.forms_starting(_without(words, _NOMINATIVE_ENDING))
        steps = np.bincount(start, minlength=len(folded) + 1) - np.bincount(stop, minlength=len(folded) + 1)
        near = np.cumsum(steps)[:-1] > 0
        # A short stem begins thousands of longer words, whose own stems are in none of these.
        starts = pl.concat(_without(words, size) for size in range(_NOMINATIVE_ENDING + _ANY_ENDING + 1))
        near[near] = _without(folded.filter(near), _ANY_ENDING).is_in(starts.implode()).to_numpy()
        lemmas, nouns = self._matching.choices.values, self.noun_bits != 0
        choices = np.flatnonzero(near.take(self._forms) & (nouns | (self.adjective_bits != 0)))
        choices = choices.take(np.unique(pack(lemmas.take(choices), nouns.take(choices), 2), return_index=True)[1])
        marks = [bits(number=number, gender=gender) for number in NUMBERS for gender in GENDERS]
        choices, allowed = choices.repeat(len(marks)), np.tile(marks, len(choices))
        forms = self._vocabulary.fold(self.nominatives(choices, nouns.take(choices), allowed))
        made = pl.DataFrame({"word": forms, "lemma": lemmas.take(choices)}).unique()
        pairs = words.to_frame("word").with_row_index("place").join(made, on="word")
        return pairs["place"].to_numpy(), pairs["lemma"].to_numpy()

    def _attested(self, asked: pl.DataFrame) -> pl.Series:
        """The corpus's commonest form with these marks, a noun's lemma for its singular, or a caseless word itself."""
        vocabulary = self._vocabulary
        found = self._readings.select(*_MARKS, "form").join(asked, on="lemma_id", how="semi")
        found = as_text(found).join(asked, on=_MARKS, how="semi")
        found = found.with_columns(
            count=vocabulary.forms["count"].gather(found["form"]),
            spelling=vocabulary.spellings["spelling"].gather(vocabulary.usual.take(found["form"].to_numpy())),
        )
        found = found.sort("count", "form", descending=True).unique(_MARKS, keep="first")
        lemma = pl.when(pl.col("marked"), tag="Nn", number="s").then("lemma")
        joined = asked.join(found, on=_MARKS, how="left", maintain_order="left")
        return joined.select(pl.coalesce(pl.when("invariant").then("like"), "spelling", lemma)).to_series()


def _without(words: pl.Series, letters: int) -> pl.Series:
    word = pl.first()
    return words.to_frame().select(word.str.head((word.str.len_chars().cast(int) - letters).clip(STEM))).to_series()
