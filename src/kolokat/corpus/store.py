"""A corpus as the passes see it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from kolokat.corpus.shard import Shard
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.executor import Executor

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Store:
    documents: list[str]
    vocabulary: Vocabulary
    shards: list[Shard]
    executor: Executor
    # What it was read with, by the names of the options.
    settings: dict[str, Any] = field(default_factory=dict)
    _kept: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def kept(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """A result that later queries can use again."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]
