"""From users' documents to a corpus."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import polars as pl

from kolokat.api.base import StrPath, word_list
from kolokat.api.corpus import Corpus
from kolokat.corpus.building import build
from kolokat.corpus.store import Store
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.errors import UsageError
from kolokat.executor import Executor, Progress, release_memory
from kolokat.language import registry
from kolokat.language.profile import Profile
from kolokat.language.readings import Lexicon
from kolokat.readers import inputs
from kolokat.readers.document import Document

log = logging.getLogger("kolokat")


def read(
    *sources: StrPath | Iterable[Any],
    texts: str | Iterable[Any] | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    lexicon: StrPath | pl.DataFrame | None = None,
    stop_words: StrPath | Iterable[str] = (),
    line_breaks: bool = False,
    column: str | None = None,
    tagger: str | None = None,
    skip_unreadable: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Corpus:
    """Read files and folders, or one collection of documents: strings, token lists, a data-frame column or spaCy's.

    A string on its own is a path; `texts` never is. `lang` and `encoding` are detected unless they are given.
    `lexicon` takes the place of the language's readings, and `stop_words` adds to its stop words.
    `column` names the text in tables. `tagger` is a spaCy pipeline that gives each token its reading.
    """
    executor = Executor(workers, progress)
    paths, texts = _paths_or_texts(sources, texts)
    documents: Iterable[Document]
    if texts is not None:
        from kolokat.readers.memory import documents_of

        held = documents = list(documents_of(texts, column=column))
        profile = language_of(lang, lambda: inputs.sample_of(held))
    else:
        files = inputs.find(paths)
        profile = language_of(lang, lambda: inputs.sample(files, encoding=encoding, column=column))
        documents = inputs.read(
            files,
            encoding=encoding,
            code_pages=profile.code_pages,
            column=column,
            skip_unreadable=skip_unreadable,
            workers=workers,
            progress=_reporter(executor.progress, files.size),
        )
    make_lexicon, stop_list = lexicon_for(profile, lexicon), word_list(stop_words, profile)
    if tagger is not None:
        from kolokat.readers.tagger import tag

        documents = tag(documents, model=tagger)
    contents = build(documents, profile, executor, line_breaks=line_breaks)
    release_memory()
    vocabulary = Vocabulary(contents.types, profile, make_lexicon, stop_list)
    settings = {"lang": profile.code, "line_breaks": line_breaks, "tagger": tagger}
    return Corpus(Store(contents.documents, vocabulary, contents.shards, executor, settings))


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


def lexicon_for(profile: Profile, source: StrPath | pl.DataFrame | None) -> Callable[[], Lexicon]:
    """A user's lexicon is checked at once; a built-in one loads only if it is needed."""
    if source is None:
        return profile.lexicon
    from kolokat.language.lexicon_file import load_lexicon

    lexicon = load_lexicon(source, profile)
    return lambda: lexicon


def _paths_or_texts(sources: Sequence[Any], texts: Any) -> tuple[Sequence[StrPath], Any]:
    if texts is not None:
        if sources:
            raise UsageError("read: got both sources and texts; give one of them")
        return (), [texts] if isinstance(texts, str) else texts
    if all(isinstance(source, str | os.PathLike) for source in sources):
        return sources, None
    if len(sources) > 1:
        raise UsageError("read: got a collection beside other sources; give paths, or one collection")
    source = sources[0]
    if isinstance(source, pl.Series) or hasattr(source, "shape") or not isinstance(source, Iterable):
        return (), source
    items = list(source)
    if items and all(isinstance(item, os.PathLike) for item in items):
        return items, None
    # Reading them would let a text open a file, and not reading them would count the names as words.
    if items and all(isinstance(item, str) and os.path.isfile(item) for item in items):  # noqa: PTH113
        raise UsageError("read: these strings name files; use read(*paths) for files, or read(texts=...) for text")
    return (), items


def _reporter(progress: Progress, total: int) -> Callable[[int], None]:
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress("Reading", done, total)

    return advance
