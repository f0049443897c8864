"""Tell a text's language from its common words."""

import re
from functools import cache

import polars as pl

from kolokat.language.descriptions import DATA, alternatives, description
from kolokat.language.folding import lower, normalise

SAMPLE_CHARACTERS = 40_000
# Zipf values, the logarithm of a word's count in 10⁹ words: that of a word outside a language's list, that above
# which a word is a stop word as a rule, and that assumed for a stop word whose frequency is not known.
_UNLISTED, _STOP, _ASSUMED = 3.0, 5.7, 6.4
# The least lead over the next language, as a logarithm of odds, and the least share of words that must be known.
_LEAST_LEAD = 2.5
_LEAST_KNOWN = 0.18
# A text is mixed if another language wins this share of its passages.
_PASSAGE_WORDS = 40
_MIXED = 0.35
# Scripts that only one of the languages is written in.
_SCRIPTS = {"Armenian": "hy", "Georgian": "ka", "Malayalam": "ml"}
# Languages too alike for a passage to be told apart.
_ALIKE = ({"id", "ms"}, {"da", "nb", "nn"}, {"es", "gl", "ast", "pt"}, {"en", "enm"}, {"el", "grc"})


def detect(sample: str) -> str | None:
    """The code of the sample's language; None if it is too short, mixed, or in a language that is not known."""
    text = pl.select(lower(normalise(pl.lit(_spread(sample))))).to_series()
    words = text.str.replace_many({"ς": "σ", "ß": "ss"}).str.extract_all(r"[\p{L}\p{M}]+").explode().drop_nulls()
    for script, sole in _SCRIPTS.items():
        if 2 * int(words.str.contains(rf"^\p{{{script}}}").sum()) > len(words):
            return sole
    frame = words.to_frame("word").with_row_index("passage").with_columns(pl.col("passage") // _PASSAGE_WORDS)
    # A word that a passage repeats tells no more for that, and single letters are as often symbols.
    hits = frame.unique().join(_common_words(), on="word")
    hits = hits.with_columns(pl.col("odds") / pl.when(pl.col("word").str.len_chars() == 1).then(2).otherwise(1))
    if hits.is_empty():
        return None
    code = _winner(hits)
    if code is None or _is_mixed(code, hits):
        return None
    known = words.is_in(_common_words().filter(code=code)["word"].implode())
    if int(known.sum()) < _LEAST_KNOWN * len(words):
        return None
    return _standard(" ".join(words)) if code == "hr" else code


def _spread(sample: str) -> str:
    """Pieces from all over a long sample."""
    if len(sample) <= SAMPLE_CHARACTERS:
        return sample
    pieces = 40
    starts = range(0, len(sample), len(sample) // pieces)
    return " ".join(sample[start : start + SAMPLE_CHARACTERS // pieces] for start in starts)


@cache
def _common_words() -> pl.DataFrame:
    table = pl.read_parquet(DATA / "common_words.parquet")
    zipf = pl.col("zipf")
    return table.select("word", "code", odds=zipf.fill_null(_ASSUMED) - _UNLISTED, measured=zipf.is_not_null())


def _winner(hits: pl.DataFrame) -> str | None:
    odds = pl.col("odds")
    scores = hits.group_by("code").agg(
        pl.col("measured").first(),
        all=odds.sum(),
        stop=odds.filter(odds >= _STOP - _UNLISTED).clip(0, _ASSUMED - _UNLISTED).sum(),
    )
    # Some languages have only their stop words listed, so against those only stop words count.
    by_stop_words = scores.sort("stop", "measured", "code", descending=True)
    if not by_stop_words["measured"][0] and (code := _leader(by_stop_words, "stop")):
        return code
    return _leader(scores.filter("measured").sort("all", "code", descending=True), "all")


def _leader(ranked: pl.DataFrame, score: str) -> str | None:
    first, second, *_ = *ranked[score].head(2), 0, 0
    return ranked["code"][0] if first - second >= _LEAST_LEAD else None


def _is_mixed(code: str, hits: pl.DataFrame) -> bool:
    hits = hits.filter(pl.col("odds") >= _STOP - _UNLISTED)
    scores = hits.group_by("passage", "code").agg(pl.sum("odds"))
    own = pl.col("code").is_in([code, *(other for group in _ALIKE if code in group for other in group)])
    lead = pl.col("odds").filter(~own).max().fill_null(0) - pl.col("odds").filter(own).max().fill_null(0)
    leads = scores.group_by("passage").agg(lead=lead)["lead"]
    foreign, native = int((leads > 2 * _LEAST_LEAD).sum()), int((leads <= 0).sum())
    return foreign > _MIXED * (foreign + native)


def _standard(text: str) -> str:
    """Croatian, Serbian or Bosnian, for words in lower case. Croatian unless something speaks against it."""
    ekavian, ijekavian, eastern, western = (
        len(set(re.findall(rf"(?<!\S)(?:{alternatives(description('hr')['standards'][name])})(?!\S)", text)))
        for name in ("ekavian", "ijekavian", "eastern", "western")
    )
    if ekavian > ijekavian and ekavian + eastern > max(western, 1):
        return "sr"
    return "bs" if eastern >= 2 * western + 2 else "hr"
