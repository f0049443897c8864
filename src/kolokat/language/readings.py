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


class Lexicon(Protocol):
    def analyse(self, words: pl.Series) -> pl.DataFrame:
        """Every reading of each word: `word` (UInt32, its place in `words`), READING, and `weight` (Float32).

        The words are normalised, but keep their capitals. Each gets at least one reading. A word's weights
        say how likely each of its readings is, and sum to 1.
        """
        ...

    def inflect(self, readings: pl.DataFrame) -> pl.Series:
        """The form that has each row's lemma, tag, number, gender and degree; null where none is known."""
        ...
