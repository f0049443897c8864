"""Turn a corpus into a ranked table: count, pool, filter, score, describe.

Each stage takes immutable values and returns new ones. docs/architecture.md follows one sentence through them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from kolokat.candidates import partitions
from kolokat.candidates.lookup import look_up
from kolokat.candidates.ngrams import BYTES_PER_NGRAM, count, count_partitions
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.pooling import Pooled, pool
from kolokat.candidates.rows import Candidates, all_rows, any_frequent, listed, why_empty
from kolokat.candidates.settings import Settings
from kolokat.corpus.view import CorpusView
from kolokat.messages import warn
from kolokat.ranking.job import Job
from kolokat.ranking.phrase_scores import score_phrases
from kolokat.ranking.row_counts import needs_other_rows, score_rows
from kolokat.ranking.table import BYTES_PER_CELL, Run, leading, merged, sorted_runs
from kolokat.runtime.paths import TempFolder

# A task on a cluster's worker opens the corpus itself. The temporary folder is made only if it is needed.
Open = Callable[[], CorpusView]
Folder = Callable[[], Path]
Result = TypeVar("Result")
_TASKS_PER_THREAD = 2


def candidates(view: CorpusView, settings: Settings) -> list[Candidates]:
    """Count and pool in memory. Gives the rows of each length, of which `listed` keeps those that users see."""
    return all_rows(view, settings, pool(view, settings, count(view, settings)))


def extract(view: CorpusView, job: Job) -> Iterator[pl.DataFrame]:
    """Yield the ranked table in pieces."""
    with partitioned(view, job.settings) as parts:
        results = parts.each(partial(_rank, job=job, folder=parts.folder), "Ranking")
        parts.pooled.clear()
        if not any(rows for _, rows, _ in results):
            frequent = any(frequent for _, _, frequent in results)
            warn("candidates.no-rows", cause=why_empty(view, job.settings, frequent=frequent))
        yield from merged(view, job, [run for runs, _, _ in results for run in runs])


@dataclass(frozen=True)
class Partitions:
    """A corpus's pooled rows: one partition in memory, or several on disk."""

    view: CorpusView
    settings: Settings
    pooled: list[Pooled | Path]
    folder: Folder

    def each(self, task: Callable[..., Result], stage: str, *arguments: Sequence[Any]) -> list[Result]:
        """Call the task with each partition's listed rows of each length, and its item of each of the `arguments`."""
        saved = [each for each in self.pooled if isinstance(each, Path)]
        run = partial(_filter_and_run, self.view.handle(), self.settings, saved, task)
        return [*self.view.executor.spread(run, list(zip(self.pooled, *arguments, strict=True)), stage)]


@contextmanager
def partitioned(view: CorpusView, settings: Settings) -> Iterator[Partitions]:
    """Count and pool. What is too large for memory, or runs on a cluster, is partitioned."""
    executor, spans = view.executor, [(0.0, 1.0)]
    with ExitStack() as stack:
        folder: Folder = cache(lambda: stack.enter_context(closing(TempFolder(executor.temp_dir))).path)
        if executor.cluster:
            tasks = _TASKS_PER_THREAD * executor.cluster.threads if view.vocabulary.total else 1
            spans = list(pairwise(np.linspace(0, 1, tasks + 1).tolist()))
            folder = partial(Path, folder())
        parts = executor.spread(partial(_count_and_pool, view.handle(), settings, folder), spans, "Counting")
        yield Partitions(view, settings, [*chain(*parts)], folder)


def _count_and_pool(open_: Open, settings: Settings, folder: Folder, span: tuple[float, float]) -> list[Pooled | Path]:
    view, parts = open_(), list[Pooled | Path]()
    for counted in count_partitions(view, settings, span):
        pooled = pool(view, settings, counted)
        alone = counted.starts is None and span == (0, 1)
        parts.append(pooled if alone else partitions.save(pooled, settings.n[0], folder()))
        del counted, pooled
    return parts


def _filter_and_run(
    open_: Open, settings: Settings, saved: list[Path], task: Callable[..., Result], item: tuple[Any, ...]
) -> Result:
    view, (part, *arguments) = open_(), item
    pooled = partitions.load(part) if isinstance(part, Path) else part
    view.executor.make_room(pooled.counted.size * BYTES_PER_NGRAM)
    corpus_rows = partial(partitions.load_rows, saved) if saved else None
    return task([listed(rows) for rows in all_rows(view, settings, pooled, corpus_rows)], *arguments)


def _rank(lengths: list[Candidates], *, job: Job, folder: Folder) -> tuple[list[Run], int, bool]:
    """Score and describe one partition. Also gives its number of rows, and whether any was frequent enough."""
    view, pooled = lengths[0].view, lengths[0].pooled
    size = sum(map(len, lengths))
    view.executor.progress("Scoring", 0, 0)
    view.executor.make_room(size * BYTES_PER_CELL * len(job.columns))
    scored = leading(list(zip(lengths, score_rows(job.measures, lengths), strict=True)), job.top)
    return sorted_runs(view, job, scored, folder), size, size > 0 or any_frequent(pooled, job.settings)


def score(phrases: Phrases, job: Job) -> pl.DataFrame:
    """Look typed phrases up, then score and describe them."""
    within = candidates(phrases.view, job.settings) if needs_other_rows(job.measures, job.settings.lengths) else ()
    return score_phrases(phrases, job, look_up(phrases, job.settings, within))
