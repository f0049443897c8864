"""A ranking that moves from the default one towards a reviewer's decisions."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from kolokat.grouping import Floats, Ints, Mask, end_to_end
from kolokat.measures.auto.features import NAMES
from kolokat.measures.ranking import DEFAULT_MEASURE
from kolokat.termbase.learning_words import WordInputs

# A third of the ranking's features learns as well as all, and each one is a column of a long table.
_FEATURES = """
    log-freq log-docs one-doc best-share first-keyness last-keyness worst-keyness first-zipf word-count first-letters
    last-letters has-digit has-hyphen has-stop first-adjective last-adjective last-verb first-capital last-capital
    both-capitals all-capitals first-name last-name nested-share same-context right-bracket left-edge left-conjunction
    left-verb left-noun right-preposition right-capital last-compounding first-after-many first-after-edge
    first-after-article first-after-noun first-before-many last-before-many last-before-edge
"""
MEASURES = (DEFAULT_MEASURE, *(name for name in NAMES if name in _FEATURES.split()))
# How far decisions may move every row, the weight of the default ranking, and all features together, in log-odds.
SPREADS = {"level": 2.0, "ranking": 0.15, "features": 1.6}
# Limits on the ranking's standard deviation, and on the mean of its first page.
_WIDEST, _SUREST, _FIRST_PAGE = 2.5, 2.0, 100
# A feature is kept as a byte: so many steps to a standard deviation.
_STEPS = 32
# Features are scaled to the first rows, as reviews stay there, and a long list is mostly rows seen twice.
_LEADING = 5000
# Where rejections are scarce, so many undecided rows stand in for them.
_BACKGROUND = 2000
# They are scarce below one to so many acceptances.
_SCARCE = 4


class Learner:
    """Logistic regression on the features and words of rows, as a correction to the default ranking."""

    def __init__(self, table: pl.DataFrame) -> None:
        """`table` is what `extract` gives with MEASURES, and has the columns `lemmas` and `pattern`."""
        self._prior = _tempered(table[MEASURES[0]])
        self._features = np.column_stack([_as_bytes(table[name]) for name in MEASURES[1:]])
        self._words = WordInputs.of(table)
        self._threads = ThreadpoolController()

    def scores(self, decided: Ints, accepted: Mask) -> Floats:
        """A score for every row, from the places of the `decided` rows and which of those are `accepted`."""
        if not len(decided):
            return self._prior.copy()
        rows, wanted, counts = self._examples(decided, accepted)
        scale = SPREADS["features"] / _STEPS / np.sqrt(self._features.shape[1])
        prior = self._prior.take(rows)
        dense = np.column_stack([prior * SPREADS["ranking"], self._features[rows] * scale])
        # Centred, they learn only from what tells examples apart, and not from the place where a review began.
        centre = np.average(dense, axis=0, weights=counts)
        dense = np.column_stack([np.full(len(rows), SPREADS["level"]), dense - centre])
        words, traits = self._words.among(rows)
        # The products are small: on a busy machine, threads made them fifty times slower.
        with self._threads.limit(limits=1, user_api="blas"):
            weights, known = np.split(_fit(prior, dense, words, wanted, counts), [dense.shape[1]])

        of_traits = np.zeros(self._words.traits.shape[1], np.float32)
        of_traits[traits] = known
        level = weights[0] * SPREADS["level"] - weights[1:] @ centre
        scores = self._prior * (1 + weights[1] * SPREADS["ranking"]) + level
        scores += np.einsum("ij,j->i", self._features, (weights[2:] * scale).astype(np.float32))
        scores += self._words.roles @ (self._words.traits @ of_traits)
        return scores

    def _examples(self, decided: Ints, accepted: Mask) -> tuple[Ints, Mask, Floats]:
        """The rows to learn from, whether each is wanted, and how much it counts."""
        order, size = np.argsort(decided), len(self._prior)
        rows, wanted, counts = decided.take(order), accepted.take(order), np.ones(len(decided))
        lacking = 2 * (np.count_nonzero(accepted) - _SCARCE * np.count_nonzero(~accepted))
        others = np.setdiff1d(np.linspace(0, size - 1, _BACKGROUND).astype(np.int64), decided)
        if lacking <= 0 or not len(others):
            return rows, wanted, counts
        presumed = np.full(len(others), min(lacking / len(others), 1))
        return (
            end_to_end(rows, others),
            end_to_end(wanted, np.zeros(len(others), np.bool_)),
            end_to_end(counts, presumed),
        )


def _tempered(ranking: pl.Series) -> Floats:
    """The ranking as log-odds. In a large corpus it is so sure of its first rows that decisions would hardly count."""
    score = pl.first()
    narrowed = score / (score.std().fill_null(0) / _WIDEST).clip(lower_bound=1)
    lowered = narrowed - (narrowed.top_k(_FIRST_PAGE).mean() - _SUREST).clip(lower_bound=0)
    return ranking.to_frame().select(lowered).to_series().to_numpy()


def _as_bytes(feature: pl.Series) -> NDArray[np.int8]:
    value = pl.first().cast(pl.Float64)
    steps = (value - value.head(_LEADING).mean()) / (value.head(_LEADING).std() + 0.05) * _STEPS
    return feature.to_frame().select(steps.fill_null(0).round().clip(-127, 127).cast(pl.Int8)).to_series().to_numpy()


def _fit(prior: Floats, dense: Floats, words: WordInputs, wanted: Mask, counts: Floats) -> Floats:
    """The likeliest weights of the dense inputs and then the words' traits, each with a standard normal prior."""
    roles, traits, width = words.roles.astype(np.float64), words.traits.astype(np.float64), dense.shape[1]
    roles_back, traits_back = roles.T, traits.T

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = prior + dense @ weights[:width] + roles @ (traits @ weights[width:])
        errors = counts * (expit(odds) - wanted)
        cost = counts @ (np.logaddexp(0, odds) - odds * wanted) + weights @ weights / 2
        return cost, end_to_end(errors @ dense, traits_back @ (roles_back @ errors)) + weights

    start = np.zeros(width + traits.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6, "maxiter": 100}).x
