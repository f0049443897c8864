"""Rows that stand inside longer rows."""

from collections.abc import Iterable, Iterator

import numpy as np

from kolokat.candidates.pooling import Pool
from kolokat.counting.trie import Trie
from kolokat.grouping import Floats, Ints, Mask, pack, tally

# A fragment has at least this many tenths of its occurrences inside one longer phrase.
TENTHS = 9


def floor_for_hosts(floor: int) -> int:
    """The least frequency with which a phrase can hide a row that reaches `floor`."""
    return -(-floor * TENTHS // 10)


def fragments(variants: Trie, pool: Pool, longer: Iterable[Pool]) -> Mask:
    """For each gram, whether it is a fragment of one of the longer rows."""
    most = np.zeros(len(pool.freq), np.int64)
    for host in longer:
        for keys, counts in _inside(variants, pool, host):
            np.maximum.at(most, keys % len(most), counts)
    return most * 10 >= pool.freq * TENTHS


def host_frequency(variants: Trie, pool: Pool, longer: Iterable[Pool], floor: int) -> Floats:
    """For each gram, the mean frequency of the longer rows that hold it and reach the floor; 0 if none does."""
    size = len(pool.freq)
    total, hosts = np.zeros(size), np.zeros(size)
    for host in longer:
        pairs = tally(np.concatenate([keys for keys, _ in _inside(variants, pool, host)]))[0]
        outer, inner = np.divmod(pairs, max(size, 1))
        freq = host.freq.take(outer)
        total += np.bincount(inner, freq * (freq >= floor), size)
        hosts += np.bincount(inner, freq >= floor, size)
    return total / np.maximum(hosts, 1)


def _inside(variants: Trie, pool: Pool, host: Pool) -> Iterator[tuple[Ints, Ints]]:
    """For each position in the longer rows: keys for a longer gram with the gram there, and how often that is so."""
    members, outer = host.members
    for start in range(host.n - pool.n + 1):
        owners, inner = pool.grams_of_variant.join(variants.part(host.n, members, start, start + pool.n))
        yield tally(pack(outer.take(owners), inner, len(pool.freq)), variants[host.n].count.take(members.take(owners)))
