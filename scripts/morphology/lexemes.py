"""Lexemes, with the forms and features of each.

A table maps each form, in small letters, to its slots. A slot is class, case, number and gender ("Ngsf", "Anpma"),
with "-" for what is not marked; a preposition has the case that it governs ("Xg"). "*0.1" scales a slot's prior.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from os.path import commonprefix

Table = dict[str, str]
# How common each case, number and gender is.
SHARES = (
    {"n": 0.27, "g": 0.3, "d": 0.03, "a": 0.2, "v": 0.002, "l": 0.13, "i": 0.06},
    {"s": 0.72, "p": 0.28, "d": 0.005},
    {"m": 0.42, "f": 0.4, "n": 0.18, "ma": 0.1, "mi": 0.32},
)
ANY_ADJECTIVE = " ".join(f"A{case}--" for case in "ngdali")
ANY_NOUN = " ".join(f"N{case}--" for case in "ngdali")


@dataclass(eq=False, slots=True)
class Lexeme:
    lemma: str
    table: Table
    kind: str | None = None
    degree: str | None = None
    # Of another standard than the one that the lexicon is for.
    regional: bool = False
    # Occurrences in a million words.
    weight: float = 0.0
    # A form that is generated, but never read as this lexeme.
    unread: str | None = None
    # A noun that has its capital by a rule of spelling.
    common: bool = False

    @property
    def word_class(self) -> str:
        return next(iter(self.table.values()))[0]

    @property
    def proper(self) -> bool:
        return self.lemma[:1].isupper() and not self.common


@cache
def priors(slots: str) -> dict[str, float]:
    """The share of a lexeme's occurrences that each slot takes."""
    shares: dict[str, float] = {}
    for written in slots.split():
        slot, _, scale = written.partition("*")
        share = float(scale or 1)
        for mark, table in zip(features(slot), SHARES[: {"N": 2, "A": 3}.get(slot[0], 0)], strict=False):
            share *= table.get(mark, 1)
        shares[slot] = max(share, shares.get(slot, 0))
    return shares


@cache
def prior(slots: str) -> float:
    return sum(priors(slots).values())


def shared_start(words: Iterable[str]) -> str:
    return commonprefix(list(words))  # noqa: RUF071  # Letter by letter is what is wanted.


def table_of(cells: Iterable[tuple[str | list[str], str]]) -> Table:
    """Of several spellings for the same slots, all but the first are rare."""
    table: Table = {}
    for forms, slots in cells:
        for rank, form in enumerate([forms] if isinstance(forms, str) else forms):
            own = scaled(slots, 0.1) if rank else slots
            table[form] = f"{table[form]} {own}" if form in table else own
    return table


@cache
def scaled(slots: str, factor: float) -> str:
    parts = (slot.partition("*") for slot in slots.split())
    return " ".join(f"{slot}*{float(scale or 1) * factor:.2g}" for slot, _, scale in parts)


def features(slot: str) -> tuple[str | None, ...]:
    """Case, number and gender."""
    return tuple(value.strip("-") or None for value in (slot[1:2], slot[2:3], slot[3:]))


def forms_of(lexemes: Iterable[Lexeme], least_prior: float = 0) -> set[str]:
    return {form for lexeme in lexemes for form, slots in lexeme.table.items() if prior(slots) > least_prior}
