"""The shipped tables. A form is a stem and one ending of the stem's paradigm."""

from functools import cached_property
from pathlib import Path

import polars as pl

DATA = Path(__file__).with_name("data")
LONGEST_ENDING = 5
# A guess looks at this many last letters at most, and leaves a stem of this many at least.
LONGEST_SUFFIX = 5
SHORTEST_STEM = 3
# Weights are occurrences in a million words; that of a closed-class word silences its homographs.
CLOSED_WEIGHT = 1e9
# Outside Serbian, a Serbian word is read only where no other fits.
_FOREIGN = 1e-4


class Paradigms:
    def __init__(self, *, serbian: bool) -> None:
        scale = pl.when("serbian").then(1 if serbian else _FOREIGN).otherwise(1).cast(pl.Float32)
        # stem, lemma, paradigm, weight, proper
        self.stems = pl.read_parquet(DATA / "stems.parquet").with_columns(pl.col("weight") * scale).drop("serbian")
        # paradigm, ending, a reading's marks, its prior, and whether analysis gives it (`read`)
        self.endings = pl.read_parquet(DATA / "endings.parquet")
        # proper, suffix, the ending within it, lemma_ending, paradigm, weight
        self.guesses = pl.read_parquet(DATA / "guesses.parquet")

    @cached_property
    def classes(self) -> pl.DataFrame:
        return self.endings.select("paradigm", word_class=pl.col("tag").str.head(1)).unique()

    @cached_property
    def stems_by_lemma(self) -> pl.DataFrame:
        return self.stems.select("stem", "paradigm", "weight", key=pl.col("lemma").str.to_lowercase())

    @cached_property
    def lemma_guesses(self) -> pl.DataFrame:
        """The guesses, by the suffix of the lemma."""
        suffix = without(pl.col("suffix"), pl.col("ending")) + pl.col("lemma_ending")
        return self.guesses.group_by(suffix, "lemma_ending", "paradigm").agg(pl.col("weight").max())


def tails(rows: pl.LazyFrame, longest: int) -> pl.LazyFrame:
    """Each row once for every `suffix` of its `key`, with that suffix's `size`."""
    key = pl.col("key")
    return pl.concat(
        rows.filter(key.str.len_chars() > size).with_columns(suffix=key.str.tail(size), size=pl.lit(size, pl.UInt8))
        for size in range(1, longest + 1)
    )


def without(text: pl.Expr, ending: pl.Expr) -> pl.Expr:
    return text.str.head(text.str.len_chars() - ending.str.len_chars())
