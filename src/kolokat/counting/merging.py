"""Sum the shards' counts, a partition of keys at a time, and prune on the totals."""

from functools import partial
from itertools import pairwise

import numpy as np

from kolokat.runtime.arrays import Ints, expand_ranges, narrow, pack, run_starts, run_sums, sort_order
from kolokat.runtime.executor import Executor

# Keys in one partition: few enough to stay in cache.
PARTITION_KEYS = 1 << 18

# A shard's keys in the order of their prefixes, and their counts.
Run = tuple[Ints, Ints]
# Keys in the order of their groups, their counts, and their groups.
Kept = tuple[Ints, Ints, Ints]


def merge(
    runs: list[Run], groups: Ints, group_of_symbol: Ints, min_count: int, executor: Executor, *, max_ngrams: int | None
) -> tuple[Kept, list[Ints]] | None:
    """The kept keys and, for each run, its keys' indices among them, or -1. None if over `max_ngrams` are kept.

    `groups` are those of the prefixes, and no partition parts one.
    """
    size, none = len(group_of_symbol), np.empty(0, np.int64)
    # Many runs make many small slices, which larger partitions make up for.
    most = PARTITION_KEYS * (1 + len(runs) // 256)
    step = max(1, most >> 8)
    sample = np.sort(np.concatenate([none, *(keys[::step] for keys, _ in runs)]))
    prefixes = sample[most // step :: most // step] // size
    borders = np.unique(np.searchsorted(groups, groups.take(prefixes))) * size
    cuts = [[0, *np.searchsorted(keys, borders).tolist(), len(keys)] for keys, _ in runs]
    spans = [[slice(*span) for span in each] for each in zip(*map(pairwise, cuts), strict=True)]
    kernel = partial(_merge_partition, runs=runs, groups=groups, group_of_symbol=group_of_symbol, min_count=min_count)
    indices = [narrow(np.empty(len(keys), np.int32), len(sample) * step) for keys, _ in runs]
    merged: list[Kept] = [(none, none, none)]
    total = 0
    for (kept, new_ids), slices in zip(executor.map(kernel, spans), spans, strict=True):
        new_ids += (new_ids >= 0) * total
        for own, span in zip(indices, slices, strict=True):
            own[span], new_ids = new_ids[: span.stop - span.start], new_ids[span.stop - span.start :]
        merged.append(kept)
        total += len(kept[0])
        if max_ngrams is not None and total > max_ngrams:
            return None
    runs.clear()
    keys, counts, group_keys = (np.concatenate(column) for column in zip(*merged, strict=True))
    return (keys, counts, narrow(np.cumsum(run_starts(group_keys)) - 1, len(keys))), indices


def _merge_partition(
    spans: list[slice], *, runs: list[Run], groups: Ints, group_of_symbol: Ints, min_count: int
) -> tuple[Kept, Ints]:
    size = len(group_of_symbol)
    keys, counts = (np.concatenate([run[side][span] for run, span in zip(runs, spans, strict=True)]) for side in (0, 1))
    keys, order = sort_order(keys)
    first = run_starts(keys)
    starts = np.flatnonzero(first)
    keys, counts = keys.take(starts), run_sums(counts.take(order), starts)
    prefix = keys // size
    kept, group_keys = prune(
        counts, pack(groups.take(prefix), group_of_symbol.take(keys - prefix * size), size), min_count
    )
    indices, new_ids = np.full(len(keys) + 1, -1), np.empty(len(order), np.int64)
    indices[1:][kept] = np.arange(len(kept))
    new_ids[order] = indices.take(np.cumsum(first))
    return (keys.take(kept), counts.take(kept), group_keys), new_ids


def prune(counts: Ints, group_keys: Ints, min_count: int) -> tuple[Ints, Ints]:
    """Keep the entries whose group reaches `min_count`. Returns their indices, sorted by group, and their groups."""
    group_keys, order = sort_order(group_keys)
    starts = np.flatnonzero(run_starts(group_keys))
    frequent = np.flatnonzero(run_sums(counts.take(order), starts) >= min_count)
    kept = expand_ranges(starts.take(frequent), np.diff(starts, append=len(counts)).take(frequent))[1]
    return order.take(kept), group_keys.take(kept)
