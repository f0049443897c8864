"""Evolution's speed against DEAP, and its quality on unseen items.

pip install deap
python benchmarks/evolution.py speed TABLE
python benchmarks/evolution.py quality TABLE_OR_FOLDER... [--strategy pareto] [--group-by b] [--shuffle] [--seeds 5]

A table has labels and counts. A folder has its documents in texts/ and its positives in terms.txt.
"""

import argparse
import gc
import random
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

import kolokat
from kolokat.api.evolving import plan
from kolokat.candidates.settings import Settings
from kolokat.evaluation.labelled import from_corpus, from_counts
from kolokat.evolution.classic import Classic, Fitness, MaxF1, leaves
from kolokat.evolution.operators import Breeder
from kolokat.evolution.preparation import examples_of
from kolokat.measures.tree import OPERATORS
from kolokat.runtime.executor import Executor

ITEMS = 1000


def never():
    return False


def cpu_seconds(work, *arguments, **options):
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def usual_max_f1(labels):
    """As one writes it with NumPy: order the labels by score, and cut after each run of ties."""
    positives = labels.sum()

    def fitness(scores):
        if not np.isfinite(scores).all():
            return -np.inf
        order = np.argsort(-scores)
        ends = np.append(np.flatnonzero(np.diff(scores[order])), len(scores) - 1)
        return (2 * labels[order].cumsum()[ends] / (ends + 1 + positives)).max()

    return fitness


class Deap:
    """The classic iteration in DEAP, made to meet the trees of one of our runs, so that all sizes are the same."""

    def __init__(self, examples, births):
        from deap import base, creator, gp

        if not hasattr(creator, "Individual"):
            creator.create("Fitness", base.Fitness, weights=(1.0,))
            creator.create("Individual", gp.PrimitiveTree, fitness=creator.Fitness)
        self.gp, self.clone = gp, base.Toolbox().clone
        self.inputs, self.set = examples.scores(leaves(examples)), gp.PrimitiveSet("main", len(leaves(examples)))
        names = {leaf: f"ARG{place}" for place, leaf in enumerate(leaves(examples))}
        for op in ("+", "-", "*", "/", "ln"):
            self.set.addPrimitive(OPERATORS[op], OPERATORS[op].nin, OPERATORS[op].__name__)

        def prefix(node):
            if node.op == "number":
                return [gp.Terminal(node.value, False, object)]
            name = OPERATORS[node.op].__name__ if node.args else names[node]
            return [self.set.mapping[name], *(part for arg in node.args for part in prefix(arg))]

        trees, self.crossed = zip(*births, strict=True)
        made = {tree: creator.Individual(prefix(tree)) for tree in dict.fromkeys(trees)}
        self.individuals = [made[tree] for tree in trees]

    def evaluate(self, individual, fitness):
        scores = self.gp.compile(individual, self.set)(*self.inputs)
        return fitness(scores) if np.ndim(scores) else -np.inf

    @np.errstate(all="ignore")
    def run(self, fitness, *, remember=False):
        """DEAP evaluates each child that was crossed. `remember` spares it those that came up before."""
        for individual in self.individuals:
            del individual.fitness.values
        population = []
        for individual, crossed in zip(self.individuals, self.crossed, strict=True):
            if not individual.fitness.valid or (crossed and not remember):
                individual.fitness.values = (self.evaluate(individual, fitness),)
            if len(population) < Classic.population:
                population.append(individual)
                continue
            places = sorted(random.sample(range(len(population)), 3), key=lambda place: population[place].fitness)
            if crossed:
                self.gp.cxOnePoint(self.clone(population[places[1]]), self.clone(population[places[2]]))
            population[places[0]] = individual


def recorded(examples, seed):
    """Each tree that a classic run judges, and whether it came of a crossover."""
    births, crossing, judge, cross = [], [], Fitness.__call__, Breeder.cross

    def judged(self, tree):
        births.append((tree, bool(crossing)))
        crossing.clear()
        return judge(self, tree)

    def crossed(*arguments):
        crossing.append(True)
        return cross(*arguments)

    with patch.object(Fitness, "__call__", judged), patch.object(Breeder, "cross", crossed):
        Classic().search(examples, seed=seed, stopped=never)
    return births


