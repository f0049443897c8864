"""The options of reading, as every stage from files to an index takes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from kolokat.language import registry
from kolokat.language.profile import WORD_RULE, Profile, with_word_rule


@dataclass(frozen=True, kw_only=True)
class Options:
    """`kolokat.read` takes these as keywords, and documents them."""

    # Empty until it is named or detected.
    lang: str = ""
    encoding: str | None = None
    # The legacy encodings that a text may be in; with none, nearly all are tried.
    code_pages: Sequence[str] = ()
    column: str | None = None
    line_breaks: bool = False
    tagger: str | None = None
    lexicon: pl.DataFrame | None = None
    stop_words: Sequence[str] = ()
    skip_unreadable: bool = False
    keep_copies: bool = False
    keep_other_languages: bool = False
    # Not a keyword: an older one is used only to add to an index that has it.
    word_rule: int = WORD_RULE

    @property
    def profile(self) -> Profile:
        return with_word_rule(registry.profile(self.lang), self.word_rule)
