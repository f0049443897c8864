"""What a caller gives to read: paths or a collection, in a language."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from typing import Any

import polars as pl

from kolokat.api.base import StrPath
from kolokat.corpus.index_writer import Portion
from kolokat.errors import UsageError
from kolokat.language import registry
from kolokat.language.profile import Profile
from kolokat.readers import inputs
from kolokat.readers.account import FileRecord
from kolokat.readers.document import Document, Text
from kolokat.readers.sources import Sources
from kolokat.runtime.executor import Executor

log = logging.getLogger("kolokat")

# The bytes of input that one task on a cluster reads.
PORTION_BYTES = 1 << 26


@dataclass(frozen=True, kw_only=True)
class Reader:
    """Gives the documents, when called."""

    source: Sources | list[Document]
    encoding: str | None
    column: str | None
    skip_unreadable: bool
    tagger: str | None = None
    code_pages: Sequence[str] = ()

    @property
    def size(self) -> int:
        """The bytes of text, or 0 where they are not known before reading."""
        if isinstance(self.source, list):
            return sum(len(document.utf8) for document in self.source if isinstance(document, Text))
        return self.source.size if all(file.suffix == ".txt" for file in self.source.files) else 0

    def sample(self) -> str:
        if isinstance(self.source, list):
            return inputs.sample_of(self.source)
        return inputs.sample(self.source, encoding=self.encoding, column=self.column)

    def __call__(self, executor: Executor) -> Iterable[Document | FileRecord]:
        documents = self.source if isinstance(self.source, list) else self._read(self.source, executor)
        if self.tagger is None:
            return documents
        from kolokat.readers.tagger import tag

        return tag(documents, model=self.tagger)

    def _read(self, files: Sources, executor: Executor) -> Iterable[Document]:
        done, total = 0, files.size

        def advance(size: int) -> None:
            nonlocal done
            done += size
            executor.progress("Reading", done, total)

        return inputs.read(
            files,
            encoding=self.encoding,
            code_pages=self.code_pages,
            column=self.column,
            skip_unreadable=self.skip_unreadable,
            workers=executor.workers,
            progress=advance,
        )

    def numbered(self, first: int) -> "Reader":
        """Documents without names of their own are told from those of an index by numbering on from them."""
        if not isinstance(self.source, list):
            files = [
                file._replace(name=f"stdin {first}") if file.name == "stdin" and file.data is not None else file
                for file in self.source.files
            ]
            return replace(self, source=replace(self.source, files=files))
        numbers = map(str, count(first))
        documents = [
            replace(each, name=next(numbers))
            if isinstance(each, Text)
            else replace(each, names=[*islice(numbers, len(each.names))])
            for each in self.source
        ]
        return replace(self, source=documents)

    def portions(self, executor: Executor) -> list[Portion]:
        """Itself, or for a cluster several readers that give the same documents between them."""
        if executor.cluster is None or isinstance(self.source, list):
            return [self]
        most = min(PORTION_BYTES, self.source.size // (2 * executor.cluster.threads))
        return [replace(self, source=part) for part in self.source.split(most)]


def language_of(lang: str | None, sample: Callable[[], str]) -> Profile:
    """The language that was named, or else that of the sample."""
    if lang is not None:
        return registry.profile(lang)
    from kolokat.language.detection import detect

    code = detect(sample())
    if code is None:
        log.warning("the language is unclear, so no built-in lexicon is used; name it with --lang")
        return registry.profile("none")
    profile = registry.profile(code)
    log.info("language: %s (%s)", profile.name, profile.code)
    return profile


def paths_or_texts(sources: Sequence[Any], texts: Any) -> tuple[Sequence[StrPath], Any]:
    if texts is not None:
        if sources:
            raise UsageError("read: got both sources and texts; give one of them")
        return (), [texts] if isinstance(texts, str) else texts
    if all(isinstance(source, str | os.PathLike) for source in sources):
        return sources, None
    if len(sources) > 1:
        raise UsageError("read: got a collection beside other sources; give paths, or one collection")
    source = sources[0]
    if isinstance(source, pl.Series | Mapping) or hasattr(source, "shape") or not isinstance(source, Iterable):
        return (), source
    items = list(source)
    if items and all(isinstance(item, os.PathLike) for item in items):
        return items, None
    # Reading them would let a text open a file, and not reading them would count the names as words.
    if items and all(isinstance(item, str) and os.path.isfile(item) for item in items):  # noqa: PTH113
        raise UsageError("read: these strings name files; use read(*paths) for files, or read(texts=...) for text")
    return (), items
