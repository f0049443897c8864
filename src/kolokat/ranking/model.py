"""Evaluate an additive model, piecewise linear in each feature, with extra slopes for some kinds of row."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from kolokat.runtime.arrays import Floats

FILE = Path(__file__).with_name("model.json")
# A row is of a kind where that feature is over a half.
KINDS = {"capitalised": "first-capital", "linked": "has-stop"}
INTERACTIONS = (*KINDS, "english")


@dataclass(frozen=True)
class Curve:
    """A piecewise linear function. It is constant beyond its ends,
    so a corpus unlike those of the fit cannot run away with one feature."""

    knots: list[float]
    heights: list[float]
    # Each of INTERACTIONS adds its slope times the distance from the centre.
    centre: float
    slopes: list[float]


@dataclass(frozen=True)
class Model:
    """Its sum is the log-odds that a row is in a gold list."""

    bias: float
    curves: dict[str, Curve]

    def parts(self, value: Callable[[str], Floats], *, english: bool) -> Iterator[tuple[str, Floats]]:
        """What each feature adds to the bias."""
        kinds = sum((value(name) > 0.5) << bit for bit, name in enumerate(KINDS.values()))
        for name, curve in self.curves.items():
            slopes = [curve.slopes[-1] * english]
            for slope in curve.slopes[:-1]:
                slopes += [each + slope for each in slopes]
            values = np.clip(value(name), curve.knots[0], curve.knots[-1])
            yield name, np.interp(values, curve.knots, curve.heights) + np.take(slopes, kinds) * (values - curve.centre)


@cache
def shipped() -> Mapping[str, Model]:
    """`any` was fitted on terms and names together, `names` on names alone, `dictionary` on WordNet's nouns."""
    return {
        kind: Model(model["bias"], {name: Curve(**curve) for name, curve in model["curves"].items()})
        for kind, model in json.loads(FILE.read_text(encoding="utf-8")).items()
    }
