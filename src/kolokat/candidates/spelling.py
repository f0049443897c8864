"""How a variant is written: as the corpus spells it, with no capital that only its place explains."""

from functools import cached_property

import numpy as np
import polars as pl

from kolokat.candidates.citation import Citation
from kolokat.candidates.extraction import Extraction
from kolokat.candidates.rows import Rows
from kolokat.grouping import Ints, Mask, Relation, best_by, factorise, pack, sum_by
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
        owners, words, counts = self._spelt(n, variants)
        lower = -sum(self._capital.take(column).view(np.int8) for column in words)
        best = best_by(owners, self._trust(words), counts, np.asarray(lower))
        return self._settled([column.take(best) for column in words])

    def term(self, citation: Citation) -> list[pl.Series]:
        """The words of each row's term. Under `lemma`, all its variants have a say in its capitals."""
        rows = citation.rows
        places = self.words(rows.n, rows.variant)
        words = [self.table.gather(column) for column in places]
        if self._extraction.settings.match != "lemma":
            return words
        several = np.flatnonzero(self._extraction.pools[rows.n].variants_of_gram.lengths.take(rows.gram) > 1)
        for position, model in enumerate(self._models(rows.take(several))):
            capital = self._capitals.take(model)
            differs = capital != self._capitals.take(places[position].take(several))
            at = several.compress(differs)
            words[position].scatter(at, self._cased_like(words[position].gather(at), self.table.gather(model[differs])))
        for position, forms in enumerate(citation.generated):
            at = np.flatnonzero(forms.is_not_null().to_numpy())
            words[position].scatter(at, self._cased_like(forms.gather(at), words[position].gather(at)))
        return words

    def _spelt(self, n: int, variants: Ints) -> tuple[Ints, list[Ints], Ints]:
        """Every way in which the variants are spelt: the variant's place, the words, and the count."""
        extraction = self._extraction
        if n not in self._spellings:
            went = extraction.variant_of_spelling[n]
            self._spellings[n] = Relation.of(went, np.arange(len(went)), len(extraction.variants[n]))
        owners, ids = self._spellings[n].join(variants)
        return owners, extraction.spellings.symbols(n, ids), extraction.spellings[n].count.take(ids)

    def _trust(self, words: list[Ints]) -> Ints:
        """Less for a spelling that opens a sentence, heading or list item, and least for one in capitals."""
        trust = -self._opens.take(words[0]).view(np.int8)
        for column in words:
            trust -= 2 * self._shouts.take(column).view(np.int8)
        return trust

    def _models(self, rows: Rows) -> list[Ints]:
        """For each row, a spelling with the capitals that its most trusted occurrences mostly have."""
        rows_of, variants = rows.variants()
        owners, words, counts = self._spelt(rows.n, variants)
        owners, trust = rows_of.take(owners), self._trust(words)
        counts = counts * (trust == trust.take(best_by(owners, trust)).take(owners))
        capitals = sum(self._capital.take(column) * (1 << place) for place, column in enumerate(words))
        ways = factorise(pack(owners, np.asarray(capitals), 1 << rows.n))[1]
        best = best_by(owners, sum_by(ways, counts, len(ways)).take(ways), -np.asarray(capitals), counts)
        return self._settled([column.take(best) for column in words])

    def _cased_like(self, words: pl.Series, models: pl.Series) -> pl.Series:
        """Words with the capitals of other forms of theirs: HDZ-ov after HDZ-ova, Ljudi after Čovjek."""
        word, model, fold = pl.col("word").str.to_lowercase(), pl.col("model"), self._vocabulary.profile.fold
        start = model.str.extract(r"^(.*[\p{Lu}\p{Lt}])")
        cased = (
            pl.when(start.is_null())
            .then(word)
            .when(fold(word).str.starts_with(fold(start)))
            .then(start + word.str.slice(start.str.len_chars()))
            .otherwise(word.str.head(1).str.to_uppercase() + word.str.slice(1))
        )
        return pl.DataFrame({"word": words, "model": models}).select(cased).to_series()

    def _settled(self, words: list[Ints]) -> list[Ints]:
        """Without the capitals that only emphasis or a sentence start explains."""
        words = [np.where(self._shouts.take(column), self._usual.take(column), column) for column in words]
        # In "New York" the second capital vouches for the first.
        doubtful = self._opens.take(words[0]) & ~(self._capital.take(words[1]) if words[1:] else np.False_)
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
    def _capitals(self) -> Mask:
        """For each place in `table`."""
        return np.append(self._capital, np.zeros(len(self._lowered), np.bool_))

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
