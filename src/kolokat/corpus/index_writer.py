"""Write an index.

Files are only ever added, under names that tell their content, until a new manifest takes the old one's place. So a
run that is killed leaves the old index whole, and the next run finds the shards that it had finished.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from xxhash import xxh3_128

from kolokat.corpus.arrow_files import MANIFEST, NAME, File, as_row, draft_row, read_draft
from kolokat.corpus.building import Merger, batches
from kolokat.corpus.index_reader import IndexReader
from kolokat.corpus.known_documents import KnownDocuments
from kolokat.corpus.manifest import DATA, Manifest
from kolokat.corpus.shard_builder import Batch, draft
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.errors import InputError, UsageError
from kolokat.language import registry
from kolokat.language.lexicon_file import TableLexicon
from kolokat.readers.document import Document
from kolokat.runtime import memory
from kolokat.runtime.executor import Executor
from kolokat.runtime.paths import as_path, disk_errors, is_local, try_lock
from kolokat.version import __version__

log = logging.getLogger("kolokat")

# Gives some of the documents, wherever it is called.
Portion = Callable[[Executor], Iterable[Document]]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    lang: str
    line_breaks: bool
    tagger: str | None
    lexicon: pl.DataFrame | None
    stop_words: list[str]


@dataclass
class _Drafted:
    names: list[str] = field(default_factory=list)
    fingerprints: list[int] = field(default_factory=list)
    # Each shard's file, its first document, and whether that began in the shard before.
    shards: list[tuple[str, int, bool]] = field(default_factory=list)
    resumed: int = 0
    # The fingerprints of the documents that were left out, as the index has their names or their texts.
    known: dict[str, int] = field(default_factory=dict)

    def extend(self, other: "_Drafted") -> None:
        self.shards += [(name, first + len(self.names), continues) for name, first, continues in other.shards]
        self.names += other.names
        self.fingerprints += other.fingerprints
        self.known |= other.known
        self.resumed += other.resumed


def write_index(
    place: str, portions: Sequence[Portion], recipe: Recipe, executor: Executor, *, earlier: IndexReader | None = None
) -> Manifest:
    """`earlier` is the index at `place`, where the documents are to be added to it."""
    folder = as_path(place)
    with _prepared(folder):
        drafted = _Drafted()
        if earlier is not None:
            drafted.names, drafted.fingerprints = (column.to_list() for column in earlier.file("documents").frame())
            drafted.shards = [(file.path.name, first, offset > 0) for file, first, offset, _ in earlier.shard_files()]
        known = KnownDocuments(dict(zip(drafted.names, drafted.fingerprints, strict=True)))
        task = partial(_draft_portion, place, recipe.lang, recipe.line_breaks, known, executor)
        for portion in executor.spread(task, portions, "Reading"):
            drafted.extend(portion)
        if changed := [name for name, fingerprint in drafted.known.items() if not known.has(name, fingerprint)]:
            raise InputError(f"{changed[0]}: {place} has another text by that name; index all again without --add")
        if drafted.known:
            log.info("documents that the index has already: %s", f"{len(drafted.known):,}")
        if drafted.resumed:
            log.info("shards that an earlier run had made: %s", f"{drafted.resumed:,}")
        executor.progress("Analysing words", 0, 0)
        manifest = _write_tables(folder, drafted, recipe)
        manifest.publish(folder)
        _remove(folder, lambda name: name not in manifest.sizes)
    return manifest


@contextmanager
def _prepared(folder: Path) -> Iterator[None]:
    with disk_errors(folder):
        held = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
        if folder.is_file() or not (held <= {MANIFEST, DATA, "lock"} or held >= {MANIFEST, DATA}):
            raise UsageError(f"{folder}: exists and is no index; choose another name")
        if is_local(folder) and not folder.parent.is_dir():
            raise UsageError(f"{folder}: the folder {folder.parent} does not exist; create it or choose another")
        (folder / DATA).mkdir(parents=True, exist_ok=True)
        lock = try_lock(folder) if is_local(folder) else None
    if is_local(folder) and not lock:
        raise InputError(f"{folder}: another run is writing this index; wait until it ends")
    try:
        yield
    finally:
        _remove(folder, lambda name: name.endswith(".part"))
        if lock:
            lock.release()
            with suppress(OSError):
                (folder / "lock").unlink(missing_ok=True)
                # These go only if nothing was written.
                (folder / DATA).rmdir()
                folder.rmdir()


def _remove(folder: Path, unwanted: Callable[[str], bool]) -> None:
    for path in list((folder / DATA).iterdir()):
        # Windows refuses while a reader has the file mapped; a later run will take it.
        with suppress(OSError):
            if NAME.fullmatch(path.name) and unwanted(path.name):
                path.unlink()


def _draft_portion(
    place: str, lang: str, line_breaks: bool, known: KnownDocuments, executor: Executor, portion: Portion
) -> _Drafted:
    data, drafted = as_path(place) / DATA, _Drafted()
    if not data.exists():
        raise InputError(f"{place}: a worker cannot see this folder; use a path that all share, or set --temp-dir")
    files = filter(None, (NAME.fullmatch(path.name) for path in data.iterdir()))
    finished = {name["stem"]: name[0] for name in files if name["suffix"] == "arrow"}
    fingerprints: dict[str, int] = {}
    documents = known.others(portion(executor), fingerprints, executor.temp_dir)
    kernel = partial(_draft_to_file, data=data, finished=finished, lang=lang, line_breaks=line_breaks)
    for shard, resumed in executor.map(kernel, batches(documents, drafted.names, registry.profile(lang), line_breaks)):
        drafted.shards.append(shard)
        drafted.resumed += resumed
    drafted.fingerprints = [fingerprints.pop(name) for name in drafted.names]
    drafted.known = fingerprints
    return drafted


def _draft_to_file(
    batch: Batch, *, data: Path, finished: dict[str, str], lang: str, line_breaks: bool
) -> tuple[tuple[str, int, bool], bool]:
    digest = xxh3_128(repr((__version__, lang, line_breaks, batch.continues, [*map(len, batch.texts)])).encode())
    for text in batch.texts:
        digest.update(text)
    if batch.table is not None:
        digest.update(pl.__version__.encode() + batch.table.hash_rows().to_numpy().tobytes())
    stem = digest.hexdigest()
    resumed = stem in finished and File(data / finished[stem]).is_sound()
    if resumed:
        name = finished[stem]
    else:
        made = draft(batch, profile=registry.profile(lang), line_breaks=line_breaks)
        name = File.write(data, stem, draft_row(made), durable=True).path.name
    return (name, batch.first_document, batch.continues), resumed


def _write_tables(folder: Path, drafted: _Drafted, recipe: Recipe) -> Manifest:
    data, merger, profile = folder / DATA, Merger(), registry.profile(recipe.lang)
    for name, first_document, continues in drafted.shards:
        file = File(data / name)
        merger.add(read_draft(file), file, first_document, continues=continues)
    types, placed = merger.finish()
    del merger
    memory.release()
    own = recipe.lexicon
    lexicon = profile.lexicon if own is None else partial(TableLexicon, own, profile)
    shards = [
        (name, at.first_document, at.offset, len(at.types))
        for (name, *_), at in zip(drafted.shards, placed, strict=True)
    ]
    tables = {
        "documents": pl.DataFrame(
            [pl.Series("name", drafted.names, pl.String), pl.Series("fingerprint", drafted.fingerprints, pl.Int64)]
        ),
        "shards": pl.DataFrame(shards, schema=["file", "first_document", "offset", "types"], orient="row"),
        "shard_types": as_row(types=np.concatenate([np.empty(0, np.int32), *(at.types for at in placed)])),
        "types": types,
        **Vocabulary(types, profile, lexicon, recipe.stop_words).derived(),
        **({} if own is None else {"lexicon": own}),
    }
    names = {table: File.write(data, table, frame, durable=True).path.name for table, frame in tables.items()}
    return Manifest(
        version=__version__,
        lang=recipe.lang,
        line_breaks=recipe.line_breaks,
        tagger=recipe.tagger,
        stop_words=recipe.stop_words,
        tables=names,
        sizes={name: (data / name).stat().st_size for name in [*names.values(), *(shard[0] for shard in shards)]},
    )
