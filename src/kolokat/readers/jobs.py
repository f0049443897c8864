"""One file's way to its documents: opened, unpacked, matched to a format, and parsed here or in another process."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import partial
from itertools import accumulate, islice
from typing import Any, NamedTuple

from kolokat.errors import InputError
from kolokat.readers import archives
from kolokat.readers.document import Document, Text
from kolokat.readers.format import FOREIGN, HEAD, File, Format, NoText, by_content, by_suffix
from kolokat.readers.options import Options
from kolokat.readers.sources import Source, is_wanted, printable

# Starting processes takes about this many seconds, so they start only once as much has gone into slow formats,
_POOL_AFTER = 0.4
# or for a file of this size that is not the only one.
_LARGE = 1 << 20
# A file of this size or more is streamed, if its format allows, in blocks of this size.
BLOCK = 8 << 20
_JOINED = 16 << 20
_PREVIEW = 1 << 18
_PREVIEW_ROWS = 5000
_WAITING_BYTES = 256 << 20


class Outcome(NamedTuple):
    suffix: str = ""
    documents: list[Document] | None = None
    warnings: Iterable[object] = ()
    error: InputError | None = None
    passed_over: bool = False
    # Bytes of input that are done with.
    size: int = 0
    # Whether it is one of several that a streamed file gives.
    streamed: bool = False
    # What was given of that file before the error.
    kept: str = ""


class Job(NamedTuple):
    format: Format
    file: File
    suffix: str

    def run(self) -> Outcome:
        try:
            documents = self.format.read(self.file)
            most = _PREVIEW_ROWS if self.file.options.preview and self.file.more else None
            return Outcome(self.suffix, list(islice(documents, most)), self.file.warnings)
        except InputError as error:
            return self._failed(error)

    def stream(self) -> Iterator[Outcome]:
        kept, unit = 0, ""
        try:
            for document in self.format.read(self.file):
                warnings, self.file.warnings = self.file.warnings, []
                yield Outcome(self.suffix, [document], warnings, streamed=True)
                if not isinstance(document, Text):
                    kept, unit = kept + len(document.table), "tokens"
                elif document.name == self.file.name:
                    kept, unit = kept + len(document.utf8), "bytes of text"
                else:
                    kept, unit = kept + 1, "documents"
            yield Outcome(self.suffix, [], self.file.warnings)
        except (InputError, OSError) as error:
            failure = error if isinstance(error, InputError) else _unreadable(self.file.name, error)
            yield Outcome(error=failure, kept=f"{kept:,} {unit}") if unit else self._failed(failure)

    def _failed(self, error: InputError) -> Outcome:
        if not self.file.named and (isinstance(error, NoText) or not self.suffix):
            return Outcome(self.suffix, passed_over=True)
        return Outcome(self.suffix, error=error)


def jobs_of(source: Source, options: Options) -> Iterator[Job | Outcome]:
    """A job for each file in `source`; or, where there is nothing to parse, the outcome.

    A streamed file is parsed here, while it is open, and gives an outcome for each piece.
    """
    done = 0
    try:
        with source.open() as stream:
            suffix = source.suffix
            if source.named and suffix not in (*by_suffix(), *archives.SUFFIXES, *FOREIGN):
                head = stream.read(HEAD)
                stream.seek(0)
                suffix = archives.packing_of(head) if by_content(head).by_line else ""  # DOCX is a zip too
            members: Iterable[archives.Member | InputError]
            if suffix in archives.SUFFIXES:
                members = archives.unpack(source.name, suffix, stream)
            else:
                members = [archives.Member(source.name, suffix, stream.read, False, source.size)]
            for member in members:
                try:
                    if isinstance(member, InputError):
                        raise member
                    job = _job(member, source.named and not member.listed, options)
                except InputError as error:
                    job = Outcome(error=error)
                if isinstance(job, Outcome) or job.file.more is None or options.preview:
                    yield job
                    continue
                for outcome in job.stream():
                    yield outcome
                    if outcome.streamed and (reached := min(stream.tell(), source.size)) > done:
                        yield Outcome(size=reached - done)
                        done = reached
    except InputError as error:
        yield Outcome(error=error)
    except OSError as error:
        yield Outcome(error=_unreadable(source.name, error))
    if source.size > done:
        yield Outcome(size=source.size - done)


def _unreadable(name: str, error: OSError) -> InputError:
    return InputError(f"{name}: cannot be read ({error.strerror or error}); check the disk or share")


def _job(member: archives.Member, named: bool, options: Options) -> Job | Outcome:
    name, suffix = printable(member.name), member.suffix
    if not named and not is_wanted(suffix):
        return Outcome(suffix, passed_over=True)
    if suffix in FOREIGN:
        raise InputError(f"{name}: {suffix} files cannot be read; save it as DOCX, PDF or text, or pack it as zip")
    format = by_suffix().get(suffix)
    head = b"" if format else member.read(HEAD)
    format = format or by_content(head)
    if not named and format.by_line and bytes(8) in head:  # a program, say, which may be huge
        return Outcome(suffix, passed_over=True)
    if options.preview and format.by_line:
        data = head + member.read(_PREVIEW)
        if len(data) >= _PREVIEW and 0 not in data:  # UTF-16 is cut well as it is
            data = data[: data.rfind(b"\n") + 1 or data.rfind(b" ") + 1]
    elif format.streams and (member.size is None or member.size >= BLOCK):
        data = head + member.read(BLOCK)
        if len(data) >= BLOCK:
            return Job(format, File(name, data, options, named, more=iter(partial(member.read, BLOCK), b"")), suffix)
    else:
        data = head + member.read(-1)
    return Job(format, File(name, data, options, named), suffix)


def join_small(jobs: Iterable[Job | Outcome]) -> Iterator[Job | Outcome]:
    """Read each run of small files that have one layout as one file."""
    run: list[tuple[Job, bytes]] = []
    run_layout: object = None
    size = 0
    for job in jobs:
        if isinstance(job, Outcome) and (job.size or job.passed_over):  # their place in the order does not matter
            yield job
            continue
        layout, utf8 = None, b""
        if isinstance(job, Job) and job.format.layout and len(job.file.data) < _LARGE:
            with suppress(InputError):
                utf8 = job.file.utf8().removesuffix(b"\n") + b"\n"
                # Lines that end in a bare CR could not be counted.
                layout = None if utf8.count(b"\n") == 1 else (job.format, job.format.layout(utf8))
        if run and (layout != run_layout or size > _JOINED):
            yield from _run_joined(run)
            run, size = [], 0
        if layout and isinstance(job, Job):
            run.append((job, utf8))
            run_layout, size = layout, size + len(utf8)
        else:
            yield job
    yield from _run_joined(run)


def _run_joined(run: list[tuple[Job, bytes]]) -> Iterator[Job | Outcome]:
    if len(run) > 1:
        first = run[0][0]
        lines = accumulate((utf8.count(b"\n") for _, utf8 in run), initial=1)
        parts = [(job.file.name, line) for (job, _), line in zip(run, lines, strict=False)]
        data = b"".join(utf8 for _, utf8 in run)
        outcome = first._replace(file=File(first.file.name, data, Options(encoding="utf-8"), parts=parts)).run()
        if not outcome.error:
            yield outcome
            return
    # One by one, an error names its own file and line.
    yield from (job for job, _ in run)


def run_all(jobs: Iterable[Job | Outcome], *, workers: int, several: bool) -> Generator[Outcome, None, None]:
    """The outcomes, in the order of the jobs. `several` says that more than one job is to be expected."""
    pool: Any = None
    waiting: deque[tuple[Job | Outcome, Future[Outcome] | None]] = deque()
    spent = 0.0
    held = 0
    try:
        for job in jobs:
            future = None
            if isinstance(job, Job):
                large = several and len(job.file.data) > _LARGE
                if job.format.slow and workers > 1 and (pool or large or spent > _POOL_AFTER):
                    pool = pool or _start_pool(workers)
                    future = pool.submit(job.run)
                    held += len(job.file.data)
                elif not waiting:
                    start = time.perf_counter()
                    slow = job.format.slow
                    job = job.run()
                    spent += slow * (time.perf_counter() - start)
                else:
                    held += len(job.file.data)
            if not waiting and isinstance(job, Outcome):
                yield job
                continue
            waiting.append((job, future))
            streamed = isinstance(job, Outcome) and job.streamed
            # Enough wait that one long document does not leave the other workers idle.
            while waiting and (
                streamed or len(waiting) > 32 * workers or held > _WAITING_BYTES or _is_ready(waiting[0][1])
            ):
                first, future = waiting.popleft()
                held -= len(first.file.data) if isinstance(first, Job) else 0
                yield _finish(first, future)
        while waiting:
            yield _finish(*waiting.popleft())
    except BrokenExecutor:
        raise InputError("a reader crashed or ran out of memory; use --workers 1 to read one file at a time") from None
    finally:
        if pool:
            pool.shutdown(kill_workers=True)


def _start_pool(workers: int) -> Any:
    # Unlike multiprocessing, loky neither forks a process that has threads nor runs the user's script again.
    import signal

    from loky import ProcessPoolExecutor

    # Ctrl-C is for the main process, which ends the workers quietly.
    return ProcessPoolExecutor(workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))


def _is_ready(future: Future[Outcome] | None) -> bool:
    return future is None or future.done()


def _finish(job: Job | Outcome, future: Future[Outcome] | None) -> Outcome:
    if future:
        return future.result()
    return job.run() if isinstance(job, Job) else job
