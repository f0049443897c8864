"""What every strategy takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

from kolokat.evolution.examples import Examples
from kolokat.measures.tree import Node


@dataclass(frozen=True)
class Found:
    best: Node
    front: list[Node]  # by rising size, each fitter than all smaller ones
    history: list[tuple[int, float]]  # formulas tried, and the best fitness by then
    complete: bool  # false if it was stopped


class Strategy(Protocol):
    name: ClassVar[str]

    def search(self, examples: Examples, *, seed: int, stopped: Callable[[], bool]) -> Found:
        """The same items and seed give the same result, unless `stopped` says yes; then it is the best so far."""
        ...
