"""Generate and mutate the terms that the Pareto strategy adds up.

No term divides by, or takes the logarithm of, anything but a positive count. So a formula has no poles, and is finite
on rows that the search never saw.
"""

from random import Random

import numpy as np

from kolokat.evolution.examples import Examples
from kolokat.evolution.operators import Path, graft
from kolokat.measures.evaluator import Evaluator
from kolokat.measures.simplify import ONE, ZERO
from kolokat.measures.tree import Node, apply, count, if_tag, number
from kolokat.runtime.arrays import Floats

_OPEN = frozenset({"+", "-", "*", "min", "max", "abs"})  # the operators whose arguments can be anything


def rounded(value: float, digits: int) -> Node:
    return number(float(f"{value:.{digits}g}"))


def factors(term: Node) -> list[Node]:
    return [factor for arg in term.args for factor in factors(arg)] if term.op == "*" else [term]


def complement(factor: Node) -> Node:
    """Return the complement of an indicator (a factor that is 1 or 0 by a tag). Any other factor stays."""
    return Node("if", factor.args[::-1], factor.value) if factor.op == "if" else factor


class Variation:
    """The mutation and crossover operators for terms."""

    def __init__(self, examples: Examples, evaluator: Evaluator, random: Random) -> None:
        self._evaluate, self._random, self._rows = evaluator.raw, random, len(examples)
        whole = count(*range(examples.n))
        parts = [count(*subset) for subset in examples.subsets if len(subset) < examples.n]
        logs = [apply("ln", each) for each in (whole, *parts)]
        shares = [whole / part for part in parts] + [ONE / each for each in (whole, *parts)]
        outside = [apply("ln", part / whole) for part in parts]
        kinds = [logs, logs, logs, shares + outside, self._light_tailed_measures(examples), examples.extra]
        self._kinds = [kind for kind in (list(filter(self._finite, kind)) for kind in kinds) if kind] or [[whole]]
        self._indicators = [
            if_tag(*condition, *pair) for condition in examples.tags for pair in ((ONE, ZERO), (ZERO, ONE))
        ]
        self.seeds = list(
            dict.fromkeys([whole, *(leaf for kind in self._kinds for leaf in kind), *self._indicators[::2]])
        )

    def vary(self, term: Node, donor: Node) -> Node:
        """Mutate `term`, cross it with `donor`, or draw a new leaf."""
        random = self._random
        roll = random.random()
        if roll < 0.15:
            return self._factor()
        if roll < 0.35:
            kept = random.choice(factors(term))
            return (complement(kept) if roll < 0.27 else kept) * self._factor()
        if roll < 0.45:
            return term * self._factor()
        if roll < 0.55:
            return random.choice(factors(term)) * random.choice(factors(donor))
        path, node = random.choice(_replaceable(term, []))
        if node.op == "number":
            return graft(path, rounded(node.value * random.lognormvariate(0, 0.2), 2))
        if roll < 0.62:
            return graft(path, random.choice([node for _, node in _replaceable(donor, []) if node.op != "number"]))
        if roll < 0.70:
            return graft(path, self._factor())
        if roll < 0.76:
            varying = [arg for arg in node.args if arg.op != "number"]
            return graft(path, random.choice(varying)) if node.op in _OPEN else self._add_knot(self._leaf())
        if roll < 0.88:
            return graft(path, self._add_knot(node))
        other = self._leaf() if random.random() < 0.5 else random.choice(factors(donor))
        return graft(path, apply(random.choice(("+", "-", "min", "max")), node, other))

    def _add_knot(self, node: Node) -> Node:
        """Add a knot, a change of slope, at the value of a random item."""
        values = self._evaluate(node)
        knot = rounded(values[self._random.randrange(self._rows)] if np.ndim(values) else values, 2)
        op = self._random.choice(("min", "max", "min", "max", "abs", "-"))
        return node - knot if op == "-" else apply(op, node - knot) if op == "abs" else apply(op, node, knot)

    def _factor(self) -> Node:
        return (
            self._random.choice(self._indicators) if self._indicators and self._random.random() < 0.4 else self._leaf()
        )

    def _leaf(self) -> Node:
        return self._random.choice(self._random.choice(self._kinds))

    def _light_tailed_measures(self, examples: Examples) -> list[Node]:
        """List the distinct measures, without those so skewed that a few items would decide their weight."""
        distinct = {
            values.tobytes(): tree for tree, values in reversed(examples.measures.items()) if _is_light_tailed(values)
        }
        return list(distinct.values())

    def _finite(self, leaf: Node) -> bool:
        return bool(np.isfinite(self._evaluate(leaf)).all())


def _is_light_tailed(values: Floats) -> bool:
    """Tell whether the most extreme 1% of the items hold under half of the variance."""
    squares = np.sort(np.square(values - values.mean()))
    return bool(squares[: -max(len(squares) // 100, 1)].sum() > 0.5 * squares.sum())


def _replaceable(node: Node, path: Path) -> list[tuple[Path, Node]]:
    """List the subtrees that may be replaced, each with its path."""
    found = [(path, node)]
    if node.op in _OPEN:
        for branch, arg in enumerate(node.args):
            found += _replaceable(arg, [*path, (node, branch)])
    return found
