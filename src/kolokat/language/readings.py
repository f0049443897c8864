"""What a reading is, and what a lexicon does."""

from typing import Protocol

import polars as pl

CASES = "ngdavli"
NUMBERS = "sp"
GENDERS = "mfn"
TAGS = ("N", *(f"N{case}" for case in CASES), "A", *(f"A{case}" for case in CASES), "V", "R", "X", "F")
KINDS = (
    "name",  # N: a proper noun
    "ordinal",  # A
    "participle",  # A, V
    "possessive",  # A, N: Markov, driver's
    "aux",  # V, X: an auxiliary, copula or modal
    "prep",  # X, as are all below
    "conj",  # and, or
    "sub",  # a subordinating conjunction
    "det",
    "pron",
    "num",
    "part",
)

# The columns of a reading, all strings. Beside `lemma` and `tag`, null means "not marked".
READING = (
    "lemma",  # as a dictionary prints it
    "tag",  # one of TAGS
    "number",  # one of NUMBERS
    "gender",  # one of GENDERS
    "degree",  # "c" for a comparative, "s" for a superlative: they pool apart from the plain form
    "kind",  # one of KINDS
    "governs",  # the one of CASES that a preposition takes
)

# A vocabulary holds these columns in a byte a cell, not the sixteen of a string.
CODED = {
    name: pl.Enum(list(values))
    for name, values in zip(READING[1:], (TAGS, NUMBERS, GENDERS, "cs", KINDS, CASES), strict=True)
}
CLASSES = "NAVRXF"


def as_text(readings: pl.DataFrame) -> pl.DataFrame:
    """With the coded columns as strings."""
    return readings.with_columns(pl.col(name).cast(pl.String) for name in CODED if name in readings.columns)


def has_tag(tag: str) -> pl.Expr:
    """`N` and `A` stand for any case."""
    return pl.col("tag").is_in([each for each in TAGS if each.startswith(tag)])


def word_class() -> pl.Expr:
    """A reading's tag without its case."""
    return pl.col("tag").replace_strict({tag: tag[0] for tag in TAGS}, return_dtype=pl.Enum(list(CLASSES)))


class Lexicon(Protocol):
    def analyse(self, words: pl.Series, *, apart: bool = False) -> pl.DataFrame:
        """Every reading of each word: `word` (UInt32, its place in `words`), READING, and `weight` (Float32).

        The words are normalised, but keep their capitals. Each gets at least one reading. A word's weights
        say how likely each of its readings is, and sum to 1. The words may bear out each other's guesses, as those
        of one corpus do, unless they are to be read `apart`.
        """
        ...

    def inflect(self, readings: pl.DataFrame) -> pl.Series:
        """The form that has each row's lemma, tag, number, gender and degree; null where none is known."""
        ...
