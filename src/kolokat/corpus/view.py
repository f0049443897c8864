"""A corpus as the passes see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from kolokat.corpus.shard import Shard
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.runtime.executor import Executor

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class CorpusView:
    documents: list[str]
    vocabulary: Vocabulary
    shards: Sequence[Shard]
    executor: Executor
    # What it was read with, by the names of the options.
    settings: dict[str, Any] = field(default_factory=dict)
    # Gives this store on a cluster's worker, where it comes from an index.
    opener: Callable[[], "CorpusView"] | None = None
    # What `keyness` compares it with.
    reference: "CorpusView | None" = None
    _kept: dict[object, Any] = field(default_factory=dict, repr=False)

    def kept(self, key: object, make: Callable[[], Value]) -> Value:
        """A result that later queries can use again."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def handle(self) -> Callable[[], "CorpusView"]:
        """What a task for `Executor.spread` carries in place of the store."""
        return self.opener if self.executor.cluster and self.opener else lambda: self
