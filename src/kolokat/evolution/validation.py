"""Cross-validate evolved formulas against the best built-in measure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from kolokat.evaluation.metrics import Bootstrap, Curve, average_precision, interval
from kolokat.evolution.examples import Examples
from kolokat.evolution.outcome import Estimate, Evolved
from kolokat.evolution.search import SearchResult
from kolokat.measures.printer import to_text
from kolokat.measures.simplify import simplify
from kolokat.measures.tree import Node
from kolokat.runtime.arrays import Floats, Ints


@dataclass(frozen=True)
class Split:
    """The examples of one length. `groups` and `fold` are indexed by item."""

    examples: Examples
    names: dict[Node, str]  # of the measures
    groups: Ints
    fold: Ints


def cross_validate(split: Split, final: SearchResult, by_fold: Sequence[SearchResult], seed: int) -> Evolved:
    """Score each fold's formula on its held-out items, and average, as the formulas share no scale."""
    examples, lines, figures, rounds, fronts = split.examples, [], [], [], []
    for fold, found in enumerate(by_fold):
        unseen = np.flatnonzero(split.fold == fold)
        test, baseline = examples.take(unseen), examples.take(np.flatnonzero(split.fold != fold)).best_measure()
        tree, front = simplify(found.best), _simplified(found.front)
        bootstrap = Bootstrap(test.labels, groups=split.groups.take(unseen), seed=seed + fold)
        scores = test.scores([tree, baseline])
        figures.append([(c.average_precision, c.max_f1) for c in (Curve.of(each, test.labels) for each in scores)])
        rounds.append([(each.average_precision, each.max_f1) for each in map(bootstrap.resample, scores)])
        fronts.append(([each.size for each in front], _precisions(test, front)))
        lines.append((fold + 1, figures[-1][0][0], split.names[baseline], figures[-1][1][0], tree.size, to_text(tree)))

    # Both are indexed by formula or baseline, then by AP or max F1. A round that drew no positive has no figure.
    means, drawn = np.mean(figures, axis=0), np.ma.masked_invalid(rounds).mean(axis=0).filled(np.nan)
    gain = _estimate(means[0, 0] - means[1, 0], drawn[0, 0] - drawn[1, 0], least=-1.0)
    folds = pl.DataFrame(lines, ["fold", "ap", "builtin", "builtin_ap", "nodes", "formula"], orient="row")
    return Evolved(
        n=examples.n,
        tree=simplify(final.best),
        items=len(examples),
        positives=int(examples.labels.sum()),
        ap=_estimate(means[0, 0], drawn[0, 0]),
        max_f1=_estimate(means[0, 1], drawn[0, 1]),
        builtin=", ".join(name for name, _ in Counter(folds["builtin"]).most_common()),
        builtin_ap=_estimate(means[1, 0], drawn[1, 0]),
        builtin_max_f1=_estimate(means[1, 1], drawn[1, 1]),
        gain=gain,
        folds=folds,
        front=_front(examples, _simplified(final.front), fronts),
        history=pl.DataFrame(
            [(fold or None, *point) for fold, found in enumerate([final, *by_fold]) for point in found.history],
            {"fold": pl.Int64, "tried": pl.Int64, "fitness": pl.Float64},
            orient="row",
        ),
    )


def _estimate(value: float, rounds: Floats, *, least: float = 0.0) -> Estimate:
    """Add an interval to a mean. The rounds are centred, as resampling repeats AP's upward bias on few positives."""
    low, high = interval(rounds - np.nanmean(rounds))
    return Estimate(float(value), max(float(value) + low, least), min(float(value) + high, 1.0))


def _simplified(front: Sequence[Node]) -> list[Node]:
    return sorted({tree.size: tree for tree in map(simplify, front)}.values(), key=lambda tree: tree.size)


def _precisions(examples: Examples, trees: Sequence[Node]) -> list[float]:
    return [average_precision(scores, examples.labels) for scores in examples.scores(trees)]


def _front(examples: Examples, trees: list[Node], folds: list[tuple[list[int], list[float]]]) -> pl.DataFrame:
    """Tabulate the Pareto front. A size's held-out AP is that of each fold's best formula of that size or less."""

    def unseen(size: int) -> float | None:
        found = [aps[place - 1] for sizes, aps in folds if (place := np.searchsorted(sizes, size, "right"))]
        return float(np.mean(found)) if len(found) == len(folds) else None

    return pl.DataFrame(
        [
            (tree.size, ap, unseen(tree.size), to_text(tree))
            for tree, ap in zip(trees, _precisions(examples, trees), strict=True)
        ],
        {"nodes": pl.Int64, "training_ap": pl.Float64, "unseen_ap": pl.Float64, "formula": pl.String},
        orient="row",
    )
