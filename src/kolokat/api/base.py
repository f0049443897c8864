"""What every part of `Corpus` stands on."""

import logging
import os
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Unpack

from kolokat.candidates.settings import RowOptions, Settings
from kolokat.corpus.view import CorpusView
from kolokat.language.profile import Profile
from kolokat.ranking.resolve import Measures, resolve_all
from kolokat.tables.frames import Frame, as_polars, as_strings

log = logging.getLogger("kolokat")

StrPath = str | os.PathLike[str]


class CorpusBase:
    def __init__(self, view: CorpusView) -> None:
        self._view = view

    @property
    def lang(self) -> str:
        """The language's code, or `none`."""
        return self._view.vocabulary.profile.code

    @property
    def documents(self) -> list[str]:
        """The documents' names."""
        return list(self._view.documents)

    @property
    def words(self) -> int:
        """N, the number of words."""
        return self._view.vocabulary.total

    def signature(self, measure: Measures = (), **options: Unpack[RowOptions]) -> dict[str, Any]:
        """All the settings behind a result, defaults too, as `kolokat.write_table` records them."""
        chosen = {"measure": [each.name for each in resolve_all(measure)]} if measure else {}
        return self._view.settings | {"words": self.words} | asdict(Settings.of(**options)) | chosen

    def __repr__(self) -> str:
        return f"<Corpus: {self.words:,} words in {len(self._view.documents):,} documents, lang={self.lang!r}>"


def word_list(source: StrPath | Frame | Iterable[str], profile: Profile, argument: str = "terms") -> list[str]:
    """The entries of a list, of a file with one a row, or of a frame's `term` or only column."""
    from kolokat.tables.read import read_table

    if isinstance(source, Frame):
        frame = as_polars(source)
        if frame.width == 1:
            return word_list(frame.to_series(), profile, argument)
    elif not isinstance(source, str | os.PathLike):
        return as_strings(source, argument).fill_null("").to_list()
    table = read_table(source, columns=["term"], headerless=["term"], lang=profile.code, code_pages=profile.code_pages)
    return table["term"].drop_nulls().to_list()


def stop_list(source: StrPath | Frame | Iterable[str], profile: Profile) -> list[str]:
    """As `word_list`, but a file may have comments, and several words a line."""
    if isinstance(source, str | os.PathLike):
        from kolokat.tables.stop_lists import read_stop_words

        words = read_stop_words(source, lang=profile.code, code_pages=profile.code_pages)
    else:
        words = word_list(source, profile, "stop_words")
    if phrases := [word for word in words if len(word.split()) > 1]:
        more = f" and {len(phrases) - 1:,} more" * (len(phrases) > 1)
        log.warning("stop words: %r%s can match no single word; put commas between words", phrases[0][:60], more)
    return words
