"""What every part of `Corpus` stands on."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, Unpack

from kolokat.candidates.settings import RowOptions, Settings
from kolokat.corpus.store import Store
from kolokat.language.profile import Profile
from kolokat.measures.measure import Measure

StrPath = str | os.PathLike[str]


class CorpusBase:
    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def lang(self) -> str:
        """The language's code, or `none`."""
        return self._store.vocabulary.profile.code

    @property
    def documents(self) -> list[str]:
        """The documents' names."""
        return list(self._store.documents)

    @property
    def words(self) -> int:
        """N, the number of words."""
        return self._store.vocabulary.total

    def signature(self, measures: Sequence[Measure] = (), **options: Unpack[RowOptions]) -> dict[str, Any]:
        """All the settings behind a result, defaults too, as `kolokat.write_table` records them."""
        chosen = {"measure": [measure.name for measure in measures]} if measures else {}
        return self._store.settings | {"words": self.words} | asdict(Settings.of(**options)) | chosen

    def __repr__(self) -> str:
        return f"<Corpus: {self.words:,} words in {len(self._store.documents):,} documents, lang={self.lang!r}>"


def word_list(source: StrPath | Iterable[str], profile: Profile) -> list[str]:
    """The entries of a list, or of a file with one a row."""
    if not isinstance(source, str | os.PathLike):
        return list(source)
    from kolokat.tables.read import read_table

    table = read_table(source, columns=["term"], headerless=["term"], lang=profile.code, code_pages=profile.code_pages)
    return table["term"].drop_nulls().to_list()
