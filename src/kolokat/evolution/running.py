"""Run searches in parallel, with progress, a time limit and early stopping."""

import math
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from kolokat.errors import InputError
from kolokat.evolution.examples import Examples
from kolokat.evolution.search import SearchResult, Strategy
from kolokat.runtime.executor import Executor

STAGE = "Evolving"
_POLL_SECONDS = 0.1

# In a worker process, the event that tells it to stop.
_halt: Any = None


@dataclass(frozen=True)
class Job:
    strategy: Strategy
    examples: Examples
    seed: int

    def run(self, seconds: float, halt: Any = None) -> SearchResult:
        from threadpoolctl import threadpool_limits

        halt, deadline = halt or _halt, time.monotonic() + seconds
        # How BLAS splits a sum among threads changes its last bits, and those would change the result.
        with threadpool_limits(1):
            return self.strategy.search(
                self.examples, seed=self.seed, stopped=lambda: halt.is_set() or time.monotonic() > deadline
            )


def run_all(jobs: Sequence[Job], executor: Executor, seconds: float, stop: Callable[[], bool]) -> list[SearchResult]:
    """Run the jobs, which share `seconds` equally. After Ctrl-C, or once `stop` is true, each returns its best."""
    workers = min(executor.workers, len(jobs))
    share = seconds / math.ceil(len(jobs) / workers)
    pool, halt = _start(workers)
    futures: list[Future[SearchResult]] = []
    try:
        try:
            for job in jobs:
                futures.append(pool.submit(job.run, share, halt if workers == 1 else None))
            while not stop() and (pending := wait(futures, _POLL_SECONDS).not_done):
                executor.progress(STAGE, len(jobs) - len(pending), len(jobs))
        except KeyboardInterrupt:
            pass
        interrupted = len(futures) < len(jobs) or not all(future.done() for future in futures)
        halt.set()
        found = []
        for place, job in enumerate(jobs):
            try:
                found.append(futures[place].result() if place < len(futures) else job.run(0, halt))
            except BrokenExecutor:
                # Ctrl-C also ends a worker that is still starting.
                if not interrupted:
                    raise InputError("evolution.crashed") from None
                found.append(job.run(0, halt))
        executor.progress(STAGE, len(jobs), len(jobs))
        return found
    finally:
        halt.set()
        pool.shutdown()


def _start(workers: int) -> tuple[Any, Any]:
    """Start a pool, with the event that stops it. Even one search runs in the pool, so Ctrl-C never interrupts it."""
    if workers == 1:
        return ThreadPoolExecutor(1), threading.Event()
    # Unlike multiprocessing, loky neither forks a process that has threads nor runs the user's script again.
    from loky import ProcessPoolExecutor
    from loky.backend import get_context

    halt = get_context().Event()
    return ProcessPoolExecutor(workers, initializer=_prepare_worker, initargs=(halt,)), halt


def _prepare_worker(halt: Any) -> None:
    global _halt
    _halt = halt
    signal.signal(signal.SIGINT, signal.SIG_IGN)
