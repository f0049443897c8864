"""Define the interface of a search strategy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

from kolokat.evolution.examples import Examples
from kolokat.measures.tree import Node


@dataclass(frozen=True)
class SearchResult:
    best: Node
    front: list[Node]  # by rising size, each fitter than all smaller ones
    history: list[tuple[int, float]]  # formulas tried, and the best fitness by then
    complete: bool  # false if it was stopped


class Strategy(Protocol):
    name: ClassVar[str]

    def search(self, examples: Examples, *, seed: int, stopped: Callable[[], bool]) -> SearchResult:
        """Search for a formula. The same items and seed give the same result, unless `stopped` ends it early."""
        ...
