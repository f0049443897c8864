"""The weights of a sum of terms, by logistic regression, and a quick forecast of what other terms would add."""

from dataclasses import dataclass

import numpy as np

from kolokat.runtime.arrays import Floats

_STEPS = 25
_SETTLED = 0.05  # in deviance


@dataclass(frozen=True)
class Fit:
    """Arrays of terms have a line for each term and a column for each item. The first term is the constant 1."""

    weights: Floats
    deviance: float


class Regression:
    """Labels lie from 0 to 1. The ridge keeps a weight finite where a rare tag has items of one label only."""

    def __init__(self, labels: Floats, *, ridge: float) -> None:
        self._labels, self._ridge = labels, ridge
        rate = labels.mean()
        self.null = self.fit(np.ones((1, len(labels))), np.array([np.log(rate / (1 - rate))]))

    def fit(self, terms: Floats, start: Floats, *, needed: float = np.inf) -> Fit:
        """Newton's method. It gives up once the deviance is plainly not going to fall below `needed`."""
        weights = start
        chances, deviance = self.judge(terms, weights)
        for _ in range(_STEPS):
            slope = terms @ (self._labels - chances) - self._ridge * weights
            step = np.linalg.solve(self._curvature(terms * (chances * (1 - chances)), terms), slope)
            promised = slope @ step
            if promised < _SETTLED or deviance - 2 * promised > needed:
                break
            for _ in range(_STEPS):
                after, lower = self.judge(terms, weights + step)
                if lower <= deviance:
                    weights, chances, deviance = weights + step, after, lower
                    break
                step /= 2
        return Fit(weights, deviance)

    def forecast(self, terms: Floats, fit: Fit, offers: Floats) -> tuple[Floats, Floats, Floats]:
        """Second-order estimates, for all offers at once, of the deviance after adding one.

        The first result has a column an offer; line 0 is for adding it, and line j for putting it in place of term j.
        The second is for dropping each term. The third has the weights after adding each offer, its own last.
        """
        chances, _ = self.judge(terms, fit.weights)
        spread = chances * (1 - chances)
        weighted = terms * spread
        inverse = np.linalg.inv(self._curvature(weighted, terms))
        overlap = weighted @ offers.T
        explained = inverse @ overlap
        news = np.maximum(np.square(offers) @ spread - (overlap * explained).sum(axis=0), 0) + self._ridge
        own = offers @ (self._labels - chances) / news
        others = fit.weights[:, None] - explained * own
        losses = others**2 / (inverse.diagonal()[:, None] + explained**2 / news)
        losses[0] = 0
        dropping = fit.deviance + fit.weights**2 / inverse.diagonal()
        return fit.deviance - own**2 * news + losses, dropping, np.vstack([others, own])

    def judge(self, terms: Floats, weights: Floats) -> tuple[Floats, float]:
        """Each item's chance of being positive, and the deviance."""
        odds = np.minimum(weights @ terms, 500)
        raised = np.exp(odds)
        whole = raised + 1
        return raised / whole, float(2 * (np.log(whole).sum() - odds @ self._labels) + self._ridge * weights @ weights)

    def _curvature(self, weighted: Floats, terms: Floats) -> Floats:
        return weighted @ terms.T + self._ridge * np.eye(len(terms))
