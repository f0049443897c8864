"""Find, cut and compare spans of adjacent words. `joins_next` says of each word whether its span goes on."""

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from kolokat.runtime.arrays import Ints, Mask, Ragged, concat, expand_ranges, representatives

# The most words in a span that is searched for: each length has a bit in `Matches`.
MAX_WORDS = 60

# For each word, a bit for the length of every match that starts there.
Matches = NDArray[np.int64]


def spans_of(joins_next: Mask) -> tuple[Ints, Ints]:
    """The first word and the length of every span of two words or more."""
    edges = np.flatnonzero(np.diff(joins_next, prepend=False, append=False))
    return edges[::2], edges[1::2] - edges[::2] + 1


def cut(values: Ints, starts: Ints, lengths: Ints) -> Ragged:
    """The values of each span."""
    return Ragged(concat(0, np.cumsum(lengths)), values.take(expand_ranges(starts, lengths)[1]))


def select(sequences: Ragged, chosen: Ints) -> Ragged:
    return cut(sequences.values, sequences.starts.take(chosen), sequences.lengths.take(chosen))


def distinct(sequences: Ragged) -> tuple[Ragged, Ints]:
    """The distinct sequences, and each one's place among them. As strings of bytes, they are hashed in one go."""
    offsets, values = sequences.starts.astype(np.int64) * 4, sequences.values.astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(values)]
    coded = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers).dictionary_encode()
    ids = pl.Series(coded.indices).to_numpy()
    return select(sequences, representatives(ids)), ids


def longest_first(matches: Matches) -> Mask:
    """Resolve overlapping matches into `joins_next`: the longest wins, and of equals the first."""
    joins_next, taken = np.zeros(len(matches), np.bool_), np.zeros(len(matches), np.bool_)
    positions = np.flatnonzero(matches != 0)
    bits = matches.take(positions)
    for n in range(int(bits.max(initial=0)).bit_length() - 1, 1, -1):
        starts = positions.compress(bits & (1 << n) != 0)
        # What is taken is longer, so it cannot lie between two free ends.
        starts = _apart(starts.compress(~(taken.take(starts) | taken.take(starts + n - 1))), n)
        words = starts[:, None] + np.arange(n)
        taken[words] = joins_next[words[:, :-1]] = True
    return joins_next


def _apart(starts: Ints, n: int) -> Ints:
    """From the left, the matches that overlap no earlier choice. Each round follows chains twice as far."""
    chosen = concat(np.diff(starts, prepend=-n) >= n, True)
    if chosen.all():
        return starts
    following = concat(np.searchsorted(starts, starts + n), len(starts))
    while not chosen.take(reached := following.compress(chosen)).all():
        chosen[reached] = True
        following = following.take(following)
    return starts.compress(chosen[:-1])
