"""Evaluate measures against labels: AP, F1 and precision at k, for each n-gram length and class."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from kolokat.errors import UsageError, check_range
from kolokat.evaluation.labelled import Labelled, measures_for
from kolokat.evaluation.labels import LABELS, YES
from kolokat.evaluation.metrics import MAX_ROUNDS, ROUNDS, Bootstrap, Curve, f_beta, hits_at, interval, p_value
from kolokat.measures.measure import Measure
from kolokat.messages import warn
from kolokat.runtime.arrays import Floats, Ints, Mask
from kolokat.runtime.executor import Executor

AT = (10, 50, 100, 500)
ALL_LENGTHS = "all"
LEVEL = 0.05
# Judged as it is printed.
BELOW_BEST = pl.col("p_value").round(4) < LEVEL


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The figures that an evaluation computes, and the settings of its bootstrap."""

    at: tuple[int, ...] = AT
    # The cut is a number of items or a least score; by default, as many items as there are positives.
    cut: int | None = None
    threshold: float | None = None
    beta: float = 1.0
    rounds: int = ROUNDS
    seed: int = 0

    def __post_init__(self) -> None:
        for k in self.at:
            check_range("at", k, 1)
        check_range("cut", 1 if self.cut is None else self.cut, 1)
        if self.cut is not None and self.threshold is not None:
            raise UsageError("evaluation.cut-and-threshold")
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise UsageError("evaluation.infinite-threshold", value=self.threshold)
        if not 0 < self.beta <= 1000:
            raise UsageError("evaluation.above-zero", argument="beta", value=self.beta, most=1000)
        check_range("rounds", self.rounds, 0, MAX_ROUNDS)
        check_range("seed", self.seed, 0)


