"""Hold the result of evolution: a formula for each length, and its cross-validated figures."""

import os
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from kolokat.measures.measure import Measure
from kolokat.measures.printer import to_latex, to_text
from kolokat.measures.tree import Node
from kolokat.ranking.resolve import from_formula
from kolokat.tables.atomic import atomic_write
from kolokat.version import __version__

# With fewer, a fold has so few positives that resampling them hides most of the uncertainty.
MIN_POSITIVES_FOR_GAIN = 20


@dataclass(frozen=True)
class Estimate:
    """A mean over the held-out folds, with its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, sign: str) -> str:
        return f"{self.value:{sign}z.4f} ({self.low:{sign}z.4f} to {self.high:{sign}z.4f})"


@dataclass(frozen=True, kw_only=True)
class Evolved:
    """The formula for one length, bred on all items. Its figures are those of the same search on each fold."""

    n: int
    tree: Node
    items: int
    positives: int
    ap: Estimate
    max_f1: Estimate
    builtin: str  # the measures that were best on the folds' training parts, the most often chosen first
    builtin_ap: Estimate
    builtin_max_f1: Estimate
    gain: Estimate  # in AP
    folds: pl.DataFrame = field(repr=False)  # each fold's own formula and figures
    front: pl.DataFrame = field(repr=False)  # `nodes`, `training_ap`, `unseen_ap` and `formula`
    history: pl.DataFrame = field(repr=False)  # `fold` (null for all items), formulas `tried`, best `fitness`

    @property
    def formula(self) -> str:
        return to_text(self.tree)

    @property
    def latex(self) -> str:
        return to_latex(self.tree)

    @property
    def better(self) -> bool:
        """Whether the gain on unseen items is beyond doubt."""
        return self.gain.low > 0 and not self._doubt

    @property
    def _doubt(self) -> str:
        if self.positives < MIN_POSITIVES_FOR_GAIN:
            return f"; {self.positives} positives are too few to tell"
        return "; it does not clearly beat a random order" * (self.ap.low <= self.positives / self.items)

    @property
    def verdict(self) -> str:
        finding = "better than" if self.better else "no better than"
        return (
            f"n = {self.n}: {finding} the best built-in measure ({self.builtin}) on unseen items: "
            f"AP {self.ap.value:.4f} against {self.builtin_ap.value:.4f}, a difference of {self.gain:+}{self._doubt}"
        )

    @property
    def comparison(self) -> pl.DataFrame:
        """The figures as text, to be read side by side."""
        lines = [("evolved", self.ap, self.max_f1), ("best built-in", self.builtin_ap, self.builtin_max_f1)]
        return pl.DataFrame(
            [(name, f"{ap}", f"{f1}") for name, ap, f1 in lines], ["measure", "AP", "max F1"], orient="row"
        )

    def row(self) -> dict[str, Any]:
        def cells(*names: str) -> dict[str, float]:
            ends = {"": "value", "_low": "low", "_high": "high"}
            return {name + end: getattr(getattr(self, name), part) for name in names for end, part in ends.items()}

        return {
            "n": self.n,
            "verdict": "better" if self.better else "no better",
            **cells("ap", "max_f1"),
            "builtin": self.builtin,
            **cells("builtin_ap", "builtin_max_f1", "gain"),
            "items": self.items,
            "positives": self.positives,
            "nodes": self.tree.size,
            "formula": self.formula,
            "latex": self.latex,
        }


@dataclass(frozen=True)
class Evolution:
    """What `Corpus.evolve` breeds: a `formula` to rank by, and a `table` of how it did on unseen items."""

    lengths: dict[int, Evolved]
    complete: bool  # false if a time limit, Ctrl-C or `stop` cut some search short
    settings: dict[str, Any]

    @property
    def table(self) -> pl.DataFrame:
        """A line for each length."""
        return pl.DataFrame([each.row() for each in self.lengths.values()])

    @property
    def verdicts(self) -> list[str]:
        """A sentence for each length, the bad news first."""
        return [each.verdict for each in sorted(self.lengths.values(), key=lambda each: each.better)]

    @property
    def formula(self) -> str:
        """One text for all the lengths. Rows of any other get no score."""
        return "\n".join(f"n = {n}: {each.formula}" for n, each in self.lengths.items())

    @property
    def measure(self) -> Measure:
        """For `extract`, `score` and `evaluate`."""
        return Measure("evolved", from_formula(self.formula).tree)

    @property
    def formula_file(self) -> str:
        """What `save` writes: the formula, under comments with the verdicts and settings."""
        settings = "; ".join(f"{name}: {value!r}" for name, value in self.settings.items())
        comments = [*self.verdicts, f"Evolved by Kolokat {__version__}{'' if self.complete else ', stopped early'}"]
        return "".join(f"# {line}\n" for line in (*comments, settings)) + f"{self.formula}\n"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the formula file that `--measure` reads."""
        with atomic_write(path) as stream:
            stream.write(self.formula_file.encode())

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write an HTML page with plots of fitness and of size against quality."""
        from kolokat.evolution.report import write_report

        write_report(self, path)

    def __repr__(self) -> str:
        return "\n".join([*self.verdicts, self.formula])
