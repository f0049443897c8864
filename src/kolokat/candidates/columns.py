"""Describe candidates in the columns of a table."""

from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

from kolokat.candidates.acronyms import acronyms
from kolokat.candidates.citation import Citation, cite
from kolokat.candidates.keys import keys_of
from kolokat.candidates.rows import Candidates
from kolokat.candidates.spelling import Speller
from kolokat.candidates.spelling_variants import other_spellings
from kolokat.runtime.caching import lazy


class Describer:
    """Each method gives a column. Those that need the citation forms share them."""

    def __init__(self, rows: Candidates) -> None:
        self.rows, self._speller = rows, Speller(rows)

    @lazy
    def _citation(self) -> Citation:
        return cite(self.rows)

    @lazy
    def _words(self) -> list[pl.Series]:
        return self._speller.term(self._citation)

    def term(self) -> pl.Series:
        return self._speller.join(self._words)

    def generated(self) -> pl.Series:
        return pl.Series(self._citation.is_generated())

    def n(self) -> pl.Series:
        return pl.Series(np.full(len(self.rows), self.rows.n, np.int64))

    def freq(self) -> pl.Series:
        return pl.Series(self.rows.freq)

    def docs(self) -> pl.Series:
        return pl.Series(self.rows.documents)

    def lemmas(self) -> pl.Series:
        """A lemma has no capital that its word lacks."""
        lemma, word = pl.col("lemma"), pl.col("word")
        cased = pl.when(word.str.contains(r"\p{Lu}")).then(lemma).otherwise(lemma.str.to_lowercase())
        return _joined(
            pl.DataFrame({"lemma": lemmas, "word": words}).select(cased).to_series()
            for lemmas, words in zip(self._marks("lemma"), self._words, strict=True)
        )

    def pattern(self) -> pl.Series:
        tags = self._marks("tag")
        for position, nominative in enumerate(self._citation.nominative):
            cited = nominative & tags[position].str.contains("^[NA].").to_numpy()
            tags[position] = (tags[position].str.head(1) + "n").zip_with(pl.Series(cited), tags[position])
        return _joined(tags)

    def variants(self) -> pl.Series:
        parent_ids, variants, counts = self.rows.each_variant()
        text = self._speller.text(self.rows.n, variants.variant.take(np.lexsort((-counts, parent_ids))))
        table = pl.DataFrame({"row": parent_ids, "text": text}).set_sorted("row")
        lists = table.group_by("row", maintain_order=True).agg("text")["text"]
        # A tagger may read the same words in two ways.
        tagged = (self.rows.view.vocabulary.forms["reading"] != "").any()
        return lists.list.unique(maintain_order=True) if tagged else lists

    def _marks(self, column: str) -> list[pl.Series]:
        """One column of the readings of each word of the terms."""
        values = self.rows.view.vocabulary.readings[column]
        return [values.gather(indices).cast(pl.String) for indices in self._citation.rows.readings]


def _joined(words: Iterable[pl.Series]) -> pl.Series:
    return pl.select(pl.concat_str(list(words), separator=" ")).to_series()


COLUMNS: dict[str, Callable[[Describer], pl.Series]] = {
    "term": Describer.term,
    # As `term`, which `score` fills with what was typed.
    "citation": Describer.term,
    "key": lambda describer: keys_of(describer.rows),
    "n": Describer.n,
    "freq": Describer.freq,
    "docs": Describer.docs,
    "lemmas": Describer.lemmas,
    "pattern": Describer.pattern,
    "variants": Describer.variants,
    "generated": Describer.generated,
    "spellings": lambda describer: other_spellings(describer.rows),
    "acronym": lambda describer: acronyms(describer.rows)["acronym"],
}
DEFAULT_COLUMNS = ("term", "n", "freq", "docs", "lemmas", "pattern", "variants")