@dataclass(frozen=True)
class Scored:
    """Labelled items of one length, or of all, with each measure's scores. All but `missed` are indexed by item."""

    n: str
    scores: dict[str, Floats]
    positive: Mask
    classes: pl.Series
    group: Ints
    missed: pl.Series

    def of_class(self, name: str, *, others: str) -> "Scored":
        positive = (self.classes == name).to_numpy()
        other_class = (self.classes != YES).to_numpy() & (name != YES)
        kept = np.flatnonzero(positive | ~self.positive | (other_class & (others == "negative")))
        scores = {measure: found.take(kept) for measure, found in self.scores.items()}
        missed = self.missed.filter(self.missed == name)
        return Scored(self.n, scores, positive.take(kept), self.classes.gather(kept), self.group.take(kept), missed)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What `Corpus.evaluate` finds. `kolokat.write_report` makes a page of it."""

    # A line for each length, class and measure, with the best measure first.
    table: pl.DataFrame
    # The gold entries that were not scored, each with its reason.
    left_out: pl.DataFrame
    # A line on how the gold entries became items.
    account: str
    # What a report draws, and the settings that it records.
    scored: list[Scored]
    settings: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Evaluation: {self.account}>\n{self.table!r}"


def evaluation_of(
    labelled: Labelled, measures: Sequence[Measure] | None, plan: Plan, executor: Executor, settings: dict[str, Any]
) -> Evaluation:
    """Evaluate `measures`, or with None all that apply to each length."""
    executor.progress("Scoring", 0, 0)
    scored, target, tables = _scored(labelled, measures), labelled.target, []
    for whole in scored:
        parts = {target.name: whole}
        if len(present := set(whole.classes.filter(whole.positive).unique())) > 1:
            parts |= {name: whole.of_class(name, others=target.others) for name in LABELS if name in present}
        tables += [_table(part, name, plan, executor) for name, part in parts.items()]
    settings = settings | {"gold": str(labelled.name), "classes": target.classes, "others": target.others} | vars(plan)
    return Evaluation(pl.concat(tables), labelled.left_out, str(labelled.account()), scored, settings)


def _scored(labelled: Labelled, measures: Sequence[Measure] | None) -> list[Scored]:
    lengths = []
    for items in labelled.lengths:
        scores = items.scores(measures_for(items.n, measures, items.counts))
        lengths.append(Scored(str(items.n), scores, items.positive, items.classes, items.group, items.missed))
    if len(lengths) > 1 or set(labelled.missed["n"]) - {items.n for items in labelled.lengths}:
        lengths.append(_together(lengths, labelled.missed["label"]))
    usable = list(_rankable(lengths))
    if idle := [m.name[:60] for m in measures or () if not any(m.name in each.scores for each in usable)]:
        names = list(map(repr, idle))
        if not usable:
            raise UsageError("evaluation.no-usable-measure", names=names)
        warn("evaluation.idle-measure", names=names)
    return usable


def _together(lengths: list[Scored], missed: pl.Series) -> Scored:
    """Merge all lengths into one list, as `extract` ranks them."""
    shared = [name for name in lengths[0].scores if all(name in each.scores for each in lengths)]
    return Scored(
        ALL_LENGTHS,
        {name: np.concatenate([each.scores[name] for each in lengths]) for name in shared},
        np.concatenate([each.positive for each in lengths]),
        pl.concat(each.classes for each in lengths),
        np.concatenate([each.group.astype(np.int64) * len(lengths) + k for k, each in enumerate(lengths)]),
        missed,
    )


def _rankable(lengths: list[Scored]) -> Iterator[Scored]:
    for each in lengths:
        if not each.positive.any() or each.positive.all():
            code = "evaluation.length-without-negative" if each.positive.any() else "evaluation.length-without-positive"
            warn(code, n=each.n, count=len(each.positive))
        elif each.scores:
            yield each


def _table(scored: Scored, name: str, plan: Plan, executor: Executor) -> pl.DataFrame:
    bootstrap = Bootstrap(scored.positive, groups=scored.group, rounds=plan.rounds, seed=plan.seed)
    kernel = partial(_figures, scored.positive, len(scored.missed), bootstrap, plan)
    results = executor.map(kernel, list(scored.scores.values()), stage="Resampling")
    # Rounding keeps measures that rank alike in the order in which they were named.
    ranked = sorted(zip(scored.scores, results, strict=True), key=lambda each: -round(each[1][0]["ap"], 12))
    best, best_rounds = ranked[0][1]
    lines = []
    for place, (measure, (figures, rounds)) in enumerate(ranked):
        low, high = interval(rounds - best_rounds)
        test = {"ap_diff": figures["ap"] - best["ap"], "diff_low": low, "diff_high": high}
        test["p_value"] = p_value(rounds - best_rounds)
        head = {"measure": measure, "n": scored.n, "class": name, "items": len(scored.positive)}
        head |= {"positives": int(scored.positive.sum()), "missed": len(scored.missed)}
        lines.append(head | figures | (test if place else dict.fromkeys(test, np.nan)))
    return pl.DataFrame(lines).fill_nan(None)


def _figures(
    positive: Mask, missed: int, bootstrap: Bootstrap, plan: Plan, scores: Floats
) -> tuple[dict[str, float], Floats]:
    """Compute one measure's figures from its scores, and its AP in each bootstrap round."""
    curve, rounds = Curve.of(scores, positive), bootstrap.resample(scores)
    listed, wanted = int(curve.hits[-1]), int(curve.hits[-1]) + missed
    figures = {"ap": curve.average_precision}
    figures["ap_low"], figures["ap_high"] = interval(rounds.average_precision)
    figures["max_f1"] = curve.max_f1
    figures["f1_low"], figures["f1_high"] = interval(rounds.max_f1)
    figures["ap_of_all_gold"] = figures["ap"] * listed / wanted

    cut = min(plan.cut or listed, len(scores))
    if plan.threshold is not None:
        cut = int(np.count_nonzero(scores >= plan.threshold))
    *found, hits = hits_at(scores, positive, np.array([*plan.at, max(cut, 1)])).tolist()
    figures |= {f"p@{k}": count / k if k <= len(scores) else np.nan for k, count in zip(plan.at, found, strict=True)}
    hits *= cut > 0
    figures |= {"cut": cut, "precision": hits / cut if cut else np.nan, "recall": hits / wanted}
    figures["f_beta"] = float(f_beta(np.asarray(hits), np.asarray(cut), np.asarray(wanted), plan.beta))
    return figures, rounds.average_precision


def finding(table: pl.DataFrame) -> str:
    """Summarise the rows of one length and class in a sentence."""
    best = table.row(0, named=True)
    text = f"{best['measure']} has the highest AP, {best['ap']:.4f} (chance: {best['positives'] / best['items']:.4f})"
    if not table["p_value"].count():
        return text
    close = table.filter(~BELOW_BEST)["measure"]
    if not len(close):
        return f"{text}, and beats every other measure (p < {LEVEL})"
    more = f" and {len(close) - 5} more" * (len(close) > 5)
    return f"{text}, but the data cannot tell it from {', '.join(close[:5])}{more} (p ≥ {LEVEL})"
