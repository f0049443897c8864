"""Time the measures: against the association-measures package on one table, and all at once on mixed lengths.

pip install association-measures
python benchmarks/scoring.py [--rows 1000000] [--each]
"""

import argparse
import math
import time
from functools import partial

import association_measures.measures as peer
import numpy as np
import pandas as pd
import polars as pl

from kolokat.api.count_tables import score_table
from kolokat.measures.contingency import subsets
from kolokat.measures.printer import to_text
from kolokat.measures.table import CountTable
from kolokat.measures.tree import count

WORDS = 28_000_000
# Our name: the peer's name, and the factor from its value to ours.
SHARED = {
    "z-score": ("z_score", 1),
    "t-score": ("t_score", 1),
    "log-likelihood": ("log_likelihood", 1),
    "min-sensitivity": ("min_sensitivity", 1),
    "dice": ("dice", 1),
    "delta-p-backward": ("liddell", 1),
    "pmi": ("mutual_information", math.log2(10)),
    "local-mi": ("local_mutual_information", math.log2(10)),
}


def make_table(rows, n, rng):
    """Zipfian words, and a joint count from a few below to far above what chance gives."""
    words = np.exp(rng.uniform(math.log(5), math.log(WORDS / 16), (n, rows))).astype(np.int64)
    strength = rng.lognormal(0, 1, rows)
    min_count = (5 / rng.random(rows) ** 0.8).astype(np.int64)
    counts = {(): np.full(rows, WORDS)}
    for subset in subsets(n)[1:]:
        chance = WORDS * np.prod(words[list(subset)] / WORDS, axis=0)
        parts = [counts[tuple(i for i in subset if i != left_out)] for left_out in subset]
        joint = np.minimum.reduce([min_count + (chance * strength).astype(np.int64), *parts])
        counts[subset] = words[subset[0]] if len(subset) == 1 else joint
    columns = {to_text(count(*subset)): values for subset, values in counts.items()}
    return pl.DataFrame(columns).with_columns(
        pl.lit(2.0).alias("nested-freq"), term=pl.row_index().cast(pl.String), tags=pl.lit(" ".join("NXAN"[:n]))
    )


def timed(work):
    """The result, and the least wall and CPU seconds of three runs."""
    times = []
    for _ in range(3):
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return result, *np.min(times, axis=0)


def against_peer(rows, rng):
    table = make_table(rows, 2, rng).select("term", "f(ab)", "f(a)", "f(b)", "N")
    signature = pd.DataFrame({name: table[:, i].to_numpy() for i, name in enumerate(["f", "f1", "f2", "N"], 1)})
    names = [name for name, _ in SHARED.values()]
    ours, our_wall, our_cpu = timed(lambda: score_table(table, SHARED))
    theirs, wall, cpu = timed(lambda: peer.score(signature, names, freq=False, digits=None))
    for name, (their_name, factor) in SHARED.items():
        np.testing.assert_allclose(ours[name], theirs[their_name] * factor, rtol=1e-6, atol=1e-6)
    print(f"{rows:,} pairs, {len(SHARED)} measures with equal values")
    print(f"  kolokat               {our_wall:6.2f} s wall {our_cpu:6.2f} s CPU")
    print(f"  association-measures  {wall:6.2f} s wall {cpu:6.2f} s CPU")
    print(f"  ratio                 {wall / our_wall:6.1f}        {cpu / our_cpu:6.1f}")


def all_at_once(rows, rng, each):
    shares = {2: 0.5, 3: 0.45, 4: 0.15}
    table = CountTable(pl.concat([make_table(int(rows * shares[n]), n, rng) for n in shares], how="diagonal"))
    measures = table.servable()
    cpu = timed(partial(table.score, measures))[2]
    print(f"{table.frame.height:,} rows of 2-4 words, all {len(measures)} measures: {cpu:.2f} s CPU")
    for measure in measures if each else ():
        print(f"  {measure.name:18} {timed(partial(table.score, [measure]))[2]:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--each", action="store_true", help="also time each measure alone")
    options = parser.parse_args()
    against_peer(options.rows, np.random.default_rng(0))
    all_at_once(options.rows, np.random.default_rng(0), options.each)
