"""Running text to words and the separators between them.

The text is cut into chunks at white space, and only the distinct chunks meet the regular expression.
"""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
import pyarrow as pa

from kolokat.grouping import Ints, Mask, ranges
from kolokat.language.folding import APOSTROPHES, HYPHENS, INVISIBLE
from kolokat.language.profile import Profile

WORD_START = r"[\p{L}\p{N}]"
_LETTER = rf"[\p{{L}}\p{{M}}\p{{N}}{INVISIBLE}]"
_APOSTROPHE = f"['{APOSTROPHES}]"
_JOINED = rf"(?:['{APOSTROPHES}{HYPHENS}-][{INVISIBLE}]*{WORD_START}{_LETTER}*)*"


@dataclass(frozen=True)
class Coded:
    """A long column of strings, as places in a short one."""

    ids: Ints
    strings: pl.Series

    @classmethod
    def of(cls, strings: pl.Series | pa.Array) -> "Coded":
        coded = (strings.to_arrow() if isinstance(strings, pl.Series) else strings).dictionary_encode()
        return cls(coded.indices.to_numpy(), pl.Series(coded.dictionary, dtype=pl.String))


@dataclass(frozen=True)
class Tokenised:
    """Each token is a word and the separator after it, exactly as written.

    What stands before the first word of a text is a token too, with an empty word.
    """

    words: Coded
    separators: Coded
    # The first token of each text.
    starts: Ints


def tokenise(texts: list[bytes | memoryview], profile: Profile) -> Tokenised:
    data = np.concatenate([np.frombuffer(text, np.uint8) for text in [*texts, b"\0"]])
    borders = np.cumsum([0, *map(len, texts)])
    offsets = _chunk_offsets(data, borders)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    chunks = Coded.of(pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers))
    words, separators, firsts = _split(chunks.strings, profile)
    owners, tokens = ranges(firsts.take(chunks.ids), np.diff(firsts).take(chunks.ids))
    return Tokenised(
        Coded(words.ids.take(tokens), words.strings),
        Coded(separators.ids.take(tokens), separators.strings),
        np.searchsorted(owners, np.searchsorted(offsets, borders[:-1])),
    )


def _chunk_offsets(data: Ints, borders: Ints) -> Ints:
    """Cut where a text starts, and where a word surely starts after a space, so that no separator is cut."""
    space = data <= ord(" ")
    cut = np.zeros(len(data), np.bool_)
    np.greater(space[:-1], space[1:], out=cut[1:])
    cut[borders] = True
    offsets = np.flatnonzero(cut)
    pairs = np.ndarray(len(data) - 1, ">u2", data, strides=1)
    keep = np.append(_starts_word().take(pairs[offsets[:-1]]), True)
    # Characters of three bytes are decoded.
    wide = np.flatnonzero(~keep)
    wide = wide.compress(data.take(offsets.take(wide)) >> 4 == 0xE)
    first, second, third = (data.take(offsets.take(wide) + byte).astype(np.int32) for byte in range(3))
    keep[wide] = _is_letter().take((first & 15) << 12 | (second & 63) << 6 | third & 63)
    keep[np.searchsorted(offsets, borders)] = True
    return offsets.compress(keep)


@cache
def _is_letter() -> Mask:
    return np.strings.isalnum(np.arange(0x10000, dtype=np.uint32).view("U1"))


@cache
def _starts_word() -> Mask:
    """For each two bytes of UTF-8, whether they hold a letter or digit at their start."""
    table = np.zeros((256, 256), np.bool_)
    table[:0x80] = _is_letter()[:0x80, None]
    table[0xC2:0xE0, 0x80:0xC0] = _is_letter()[0x80:0x800].reshape(-1, 64)
    return table.ravel()


def _split(chunks: pl.Series, profile: Profile) -> tuple[Coded, Coded, Ints]:
    """The words and separators of all chunks, and where each chunk's start."""
    found = chunks.str.extract_all(_pieces(profile)).to_arrow()
    firsts = found.offsets.to_numpy()
    pieces = Coded.of(found.values)
    strings = pl.concat([pl.Series([""]), pieces.strings])
    wordlike = strings.str.contains(f"^{WORD_START}").to_numpy()
    ids = np.append(pieces.ids + 1, 0)
    is_word = wordlike.take(ids)
    opens = is_word.copy()
    opens[firsts] = True
    tokens = np.flatnonzero(opens[:-1])
    words = np.where(is_word, ids, 0).take(tokens)
    separators = np.where(is_word[:-1], np.where(opens[1:], 0, ids[1:]), ids[:-1]).take(tokens)

    def among(ids: Ints, kept: Mask) -> Coded:
        kept[0] = True
        return Coded((np.cumsum(kept, dtype=np.int32) - 1).take(ids), strings.filter(kept))

    places = np.cumsum(opens) - 1
    return among(words, wordlike.copy()), among(separators, ~wordlike), places.take(firsts)


@cache
def _pieces(profile: Profile) -> str:
    """Matches a word or a separator. A final period is left to `periods`, unless the word has inner ones."""
    dotted = [word for word in profile.abbreviations | profile.titles if "." in word[:-1]]
    listed = [re.escape(word) for word in sorted(dotted, key=lambda word: (-len(word), word))]
    listed += [re.escape(word[:-1]) + _APOSTROPHE for word in sorted(profile.elisions)]
    return "|".join(
        [
            *([f"(?i:{'|'.join(listed)})"] if listed else []),
            r"(?:\p{L}\p{M}*\.){2,}",
            rf"[0-9]+(?:[.,][0-9]+)+{_LETTER}*{_JOINED}",
            rf"{WORD_START}{_LETTER}*{_JOINED}",
            r"[^\p{L}\p{N}]+",
        ]
    )
