"""Find and count given sequences, with or without gaps, however rare they are."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kolokat.corpus.shard import Shard
from kolokat.corpus.view import CorpusView
from kolokat.counting.trie import Trie
from kolokat.runtime.arrays import Floats, Ints, Mask, Ragged, tally


@dataclass(frozen=True)
class Query:
    """Sequences of symbols, to be found at `offsets` from a token. A token may stand for several symbols."""

    trie: Trie
    offsets: tuple[int, ...]
    # For each offset, the symbols of each type that some sequence has there.
    symbols: list[Ragged]
    wanted: list[Mask]

    @classmethod
    def of(cls, columns: list[Ints], offsets: tuple[int, ...], symbols: Ragged, alphabet: int) -> tuple["Query", Ints]:
        """The query for the sequences that the columns spell, and each one's id in it. `symbols` is by type."""
        trie, ids = Trie.of(columns, alphabet)
        types, values = symbols.pairs()
        relations = []
        for n, level in trie.items():
            level.table  # noqa: B018 (built once, before the workers share it)
            code = np.full(alphabet, -1)
            # The first symbol is looked up here, once a type.
            code[level.last] = np.arange(len(level)) if n == 1 else level.last
            kept = code.take(values) >= 0
            relations.append(Ragged.of(types[kept], code.take(values[kept]), len(symbols.lengths)))
        return cls(trie, offsets, relations, [relation.lengths > 0 for relation in relations]), ids

    def find(self, shard: Shard) -> tuple[Ints, Ints]:
        """The token at which each hit starts, and the id of its sequence."""
        room = max(0, len(shard) - self.offsets[-1])
        possible, joined = np.ones(room, np.bool_), shard.joined()
        for offset in range(self.offsets[-1]):
            possible &= joined[offset : offset + room]
        for offset, wanted in zip(self.offsets, self.wanted, strict=True):
            possible &= shard.look_up(wanted)[offset : offset + room]
        places = np.flatnonzero(possible)
        for n, (offset, relation) in enumerate(zip(self.offsets, self.symbols, strict=True), 1):
            local = Ragged.of(*relation.join(shard.types), len(shard.types))
            parent_ids, symbols = local.join(shard.type_ids[offset:].take(places))
            if n == 1:
                places, ids = places.take(parent_ids), symbols
            else:
                ids = self.trie[n].find(ids.take(parent_ids), symbols)
                hits = np.flatnonzero(ids >= 0)
                places, ids = places.take(parent_ids.take(hits)), ids.take(hits)
        return places, ids


def count_sequences(
    view: CorpusView, columns: list[Ints], offsets: tuple[int, ...], symbols: Ragged, alphabet: int
) -> Floats:
    """How often each of the sequences occurs. The arguments are those of `Query.of`."""
    if not len(columns[0]):
        return np.empty(0)
    query, asked = Query.of(columns, offsets, symbols, alphabet)
    totals = np.zeros(len(query.trie[len(offsets)]))
    for ids, counts in view.executor.map(partial(_count_shard, query=query), view.shards, stage="Counting parts"):
        totals[ids] += counts
    return totals.take(asked)


def _count_shard(shard: Shard, *, query: Query) -> tuple[Ints, Ints]:
    return tally(query.find(shard)[1])
