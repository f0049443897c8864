"""Count all n-grams that can reach a frequency floor, one length a pass.

Each token stands for a symbol, and symbols fall into groups. An n-gram is kept if all the n-grams with its groups
reach the floor together, so whatever later pools symbols inside their groups finds every count it needs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, repeat

import numpy as np

from kolokat.corpus.shard import Shard
from kolokat.counting.trie import Level, Trie
from kolokat.executor import Executor
from kolokat.grouping import Ints, changes, narrow, pack, ranges, run_sums, sort_order, tally

# Keys in one partition of the merge: few enough to stay in cache.
PARTITION_KEYS = 1 << 18

# A shard's distinct keys in order, and their counts.
Run = tuple[Ints, Ints]


@dataclass(frozen=True)
class Alphabet:
    # -1 for a type that no n-gram may hold.
    symbol_of_type: Ints
    group_of_symbol: Ints


@dataclass(frozen=True)
class Counted:
    """The kept n-grams, and the means to find them in the text again."""

    trie: Trie
    symbol_of_type: Ints
    unigram_of_type: Ints

    def walk(self, shard: Shard, longest: int) -> Iterator[tuple[int, Ints]]:
        """For each length, the id of the n-gram that starts at each token, or -1."""
        ids, symbols = shard.look_up(self.unigram_of_type), shard.look_up(self.symbol_of_type)
        yield 1, ids
        for n in range(2, longest + 1):
            ids = _identify(shard, symbols, ids, n, self.trie[n])
            yield n, ids


def count_ngrams(
    shards: Sequence[Shard],
    type_counts: Ints,
    alphabet: Alphabet,
    executor: Executor,
    *,
    longest: int,
    floor: int,
    only: Trie | None = None,
) -> Counted:
    """`only` limits the work to some sequences of groups; it must hold all their parts too."""
    size, symbol_of_type = len(alphabet.group_of_symbol), alphabet.symbol_of_type
    used = np.flatnonzero(symbol_of_type >= 0)
    keys, counts = tally(symbol_of_type.take(used), type_counts.take(used))
    keys, counts, groups = _prune(keys, counts, alphabet.group_of_symbol.take(keys), floor)
    trie, wanted = Trie(), np.zeros(1, np.int64)

    def add(keys: Ints, counts: Ints, groups: Ints) -> Ints:
        nonlocal wanted
        n = len(trie) + 1
        if only is not None:
            found = only[n].find(wanted.take(keys // size), alphabet.group_of_symbol.take(keys % size))
            keys, counts, groups, wanted = (column.compress(found >= 0) for column in (keys, counts, groups, found))
        trie[n] = Level.of(keys, counts, size, trie.get(n - 1))
        return groups

    groups = add(keys, counts, groups)
    unigram_of_symbol = np.full(size + 1, -1, np.int32)
    unigram_of_symbol[trie[1].last] = np.arange(len(groups))
    counted = Counted(trie, symbol_of_type, unigram_of_symbol.take(symbol_of_type))

    states: list[Ints | None] = [None] * len(shards)
    for n in range(2, longest + 1):
        runs: list[Run] = []
        if len(trie[n - 1]):
            if n > 2:
                trie[n - 1].table  # noqa: B018 (built once, before the workers share it)
            kernel = partial(_count_shard, counted=counted, n=n, last=n == longest)
            for i, (state, run) in enumerate(executor.map(kernel, shards, states, stage=f"Counting {n}-grams")):
                states[i] = state
                runs.append(run)
        groups = add(*_merge(runs, groups, alphabet, floor, executor))
    return counted


def _extensions(shard: Shard, symbols: Ints, ids: Ints, n: int, alphabet: int) -> tuple[Ints, Ints]:
    """The places and keys of the n-grams whose two parts of n - 1 words, in `ids`, were both kept."""
    kept = ids >= 0
    places = np.flatnonzero(kept[:-1] & kept[1:] & shard.joined()[:-1])
    return places, pack(ids.take(places), symbols[n - 1 :].take(places), alphabet)


def _identify(shard: Shard, symbols: Ints, shorter: Ints, n: int, level: Level) -> Ints:
    places, keys = _extensions(shard, symbols, shorter, n, level.alphabet)
    found = level.table.find(keys)
    ids = np.full(len(shard), -1, found.dtype)
    ids[places] = found
    return ids


def _count_shard(shard: Shard, state: Ints | None, *, counted: Counted, n: int, last: bool) -> tuple[Ints | None, Run]:
    """`state` holds the ids of the shard's n-grams two words shorter, where those are not single words."""
    symbols = shard.look_up(counted.symbol_of_type)
    ids = shard.look_up(counted.unigram_of_type) if state is None else state
    if n > 2:
        ids = _identify(shard, symbols, ids, n - 1, counted.trie[n - 1])
    keys, counts = tally(_extensions(shard, symbols, ids, n, counted.trie[1].alphabet)[1])
    return ids if n > 2 and not last else None, (keys, counts.astype(np.min_scalar_type(counts.max(initial=0))))


def _merge(runs: list[Run], groups: Ints, alphabet: Alphabet, floor: int, executor: Executor) -> tuple[Ints, ...]:
    """Sum and prune the runs, in partitions of keys that keep together the prefixes of one group."""
    size, none = len(alphabet.group_of_symbol), np.empty(0, np.int64)
    step = max(1, PARTITION_KEYS >> 8)
    sample = np.sort(np.concatenate([none, *(keys[::step] for keys, _ in runs)]))
    prefixes = sample[PARTITION_KEYS // step :: PARTITION_KEYS // step] // size
    borders = np.unique(np.searchsorted(groups, groups.take(prefixes))) * size
    cuts = [[0, *np.searchsorted(keys, borders).tolist(), len(keys)] for keys, _ in runs]
    partitions = [
        [(keys[start:stop], counts[start:stop]) for (keys, counts), (start, stop) in zip(runs, spans, strict=True)]
        for spans in zip(*map(pairwise, cuts), strict=True)
    ]
    kernel = partial(_merge_partition, group_of_symbol=alphabet.group_of_symbol, floor=floor)
    merged = [(none, none, none), *executor.map(kernel, partitions, repeat(groups))]
    keys, counts, group_keys = (np.concatenate(column) for column in zip(*merged, strict=True))
    return keys, counts, narrow(np.cumsum(changes(group_keys)) - 1, len(keys))


def _merge_partition(runs: list[Run], groups: Ints, *, group_of_symbol: Ints, floor: int) -> tuple[Ints, Ints, Ints]:
    size = len(group_of_symbol)
    keys, counts = tally(*(np.concatenate(column) for column in zip(*runs, strict=True)))
    prefix = keys // size
    return _prune(keys, counts, pack(groups.take(prefix), group_of_symbol.take(keys - prefix * size), size), floor)


def _prune(keys: Ints, counts: Ints, group_keys: Ints, floor: int) -> tuple[Ints, Ints, Ints]:
    """The entries whose group reaches the floor, in the order of their groups."""
    group_keys, order = sort_order(group_keys)
    starts = np.flatnonzero(changes(group_keys))
    frequent = np.flatnonzero(run_sums(counts.take(order), starts) >= floor)
    kept = ranges(starts.take(frequent), np.diff(starts, append=len(keys)).take(frequent))[1]
    order = order.take(kept)
    return keys.take(order), counts.take(order), group_keys.take(kept)
