"""Run whole tasks on a Dask cluster. Dask schedules them, and runs again those of a worker that is lost."""

import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from kolokat.errors import InputError, UsageError

Result = TypeVar("Result")


class Cluster:
    def __init__(self, scheduler: Any) -> None:
        """`scheduler` is an address, or a client that stays the caller's."""
        self._client = scheduler
        if isinstance(scheduler, str):
            try:
                from distributed import Client
            except ImportError:
                raise UsageError("runtime.no-dask") from None
            try:
                self._client = Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
            except (OSError, ValueError):
                raise InputError("runtime.no-scheduler", address=scheduler) from None
            weakref.finalize(self, self._client.close)

    @property
    def threads(self) -> int:
        try:
            self._client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError("runtime.no-workers") from None
        return sum(self._client.nthreads().values())

    def run(self, task: Callable[[Any], Result], items: Sequence[Any]) -> Iterator[Result]:
        from distributed import KilledWorker

        futures = [self._client.submit(_call, _Opaque(task, item), pure=False) for item in items]
        try:
            while futures:
                yield futures[0].result()
                del futures[0]
        except KilledWorker:
            raise InputError("runtime.workers-die") from None
        finally:
            self._client.cancel(futures)


class _Opaque:
    """Keeps Dask from looking into the arguments for tasks of its own."""

    def __init__(self, task: Callable[[Any], Any], item: Any) -> None:
        self.task, self.item = task, item


def _call(call: _Opaque) -> Any:
    return call.task(call.item)


def worker_limits() -> tuple[int | None, int]:
    """The memory limit of the worker that calls this, and how many tasks share it."""
    from distributed import get_worker

    worker = get_worker()
    return worker.memory_manager.memory_limit, worker.state.nthreads
