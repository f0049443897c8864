"""Readings for unknown English words, from their endings."""

from functools import cache

import polars as pl

from kolokat.language.general.tables import complete

# Endings, and their readings as (what replaces the ending in the lemma, slot, weight); `=` keeps the ending.
# The longest ending that leaves a stem of two letters decides.
_RULES: dict[str, list[tuple[str, str, float]]] = {
    "": [("=", "singular", 0.8), ("=", "adjective", 0.15)],
    "ss us is ics itis osis ism ist ity tion sion ment ance ence ogy phy omy ase ome cyte um ia": [
        ("=", "singular", 1)
    ],
    "ous ic ical ive able ible less ful ish oid ular iform": [("=", "adjective", 0.9), ("=", "singular", 0.05)],
    "al ar ary ory ant ent an": [("=", "adjective", 0.6), ("=", "singular", 0.35)],
    "ly": [("=", "adverb", 0.95)],
    "megaly phyly maly": [("=", "singular", 1)],
    "ize ise ify": [("=", "verb", 0.8), ("=", "singular", 0.15)],
    "ate": [("=", "singular", 0.55), ("=", "adjective", 0.2), ("=", "verb", 0.2)],
    "s": [("", "plural", 0.95)],
    "ies": [("y", "plural", 0.95)],
    "sses": [("ss", "plural", 0.95)],
    "xes": [("x", "plural", 0.95)],
    "ches": [("ch", "plural", 0.95)],
    "shes": [("sh", "plural", 0.95)],
    "men": [("man", "plural", 0.8), ("=", "singular", 0.15)],
    "izes": [("ize", "verb", 0.95)],
    "ifies": [("ify", "verb", 0.95)],
    "ed": [("", "participle", 0.5), ("=", "attribute", 0.45)],
    "ied": [("y", "participle", 0.5), ("=", "attribute", 0.45)],
    "ing": [("", "participle", 0.3), ("=", "attribute", 0.25), ("=", "singular", 0.4)],
    # Latin and Greek plurals.
    "ae": [("a", "plural", 0.95)],
    "oses": [("osis", "plural", 0.6), ("ose", "plural", 0.35)],
    "yses": [("ysis", "plural", 0.95)],
    "eses": [("esis", "plural", 0.95)],
    "iases": [("iasis", "plural", 0.95)],
    "viruses": [("virus", "plural", 0.95)],
    "omata": [("oma", "plural", 0.95)],
    "bacteria": [("bacterium", "plural", 0.95)],
    "cocci": [("coccus", "plural", 0.95)],
    "illi": [("illus", "plural", 0.6), ("=", "singular", 0.35)],
    "uli": [("ulus", "plural", 0.6), ("=", "singular", 0.35)],
}
# Stems that had an e before -ed and -ing.
for _stem in ("at", "iz", "is", "ys", "yz", "uc", "ur", "v", "c", "bl", "pl", "od", "as"):
    _RULES[f"{_stem}ed"] = [(f"{_stem}e", "participle", 0.5), ("=", "attribute", 0.45)]
    _RULES[f"{_stem}ing"] = [(f"{_stem}e", "participle", 0.4), ("=", "attribute", 0.3), ("=", "singular", 0.25)]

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
        for endings, readings in _RULES.items()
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
