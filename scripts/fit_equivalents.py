"""Fit the weights that rank a term's translations.

    python scripts/fit_equivalents.py FOLDER...

Each folder holds `memory.tmx`, and `pairs.tsv` with a `term` and its `translations`, parted by `|`.
"""

import json
import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize

import kolokat
from kolokat.alignment.equivalents import FEATURES, WEIGHTS

PENALTY = 0.3
# Short messages seldom have a translation that fits only in part, so they would teach too little about those.
LEAST = {"constant": None, "coverage": 1, "purity": 1, "agreement": 0.5}


def is_inflection(one: str, other: str) -> bool:
    ours, theirs = one.lower().split(), other.split()
    return len(ours) == len(theirs) and all(
        a[: (stem := max(3, len(a) - 2, len(b) - 2))] == b[:stem] for a, b in zip(ours, theirs, strict=True)
    )


def labelled(folder: Path) -> pl.DataFrame:
    """List the candidates for the folder's terms, and whether each is `right`."""
    pairs = pl.read_csv(folder / "pairs.tsv", separator="\t", quote_char=None)
    parallel = kolokat.read(folder / "memory.tmx").align()
    table = parallel._equivalents(pairs["term"], parallel._bitext.source.find(pairs["term"], "lemma")).candidates
    known = pairs["translations"].str.split("|").to_list()
    right = [
        any(is_inflection(text, each) for each in known[term]) for term, text in table["term", "translation"].rows()
    ]
    return table.with_columns(right=pl.Series(right), folder=pl.lit(str(folder)))


def fit(table: pl.DataFrame) -> dict[str, float]:
    """Each feature speaks for a translation, so no weight is negative."""
    features, right = table.select(list(FEATURES)).cast(pl.Float64).to_numpy(), table["right"].to_numpy()
    terms = table.select(pl.struct("folder", "term").rle_id()).to_series().to_numpy()
    has_none = np.bincount(terms, right) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(features @ weights)
        every, wanted = 1 + np.bincount(terms, odds), np.bincount(terms, odds * right) + has_none
        slope = features.T @ (odds / every[terms] - odds * right / wanted[terms])
        return np.log(every / wanted).sum() + PENALTY * weights @ weights / 2, slope + PENALTY * weights

    bounds = [(LEAST.get(name, 0), None) for name in FEATURES]
    weights = minimize(loss, np.zeros(len(FEATURES)), jac=True, bounds=bounds).x
    return dict(zip(FEATURES, weights.round(2).tolist(), strict=True))


if __name__ == "__main__":
    fitted = fit(pl.concat(labelled(Path(folder)) for folder in sys.argv[1:]))
    WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")
