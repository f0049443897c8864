"""A run of the corpus's tokens, as arrays."""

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

    # By token: an index into `types`, an index into `separators`, and the `End` of that separator.
    type_ids: Ints
    separator_ids: Ints
    ends: Ints
    # The vocabulary's ids of the types that occur here. Local ids keep a shard small and its look-ups in cache.
    types: Ints
    separators: pl.Series
    # The first token of each of its documents, whose ids count up from `first_document`.
    document_starts: Ints
    first_document: int = 0
    # How many code points of the first document are in earlier shards.
    offset: int = 0
    # Only from parsed input. By token: its head's index minus its own (0 for a root, or where the head is no word of
    # its sentence), and an index into `relations`, where "" is no relation.
    heads: Ints | None = None
    relation_ids: Ints | None = None
    relations: pl.Series | None = None

    def __len__(self) -> int:
        return len(self.ends)

    def look_up(self, by_type: NDArray[Value]) -> NDArray[Value]:
        """Map each token to its entry in an array that the vocabulary's type ids index."""
        return gather(by_type.take(self.types), self.type_ids)

    def joined(self) -> Mask:
        """By token, whether its segment goes on."""
        return self.ends == End.NOTHING.value

    def documents(self, tokens: Ints) -> NDArray[Any]:
        """Map token indexes to document ids."""
        return np.searchsorted(self.document_starts, tokens, side="right") + (self.first_document - 1)

    def document_lengths(self) -> Ints:
        """The number of tokens that each of its documents has here."""
        return np.diff(self.document_starts, append=len(self))


# The fields that hold a value for each token.
BY_TOKEN = ("type_ids", "separator_ids", "ends", "heads", "relation_ids")
