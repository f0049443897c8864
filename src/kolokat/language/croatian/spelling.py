"""Cyrillic and Latin spellings of one word."""

import polars as pl

_CYRILLIC = "абвгдђежзијклљмнњопрстћуфхцчџшǆǉǌ"
_LATIN = (*"abvgdđežzijkl", "lj", "m", "n", "nj", *"oprstćufhcč", "dž", "š", "dž", "lj", "nj")
_SMALL = dict(zip(_CYRILLIC, _LATIN, strict=True))
_LETTERS = _SMALL | {letter.title(): spelling.title() for letter, spelling in _SMALL.items()}


def latin(text: pl.Expr) -> pl.Expr:
    """Љубав is Ljubav, but ЉУБАВ is LJUBAV."""
    spelt = text.str.replace_many(_LETTERS)
    return pl.when(text.str.contains(r"[ЉЊЏ]\p{Lu}|\p{Lu}[ЉЊЏ]")).then(spelt.str.to_uppercase()).otherwise(spelt)


def fold(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_many(_SMALL)
