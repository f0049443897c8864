"""Store sets of n-grams as a trie, a level a length. An n-gram is its prefix's id and its last symbol."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kolokat.counting.keytable import KeyTable
from kolokat.runtime.arrays import Ints, Ragged, factorise, narrow, pack, sum_by
from kolokat.runtime.caching import lazy


@dataclass(frozen=True)
class Level:
    """The n-grams of one length; an n-gram's id indexes the arrays. The empty prefix has the id 0."""

    prefix: Ints
    last: Ints
    count: Ints
    # Every symbol is below this.
    alphabet: int
    shorter: "Level | None"

    @classmethod
    def of(cls, keys: Ints, count: Ints, alphabet: int, shorter: "Level | None") -> "Level":
        prefix = keys // max(alphabet, 1)
        last = keys - prefix * alphabet
        return cls(narrow(prefix, len(shorter or ())), narrow(last, alphabet), count, alphabet, shorter)

    def __len__(self) -> int:
        return len(self.last)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "table"}

    @lazy
    def table(self) -> KeyTable:
        return KeyTable(pack(self.prefix, self.last, self.alphabet), self.count)

    def find(self, prefix: Ints, last: Ints) -> Ints:
        """The ids of these n-grams; -1 for one that is not here."""
        return self.table.find(pack(prefix, last, self.alphabet))

    @lazy
    def suffix(self) -> Ints:
        """The id of each n-gram without its first symbol."""
        if self.shorter is None:
            return self.prefix
        if self.shorter.shorter is None:
            return self.shorter.find(np.zeros_like(self.prefix), self.last)
        return self.shorter.find(self.shorter.suffix.take(self.prefix), self.last)


class Trie(dict[int, Level]):
    """Levels by length, from 1."""

    @classmethod
    def of(cls, columns: Sequence[Ints], alphabet: int, counts: Ints | None = None) -> tuple["Trie", Ints]:
        """Build the trie of some sequences, given as a column a position. Also returns each sequence's id."""
        trie = cls()
        ids: Ints = np.zeros(len(columns[0]), np.int64)
        for column in columns:
            ids = trie.grow(ids, column, np.ones(len(ids), np.int64) if counts is None else counts, alphabet)
        return trie, ids

    def grow(self, prefix: Ints, last: Ints, counts: Ints, alphabet: int) -> Ints:
        """Add the next level, from n-grams that may repeat, and give their ids."""
        keys, ids = factorise(pack(prefix, last, alphabet))
        self[len(self) + 1] = Level.of(keys, sum_by(ids, counts, len(keys)), alphabet, self.get(len(self)))
        return ids

    def merged(self, symbols: Ints, alphabet: int) -> tuple["Trie", dict[int, Ints]]:
        """Replace each symbol, and merge equal n-grams. Also returns, for each length, every n-gram's new id."""
        trie, new_ids = Trie(), {}
        ids: Ints = np.zeros(1, np.int64)
        for n, level in self.items():
            new_ids[n] = ids = trie.grow(ids.take(level.prefix), symbols.take(level.last), level.count, alphabet)
        return trie, new_ids

    def symbols(self, n: int, ids: Ints) -> list[Ints]:
        """Spell out the n-grams with these ids, a column a position."""
        columns = []
        for length in range(n, 0, -1):
            columns.append(self[length].last.take(ids))
            ids = self[length].prefix.take(ids)
        return columns[::-1]

    def find_any(self, columns: list[Ints], symbols: Ragged | None = None) -> tuple[Ints, Ints]:
        """Look sequences up, whose entries may each stand for several `symbols`. Returns their indices, and ids."""
        parent_ids = np.arange(len(columns[0]))
        ids: Ints = np.zeros_like(parent_ids)
        for n, column in enumerate(columns, 1):
            last = column.take(parent_ids)
            kept, last = symbols.join(last) if symbols else (np.arange(len(last)), last)
            ids = self[n].find(ids.take(kept), last)
            parent_ids, ids = parent_ids.take(kept).compress(ids >= 0), ids.compress(ids >= 0)
        return parent_ids, ids

    def find(self, columns: Sequence[Ints]) -> Ints:
        """The ids of some sequences, all of which are here."""
        ids: Ints = np.zeros(len(columns[0]), np.int64)
        for n, column in enumerate(columns, 1):
            ids = self[n].find(ids, column)
        return ids

    def part(self, n: int, ids: Ints, start: int, stop: int) -> Ints:
        """The ids of the sub-sequences from `start` to before `stop`."""
        for length in range(n, stop, -1):
            ids = self[length].prefix.take(ids)
        for length in range(stop, stop - start, -1):
            ids = self[length].suffix.take(ids)
        return ids
