"""A hash table whose look-ups are array operations."""

import numpy as np

from kolokat.grouping import Ints, narrow

_GOLDEN = 0x9E3779B97F4A7C15
_BLOCK = 1 << 16


class KeyTable:
    """Finds distinct 64-bit keys, several times as fast as a binary search.

    A slot holds one key. Those that lose theirs go to a smaller table of the same kind, with another hash.
    """

    def __init__(self, keys: Ints, *, depth: int = 1) -> None:
        bits = max(8, (3 * len(keys)).bit_length())
        self._shift, self._spread = np.uint64(64 - bits), np.uint64(pow(_GOLDEN, depth, 1 << 64))
        # Entries count from 1, and 0 is an empty slot.
        self._keys = np.append(-1, keys)
        self._slots = narrow(np.zeros(1 << bits, np.int32), len(self._keys))
        entries, slots = np.arange(1, len(self._keys), dtype=self._slots.dtype), self._slot(self._keys[1:])
        self._slots[slots] = entries
        winners = self._slots.take(slots)
        losers = np.flatnonzero(winners != entries)
        self._contested = np.zeros(len(self._keys), np.bool_)
        self._contested[winners.take(losers)] = True
        self._losers = np.append(losers, -1).astype(self._slots.dtype)
        self._overflow = KeyTable(keys.take(losers), depth=depth + 1) if len(losers) else None

    def find(self, keys: Ints) -> Ints:
        """Each key's place among those that the table was made from, or -1."""
        found, unsure = np.empty(len(keys), self._slots.dtype), np.empty(len(keys), np.bool_)
        for start in range(0, len(keys), _BLOCK):
            block = slice(start, start + _BLOCK)
            entries = self._slots.take(self._slot(keys[block])).astype(np.intp)
            equal = self._keys.take(entries) == keys[block]
            np.greater(self._contested.take(entries), equal, out=unsure[block])
            np.multiply(entries, equal, out=found[block], casting="unsafe")
        found -= 1
        if self._overflow and len(again := np.flatnonzero(unsure)):
            found[again] = self._losers.take(self._overflow.find(keys.take(again)))
        return found

    def _slot(self, keys: Ints) -> Ints:
        slots = keys.view(np.uint64) * self._spread
        slots >>= self._shift
        return slots.view(np.int64)
