"""Sum the shards' counts, a partition of keys at a time, and prune on the totals."""

from functools import partial
from itertools import pairwise

import numpy as np

from kolokat.executor import Executor
from kolokat.grouping import Ints, changes, narrow, pack, ranges, run_sums, sort_order, tally

# Keys in one partition: few enough to stay in cache.
PARTITION_KEYS = 1 << 18

# A shard's distinct keys in order, and their counts.
Run = tuple[Ints, Ints]
# Keys in the order of their groups, their counts, and their groups.
Kept = tuple[Ints, Ints, Ints]


def merge(
    runs: list[Run], groups: Ints, group_of_symbol: Ints, floor: int, executor: Executor, *, room: int | None
) -> Kept | None:
    """None if more than `room` are kept. `groups` are those of the prefixes, and no partition parts one."""
    size, none = len(group_of_symbol), np.empty(0, np.int64)
    step = max(1, PARTITION_KEYS >> 8)
    sample = np.sort(np.concatenate([none, *(keys[::step] for keys, _ in runs)]))
    prefixes = sample[PARTITION_KEYS // step :: PARTITION_KEYS // step] // size
    borders = np.unique(np.searchsorted(groups, groups.take(prefixes))) * size
    cuts = [[0, *np.searchsorted(keys, borders).tolist(), len(keys)] for keys, _ in runs]
    partitions = (
        [(keys[start:stop], counts[start:stop]) for (keys, counts), (start, stop) in zip(runs, spans, strict=True)]
        for spans in zip(*map(pairwise, cuts), strict=True)
    )
    kernel = partial(_merge_partition, groups=groups, group_of_symbol=group_of_symbol, floor=floor)
    merged: list[Kept] = [(none, none, none)]
    total = 0
    for kept in executor.map(kernel, partitions if len(borders) else list(partitions)):
        merged.append(kept)
        total += len(kept[0])
        if room is not None and total > room:
            return None
    runs.clear()
    keys, counts, group_keys = (np.concatenate(column) for column in zip(*merged, strict=True))
    return keys, counts, narrow(np.cumsum(changes(group_keys)) - 1, len(keys))


def _merge_partition(runs: list[Run], *, groups: Ints, group_of_symbol: Ints, floor: int) -> Kept:
    size = len(group_of_symbol)
    keys, counts = tally(*(np.concatenate(column) for column in zip(*runs, strict=True)))
    prefix = keys // size
    return prune(keys, counts, pack(groups.take(prefix), group_of_symbol.take(keys - prefix * size), size), floor)


def prune(keys: Ints, counts: Ints, group_keys: Ints, floor: int) -> Kept:
    """The entries whose group reaches the floor."""
    group_keys, order = sort_order(group_keys)
    starts = np.flatnonzero(changes(group_keys))
    frequent = np.flatnonzero(run_sums(counts.take(order), starts) >= floor)
    kept = ranges(starts.take(frequent), np.diff(starts, append=len(keys)).take(frequent))[1]
    order = order.take(kept)
    return keys.take(order), counts.take(order), group_keys.take(kept)
