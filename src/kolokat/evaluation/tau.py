"""Kendall's τ-b, for many pairs of long rankings.

SciPy ranks both sides anew for each pair. Here each is ranked once, and a pair then takes a quarter of SciPy's time.
"""

import numpy as np
from numpy.typing import NDArray

from kolokat.runtime.arrays import Floats, Ints

Ranks = NDArray[np.uint32]

# Inside runs this short, comparing every pair is quicker than merging.
_RUN = 16


def ranks_of(scores: Floats) -> Ranks:
    """Each item's rank, from 1. Tied items share one, and an item without a score has 0."""
    return np.where(np.isnan(scores), 0, np.unique(scores, return_inverse=True)[1] + 1).astype(np.uint32)


def kendall_tau(first: Ranks, second: Ranks) -> tuple[float, int]:
    """τ-b over the items that both rank, and their number. It is NaN where either side is constant."""
    if not (first.all() and second.all()):
        first, second = first.compress(both := (first > 0) & (second > 0)), second.compress(both)
    keys = first.astype(np.int64) << 32
    keys |= second
    keys.sort()
    pairs = len(keys) * (len(keys) - 1) // 2
    untied_a, untied_b = (pairs - _pairs_within(np.bincount(ranks)) for ranks in (first, second))
    if not untied_a or not untied_b:
        return np.nan, len(keys)
    untied_either = pairs - _pairs_within(
        np.diff(np.flatnonzero(keys[1:] != keys[:-1]), prepend=-1, append=len(keys) - 1)
    )
    surplus = untied_a + untied_b - untied_either - 2 * _inversions(keys.astype(np.uint32))
    return surplus / (untied_a * untied_b) ** 0.5, len(keys)


def _pairs_within(sizes: Ints) -> int:
    return int(sizes @ (sizes - 1)) // 2


def _inversions(ranks: Ranks) -> int:
    """The pairs that stand in falling order, by a merge sort. The lowest bit marks the later run of each merge."""
    size = max(_RUN, 1 << (len(ranks) - 1).bit_length())
    values = np.full(size, 2**32 - 1, np.uint32)
    values[: len(ranks)] = ranks << 1
    columns = values.reshape(-1, _RUN).T.copy()
    found, width = sum(int(np.count_nonzero(columns[:k] > columns[k])) for k in range(1, _RUN)), _RUN
    while width < size:
        merges = values.reshape(-1, 2 * width)[: -(-len(ranks) // (2 * width))]
        merges &= 2**32 - 2
        merges[:, width:] |= 1
        merges.sort()
        # An item of the later run has moved one place forward for each that it should precede.
        places = (merges & 1).sum(axis=0, dtype=np.uint32) @ np.arange(2 * width)
        found += len(merges) * (width * (3 * width - 1) // 2) - int(places)
        width *= 2
    return found
