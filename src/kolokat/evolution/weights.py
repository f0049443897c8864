"""Fit the weights of a sum of terms by ridge logistic regression, and estimate what other terms would add.

Matrices of terms are indexed by term and item. Term 0 is the constant 1.
"""

from dataclasses import dataclass

import numpy as np

from kolokat.runtime.arrays import Floats

_STEPS = 25
_SETTLED = 0.05  # in deviance


@dataclass(frozen=True)
class Fit:
    """The weights, indexed by term, and their penalised deviance."""

    weights: Floats
    deviance: float


class Regression:
    """Logistic regression on labels from 0 to 1. The ridge keeps a weight finite where a rare tag has one label."""

    def __init__(self, labels: Floats, *, ridge: float) -> None:
        self._labels, self._ridge = labels, ridge
        rate = labels.mean()
        self.null = self.fit(np.ones((1, len(labels))), np.array([np.log(rate / (1 - rate))]))

    def fit(self, terms: Floats, start: Floats, *, needed: float = np.inf) -> Fit:
        """Fit by Newton's method, giving up once the deviance clearly cannot fall below `needed`."""
        weights = start
        probabilities, deviance = self.predict(terms, weights)
        for _ in range(_STEPS):
            gradient = terms @ (self._labels - probabilities) - self._ridge * weights
            step = np.linalg.solve(self._hessian(terms * (probabilities * (1 - probabilities)), terms), gradient)
            promised = gradient @ step
            if promised < _SETTLED or deviance - 2 * promised > needed:
                break
            for _ in range(_STEPS):
                after, lower = self.predict(terms, weights + step)
                if lower <= deviance:
                    weights, probabilities, deviance = weights + step, after, lower
                    break
                step /= 2
        return Fit(weights, deviance)

    def estimate_changes(self, terms: Floats, fit: Fit, new_terms: Floats) -> tuple[Floats, Floats, Floats]:
        """Estimate to second order the deviance after adding each of the `new_terms`.

        Returns the deviances by replaced term (0 for none) and new term, the deviances after dropping each term,
        and the weights by term (the new one last) and new term.
        """
        probabilities, _ = self.predict(terms, fit.weights)
        spread = probabilities * (1 - probabilities)
        weighted = terms * spread
        inverse = np.linalg.inv(self._hessian(weighted, terms))
        overlap = weighted @ new_terms.T
        explained = inverse @ overlap
        new_variance = np.maximum(np.square(new_terms) @ spread - (overlap * explained).sum(axis=0), 0) + self._ridge
        own = new_terms @ (self._labels - probabilities) / new_variance
        others = fit.weights[:, None] - explained * own
        losses = others**2 / (inverse.diagonal()[:, None] + explained**2 / new_variance)
        losses[0] = 0
        dropping = fit.deviance + fit.weights**2 / inverse.diagonal()
        return fit.deviance - own**2 * new_variance + losses, dropping, np.vstack([others, own])

    def predict(self, terms: Floats, weights: Floats) -> tuple[Floats, float]:
        """Return each item's probability of being positive, and the deviance."""
        odds = np.minimum(weights @ terms, 500)
        raised = np.exp(odds)
        whole = raised + 1
        return raised / whole, float(2 * (np.log(whole).sum() - odds @ self._labels) + self._ridge * weights @ weights)

    def _hessian(self, weighted: Floats, terms: Floats) -> Floats:
        return weighted @ terms.T + self._ridge * np.eye(len(terms))
