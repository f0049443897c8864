"""An index as a corpus."""

import secrets
import threading
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import cast

import numpy as np
import polars as pl

from kolokat.corpus.arrow_files import File, ShardRef, Shards
from kolokat.corpus.building import ALWAYS_HELD, HELD_SHARE
from kolokat.corpus.manifest import DATA, Manifest
from kolokat.corpus.view import CorpusView
from kolokat.corpus.vocabulary import ANALYSED, DERIVED, Vocabulary
from kolokat.errors import InputError
from kolokat.language import registry
from kolokat.language.lexicon_file import TableLexicon
from kolokat.language.profile import Profile
from kolokat.runtime.executor import Executor
from kolokat.runtime.paths import as_path, is_local
from kolokat.version import __version__

# An index of up to this many bytes is mapped and checked when it is opened, so that no query waits for that.
_CHECKED_AT_ONCE = 1 << 29
# A worker opens an index once for all its tasks, and holds only the latest.
_latest: dict[str, CorpusView] = {}
_opening = threading.Lock()


@dataclass(frozen=True)
class IndexReader:
    place: str
    manifest: Manifest
    executor: Executor
    # In place of those that the index was made with.
    lexicon: pl.DataFrame | None = None
    stop_words: Collection[str] | None = None
    reference: "IndexReader | None" = None
    token: str = field(default_factory=secrets.token_hex)

    def __call__(self) -> CorpusView:
        with _opening:
            if self.token not in _latest:
                _latest.clear()
                _latest[self.token] = replace(self.open(), reference=self.reference.open() if self.reference else None)
            return _latest[self.token]

    def file(self, table: str) -> File:
        return File(as_path(self.place) / DATA / self.manifest.tables[table])

    def user_lexicon(self) -> pl.DataFrame | None:
        stored = self.lexicon is None and "lexicon" in self.manifest.tables
        return self.file("lexicon").frame() if stored else self.lexicon

    def shard_files(self) -> list[tuple[File, int, int, int]]:
        """Each shard's file, its first document, its offset in that, and its number of types."""
        rows, folder = self.file("shards").frame().rows(), as_path(self.place) / DATA
        if not all(name in self.manifest.sizes for name, *_ in rows):
            raise InputError(
                f"{self.place}: damaged, as it names files that are not its own; index the documents again"
            )
        return [(File(folder / name), first, offset, types) for name, first, offset, types in rows]

    def open(self, owner: object = None) -> CorpusView:
        """`owner` is what a temporary index lasts as long as."""
        manifest, profile = self.manifest, registry.profile(self.manifest.lang)
        stop_words = manifest.stop_words if self.stop_words is None else self.stop_words
        # The readings depend on the lexicon and the stop words, and every derived table on Kolokat itself.
        changed = self.lexicon is not None or set(stop_words) != set(manifest.stop_words)
        usable = [name for name in DERIVED if name in manifest.tables and not (changed and name in ANALYSED)]
        saved = {name: cache(self.file(name).frame) for name in usable if manifest.version == __version__}
        own = self.lexicon is not None or "lexicon" in manifest.tables
        lexicon = partial(_table_lexicon, self, profile) if own else profile.lexicon
        vocabulary = Vocabulary(self.file("types").frame(), profile, lexicon, stop_words, saved=saved)

        files = self.shard_files()
        types = np.split(self.file("shard_types").arrays()["types"], np.cumsum([size for *_, size in files], dtype=int))
        placed = [
            ShardRef(file, ids, first, offset) for (file, first, offset, _), ids in zip(files, types, strict=False)
        ]
        size = sum(manifest.sizes[file.path.name] for file, *_ in files)
        keep = size <= ALWAYS_HELD or size <= self.executor.budget * HELD_SHARE
        shards = Shards(placed, keep=keep, owner=owner)
        settings = {"lang": manifest.lang, "line_breaks": manifest.line_breaks, "tagger": manifest.tagger}
        names = self.file("documents").frame()["name"].to_list()
        if keep and sum(manifest.sizes.values()) <= _CHECKED_AT_ONCE and is_local(as_path(self.place)):
            list(shards)
            for load in saved.values():
                load()
        return CorpusView(names, vocabulary, shards, self.executor, settings, self)


def _table_lexicon(opener: IndexReader, profile: Profile) -> TableLexicon:
    return TableLexicon(cast(pl.DataFrame, opener.user_lexicon()), profile)
