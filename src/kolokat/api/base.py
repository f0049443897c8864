"""Read the lists of words that calls take: as a file, a frame or strings."""

import os
from collections.abc import Iterable

from kolokat.language.profile import Profile
from kolokat.messages import warn
from kolokat.tables.frames import Frame, as_polars, as_strings

StrPath = str | os.PathLike[str]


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
        warn(
            "queries.stop-phrases" if len(phrases) > 1 else "queries.stop-phrase",
            first=phrases[0][:60],
            more=len(phrases) - 1,
        )
    return words
