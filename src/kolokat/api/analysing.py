"""Look up the readings of words, outside any corpus."""

from collections.abc import Iterable

import polars as pl

from kolokat.api.base import StrPath, word_list
from kolokat.api.sources import detected
from kolokat.language import registry
from kolokat.language.detection import detect
from kolokat.language.folding import normalise
from kolokat.language.lexicon_file import load_lexicon
from kolokat.language.readings import READING
from kolokat.tables.frames import as_strings


def analyse(
    words: str | Iterable[str] = (),
    *,
    file: StrPath | None = None,
    lang: str | None = None,
    lexicon: StrPath | pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Every reading of the words, and of those in `file`, likeliest first. It loads as a `lexicon`."""
    typed = [words] if isinstance(words, str) else list(words)
    if file is not None:
        typed += word_list(file, registry.profile(lang or "none"))
    forms = as_strings([word for entry in typed for word in entry.split()], "words")
    forms = forms.alias("form").unique(maintain_order=True)
    profile = detected(detect(" ".join(typed[:10_000]))) if lang is None else registry.profile(lang)
    chosen = profile.lexicon() if lexicon is None else load_lexicon(lexicon, profile)
    found = chosen.analyse(forms.to_frame().select(normalise(pl.col("form"))).to_series())
    found = found.sort("word", "weight", descending=[False, True], maintain_order=True)
    return found.select(forms.gather(found["word"]), *READING, "weight")
