"""Encode case, number and gender as a set of bits, one for each combination, so that agreement is an AND."""

from collections.abc import Collection, Mapping
from itertools import product

import numpy as np
import polars as pl

from kolokat.language.readings import BROADER, CASES, GENDERS, NUMBERS, Features
from kolokat.messages import warn
from kolokat.runtime.arrays import Ints

MAX_COMBINATIONS = 63
ANY = (1 << MAX_COMBINATIONS) - 1
# A preposition has the case that it governs.
_VALUES = {
    "case": pl.coalesce("governs", pl.col("tag").str.slice(1)),
    "number": pl.col("number"),
    "gender": pl.col("gender"),
}


class AgreementBits:
    """The combinations of the values that a language declares, and of any others that some readings have."""

    def __init__(self, declared: Features, readings: pl.DataFrame) -> None:
        """`readings` has `tag`, `governs`, `number` and `gender` as strings."""
        found = readings.select(**_VALUES)
        cases, numbers, genders = (
            _distinguished(every, own, set(column))
            for every, own, column in zip((CASES, NUMBERS, GENDERS), declared, found, strict=True)
        )
        if (size := len(cases) * len(numbers) * len(genders)) > MAX_COMBINATIONS:
            warn("language.too-many-features", size=size, most=MAX_COMBINATIONS)
            genders = [None]
            numbers = numbers if len(cases) * len(numbers) <= MAX_COMBINATIONS else [None]
        # None stands for the whole of a feature that is never marked.
        self.cases, self.numbers, self.genders = cases, numbers, genders
        self._combinations = list(product(cases, numbers, genders))
        self._whole_cases = [self.bits(case=case) for case in cases]

    def bits(self, *, case: str | None = None, number: str | None = None, gender: str | None = None) -> int:
        """The combinations that fit; None fits all."""
        wanted = _covered(case, self.cases), _covered(number, self.numbers), _covered(gender, self.genders)
        fits = (all(map(set.__contains__, wanted, values)) for values in self._combinations)
        return sum(fit << place for place, fit in enumerate(fits))

    def allowed(self) -> pl.Expr:
        """The combinations that a reading allows."""
        case, number, gender = (
            value.replace_strict(
                {code: self.bits(**{name: code}) for code in codes}, default=ANY, return_dtype=pl.Int64
            )
            for (name, value), codes in zip(_VALUES.items(), (CASES, NUMBERS, GENDERS), strict=True)
        )
        return case & number & gender

    def whole_cases(self, allowed: Ints) -> Ints:
        """Sets of combinations, widened to every number and gender of their cases."""
        widened = np.zeros_like(allowed)
        for case in self._whole_cases:
            widened |= ((allowed & case) != 0) * case
        return widened


def _distinguished(every: Mapping[str, str], declared: Collection[str], found: set[str]) -> list[str | None]:
    """A language that declares only the broader value does not distinguish the narrower: a Czech dual is a plural."""
    values = {*declared} | {code for code in found if BROADER.get(code) not in declared}
    if values & {"ma", "mi"}:
        values = values - {"m"} | {"ma", "mi"}
    return [code for code in every if code in values] or [None]


def _covered(wanted: str | None, values: list[str | None]) -> set[str | None]:
    if wanted is None or values == [None]:
        return set(values)
    if wanted in values:
        return {wanted}
    return {code for code in values if code and (BROADER.get(code) == wanted or BROADER.get(wanted) == code)}
