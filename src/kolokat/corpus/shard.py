"""A stretch of the corpus, as arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kolokat.language.separators import End
from kolokat.runtime.arrays import Ints, Mask, Value, gather


@dataclass(frozen=True)
class Shard:
    """Tokens up to a segment's end. A token is a word and the separator after it, so the text can be rebuilt.

    What stands before the first word of a document, or of the shard, is a token whose word is empty.
    """

    # For each token: its type's place in `types`, its separator's in `separators`, and what that ends.
    type_ids: Ints
    separator_ids: Ints
    ends: Ints
    # The vocabulary's ids of the types that occur here. Ids of its own keep a shard small and its look-ups in cache.
    types: Ints
    separators: pl.Series
    # The first token of each of its documents, which are numbered from `first_document`.
    document_starts: Ints
    first_document: int
    # The code points of the first document that earlier shards hold.
    offset: int

    def __len__(self) -> int:
        return len(self.ends)

    def look_up(self, by_type: NDArray[Value]) -> NDArray[Value]:
        """Each token's entry in a table over the vocabulary's types."""
        return gather(by_type.take(self.types), self.type_ids)

    def joined(self) -> Mask:
        """Whether each token's segment goes on."""
        return self.ends == End.NOTHING.value

    def documents(self, places: Ints) -> NDArray[Any]:
        """The document that each of these tokens is in."""
        return np.searchsorted(self.document_starts, places, side="right") + (self.first_document - 1)
