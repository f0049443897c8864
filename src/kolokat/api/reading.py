"""From users' documents, or an index of them, to a corpus."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict, Unpack

import polars as pl

from kolokat.api.base import StrPath, stop_list
from kolokat.api.corpus import Corpus
from kolokat.api.sources import Reader, language_of, paths_or_texts
from kolokat.corpus.building import build
from kolokat.corpus.index_reader import IndexReader
from kolokat.corpus.index_writer import write_index
from kolokat.corpus.manifest import SUFFIX, is_index, read_manifest
from kolokat.corpus.view import CorpusView
from kolokat.corpus.vocabulary import BYTES_PER_TYPE, Vocabulary
from kolokat.errors import InputError, UsageError, check_choice
from kolokat.language import registry
from kolokat.language.lexicon_file import TableLexicon, load_lexicon
from kolokat.readers import inputs
from kolokat.readers.options import Options
from kolokat.runtime.executor import Executor, Progress
from kolokat.runtime.paths import TempFolder, is_url, sweep
from kolokat.tables.frames import Frame


class ReadOptions(TypedDict, total=False):
    # Both are detected unless they are given.
    lang: str | None
    encoding: str | None
    # Readings in place of the language's own, and stop words beside its own.
    lexicon: StrPath | Frame | None
    stop_words: StrPath | Iterable[str] | None
    # Whether a single line break ends a segment.
    line_breaks: bool
    # Which column of a table holds the text.
    column: str | None
    # A spaCy pipeline that gives each token its reading.
    tagger: str | None
    # Whether to go on, with a warning, past a document that cannot be read.
    skip_unreadable: bool
    # Threads; by default one a core.
    workers: int | None
    # Bytes, or a size such as "4GB".
    memory: int | str | None
    # Where what does not fit in memory goes. A cluster's workers must share it.
    temp_dir: StrPath | None
    # A Dask scheduler's address, or a client.
    scheduler: Any
    # Called during long work with a stage, how much of it is done, and out of how much.
    progress: Progress | None


def read(
    *sources: StrPath | Iterable[Any],
    texts: str | Iterable[Any] | None = None,
    reference: StrPath | Sequence[StrPath] | Corpus | None = None,
    **options: Unpack[ReadOptions],
) -> Corpus:
    """Read files and folders, or one index, or one collection: strings, token lists, a column or spaCy documents.

    A string on its own is a path; `texts` never is. `ReadOptions` lists the options. `reference` is a corpus, or
    paths that are read in the same way, for the measure `keyness`.
    """
    executor = _executor(options)
    view = _view(*paths_or_texts(sources, texts), executor, options)
    if reference is None:
        return Corpus(view)
    if isinstance(reference, Corpus):
        other = reference._view
    else:
        paths = [reference] if isinstance(reference, str | os.PathLike) else reference
        alike: ReadOptions = {"lang": view.vocabulary.profile.code, "encoding": None}
        if any(map(is_index, paths)):
            alike |= {"line_breaks": False, "tagger": None}
        other = _view(paths, None, executor, options | alike)
    return Corpus(_with_reference(view, other))


def _with_reference(view: CorpusView, other: CorpusView) -> CorpusView:
    ours, theirs = view.vocabulary.profile, other.vocabulary.profile
    if theirs.code != ours.code:
        raise UsageError(f"reference: its language is {theirs.code}, not {ours.code}; read both in one language")
    if not other.vocabulary.total:
        raise InputError("reference: it holds no words; name a corpus to compare with")
    if not view.executor.cluster:
        return replace(view, reference=other)
    if not isinstance(view.opener, IndexReader) or not isinstance(other.opener, IndexReader):
        raise UsageError("reference: a cluster cannot see a corpus in memory; give its paths, or an index")
    opener = replace(view.opener, reference=replace(other.opener, executor=view.executor))
    return replace(view, reference=other, opener=opener)


def _view(paths: Sequence[StrPath], texts: Any, executor: Executor, options: ReadOptions) -> CorpusView:
    if indexes := [path for path in paths if is_index(path)]:
        if len(paths) > 1:
            raise UsageError(f"{indexes[0]}: an index is read alone; add documents to it with 'kolokat index --add'")
        return _opener(_absolute(indexes[0]), executor, options).open()
    reader, recipe = _prepare(paths, texts, options)
    if executor.cluster:
        scratch = TempFolder(executor.temp_dir)
        place = str(scratch.path / f"corpus{SUFFIX}")
        manifest = write_index(place, reader.portions(executor), recipe, executor)
        return IndexReader(place, manifest, executor).open(scratch)
    profile = registry.profile(recipe.lang)
    contents = build(reader(executor), profile, executor, line_breaks=recipe.line_breaks, size=reader.size)
    executor.make_room(len(contents.types) * BYTES_PER_TYPE)
    lexicon = profile.lexicon if recipe.lexicon is None else partial(TableLexicon, recipe.lexicon, profile)
    contents = replace(contents, types=contents.shelve(contents.types))
    vocabulary = Vocabulary(contents.types, profile, lexicon, recipe.stop_words, shelve=contents.shelve)
    settings = {"lang": recipe.lang, "line_breaks": recipe.line_breaks, "tagger": recipe.tagger}
    return CorpusView(contents.documents, vocabulary, contents.shards, executor, settings)


def index(
    *sources: StrPath | Iterable[Any],
    output: StrPath,
    add: bool = False,
    texts: str | Iterable[Any] | None = None,
    **options: Unpack[ReadOptions],
) -> Corpus:
    """Read as `read` does, and store the corpus in the folder `output`, whose name ends in `.kolokat`.

    An index that is there is replaced once the new one is whole; with `add`, it gains the documents that it lacks.
    """
    executor, place = _executor(options), _absolute(output)
    if not place.rstrip("/").lower().endswith(SUFFIX):
        raise UsageError(f"{output}: the name of an index ends in {SUFFIX}; use {output}{SUFFIX}")
    paths, texts = paths_or_texts(sources, texts)
    if indexes := [path for path in paths if is_index(path)]:
        raise UsageError(f"{indexes[0]}: is an index; name the documents, and use --add to add them to an index")
    earlier = _opener(place, executor, options) if add and is_index(place) else None
    if earlier:
        kept, stop_words = earlier.manifest, earlier.stop_words
        options |= {"lang": kept.lang, "line_breaks": kept.line_breaks, "tagger": kept.tagger}
        options |= {"lexicon": earlier.user_lexicon(), "stop_words": stop_words or kept.stop_words}
    reader, recipe = _prepare(paths, texts, options)
    if earlier and not isinstance(texts, Mapping):
        reader = reader.numbered(len(earlier.file("documents").frame()))
    manifest = write_index(place, reader.portions(executor), recipe, executor, earlier=earlier)
    return Corpus(IndexReader(place, manifest, executor).open())


def _executor(options: ReadOptions) -> Executor:
    for name in options:
        check_choice("option", name, list(ReadOptions.__annotations__))
    executor = Executor(
        options.get("workers"),
        options.get("progress"),
        memory=options.get("memory"),
        temp_dir=options.get("temp_dir"),
        scheduler=options.get("scheduler"),
    )
    sweep(executor.temp_dir)
    return executor


def _absolute(place: StrPath) -> str:
    """It must hold after a change of folder, and on a worker."""
    return str(place) if is_url(place) else os.path.abspath(place)  # noqa: PTH100 (links stay as they are)


def _prepare(paths: Sequence[StrPath], texts: Any, options: ReadOptions) -> tuple[Reader, Options]:
    from kolokat.readers.memory import documents_of

    column, tagger = options.get("column"), options.get("tagger")
    reader = Reader(
        source=inputs.find(paths, temp_dir=options.get("temp_dir"))
        if texts is None
        else documents_of(texts, column=column),
        encoding=options.get("encoding"),
        column=column,
        skip_unreadable=options.get("skip_unreadable", False),
        tagger=tagger,
    )
    profile = language_of(options.get("lang"), reader.sample)
    lexicon, stop_words = _own_words(profile.code, options)
    recipe = Options(
        lang=profile.code,
        line_breaks=options.get("line_breaks", False),
        tagger=tagger,
        lexicon=lexicon,
        stop_words=stop_words or [],
    )
    return replace(reader, code_pages=profile.code_pages), recipe


def _own_words(lang: str, options: ReadOptions) -> tuple[pl.DataFrame | None, list[str] | None]:
    """The user's lexicon and stop words."""
    profile, lexicon, stop_words = registry.profile(lang), options.get("lexicon"), options.get("stop_words")
    return (
        None if lexicon is None else load_lexicon(lexicon, profile).table,
        None if stop_words is None else stop_list(stop_words, profile),
    )


def _opener(place: str, executor: Executor, options: ReadOptions) -> IndexReader:
    manifest, lang = read_manifest(place), options.get("lang")
    for name, asked, made in (
        ("lang", lang and registry.profile(lang).code, manifest.lang),
        ("line-breaks", options.get("line_breaks"), manifest.line_breaks),
        ("tagger", options.get("tagger"), manifest.tagger),
    ):
        if asked and asked != made:
            how = f"with --{name} {made}" if made else f"without --{name}"
            raise UsageError(f"{place}: was made {how}; leave the option out, or index the documents again with it")
    return IndexReader(place, manifest, executor, *_own_words(manifest.lang, options))
