"""What the ranking knows of each form in a vocabulary."""

from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from kolokat.candidates.usage import Usage
from kolokat.corpus.shard_builder import FIELD
from kolokat.corpus.traits import Traits
from kolokat.corpus.view import CorpusView
from kolokat.language.readings import READING, as_text, has_tag
from kolokat.runtime.arrays import Floats, Mask, concat

_GENERAL = Path(__file__).parent / "general_words.parquet"
_SHARED_TABLES = {"sr": "hr", "bs": "hr", "nn": "nb"}
# On the Zipf scale. Rarer words are not told apart, as the table lacks most of them.
RAREST = 2.5
_LEMMAS_AT_ONCE = 100_000


class Words:
    """Each array has an entry a form."""

    def __init__(self, view: CorpusView) -> None:
        self._vocabulary, self.usage = view.vocabulary, Usage.of(view)
        self.traits = Traits.of(view)
        self._folded = view.vocabulary.forms["folded"]

    @classmethod
    def of(cls, view: CorpusView) -> "Words":
        return view.kept(cls, lambda: cls(view))

    @cached_property
    def content(self) -> Mask:
        return self.usage.share("stop") < 0.5

    @cached_property
    def letters(self) -> Floats:
        return self._folded.str.len_chars().to_numpy().astype(np.float64)

    @cached_property
    def digits(self) -> Mask:
        return self._folded.str.contains(r"\d").to_numpy()

    @cached_property
    def hyphen(self) -> Mask:
        return self._folded.str.contains("-", literal=True).to_numpy()

    @cached_property
    def zipf(self) -> Floats:
        """The logarithm of the lemma's count in 10⁹ words of general language.

        Long words are rare, so length stands in for the words and languages that the table lacks.
        """
        table = self._table
        by_length = np.clip(6.0 - 0.28 * self.letters, RAREST, 5.0)
        if not len(table):
            return by_length
        known = self._listed["zipf"].to_numpy() / 10
        compounds = np.flatnonzero(self.hyphen)
        parts = self._folded.gather(compounds).str.split("-")
        if len(parts):
            starts = concat(0, parts.list.len().to_numpy().cumsum(dtype=np.int64)[:-1])
            known[compounds] = np.minimum.reduceat(self._look_up(parts.explode())["zipf"].to_numpy(), starts) / 10 - 1
        unlisted = np.minimum(by_length, max(RAREST, table["zipf"].to_numpy().min() / 10 - 0.5))
        pooled = np.log10(self.usage.pooled(np.where(known > 0, 10**known, 0)) + 1)
        return np.maximum(pooled, unlisted)

    @cached_property
    def gradable(self) -> Floats:
        """Adjectives that describe have degrees, unlike those that classify: "pale face", "parish church".

        The corpus's use of other degrees counts for more than a lexicon's comparative, which may only be possible.
        """
        vocabulary = self._vocabulary
        adjectives = vocabulary.readings.select("form", "weight", *READING).filter(has_tag("A"))
        lemmas = adjectives["lemma"].rank("dense").to_numpy().astype(np.int64) - 1
        forms, weights = adjectives["form"].to_numpy(), adjectives["weight"].to_numpy()
        counts = vocabulary.forms["count"].to_numpy().take(forms) * weights
        graded = np.bincount(lemmas, counts * adjectives["degree"].is_not_null().to_numpy())
        totals = np.bincount(lemmas, counts)
        used = np.minimum(50 * graded / (totals + 1), 1)
        # Half of all lemmas occur once, and are not worth asking about.
        repeated, known = np.flatnonzero(totals > 1), np.zeros(len(used))
        firsts = np.unique(lemmas, return_index=True)[1]
        for start in range(0, len(repeated), _LEMMAS_AT_ONCE):
            block = repeated[start : start + _LEMMAS_AT_ONCE]
            asked = as_text(adjectives[firsts.take(block)]).with_columns(degree=pl.lit("c"))
            known[block] = vocabulary.lexicon.inflect(asked).is_not_null().to_numpy()
        gradable = weights * (0.7 * used + 0.3 * known).take(lemmas)
        return np.bincount(forms, gradable, len(self._folded)).astype(np.float64)

    @cached_property
    def binding(self) -> Floats:
        """1 for an adjective that classifies, -1.5 for one that describes, -2 for a portion; 0 in most languages."""
        profile, readings, traits = self._vocabulary.profile, self._vocabulary.readings, self.traits
        if not profile.describing:
            return np.zeros(len(self._folded))
        lemmas, forms, weights = (column.to_numpy() for column in readings["lemma_id", "form", "weight"])
        describes, portion = (
            traits.lemmas.str.contains(f"^(?:{pattern})$").to_numpy().take(lemmas)
            for pattern in (profile.describing, profile.portions)
        )
        adjective, noun = (traits.each_reading(has_tag(tag)) for tag in "AN")
        plain = traits.each_reading(pl.col("kind").is_null())
        signs = adjective * np.where(describes, -1.5, plain) - 2 * (noun & portion)
        signed, nominal = (np.bincount(forms, weights * each) for each in (signs, adjective | noun))
        return signed / np.maximum(nominal, 0.01)

    @cached_property
    def defining(self) -> Floats:
        return np.log(self._in_dictionary["defines"].to_numpy() + 1.0)

    @cached_property
    def opens(self) -> Floats:
        return self._compounding("opens")

    @cached_property
    def closes(self) -> Floats:
        return self._compounding("closes")

    @cached_property
    def upper(self) -> Mask:
        """For each spelling."""
        return self._vocabulary.spellings["spelling"].str.contains(r"^\p{Lu}\P{Ll}+s?$").to_numpy()

    @cached_property
    def capital_share(self) -> Floats:
        """Away from sentence starts. The lexicon decides for a form that stands only there."""
        spellings, size = self._vocabulary.spellings, len(self._folded)
        counts, forms = spellings["count"].to_numpy() * ~spellings["opens"].to_numpy(), spellings["form"].to_numpy()
        capitals, every = (
            np.bincount(forms, counts * self._vocabulary.has_capital, size),
            np.bincount(forms, counts, size),
        )
        return (capitals + 0.2 * self.usage.share("name")) / (every + 0.2)

    def _compounding(self, column: str) -> Floats:
        """How many more of a dictionary's compounds have the word than its frequency explains; 0 with no dictionary."""
        if not self._has_dictionary:
            return np.zeros(len(self._folded))
        return np.log((self._in_dictionary[column].to_numpy() + 1.0) / (10 ** (0.7 * (self.zipf - 3.7)) + 1))

    @property
    def _has_dictionary(self) -> bool:
        return self._table["opens"].null_count() < len(self._table)

    @cached_property
    def _in_dictionary(self) -> pl.DataFrame:
        """The higher of a form's counts and its likeliest lemma's."""
        if not self._has_dictionary:
            return self._listed
        lemmas = self._vocabulary.readings["key"].gather(self._vocabulary.readings_of_form.starts[:-1])
        of_lemmas = self._look_up(lemmas.str.splitn(FIELD, 2).struct[0])
        return self._listed.select(pl.max_horizontal(name, of_lemmas[name]) for name in of_lemmas.columns)

    @cached_property
    def _listed(self) -> pl.DataFrame:
        return self._look_up(self._folded)

    def _look_up(self, words: pl.Series) -> pl.DataFrame:
        found = words.to_frame("word").join(self._table, on="word", how="left", maintain_order="left")
        return found.drop("word").fill_null(0)

    @cached_property
    def _table(self) -> pl.DataFrame:
        code = self._vocabulary.profile.code
        return pl.scan_parquet(_GENERAL, glob=False).filter(code=_SHARED_TABLES.get(code, code)).drop("code").collect()
