"""Guess the readings of unknown English words from their endings."""

from functools import cache

import polars as pl

from kolokat.language.descriptions import read_toml
from kolokat.language.reading_tables import complete

# Tag, number and kind.
_SLOTS = {
    "singular": ("N", "s", None),
    "plural": ("N", "p", None),
    "adjective": ("A", None, None),
    "attribute": ("A", None, "participle"),
    "participle": ("V", None, "participle"),
    "verb": ("V", None, None),
    "adverb": ("R", None, None),
    "unknown": ("F", None, None),
}
_UNKNOWN_WEIGHT = 0.05


@cache
def _rules() -> pl.DataFrame:
    rows = [
        (ending, ending if new == "=" else new, *_SLOTS[slot], float(weight))
        for endings, readings in read_toml("en/endings.toml").items()
        for ending in endings.split(" ")
        for new, slot, weight in [*readings, (readings[0][0], "unknown", _UNKNOWN_WEIGHT)]
    ]
    schema = dict.fromkeys(["ending", "new", "tag", "number", "kind"], pl.String()) | {"weight": pl.Float32()}
    return pl.DataFrame(rows, schema=schema, orient="row")


def guess(words: pl.DataFrame) -> pl.DataFrame:
    """Readings for each `word` by its `form`. One of them has the tag F and the likeliest lemma."""
    rules = _rules()
    form, ending = pl.col("form"), pl.col("ending")
    # Of the matches that reach the end, the leftmost is the longest.
    endings = f"(?:{'|'.join(filter(None, rules['ending'].unique(maintain_order=True)))})$"
    found = words.select("word", form, ending=form.str.slice(2).str.extract(endings, 0).fill_null(""))
    found = found.select("word", ending, stem=form.str.strip_suffix(ending))
    readings = found.join(rules, on="ending", maintain_order="left_right")
    return complete(readings.with_columns(lemma=pl.col("stem") + pl.col("new")), "word")
