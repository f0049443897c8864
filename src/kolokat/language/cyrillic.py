"""Transliterate between Serbian Cyrillic and Latin letters."""

import polars as pl

_CYRILLIC = "абвгдђежзијклљмнњопрстћуфхцчџшǆǉǌ"
_LATIN = (*"abvgdđežzijkl", "lj", "m", "n", "nj", *"oprstćufhcč", "dž", "š", "dž", "lj", "nj")
_SMALL = dict(zip(_CYRILLIC, _LATIN, strict=True))
_LETTERS = _SMALL | {letter.title(): spelling.title() for letter, spelling in _SMALL.items()}
_DIGRAPHS = {"lj": "љ", "nj": "њ", "dž": "џ"}
_SINGLES = {spelling: letter for letter, spelling in _SMALL.items() if len(spelling) == 1}


def latin(text: pl.Expr) -> pl.Expr:
    """Љубав is Ljubav, but ЉУБАВ is LJUBAV."""
    spelt = text.str.replace_many(_LETTERS)
    return pl.when(text.str.contains(r"[ЉЊЏ]\p{Lu}|\p{Lu}[ЉЊЏ]")).then(spelt.str.to_uppercase()).otherwise(spelt)


def cyrillic(text: pl.Expr) -> pl.Expr:
    """Of a word in small letters."""
    return text.str.replace_many(_DIGRAPHS).str.replace_many(_SINGLES)


def fold(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_many(_SMALL)


def in_script_of(words: pl.Series, models: pl.Series) -> pl.Series:
    """Words in small letters, made Cyrillic where their model is. A Latin acronym may have a Cyrillic ending."""
    word, model = pl.col("word"), pl.col("model")
    spelt = pl.when(model.str.contains(r"^\P{Latin}*$") & model.str.contains(r"\p{Cyrillic}")).then(cyrillic(word))
    return pl.DataFrame({"word": words, "model": models}).select(spelt.otherwise(word)).to_series()
