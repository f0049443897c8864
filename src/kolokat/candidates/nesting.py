"""Count how often each row stands inside a longer one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from kolokat.candidates.pooling import Pooled
from kolokat.candidates.settings import Settings
from kolokat.runtime.arrays import Floats, FormIds, Ints, pack, run_starts, tally
from kolokat.runtime.caching import lazy


@dataclass(frozen=True)
class ContainingPhrases:
    """Rows of one length that shorter ones may stand inside, with an entry for each of their variants."""

    # A column a position.
    forms: list[FormIds]
    count: Ints
    # Those of the variant's row.
    gram: Ints
    freq: Ints

    @classmethod
    def of(cls, pooled: Pooled, shortest: int) -> Iterator["ContainingPhrases"]:
        """One for each length above `shortest`."""
        for n in range(shortest + 1, max(pooled.pools) + 1):
            (members, grams), freq = pooled.pools[n].members, pooled.pools[n].freq
            yield cls(pooled.variants.symbols(n, members), pooled.variants[n].count.take(members), grams, freq[grams])


@dataclass(frozen=True, eq=False)
class Nesting:
    """Answers are indexed by the grams of one length. The containing phrases are read when one is first needed."""

    pooled: Pooled
    settings: Settings
    containing: Iterable[ContainingPhrases]

    def inside(self, n: int) -> Ints:
        """The most occurrences that each has at one position in one longer row."""
        return self._sums[n][0]

    def containing_frequency(self, n: int) -> Floats:
        """The mean frequency of the longer rows that hold it and could be listed; 0 if there is none."""
        _, total, rows = self._sums[n]
        return total / np.maximum(rows, 1)

    @lazy
    def _sums(self) -> dict[int, Ints]:
        sums: dict[int, Ints] = {
            n: np.zeros((3, len(self.pooled.pools[n].freq)), np.int64) for n in self.settings.lengths
        }
        unigrams = self.pooled.variants[1]
        first = np.full(unigrams.alphabet, -1, np.int32)
        first[unigrams.last] = np.arange(len(unigrams))
        for phrases in self.containing:
            self._add(sums, first, phrases)
        return sums

    def _add(self, sums: dict[int, Ints], first: Ints, phrases: ContainingPhrases) -> None:
        length, longest = len(phrases.forms), max(sums)
        pairs: dict[int, list[Ints]] = {n: [] for n in sums if n < length}
        for start in range(length):
            ids: Ints = first.take(phrases.forms[start])
            members: Ints = np.arange(len(ids))
            for n in range(1, min(length - start, length - 1, longest) + 1):
                if n > 1:
                    ids = self.pooled.variants[n].find(ids, phrases.forms[start + n - 1].take(members))
                members, ids = members.compress(ids >= 0), ids.compress(ids >= 0)
                if n in pairs:
                    parent_ids, inner = self.pooled.pools[n].grams_of_variant.join(ids)
                    parent_ids, size = members.take(parent_ids), len(sums[n][0])
                    keys, counts = tally(
                        pack(phrases.gram.take(parent_ids), inner, size), phrases.count.take(parent_ids)
                    )
                    np.maximum.at(sums[n][0], keys % max(size, 1), counts)
                    pairs[n].append(keys)
        if length > longest:
            return
        freq = np.zeros(int(phrases.gram.max(initial=0)) + 1, np.int64)
        freq[phrases.gram] = phrases.freq * (phrases.freq >= self.settings.min_freq)
        for n, found in pairs.items():
            keys = np.sort(np.concatenate(found))
            outer, inner = np.divmod(keys.compress(run_starts(keys)), max(len(sums[n][0]), 1))
            np.add.at(sums[n][1], inner, freq.take(outer))
            np.add.at(sums[n][2], inner, np.minimum(freq.take(outer), 1))