def race(examples, seed):
    ours, usual = MaxF1(int(examples.labels.sum()), len(examples)), usual_max_f1(examples.labels)
    seconds = cpu_seconds(Classic().search, examples, seed=seed, stopped=never)
    births = recorded(examples, seed)
    peer, trees = Deap(examples, births), [tree for tree, _ in births]
    with np.errstate(all="ignore"):
        for tree, individual in zip(trees[-50:], peer.individuals[-50:], strict=True):
            if np.isfinite(theirs := peer.evaluate(individual, usual)):
                np.testing.assert_allclose(theirs, ours(examples.scores([tree])[0]))
    gc.freeze()  # DEAP is not to pay for looking through the record
    return {
        "formulas": Classic.population + sum(crossed for _, crossed in births),
        "distinct": len(set(trees)),
        "nodes": round(np.mean([tree.size for tree in trees])),
        "Kolokat": seconds,
        "DEAP": cpu_seconds(peer.run, usual),
        "DEAP with our max F1": cpu_seconds(peer.run, ours),
        "DEAP with that and a cache": cpu_seconds(peer.run, ours, remember=True),
    }


def speed(table, seeds):
    examples = examples_of(from_counts(table).lengths[0], [], classic=True)[0]
    places = np.random.default_rng(0).permutation(len(examples))[:ITEMS]
    examples = replace(examples.take(places[np.argsort(~examples.labels[places])]), tags={})
    runs = pl.DataFrame([race(examples, seed) for seed in range(seeds)])
    print(f"CPU seconds for classic runs on {len(examples):,} items, one core:\n{runs}")
    for name in runs.columns[3:]:
        rate, ratio = runs["formulas"].sum() / runs[name].sum(), runs[name].sum() / runs["Kolokat"].sum()
        print(f"{name:28} {rate:8,.0f} formulas a second; {ratio:.1f} times our time")

    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "kolokat", "evolve", "--counts", table], check=True, capture_output=True)
    print(f"the default command on the whole table: {time.perf_counter() - start:.1f} s")


def labelled_in(path, lengths):
    if not path.is_dir():
        return from_counts(path)
    view = kolokat.read(path / "texts")._view
    return from_corpus(view, Settings.of(n=lengths, min_freq=1), path / "terms.txt")


def shuffled(labelled, seed):
    permute = np.random.default_rng(seed).permutation
    return replace(labelled, lengths=[replace(items, positive=permute(items.positive)) for items in labelled.lengths])


def quality(options):
    medians = []
    for path in options.paths:
        labelled, tables = labelled_in(path, options.n), []
        for seed in range(options.seeds):
            study, _ = plan(strategy=options.strategy, leaves=options.leaf, group_by=options.group_by, seed=seed)
            data = shuffled(labelled, seed) if options.shuffle else labelled
            tables.append(study.run(data, Executor(options.workers), never, {}).table)
        median = (
            pl.concat(tables)
            .group_by("n", maintain_order=True)
            .agg(
                pl.col("items", "positives").first(),
                pl.col("ap", "builtin_ap", "max_f1", "builtin_max_f1", "nodes").median(),
                pl.col("builtin").str.split(", ").list.first().mode().sort().first(),
                better=(pl.col("verdict") == "better").sum(),
            )
            .select(pl.lit(path.name).alias("data"), pl.all(), ratio=pl.col("ap") / pl.col("builtin_ap"))
        )
        print(median.write_csv(separator="\t", float_precision=3, include_header=not medians), end="", flush=True)
        medians.append(median)
    short = pl.concat(medians).filter(pl.col("n") <= 3)
    print(
        f"2 and 3 words: mean ratio {short['ratio'].mean():.3f}, "
        f"ratio of mean APs {short['ap'].mean() / short['builtin_ap'].mean():.3f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["speed", "quality"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--strategy", default="pareto")
    parser.add_argument("--group-by")
    parser.add_argument("--leaf", action="append", default=[])
    parser.add_argument("--shuffle", action="store_true", help="permute the labels, so that there is nothing to learn")
    parser.add_argument("-n", type=int, nargs=2, default=(2, 4), metavar=("SHORTEST", "LONGEST"))
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    if options.what == "speed":
        speed(options.paths[0], options.seeds)
    else:
        quality(options)
