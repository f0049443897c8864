"""A short cut past the tokeniser, whose set-up takes milliseconds, for short texts that hold no hard case."""

import re
import unicodedata
from functools import lru_cache

import polars as pl

from kolokat.language.folding import HYPHENS
from kolokat.language.profile import Profile
from kolokat.language.separators import End, ending

# Beyond this many characters the tokeniser is as quick.
SHORT = 5_000

_WORD = re.compile(r"([^\W_]+(?:['’-][^\W_]+)*)")
# A number's inner comma, and a period inside a word or after what may be an initial or ordinal.
_HARD = re.compile(r"\d,\d|[^\W_]\.[^\w\s]*[^\W_]|(?:\d|(?<![^\W_])[^\W_]|[IVX])\.")


def split_plain(text: str, profile: Profile) -> list[str] | None:
    """Separators and words in turn, as the tokeniser would find them; None where only it can tell."""
    if _HARD.search(text) or any(map(_inside_words, set(text))):
        return None
    if profile.elisions and ("'" in text or "’" in text or "ʼ" in text):
        return None
    parts = _WORD.split(text)
    dotted = [word + "." for word, after in zip(parts[1::2], parts[2::2], strict=True) if after.startswith(".")]
    if not all(word.isascii() for word in dotted):
        dotted = pl.select(profile.fold(pl.lit(pl.Series(dotted)))).to_series().to_list()
    listed = (word.lower() in words for word in dotted for words in (profile.abbreviations, profile.titles))
    return None if any(listed) else parts


@lru_cache(1 << 12)
def goes_on(separator: str, line_breaks: bool) -> bool:
    return pl.select(ending(pl.lit(separator), line_breaks=line_breaks)).item() == End.NOTHING


@lru_cache(1 << 12)
def _inside_words(character: str) -> bool:
    """Marks, invisible characters and those that Python does not know."""
    return unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf", "Cs", "Cn") or character in HYPHENS
