"""Case, number and gender as a set of bits, one for each combination, so that agreement is an AND."""

from itertools import product

import polars as pl

from kolokat.language.readings import CASES, GENDERS, NUMBERS

COMBINATIONS = list(product(CASES, NUMBERS, GENDERS))
ANY = (1 << len(COMBINATIONS)) - 1


def bits(*, case: str | None = None, number: str | None = None, gender: str | None = None) -> int:
    """The combinations that fit; None fits all."""
    wanted = (case, number, gender)
    fits = (all(want in (None, has) for want, has in zip(wanted, found, strict=True)) for found in COMBINATIONS)
    return sum(fit << place for place, fit in enumerate(fits))


def agreement() -> pl.Expr:
    """The combinations that a reading allows. A preposition allows those of the case that it governs."""

    def allowed(value: pl.Expr, feature: str, values: str) -> pl.Expr:
        table = {letter: bits(**{feature: letter}) for letter in values}
        return value.replace_strict(table, default=ANY, return_dtype=pl.Int64)

    case = pl.coalesce("governs", pl.col("tag").str.slice(1))
    return (
        allowed(case, "case", CASES)
        & allowed(pl.col("number"), "number", NUMBERS)
        & allowed(pl.col("gender"), "gender", GENDERS)
    )
