"""Hold the labelled items of one length apart from their corpus, so that a worker process can search on them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from kolokat.evaluation.metrics import average_precision
from kolokat.measures.evaluator import Evaluator
from kolokat.measures.tree import Node, count, feature
from kolokat.runtime.arrays import Floats, Ints, Mask

Condition = tuple[int, str]

MAX_POSITIVES, MAX_NEGATIVES = 4000, 8000


@dataclass(frozen=True)
class Examples:
    """Labels, and the precomputed value of every leaf that a formula may use. Arrays are indexed by item."""

    n: int
    labels: Mask
    values: dict[Node, Floats]  # of counts and features
    measures: dict[Node, Floats]  # of the measures that may be leaves
    tags: dict[Condition, Mask]
    extra: list[Node]  # those of the measures that the user asked for
    offset: float = 0.0  # what to add to log odds fitted on a sample, to undo its bias towards one label

    def __len__(self) -> int:
        return len(self.labels)

    def f(self, positions: tuple[int, ...]) -> Floats:
        return self.values[count(*positions)]

    def feature(self, name: str) -> Floats:
        return self.values[feature(name)]

    def has_tag(self, position: int, tag: str) -> Mask:
        return self.tags[position, tag]

    @property
    def subsets(self) -> list[tuple[int, ...]]:
        """List the sets of word positions whose counts are known, the whole n-gram included."""
        return [node.value for node in self.values if node.op == "f" and node.value]

    def take(self, places: Ints) -> "Examples":
        return Examples(
            self.n,
            self.labels.take(places),
            {node: values.take(places) for node, values in self.values.items()},
            {node: values.take(places) for node, values in self.measures.items()},
            {condition: mask.take(places) for condition, mask in self.tags.items()},
            self.extra,
        )

    def sample(self, allowed: Mask, random: np.random.Generator) -> "Examples":
        """Take the allowed items, or a random sample of them where they are more than a search needs."""
        positives, negatives = (
            random.permutation(np.flatnonzero(allowed & wanted)) for wanted in (self.labels, ~self.labels)
        )
        offset = np.log(max(len(positives) / MAX_POSITIVES, 1) / max(len(negatives) / MAX_NEGATIVES, 1))
        places = np.concatenate([positives[:MAX_POSITIVES], negatives[:MAX_NEGATIVES]])
        return replace(self.take(np.sort(places)), offset=float(offset))

    def best_measure(self) -> Node:
        """Return the measure with the highest AP; of equals, the first."""
        return max(self.measures, key=lambda tree: average_precision(self.measures[tree], self.labels))

    def evaluator(self) -> Evaluator:
        return Evaluator(self, given=self.measures)

    def scores(self, trees: Iterable[Node]) -> list[Floats]:
        """Score the items with each tree, with NaN for a score that is not finite."""
        evaluator = self.evaluator()
        with np.errstate(all="ignore"):
            values = [np.broadcast_to(evaluator.raw(tree), len(self)) for tree in trees]
        return [np.where(np.isfinite(value), value, np.nan) for value in values]
