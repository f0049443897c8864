"""Time the evaluation lab as whole commands, start-up included, on made-up tables of counts.

python benchmarks/evaluation.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from kolokat.evaluation.metrics import kendall_tau

WORDS = 28_000_000


def make_table(rows, rng):
    """Zipfian words; the more two are bound, the likelier the pair is positive."""
    a, b = np.exp(rng.uniform(np.log(20), np.log(WORDS / 16), (2, rows))).astype(np.int64)
    joint = np.minimum((5 / rng.random(rows) ** 0.8).astype(np.int64), np.minimum(a, b))
    merit = np.log(joint / a / b) + rng.normal(0, 4, rows)
    label = (merit > np.quantile(merit, 0.85)).astype(np.int8)
    table = pl.DataFrame({"label": label, "f(ab)": joint, "f(a)": a, "f(b)": b})
    return table.with_columns(N=WORDS, term=pl.format("pair {}", pl.int_range(rows)))


def timed(title, work, *arguments):
    runs = []
    for _ in range(3):
        cpu, wall = sum(os.times()[:4]), time.perf_counter()
        work(*arguments)
        runs.append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu))
    print("{:<72}{:6.2f} s{:6.2f} s of CPU".format(title, *sorted(runs)[1]))


def command(*arguments):
    subprocess.run([sys.executable, "-m", "kolokat", *map(str, arguments)], check=True, capture_output=True)


def main():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.tsv"), Path(folder, "large.tsv")
        make_table(5000, rng).write_csv(small, separator="\t")
        make_table(1_000_000, rng).drop("label").write_csv(large, separator="\t")
        timed("evaluate: all measures, 1,000 rounds, 5,000 items (target: 5 s)", command, "evaluate", "--counts", small)
        timed("  with a report", command, "evaluate", "--counts", small, "--report", Path(folder, "report.html"))
        pair = "--measure", "pmi", "--measure", "dice"
        timed("compare: two measures, a million rows (target: 2 s)", command, "compare", "--counts", large, *pair)
        timed("  all measures", command, "compare", "--counts", large)
    scores = rng.random(1_000_000)
    both = scores, scores + rng.random(len(scores))
    timed("  τ alone, with no ties", lambda: kendall_tau(*both))


if __name__ == "__main__":
    main()
