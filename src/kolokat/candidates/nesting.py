"""Rows that stand inside longer rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kolokat.candidates.pooling import Pool
from kolokat.counting.trie import Trie
from kolokat.runtime.arrays import Floats, Ints, Mask, pack, run_starts, tally

# A fragment has at least this many tenths of its occurrences inside one longer phrase.
TENTHS = 9


@dataclass(frozen=True)
class ContainingPhrases:
    """Rows of one length, as the variants that count for them. They may come from another extraction."""

    # For each variant: its forms, a column a position; its count; and its row's gram and `freq`.
    forms: list[Ints]
    count: Ints
    gram: Ints
    freq: Ints

    @classmethod
    def of(cls, variants: Trie, pool: Pool) -> "ContainingPhrases":
        members, grams = pool.members
        return cls(
            variants.symbols(pool.n, members), variants[pool.n].count.take(members), grams, pool.freq.take(grams)
        )


class Nesting:
    """For each length, what the hosts say of each gram."""

    def __init__(
        self, variants: Trie, pools: dict[int, Pool], hosts: Iterable[ContainingPhrases], *, min_count: int
    ) -> None:
        """`pools` are those of the listed lengths, and `min_count` the frequency that a listed row needs."""
        # The most occurrences that it has at one place in one longer row.
        self.inside = {n: np.zeros(len(pool.freq), np.int64) for n, pool in pools.items()}
        self._pools, self._min_count = pools, min_count
        self._host_sums = {n: np.zeros((2, len(pool.freq)), np.int64) for n, pool in pools.items()}
        self._first = np.full(variants[1].alphabet, -1, np.int32)
        self._first[variants[1].last] = np.arange(len(variants[1]))
        for each in hosts:
            self._add(variants, each)

    def fragments(self, n: int) -> Mask:
        return self.inside[n] * 10 >= self._pools[n].freq * TENTHS

    def host_frequency(self, n: int) -> Floats:
        """The mean frequency of the longer rows that hold it and could be listed; 0 if there is none."""
        total, hosts = self._host_sums[n]
        return total / np.maximum(hosts, 1)

    def _add(self, variants: Trie, hosts: ContainingPhrases) -> None:
        length, longest = len(hosts.forms), max(self._pools)
        pairs: dict[int, list[Ints]] = {n: [] for n in self._pools if n < length}
        for start in range(length):
            ids: Ints = self._first.take(hosts.forms[start])
            members: Ints = np.arange(len(ids))
            for n in range(1, min(length - start, length - 1, longest) + 1):
                if n > 1:
                    ids = variants[n].find(ids, hosts.forms[start + n - 1].take(members))
                members, ids = members.compress(ids >= 0), ids.compress(ids >= 0)
                if n in pairs:
                    parent_ids, inner = self._pools[n].grams_of_variant.join(ids)
                    parent_ids, size = members.take(parent_ids), len(self.inside[n])
                    keys, counts = tally(pack(hosts.gram.take(parent_ids), inner, size), hosts.count.take(parent_ids))
                    np.maximum.at(self.inside[n], keys % max(size, 1), counts)
                    pairs[n].append(keys)
        if length > longest:
            return
        freq = np.zeros(int(hosts.gram.max(initial=0)) + 1, np.int64)
        freq[hosts.gram] = hosts.freq * (hosts.freq >= self._min_count)
        for n, found in pairs.items():
            keys = np.sort(np.concatenate(found))
            outer, inner = np.divmod(keys.compress(run_starts(keys)), max(len(self.inside[n]), 1))
            np.add.at(self._host_sums[n][0], inner, freq.take(outer))
            np.add.at(self._host_sums[n][1], inner, np.minimum(freq.take(outer), 1))


def min_count_of_containing(min_count: int) -> int:
    """The least frequency with which a phrase can hide a row that reaches `min_count`."""
    return -(-min_count * TENTHS // 10)
