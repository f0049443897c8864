"""A ranking that moves from the default one towards a reviewer's decisions."""

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit

from kolokat.grouping import Floats, Ints, Mask
from kolokat.measures.auto.features import NAMES
from kolokat.measures.ranking import DEFAULT_MEASURE

MEASURES = (DEFAULT_MEASURE, *NAMES)


class Learner:
    def __init__(self, table: pl.DataFrame) -> None:
        """`table` is what `extract` gives with MEASURES."""
        rank = table[MEASURES[0]].fill_null(-np.inf).rank().to_numpy() / (len(table) + 1)
        self._prior = 0.5 * np.log(rank / (1 - rank)) - 1
        scaled = ((pl.col(name) - pl.mean(name)) / (pl.std(name) + 0.05) * 0.2 for name in NAMES)
        self._features = table.select(each.fill_null(0).cast(pl.Float32) for each in scaled).to_numpy()

    def scores(self, decided: Ints, accepted: Mask) -> Floats:
        """The log-odds that each row would be accepted."""
        known, prior = self._features[decided].astype(np.float64), self._prior[decided]

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = prior + known @ weights
            cost = np.logaddexp(0, odds).sum() - odds[accepted].sum() + weights @ weights / 2
            return cost, (expit(odds) - accepted) @ known + weights

        weights = minimize(loss, np.zeros(len(NAMES)), jac=True, method="L-BFGS-B").x
        return self._prior + self._features @ weights.astype(np.float32)
