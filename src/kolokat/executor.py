"""Where the passes over shards run."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from kolokat.errors import UsageError

Result = TypeVar("Result")

# Called with the name of a stage, and how much of it is done out of how much.
Progress = Callable[[str, int, int], None]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def release_memory() -> None:
    """Hand back what a pass has freed. NumPy, Arrow and Polars each have a heap, and none can use another's."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()


class Executor:
    """Runs kernels on threads, as their work is done in NumPy, Arrow and Polars, outside the GIL.

    A kernel takes all that it needs as arguments and changes none of them, so it could run anywhere.
    """

    def __init__(self, workers: int | None = None, progress: Progress | None = None) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"workers: got {workers}; give 1 or more")
        self.workers = workers or cores()
        self.progress: Progress = progress or (lambda stage, done, total: None)

    def map(self, kernel: Callable[..., Result], *arguments: Iterable[Any], stage: str = "") -> Iterator[Result]:
        """The kernel's results in order. Arguments are drawn only a little ahead of their use."""
        total = len(arguments[0]) if isinstance(arguments[0], Sized) else None
        calls = zip(*arguments, strict=False)
        alone = self.workers == 1 or total == 1
        results = (kernel(*call) for call in calls) if alone else self._on_threads(kernel, calls)
        for done, result in enumerate(results, 1):
            if stage and total:
                self.progress(stage, done, total)
            yield result

    def _on_threads(self, kernel: Callable[..., Result], calls: Iterator[tuple[Any, ...]]) -> Iterator[Result]:
        pool = ThreadPoolExecutor(self.workers)
        pending: deque[Future[Result]] = deque()
        try:
            for call in calls:
                pending.append(pool.submit(kernel, *call))
                if len(pending) > 2 * self.workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
