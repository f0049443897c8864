"""How a variant is written: as the corpus spells it, with no capital that only its place explains."""

from functools import cached_property

import numpy as np
import polars as pl

from kolokat.candidates.extraction import Extraction
from kolokat.grouping import Ints, Mask, Relation, best_by
from kolokat.language.periods import CAPITAL


class Speller:
    def __init__(self, extraction: Extraction) -> None:
        self._extraction, self._vocabulary = extraction, extraction.store.vocabulary
        table, spelling = self._vocabulary.spellings, pl.col("spelling")
        self._usual = self._vocabulary.usual.take(self._vocabulary.form_of_spelling)
        capital, upper = table.select(spelling.str.contains(CAPITAL), upper=spelling.str.contains(r"^\P{Ll}{2,}$"))
        self._capital: Mask = capital.to_numpy()
        self._opens: Mask = table["opens"].to_numpy()
        # Headings and emphasis put ordinary words in capitals.
        self._shouts: Mask = self._capital & upper.to_numpy() & ~upper.to_numpy().take(self._usual)
        self._spellings: dict[int, Relation] = {}

    def words(self, n: int, variants: Ints) -> list[Ints]:
        """The spelling of each word of the variants, as places in the vocabulary's table."""
        extraction = self._extraction
        if n not in self._spellings:
            went = extraction.variant_of_spelling[n]
            self._spellings[n] = Relation.of(went, np.arange(len(went)), len(extraction.variants[n]))
        owners, ids = self._spellings[n].join(variants)
        words = extraction.spellings.symbols(n, ids)
        trust = -self._opens.take(words[0]).view(np.int8)
        lower = np.zeros(len(ids), np.int8)
        for column in words:
            trust -= 2 * self._shouts.take(column).view(np.int8)
            lower -= self._capital.take(column).view(np.int8)
        best = best_by(owners, trust, extraction.spellings[n].count.take(ids), lower)
        words = [column.take(best) for column in words]
        words = [np.where(self._shouts.take(column), self._usual.take(column), column) for column in words]
        # In "New York" the second capital vouches for the first.
        doubtful = self._opens.take(words[0]) & ~(self._capital.take(words[1]) if n > 1 else np.False_)
        words[0] = np.where(doubtful, self._unopened.take(words[0]), words[0])
        return words

    def text(self, n: int, variants: Ints) -> pl.Series:
        return self.join([self.table.gather(column) for column in self.words(n, variants)])

    def join(self, words: list[pl.Series]) -> pl.Series:
        """Spaces part the words, except after an elision."""
        text = pl.concat_str(pl.all(), separator=" ")
        if self._vocabulary.profile.elisions:
            text = text.str.replace_all("' ", "'", literal=True)
        return pl.DataFrame({str(position): column for position, column in enumerate(words)}).select(text).to_series()

    @cached_property
    def table(self) -> pl.Series:
        """The vocabulary's spellings, and after them the lower-case ones that the corpus lacks."""
        spellings = self._vocabulary.spellings["spelling"]
        lowered = spellings.gather(self._lowered)
        return pl.concat([spellings, lowered.str.to_lowercase()], rechunk=True)

    @cached_property
    def _lowered(self) -> Ints:
        """Ordinary words that the corpus has only at sentence starts. A dictionary form drops their capital."""
        if self._extraction.settings.match != "lemma":
            return np.empty(0, np.int64)
        vocabulary = self._vocabulary
        likeliest = vocabulary.readings.unique("form", keep="first", maintain_order=True)
        unknown = vocabulary.readings.filter(pl.col("tag") == "F")["form"].implode()
        ordinary = likeliest.select(~pl.col("lemma").str.contains(r"\p{Lu}") & ~pl.col("form").is_in(unknown))
        return vocabulary.usual.compress(ordinary.to_series().to_numpy() & self._opens.take(vocabulary.usual))

    @cached_property
    def _unopened(self) -> Ints:
        """What each spelling would be away from a sentence start."""
        spellings = np.arange(len(self._usual))
        spellings[self._lowered] = len(spellings) + np.arange(len(self._lowered))
        return spellings.take(self._usual)
