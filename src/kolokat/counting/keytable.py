"""Look integer keys up in a hash table, as array operations."""

import numpy as np

from kolokat.runtime.arrays import Ints, concat, narrow

_GOLDEN = 0x9E3779B97F4A7C15
_BLOCK = 1 << 15
_SIGN = np.int64(-(1 << 63))
# Commoner keys are put in later, and so win their slots.
_OFTEN = (8, 64, 512)


class KeyTable:
    """Finds distinct keys below 2**63, several times as fast as a binary search.

    A slot holds one key. Those that lose theirs go to a smaller table of the same kind, with another hash.
    """

    def __init__(self, keys: Ints, counts: Ints | None = None, *, depth: int = 1) -> None:
        """`counts` say how often each key will be asked for."""
        bits = max(8, (3 * len(keys)).bit_length())
        self._shift, self._spread = np.uint64(64 - bits), np.uint64(pow(_GOLDEN, depth, 1 << 64))
        # Entries count from 1, and 0 is an empty slot.
        self._keys = concat(~_SIGN, keys)
        self._slots = narrow(np.zeros(1 << bits, np.int32), len(self._keys))
        entries, slots = np.arange(1, len(self._keys), dtype=self._slots.dtype), self._slot(self._keys[1:])
        self._slots[slots] = entries
        for often in () if counts is None else (np.flatnonzero(counts >= least) for least in _OFTEN):
            self._slots[slots.take(often)] = entries.take(often)
        winners = self._slots.take(slots)
        losers = np.flatnonzero(winners != entries)
        # The sign of a stored key says whether others lost to it, which spares a look-up of its own.
        self._keys[winners.take(losers)] |= _SIGN
        self._losers = concat(losers, -1).astype(self._slots.dtype)
        self._overflow = KeyTable(keys.take(losers), depth=depth + 1) if len(losers) else None

    def find(self, keys: Ints) -> Ints:
        """Each key's index among those that the table was made from, or -1."""
        found, unsure = np.empty(len(keys), self._slots.dtype), np.empty(len(keys), np.bool_)
        for start in range(0, len(keys), _BLOCK):
            block = slice(start, start + _BLOCK)
            entries = self._slots.take(self._slot(keys[block])).astype(np.intp)
            stored = self._keys.take(entries)
            stored ^= keys[block]
            contested = stored < 0
            stored <<= 1
            equal = stored == 0
            np.greater(contested, equal, out=unsure[block])
            np.multiply(entries, equal, out=found[block], casting="unsafe")
        found -= 1
        if self._overflow and len(again := np.flatnonzero(unsure)):
            found[again] = self._losers.take(self._overflow.find(keys.take(again)))
        return found

    def _slot(self, keys: Ints) -> Ints:
        slots = keys.view(np.uint64) * self._spread
        slots >>= self._shift
        return slots.view(np.int64)
