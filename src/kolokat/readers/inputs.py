"""From files, folders and standard input to documents: `find`, then `sample` and `read`."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from kolokat.errors import InputError, several
from kolokat.readers.document import Document, Text, Tokens
from kolokat.readers.format import FOREIGN, by_suffix
from kolokat.readers.jobs import Job, Outcome, jobs_of, join_small, run_all
from kolokat.readers.options import Options
from kolokat.readers.sources import Sources, find, nothing_to_read, tally
from kolokat.runtime.executor import cores
from kolokat.tables.decoding import check_encoding

__all__ = ["Sources", "find", "read", "sample", "sample_of"]

log = logging.getLogger("kolokat")
T = TypeVar("T")

_SAMPLE = 48_000
_SLICES = 48
_SLOW_SAMPLES = 6


def read(
    sources: Sources,
    *,
    encoding: str | None = None,
    code_pages: Sequence[str] = (),
    column: str | None = None,
    skip_unreadable: bool = False,
    workers: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> Iterator[Document]:
    """Every document, in a fixed order, under a name of its own. `progress` gets the bytes done since its last call."""
    check_encoding(encoding)
    options = Options(encoding=encoding, code_pages=tuple(code_pages), column=column)
    outcomes = run_all(join_small(_jobs(sources, options)), workers=workers or cores(), several=len(sources.files) > 1)
    return _documents(sources, outcomes, skip_unreadable, progress)


def sample(sources: Sources, *, encoding: str | None = None, column: str | None = None) -> str:
    """Some tens of kB of text from all over `sources`. What cannot be read is left for `read` to report."""
    check_encoding(encoding)
    options = Options(encoding=encoding, column=column, preview=True)
    files = _spread(sources.files, _SLICES)
    quick = [file for file in files if (format := by_suffix().get(file.suffix)) and format.by_line]
    others = _spread([file for file in files if file not in quick], _SLOW_SAMPLES)
    # In proportion, so that a few files of one format do not speak for the corpus.
    chosen = others + (
        _spread(quick, max(len(quick) * len(others) // (len(files) - len(quick)), 1)) if others else quick
    )
    documents: list[Document] = []
    for source in chosen:
        jobs = (job for job in jobs_of(source, options) if isinstance(job, Job))
        for job in islice(jobs, max(_SLOW_SAMPLES // len(chosen), 1)):
            documents += _spread(job.run().documents or [], _SLICES)
    return sample_of(documents)


def sample_of(documents: Sequence[Document]) -> str:
    """Some tens of kB of text from all over `documents`."""
    chosen = _spread(documents, 10 * _SLICES)
    share, slices = _SAMPLE // max(len(chosen), 1), max(_SLICES // max(len(chosen), 1), 1)
    parts = []
    for document in chosen:
        if isinstance(document, Text):
            text = document.utf8
        else:
            tokens = document.table.head(_SAMPLE)
            text = (tokens["form"] + tokens["after"]).str.join().item().encode()
        if len(text) <= share:
            parts.append(text)
            continue
        # Books open and close with matter in other languages, so the slices keep off the ends.
        size = share // slices
        for start in ((2 * place + 1) * len(text) // (2 * slices) - size // 2 for place in range(slices)):
            parts.append(text[start : start + size])
    return b"\n\n".join(parts).decode(errors="ignore")


def _spread(items: Sequence[T], most: int) -> list[T]:
    return list(items) if len(items) <= most else [items[place * len(items) // most] for place in range(most)]


def _jobs(sources: Sources, options: Options) -> Iterator[Job | Outcome]:
    for source in sources.files:
        yield from jobs_of(source, options)


def _documents(
    sources: Sources,
    outcomes: Generator[Outcome, None, None],
    skip_unreadable: bool,
    progress: Callable[[int], None] | None,
) -> Iterator[Document]:
    passed_over = sources.passed_over.copy()
    names: dict[str, int] = {}
    last = ""
    skipped = 0
    readable = False
    with closing(outcomes):
        for outcome in outcomes:
            if outcome.size:
                if progress:
                    progress(outcome.size)
            elif outcome.error:
                if not skip_unreadable:
                    raise _failure(outcome.error, outcomes, sources)
                if outcome.kept:
                    log.warning("kept the first %s, and skipped the rest, of %s", outcome.kept, outcome.error)
                else:
                    log.warning("skipped %s", outcome.error)
                skipped += 1
            elif outcome.passed_over:
                passed_over[outcome.suffix] += 1
            elif outcome.documents is not None:
                readable = True
                for warning in outcome.warnings:
                    log.warning("%s", warning)
                for document in outcome.documents:
                    document = _distinct(document, names, last)
                    last = document.name if isinstance(document, Text) else document.names[-1]
                    yield document
    if sources.whole and passed_over and not readable and not skipped:
        raise nothing_to_read(sources.files[0].name, passed_over)
    _report(passed_over)


def _failure(first: InputError, rest: Iterator[Outcome], sources: Sources) -> InputError:
    """The error, with any others that a moment's further reading finds, so that the user can mend them at once."""
    errors = [first]
    deadline = time.monotonic() + 2
    for outcome in rest:
        if outcome.error:
            errors.append(outcome.error)
        if len(errors) == 5 or time.monotonic() > deadline:
            break
    alone = len(sources.files) == 1 and str(first).startswith(f"{sources.files[0].name}:")
    hint = "" if alone else " (--skip-unreadable reads the other files)"
    return InputError(". ".join(map(str, errors)) + hint)


def _report(passed_over: Counter[str]) -> None:
    foreign = Counter({suffix: count for suffix, count in passed_over.items() if suffix in FOREIGN})
    if foreign:
        log.warning("passed over files in formats that cannot be read (%s); save them as DOCX or PDF", tally(foreign))
    if others := passed_over - foreign:
        files = several(others.total(), "file")
        tables = any(by_suffix().get(suffix) is by_suffix().get(".csv") for suffix in others)
        hint = "; to read a table, name its text column with --column" if tables else ""
        log.info("passed over %s of no text type (%s)%s", files, tally(others), hint)


def _distinct(document: Document, seen: dict[str, int], last: str) -> Document:
    """An archive may hold a name twice, and a corpus file an id. A document that goes on keeps the `last` name."""

    def rename(name: str) -> str:
        seen[name] = count = seen.get(name, 0) + 1
        return name if count == 1 else rename(f"{name} ({count})")

    if isinstance(document, Tokens):
        names = [*[last][: document.continues], *map(rename, document.names[document.continues :])]
        return replace(document, names=names)
    name = last if document.continues else rename(document.name)
    return document if name is document.name else replace(document, name=name)
