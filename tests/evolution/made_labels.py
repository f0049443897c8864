"""Labelled counts and a labelled corpus, each with a known rule behind its labels."""

import numpy as np
import polars as pl

from kolokat.evaluation.labelled import from_counts
from kolokat.evolution.preparation import examples_of

QUICK = {"generations": 15}


def table(rows=500, seed=0, n=2):
    """Positives have a first word of middling frequency, or a second that is a verb: no built-in measure finds that."""
    random = np.random.default_rng(seed)
    words = np.exp(random.uniform(3, 9, (n, rows))).astype(int)
    verb = random.random(rows) < 0.1
    counts = {f"f({'abc'[i]})": words[i] for i in range(n)} | {f"f({'abc'[:n]})": random.integers(1, 20, rows)}
    return pl.DataFrame(
        {
            "term": [" ".join([f"w{row}", *[f"v{row % 40}"] * (n - 1)]) for row in range(rows)],
            "label": ((abs(np.log(words[0]) - 6) < 0.6) | verb).astype(int),
            **counts,
            "N": 10**6,
            "tags": [" ".join(["A", "V" if each else "N", "N"][:n]) for each in verb],
        }
    )


def examples(frame=None):
    return examples_of(from_counts(table() if frame is None else frame).lengths[0], [], classic=True)[0]


def never():
    return False
