"""Plan and run an evolution: for each length, one search on all items and one on each fold's training set."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np

from kolokat.errors import InputError, UsageError, check_choice, check_range
from kolokat.evaluation.labelled import Labelled
from kolokat.evolution.classic import Classic
from kolokat.evolution.outcome import Evolution
from kolokat.evolution.pareto import Pareto
from kolokat.evolution.preparation import FITTED, assign_folds, examples_of, groups_of
from kolokat.evolution.running import Job, run_all
from kolokat.evolution.validation import Split, cross_validate
from kolokat.measures.measure import Measure
from kolokat.measures.tree import POSITIONS, named
from kolokat.messages import Message, warn
from kolokat.runtime.executor import Executor

STRATEGIES: dict[str, type[Pareto | Classic]] = {"pareto": Pareto, "classic": Classic}


def strategy_of(name: str, parameters: Mapping[str, Any]) -> Pareto | Classic:
    check_choice("strategy", name, STRATEGIES)
    owners = {each.name: other for other in STRATEGIES for each in fields(STRATEGIES[other])}
    for parameter in parameters:
        check_choice("parameter", parameter, owners)
        if parameter not in (each.name for each in fields(STRATEGIES[name])):
            shown = parameter.replace("_", "-")
            raise UsageError("evolution.foreign-parameter", parameter=shown, strategy=name, other=owners[parameter])
    return STRATEGIES[name](**parameters)


@dataclass(frozen=True, kw_only=True)
class EvolutionPlan:
    strategy: Pareto | Classic
    leaves: tuple[Measure, ...]
    folds: int
    group_by: str | None
    seed: int
    time_limit: float | None

    def __post_init__(self) -> None:
        check_range("folds", self.folds, 2, 20)
        check_range("seed", self.seed, 0)
        if self.time_limit is not None and not self.time_limit > 0:
            raise UsageError("evolution.time-limit", value=self.time_limit)
        if self.group_by is not None:
            check_choice("group-by", self.group_by, list(POSITIONS))
        for leaf in self.leaves:
            if leaf.tree is named(FITTED):
                raise UsageError("evolution.fitted-leaf", name=FITTED)
            if leaf.tree.op != "measure" or leaf.tree.args:
                raise UsageError("evolution.formula-leaf", name=leaf.name[:60])

    def run(
        self, labelled: Labelled, executor: Executor, stop: Callable[[], bool], signature: Mapping[str, Any]
    ) -> Evolution:
        started = time.monotonic()
        executor.progress("Scoring", 0, 0)
        splits = self._splits(labelled)
        strategy = self.strategy
        if isinstance(strategy, Pareto) and len(splits) > 1:
            strategy = replace(strategy, log_odds=True)

        # The searches on all items come first, so that an early stop finds their formulas furthest along.
        jobs = []
        for fold in range(-1, self.folds):
            for split in splits:
                random = np.random.default_rng([self.seed, split.examples.n, fold + 2])
                jobs.append(
                    Job(strategy, split.examples.sample(split.fold != fold, random), int(random.integers(2**62)))
                )
        found = run_all(jobs, executor, (self.time_limit or math.inf) - (time.monotonic() - started), stop)

        lengths = {}
        for place, split in enumerate(splits):
            final, *by_fold = found[place :: len(splits)]
            lengths[split.examples.n] = cross_validate(split, final, by_fold, self.seed)
        own = {"strategy": strategy.name, **asdict(strategy), "leaves": [leaf.name for leaf in self.leaves]}
        own |= {"folds": self.folds, "group_by": self.group_by, "seed": self.seed, "time_limit": self.time_limit}
        settings = {**signature, "labels": str(labelled.name), "classes": labelled.target.name, **own}
        return Evolution(lengths, all(each.complete for each in found), settings)

    def _splits(self, labelled: Labelled) -> list[Split]:
        longest = max(items.n for items in labelled.lengths)
        if self.group_by is not None and POSITIONS.index(self.group_by) >= longest:
            raise UsageError("evolution.no-such-word", word=self.group_by, last=POSITIONS[longest - 1])
        for leaf in self.leaves:
            if not any(leaf.covers(items.n) for items in labelled.lengths):
                raise UsageError("evolution.idle-leaf", name=leaf.name[:60])
        splits, too_few = [], []
        for items in labelled.lengths:
            groups = groups_of(items, self.group_by, labelled.name)
            fold = assign_folds(items.positive, groups, self.folds, np.random.default_rng([self.seed, items.n]))
            if all(len(np.unique(fold[each])) == self.folds for each in (items.positive, ~items.positive)):
                splits.append(
                    Split(*examples_of(items, self.leaves, classic=self.strategy.name == "classic"), groups, fold)
                )
            else:
                positives = int(items.positive.sum())
                too_few.append(
                    Message("evolution.label-counts", n=items.n, positives=positives, negatives=len(items) - positives)
                )
        cause = Message("evolution.few-labels", name=labelled.name, folds=self.folds, counts=too_few)
        if not splits:
            raise InputError("evolution.no-length-grouped" if self.group_by else "evolution.no-length", cause=cause)
        if too_few:
            warn("evolution.skipped-lengths", cause=cause)
        return splits
