"""The definition of a named measure."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from kolokat.measures.tree import MAX_LENGTH, Node

PHRASE_LENGTHS = range(2, MAX_LENGTH + 1)


@dataclass(frozen=True)
class Definition:
    name: str
    formula: str  # for people to read
    helps: str
    build: Callable[..., Node]  # the tree for a length, given that length and then the weights
    lengths: Collection[int] = PHRASE_LENGTHS
    weights: tuple[float, ...] = ()  # the defaults of those that a call can set, as in h(2, 1)
    takes_pattern: bool = True  # not where it looks beyond the row's own counts
