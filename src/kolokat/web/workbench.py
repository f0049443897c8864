"""Hold an open project: index its documents in the background, and keep the review that the pages work on."""

import json
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl
from xxhash import xxh3_128_hexdigest

from kolokat.api.corpus import Corpus
from kolokat.api.reading import index, read
from kolokat.corpus.manifest import is_index
from kolokat.errors import InputError, KolokatError
from kolokat.evaluation.scoring import Evaluation
from kolokat.messages import LANGUAGES, Message, noting
from kolokat.ranking.learning import MEASURES
from kolokat.tables.atomic import atomic_write
from kolokat.termbase.studies import Studies
from kolokat.version import __version__
from kolokat.web.project import Project
from kolokat.web.review import Review
from kolokat.web.tasks import Task
from kolokat.web.wording import PageWording

MAX_NOTES = 500


class StaleError(KolokatError):
    """The list that a page shows is no longer the current one."""


class Workbench:
    def __init__(self, project: Project, running: Mapping[str, Any] | None = None) -> None:
        """`running` holds the options of `kolokat.read` that change no result, such as `workers`."""
        self.project, self.termbase, self._running = project, project.termbase, dict(running or {})
        self.studies = Studies(self.termbase)
        self.loading, self.evolving, self.halt = Task(), Task(), threading.Event()
        # The study whose measure is being evolved, or was last.
        self.evolving_study: int | None = None
        # The last evaluation and its warnings, by its study and what it was based on.
        self.evaluations: dict[tuple[int, str], tuple[Evaluation, list[Message]]] = {}
        # Samples and evaluations each take a pass over the corpus, and Matplotlib's style is global.
        self._studying = threading.Lock()
        self.review: Review | None = None
        self._prefixes = [*project.prefixes()]

    def current(self, review_id: str | None = None) -> Review:
        """Return the review, up to date with the termbase. Given an id, refuse if the review is another."""
        review = self.review
        if review is None or review_id not in (None, review.id):
            raise StaleError("web.stale")
        review.catch_up()
        return review

    @contextmanager
    def studying(self) -> Iterator[None]:
        """Run one sample or evaluation at a time. Its progress is reported as that of loading."""
        with self._studying:
            self.loading.progress("", 0, 0)
            yield

    def shown(self, text: str) -> str:
        """Take the server's folders off the paths in a text."""
        return re.sub(rf"(?<![\w./\\-])({'|'.join(map(re.escape, self._prefixes))})", "", text)

    def wording(self, language: str) -> PageWording:
        return PageWording(language, self.shown)

    def worded(self, messages: Sequence[Message]) -> dict[str, list[str]]:
        """Word messages in every language, for storing."""
        return {each: list(map(self.wording(each).word, messages[:MAX_NOTES])) for each in LANGUAGES}

    def reload(self) -> None:
        """Rebuild the list in the background. The earlier one stays in use until then."""
        self.loading.start(self._load)

    def _load(self) -> None:
        project = self.project
        known = {*self._prefixes, *project.prefixes(), *self.termbase.setting("indexed", {}).get("prefixes", [])}
        self._prefixes = sorted(known, key=len, reverse=True)
        if not project.inputs():
            self.review = None
            self.termbase.remember("indexed", {})
            return
        corpus, stamp = self._corpus()
        options = project.options("rows")
        # The list is kept, so that coming back to a large project is quick.
        path = project.private / f"rows-{_digest(stamp, options, list(map(str, MEASURES)))}.arrow"
        table = kept = _kept(path)
        if table is None:
            with noting():
                table = corpus.extract(measure=MEASURES, **options)
        self.termbase.set_lang(corpus.lang)
        self.loading.progress("Ordering", 0, 0)
        review = Review(corpus, table, options, self.termbase)
        review.learn()
        self.review = review
        review.warm_soon()
        if kept is None:
            _keep(table, path)

    def _corpus(self) -> tuple[Corpus, str]:
        """Open the index, and return it with its stamp. It is rebuilt if it is out of date and no source is missing."""
        project, inputs, indexed = self.project, self.project.inputs(), self.termbase.setting("indexed", {})
        options: dict[str, Any] = self._running | {"progress": self.loading.progress}
        if is_index(inputs[0]):
            return read(inputs[0], **project.options("reading"), **options), _digest(project.stamp())
        away = not all(path.exists() for path in inputs)
        stamp = indexed["stamp"] if away and indexed else _digest(project.stamp())
        if stamp == indexed.get("stamp") and (away or "warnings" in indexed):
            with suppress(InputError):
                return read(project.index, **options), stamp
        options |= project.options("reading") | {"skip_unreadable": True}
        done = ""
        with noting() as warnings:
            try:
                corpus, done = index(*inputs, output=project.index, **options), stamp
            finally:
                indexed = {"stamp": done, "warnings": self.worded(warnings), "prefixes": self._prefixes}
                self.termbase.remember("indexed", indexed)
        return corpus, stamp


def _kept(path: Path) -> pl.DataFrame | None:
    with suppress(OSError, pl.exceptions.PolarsError):
        return pl.read_ipc(path.read_bytes())
    return None


def _keep(table: pl.DataFrame, path: Path) -> None:
    for earlier in path.parent.glob("rows-*.arrow"):
        earlier.unlink()
    with suppress(KolokatError), atomic_write(path) as stream:
        table.write_ipc(stream, compression="lz4")


def _digest(*parts: object) -> str:
    return xxh3_128_hexdigest(json.dumps([__version__, *parts], sort_keys=True).encode())
