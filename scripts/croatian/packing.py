"""Lexemes as the three tables that the package ships: stems, the endings of their paradigms, and guesses."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from grammar import Lexeme, Table, priors, shared_start
from guessing import Guesses

from kolokat.language.morphology.paradigms import LONGEST_ENDING

Paradigm = tuple[tuple[tuple[str, str], ...], str | None, str | None, str | None]


def _stems(table: Table) -> Iterator[tuple[str, Table]]:
    """One stem, or several where the endings after one would be too long."""
    stem = shared_start(table)
    if stem and max(map(len, table)) - len(stem) <= LONGEST_ENDING:
        yield stem, table
        return
    groups: dict[str, Table] = defaultdict(dict)
    for form, slots in table.items():
        groups[form[: len(stem) + 1]][form] = slots
    for group in groups.values():
        yield from _stems(group)


def _endings(number: int, paradigm: Paradigm) -> Iterator[dict[str, object]]:
    endings, kind, degree, unread = paradigm
    for ending, slots in endings:
        shares = priors(slots)
        for slot, share in shares.items():
            mark, count, gender = (None if mark == "-" else mark for mark in slot[1:].ljust(3, "-"))
            yield {
                "paradigm": number,
                "ending": ending,
                "tag": "X" if slot[0] == "X" else slot[0] + (mark or ""),
                "number": count,
                "gender": gender,
                "degree": degree,
                "kind": kind,
                "governs": mark if slot[0] == "X" else None,
                "prior": share,
                # A vocative that looks like another case is generated, but not read.
                "read": ending != unread and (mark != "v" or all(other[1] == "v" for other in shares)),
            }


def write(folder: Path, lexemes: list[Lexeme], common: Guesses, names: Guesses) -> None:
    paradigms: dict[Paradigm, int] = {}

    def number(stem: str, table: Table, lexeme: Lexeme) -> int:
        endings = tuple(sorted((form[len(stem) :], slots) for form, slots in table.items()))
        unread = lexeme.unread[len(stem) :] if lexeme.unread and lexeme.unread in table else None
        return paradigms.setdefault((endings, lexeme.kind, lexeme.degree, unread), len(paradigms))

    stems = [
        (stem, each.lemma, number(stem, table, each), float(f"{each.weight:.2g}"), each.proper, each.serbian)
        for each in lexemes
        for stem, table in _stems(each.table)
    ]
    guesses = [
        (proper, suffix, ending, model.lemma, number("", dict(model.endings), model.of("")), odds)
        for proper, table in ((False, common), (True, names))
        for suffix, rules in table.items()
        for ending, model, odds in rules
    ]
    endings = [row for paradigm, place in paradigms.items() for row in _endings(place, paradigm)]
    frames = {
        "stems": pl.DataFrame(stems, ["stem", "lemma", "paradigm", "weight", "proper", "serbian"], orient="row").sort(
            pl.all()
        ),
        "guesses": pl.DataFrame(
            guesses, ["proper", "suffix", "ending", "lemma_ending", "paradigm", "weight"], orient="row"
        ),
        "endings": pl.DataFrame(endings, infer_schema_length=None),
    }
    for name, frame in frames.items():
        narrow = frame.cast({pl.Int64: pl.UInt32, pl.Float64: pl.Float32})
        narrow.write_parquet(folder / f"{name}.parquet", compression_level=15, statistics=False)
