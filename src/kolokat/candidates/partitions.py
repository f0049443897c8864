"""An extraction that is too large for memory, as several that share out the first words.

All that is pooled into one row starts with one group, so the rounds need nothing of each other but their hosts.
"""

import pickle
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from kolokat.candidates.extraction import Extraction
from kolokat.candidates.nesting import ContainingPhrases
from kolokat.candidates.settings import Settings
from kolokat.corpus.matching import Matching
from kolokat.corpus.view import CorpusView
from kolokat.counting.ngrams import TooMany
from kolokat.errors import InputError
from kolokat.patterns.filters import filter_for
from kolokat.runtime import memory
from kolokat.runtime.arrays import Ints, concat, sum_by
from kolokat.runtime.paths import TempFolder, disk_errors

Result = TypeVar("Result")
Task = Callable[[Extraction, Callable[[], Path]], Result]

# What a round takes: while counting, for each token that can start a row; later, for each n-gram that it kept.
BYTES_A_START = 24
BYTES_AN_NGRAM = 210
# The tables over words that scoring and describing will make.
BYTES_A_FORM = 200
# A corpus this small fits in any budget.
SMALL = 100_000
_TASKS_A_THREAD = 2


def in_rounds(view: CorpusView, settings: Settings, span: tuple[float, float] = (0, 1)) -> Iterator[Extraction]:
    """The extractions for a span of the first words, each as large as fits. Let go of one before drawing the next."""
    if view.vocabulary.total <= SMALL and span == (0, 1):
        yield Extraction(view, settings)
        return
    rank, reached = _order(view, settings)
    start, end = (len(reached) - 1 if at == 1 else int(np.searchsorted(reached, at * reached[-1])) for at in span)
    room = view.executor.room(int(reached[end] - reached[start]) * BYTES_AN_NGRAM)
    room = max(room - BYTES_A_FORM * len(view.vocabulary.forms), room // 2)
    most = size = max(1, room // BYTES_A_START)
    while start < end:
        # Even rounds, so that the last is no mere rest.
        left = int(reached[end] - reached[start])
        aim = reached[start] + -(-left // max(1, -(-left // size)))
        stop = min(end, max(start + 1, int(np.searchsorted(reached, aim, side="right")) - 1))
        starts = None if stop - start == len(reached) - 1 else (start <= rank) & (rank < stop)
        tokens, ngrams = int(reached[stop] - reached[start]), max(1, room // BYTES_AN_NGRAM)
        # One group cannot be split, so it takes what it needs.
        divisible = np.count_nonzero(np.diff(reached[start : stop + 1])) > 1
        try:
            extraction = Extraction(view, settings, starts=starts, room=ngrams if divisible else None)
        except TooMany as error:
            size = max(1, int(tokens * error.fitting))
            continue
        start, size = stop, max(1, min(most, int(0.9 * tokens * ngrams / max(_kept(extraction), 1))))
        yield extraction
        del extraction
        if start < end:
            memory.release()


def _kept(extraction: Extraction) -> int:
    return sum(len(level) for n, level in extraction.spellings.items() if n > 1)


def _order(view: CorpusView, settings: Settings) -> tuple[Ints, Ints]:
    """Shuffle the groups, so that rounds are alike: each spelling's rank, and the starting tokens before each rank."""
    groups, counts = (
        Matching.of(view, settings.match).group_of_spelling,
        view.vocabulary.spellings["count"].to_numpy(),
    )
    if filter_ := filter_for(view, settings.match, settings.filter, settings.pattern):
        counts = counts * (filter_.prefilter.roles & np.uint64(filter_.prefilter.first) != 0)
    size = len(view.vocabulary.forms)
    rank = np.random.RandomState(0).permutation(size).astype(np.int32).take(groups)
    return rank, concat(0, np.cumsum(sum_by(rank, counts, size)))


@contextmanager
def each_round(view: CorpusView, settings: Settings, task: Task[Result]) -> Iterator[list[Result]]:
    """The task's result for each round, once that has met the hosts of all.

    The task can also ask for a folder for bulky results, which lasts as long as the context.
    """
    executor, handle, rounds = view.executor, view.handle(), []
    with ExitStack() as stack:

        @cache
        def folder() -> Path:
            return stack.enter_context(closing(TempFolder(executor.temp_dir))).path

        if executor.cluster and view.vocabulary.total:
            spans = list(pairwise(np.linspace(0, 1, _TASKS_A_THREAD * executor.cluster.threads + 1).tolist()))
            for paths in executor.spread(partial(_count_span, handle, settings, folder()), spans, "Counting"):
                rounds += paths
        else:
            for extraction in in_rounds(view, settings):
                if extraction.complete:
                    executor.make_room(_kept(extraction) * BYTES_AN_NGRAM)
                    results = [task(extraction, folder)]
                else:
                    rounds.append(_set_aside(extraction, folder()))
                del extraction
        if rounds:
            results = list(executor.spread(partial(_finish, handle, rounds, task), rounds, "Ranking"))
            memory.release()
        yield results


def _count_span(
    view: Callable[[], CorpusView], settings: Settings, folder: Path, span: tuple[float, float]
) -> list[Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: a worker cannot see this folder; name one that all share with --temp-dir")
    return list(map(partial(_set_aside, folder=folder), in_rounds(view(), settings, span)))


def _set_aside(extraction: Extraction, folder: Path) -> Path:
    """The folder is this run's alone, so what is pickled there can be trusted."""
    path = folder / secrets.token_hex(8)
    with disk_errors(folder):
        with path.open("wb") as stream:
            pickle.dump(extraction, stream, protocol=5)
        with path.with_suffix(".hosts").open("wb") as stream:
            for hosts in extraction.hosts():
                pickle.dump(hosts, stream, protocol=5)
    return path


def _unpickled(path: Path) -> Iterator[Any]:
    with path.open("rb") as stream:
        while stream.peek(1):
            yield pickle.load(stream)


def _hosts(rounds: Sequence[Path]) -> Iterator[ContainingPhrases]:
    for path in rounds:
        yield from _unpickled(path.with_suffix(".hosts"))


def _finish(view: Callable[[], CorpusView], rounds: list[Path], task: Task[Result], path: Path) -> Result:
    memory.release()
    (extraction,) = _unpickled(path)
    extraction.attach(view(), hosts=partial(_hosts, rounds))
    return task(extraction, lambda: path.parent)
