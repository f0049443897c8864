"""Learn a ranking that moves from the default one towards a reviewer's decisions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from kolokat.ranking.features import NAMES
from kolokat.ranking.learning_words import WordInputs
from kolokat.ranking.resolve import DEFAULT_MEASURE
from kolokat.runtime.arrays import Floats, Ints, Mask, concat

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


@dataclass(frozen=True)
class _Inputs:
    """Those of some rows, which are the table's from `start` on."""

    start: int
    features: NDArray[np.int8]
    roles: sparse.csr_array


class Learner:
    """Logistic regression on the features and words of rows, as a correction to the default ranking."""

    def __init__(self, pieces: Callable[[], Iterable[pl.DataFrame]]) -> None:
        """Each call gives the pieces of what `extract` gives with MEASURES and the columns `lemmas` and `pattern`.

        Only the inputs of a table in one piece are kept. Of a longer one, no more than a piece is held at a time.
        """
        rankings, leading = [], pl.DataFrame()
        for piece in pieces():
            rankings.append(piece[MEASURES[0]])
            leading = pl.concat([leading, piece[MEASURES[1:]][: _LEADING - len(leading)]], how="diagonal", rechunk=True)
        self._pieces, self._leading, self._prior = pieces, leading, _tempered(pl.concat(rankings, rechunk=True))
        self._words, self._threads = WordInputs.of(pieces()), ThreadpoolController()
        self._kept = list(self._inputs()) if len(rankings) == 1 else None

    def _inputs(self) -> Iterator[_Inputs]:
        start = 0
        for piece in self._pieces():
            features = np.column_stack([_as_bytes(piece[each.name], each) for each in self._leading])
            yield _Inputs(start, features, self._words.roles(piece))
            start += len(piece)

    def scores(self, decided: Ints, accepted: Mask) -> Floats:
        """A score for every row, from the places of the `decided` rows and which of those are `accepted`."""
        if not len(decided):
            return self._prior.copy()
        rows, wanted, counts = self._examples(decided, accepted)
        features, roles = self._among(rows)
        scale, prior = SPREADS["features"] / _STEPS / np.sqrt(features.shape[1]), self._prior.take(rows)
        dense = np.column_stack([prior * SPREADS["ranking"], features * scale])
        # Centred, they learn only from what tells examples apart, and not from the place where a review began.
        centre = np.average(dense, axis=0, weights=counts)
        dense = np.column_stack([np.full(len(rows), SPREADS["level"]), dense - centre])
        # Only the words and traits that the examples have get a weight.
        words = np.unique(roles.indices)
        traits = self._words.traits[words]
        used = np.unique(traits.indices)
        # The products are small: on a busy machine, threads made them fifty times slower.
        with self._threads.limit(limits=1, user_api="blas"):
            fitted = _fit(prior, dense, roles[:, words], traits[:, used], wanted, counts)

        weights, of_traits = fitted[: dense.shape[1]], np.zeros(traits.shape[1], np.float32)
        of_traits[used] = fitted[dense.shape[1] :]
        of_features, of_words = (weights[2:] * scale).astype(np.float32), self._words.traits @ of_traits
        level = weights[0] * SPREADS["level"] - weights[1:] @ centre
        scores = self._prior * (1 + weights[1] * SPREADS["ranking"]) + level
        for inputs in self._kept or self._inputs():
            theirs = scores[inputs.start : inputs.start + len(inputs.features)]
            theirs += np.einsum("ij,j->i", inputs.features, of_features)
            theirs += inputs.roles @ of_words
        return scores

    def _among(self, rows: Ints) -> tuple[NDArray[np.int8], sparse.csr_array]:
        """The features and roles of some ascending rows."""
        features, roles = [], []
        for inputs in self._kept or self._inputs():
            start, stop = rows.searchsorted([inputs.start, inputs.start + len(inputs.features)])
            features.append(inputs.features[rows[start:stop] - inputs.start])
            roles.append(inputs.roles[rows[start:stop] - inputs.start])
        return np.concatenate(features), sparse.vstack(roles, format="csr")

    def _examples(self, decided: Ints, accepted: Mask) -> tuple[Ints, Mask, Floats]:
        """The rows to learn from in ascending order, whether each is wanted, and how much it counts."""
        lacking = 2 * (np.count_nonzero(accepted) - _SCARCE * np.count_nonzero(~accepted))
        even = np.linspace(0, len(self._prior) - 1, _BACKGROUND * (lacking > 0)).astype(np.int64)
        others = np.setdiff1d(even, decided)
        rows, wanted = concat(decided, others), concat(accepted, np.zeros(len(others), np.bool_))
        counts = concat(np.ones(len(decided)), np.full(len(others), min(lacking / max(len(others), 1), 1)))
        order = np.argsort(rows)
        return rows.take(order), wanted.take(order), counts.take(order)


def _tempered(ranking: pl.Series) -> Floats:
    """The ranking as log-odds. In a large corpus it is so sure of its first rows that decisions would hardly count."""
    score = pl.first()
    narrowed = score / (score.std().fill_null(0) / _WIDEST).clip(lower_bound=1)
    lowered = narrowed - (narrowed.top_k(_FIRST_PAGE).mean() - _SUREST).clip(lower_bound=0)
    return ranking.to_frame().select(lowered).to_series().to_numpy()


def _as_bytes(feature: pl.Series, leading: pl.Series) -> NDArray[np.int8]:
    usual = pl.lit(leading).cast(pl.Float64)
    steps = (pl.first().cast(pl.Float64) - usual.mean()) / (usual.std() + 0.05) * _STEPS
    return feature.to_frame().select(steps.fill_null(0).round().clip(-127, 127).cast(pl.Int8)).to_series().to_numpy()


def _fit(
    prior: Floats, dense: Floats, roles: sparse.csr_array, traits: sparse.csr_array, wanted: Mask, counts: Floats
) -> Floats:
    """The likeliest weights of the dense inputs and then the words' traits, each with a standard normal prior."""
    roles, traits, width = roles.astype(np.float64), traits.astype(np.float64), dense.shape[1]
    roles_back, traits_back = roles.T, traits.T

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = prior + dense @ weights[:width] + roles @ (traits @ weights[width:])
        errors = counts * (expit(odds) - wanted)
        cost = counts @ (np.logaddexp(0, odds) - odds * wanted) + weights @ weights / 2
        return cost, concat(errors @ dense, traits_back @ (roles_back @ errors)) + weights

    start = np.zeros(width + traits.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6, "maxiter": 100}).x
