"""Test roughly whether an n-gram can still become a match, cheaply enough to run on every token."""

from dataclasses import dataclass

import numpy as np

from kolokat.runtime.arrays import Ints, concat

ROLES = 64


@dataclass(frozen=True)
class Prefilter:
    """A bit-parallel automaton. A *role* is one of its states: a position in a pattern that a word may fill."""

    # For each symbol, the roles that it can have.
    roles: Ints
    first: int
    last: int
    # For each role, those that can come next.
    follow: list[int]

    def after(self, taken: Ints, *, words_left: int) -> Ints:
        """The roles that can follow each set of roles, and lead to a match within `words_left` words."""
        useful = self.last
        for _ in range(words_left - 1):
            useful |= sum(1 << role for role, following in enumerate(self.follow) if following & useful)
        expected = np.zeros(len(taken), np.uint64)
        for low in range(0, len(self.follow), 8):
            # What follows each set of these eight roles.
            table = np.zeros(1, np.uint64)
            for following in self.follow[low : low + 8]:
                table = concat(table, table | np.uint64(following & useful))
            expected |= table.take((taken >> np.uint64(low)).astype(np.uint8))
        return expected
