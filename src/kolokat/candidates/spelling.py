"""Spell variants and terms as the corpus does, but with no capital that only their position explains."""

import numpy as np
import polars as pl

from kolokat.candidates.capitals import capitals_of
from kolokat.candidates.citation import Citation
from kolokat.candidates.rows import Candidates
from kolokat.runtime.arrays import Ints, argmax_by, factorise, pack, sum_by


class Speller:
    def __init__(self, rows: Candidates) -> None:
        self._pooled, self._vocabulary, self._cited = rows.pooled, rows.view.vocabulary, rows.settings.match == "lemma"
        self._case = capitals_of(rows.view, cited=self._cited)
        self.table = self._case.table

    def words(self, n: int, variants: Ints) -> list[Ints]:
        """The spelling of each word of the variants, as indices into `table`."""
        spellings, trie = self._pooled.spellings_of_variant(n), self._pooled.spellings
        chosen = spellings.values.take(spellings.starts.take(variants))
        several = np.flatnonzero(spellings.lengths.take(variants) > 1)
        parent_ids, ids = spellings.join(variants.take(several))
        words = trie.symbols(n, ids)
        lower = -sum(self._case.capital.take(column).view(np.int8) for column in words)
        chosen[several] = ids.take(
            argmax_by(parent_ids, self._case.trust(words), trie[n].count.take(ids), np.asarray(lower))
        )
        return self._case.truecased(trie.symbols(n, chosen))

    def term(self, citation: Citation) -> list[pl.Series]:
        """The words of each row's term. Under `lemma`, all its variants have a say in its capitals."""
        rows = citation.rows
        indices = self.words(rows.n, rows.variant)
        words = [self.table.gather(column) for column in indices]
        if not self._cited:
            return words
        several = np.flatnonzero(rows.pool.variants_of_gram.lengths.take(rows.gram) > 1)
        for position, model in enumerate(self._models(rows.take(several))):
            capital = self._case.capital.take(model)
            differs = capital != self._case.capital.take(indices[position].take(several))
            at = several.compress(differs)
            words[position].scatter(at, self._cased_like(words[position].gather(at), self.table.gather(model[differs])))
        for position, forms in enumerate(citation.generated):
            at = np.flatnonzero(forms.is_not_null().to_numpy())
            words[position].scatter(at, self._cased_like(forms.gather(at), words[position].gather(at)))
        return words

    def _spelt(self, n: int, variants: Ints) -> tuple[Ints, list[Ints], Ints]:
        """Every way in which the variants are spelt: the variant's index, the words, and the count."""
        pooled = self._pooled
        parent_ids, ids = pooled.spellings_of_variant(n).join(variants)
        return parent_ids, pooled.spellings.symbols(n, ids), pooled.spellings[n].count.take(ids)

    def _models(self, rows: Candidates) -> list[Ints]:
        """For each row, a spelling with the capitals that its most trusted occurrences mostly have."""
        rows_of, variants = rows.variants()
        parent_ids, words, counts = self._spelt(rows.n, variants)
        parent_ids, trust = rows_of.take(parent_ids), self._case.trust(words)
        counts = counts * (trust == trust.take(argmax_by(parent_ids, trust)).take(parent_ids))
        capitals = sum(self._case.capital.take(column) * (1 << place) for place, column in enumerate(words))
        ways = factorise(pack(parent_ids, np.asarray(capitals), 1 << rows.n))[1]
        best = argmax_by(parent_ids, sum_by(ways, counts, len(ways)).take(ways), -np.asarray(capitals), counts)
        return self._case.truecased([column.take(best) for column in words])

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

    def text(self, n: int, variants: Ints) -> pl.Series:
        return self.join([self.table.gather(column) for column in self.words(n, variants)])

    def join(self, words: list[pl.Series]) -> pl.Series:
        """Spaces part the words, except after an elision."""
        profile, table = self._vocabulary.profile, pl.DataFrame({str(at): word for at, word in enumerate(words)})
        if not profile.elisions:
            return table.select(pl.concat_str(pl.all(), separator=" ")).to_series()
        *others, last = map(pl.col, table.columns)
        spaced = (
            pl.when(profile.fold(word).is_in(profile.elisions)).then(word).otherwise(word + " ") for word in others
        )
        return table.select(pl.concat_str(*spaced, last)).to_series()
