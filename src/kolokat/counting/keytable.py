"""A hash table whose look-ups are array operations."""

import numpy as np

from kolokat.grouping import Ints, narrow

_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_BLOCK = 1 << 16


class KeyTable:
    """Finds distinct 64-bit keys, with open addressing. Several times as fast as a binary search."""

    def __init__(self, keys: Ints) -> None:
        bits = max(4, (3 * len(keys)).bit_length())
        self._shift, self._wrap = np.uint64(64 - bits), (1 << bits) - 1
        # An empty slot holds -1, and so points at a last key that nothing equals.
        self._keys = np.append(keys, -1)
        self._slots = narrow(np.full(1 << bits, -1, np.int32), len(keys))
        waiting, slots = np.arange(len(keys)), self._home(keys)
        while len(waiting):
            free = self._slots.take(slots) < 0
            self._slots[slots.compress(free)] = waiting.compress(free)
            lost = self._slots.take(slots) != waiting
            waiting, slots = waiting.compress(lost), (slots.compress(lost) + 1) & self._wrap

    def find(self, keys: Ints) -> Ints:
        """Each key's place among those that the table was made from, or -1."""
        found = np.empty(len(keys), self._slots.dtype)
        for start in range(0, len(keys), _BLOCK):
            self._probe(keys[start : start + _BLOCK], found[start : start + _BLOCK])
        return found

    def _probe(self, keys: Ints, found: Ints) -> None:
        slots = self._home(keys)
        found[:] = self._slots.take(slots)
        open_ = np.flatnonzero((self._keys.take(found) != keys) & (found >= 0))
        step = 0
        while len(open_):
            step += 1
            found[open_] = ids = self._slots.take((slots.take(open_) + step) & self._wrap)
            open_ = open_.compress((self._keys.take(ids) != keys.take(open_)) & (ids >= 0))

    def _home(self, keys: Ints) -> Ints:
        slots = keys.view(np.uint64) * _SPREAD
        slots >>= self._shift
        return slots.view(np.int64)
