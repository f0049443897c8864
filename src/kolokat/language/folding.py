"""The spellings that count as one word."""

import polars as pl

INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
APOSTROPHES = "’ʼ"
HYPHENS = "\u2010\u2011"
_PLAIN = dict.fromkeys(INVISIBLE, "") | dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys(HYPHENS, "-")


def normalise(text: pl.Expr) -> pl.Expr:
    """NFC without invisible characters, and with plain apostrophes and hyphens."""
    return text.str.replace_many(_PLAIN).str.normalize("NFC")


def lower(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase()
