"""Look a vocabulary's forms up in general language. Every array is indexed by form."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from kolokat.language.readings import READING, as_text, has_tag
from kolokat.runtime.arrays import Floats, Ints, concat

if TYPE_CHECKING:
    from kolokat.corpus.word_table import WordTable

_TABLE = Path(__file__).parents[1] / "language" / "frequencies" / "general_words.parquet"
_SHARED_TABLES = {"sr": "hr", "bs": "hr", "nn": "nb"}
# On the Zipf scale. Rarer words are not told apart, as the table lacks most of them.
RAREST = 2.0
_LEMMAS_AT_ONCE = 100_000


@dataclass(frozen=True)
class GeneralLanguage:
    # log10 of the lemma's count in 10⁹ words.
    zipf: Floats
    # ln(1 + its count in a dictionary's definitions). This and the next two are 0 where there is no dictionary.
    defining: Floats
    # ln of how many more of the dictionary's compounds start, and end, with it than its frequency explains.
    opens: Floats
    closes: Floats
    # Its cluster of words with similar vectors, or -1.
    cluster: Ints


@lru_cache(2)
def word_list(code: str) -> pl.DataFrame:
    """The language's `word`s, with `zipf` in tenths, and where known `defines`, `opens`, `closes` and `cluster`."""
    return pl.scan_parquet(_TABLE, glob=False).filter(code=_SHARED_TABLES.get(code, code)).drop("code").collect()


def cluster_centres(code: str) -> Floats:
    """A line of whole numbers for each cluster; none in a language without clusters."""
    table = pl.scan_parquet(_TABLE.with_name("clusters.parquet"), glob=False).filter(code=code).collect()
    return table["centre"].to_numpy().astype(np.float32)


def look_up(words: "WordTable") -> GeneralLanguage:
    table = word_list(words.vocabulary.profile.code).with_columns(pl.col("cluster") + 1)
    listed = _rows_of(words.folded, table)
    zipf = _zipf(words, listed["zipf"].to_numpy() / 10, table)
    cluster = listed["cluster"].to_numpy() - 1
    if table["opens"].null_count() == len(table):
        zeros = np.broadcast_to(0.0, len(zipf))
        return GeneralLanguage(zipf, zeros, zeros, zeros, cluster)
    of_lemmas = _rows_of(words.lemmas.gather(words.first_lemma), table)
    defines, opens, closes = (
        np.maximum(listed[name].to_numpy(), of_lemmas[name].to_numpy()) + 1.0 for name in ("defines", "opens", "closes")
    )
    expected = 10 ** (0.7 * (zipf - 3.7)) + 1
    return GeneralLanguage(zipf, np.log(defines), np.log(opens / expected), np.log(closes / expected), cluster)


def _rows_of(words: pl.Series, table: pl.DataFrame) -> pl.DataFrame:
    return words.to_frame("word").join(table, on="word", how="left", maintain_order="left").drop("word").fill_null(0)


def _zipf(words: "WordTable", known: Floats, table: pl.DataFrame) -> Floats:
    """Long words are rare, so length stands in for the words and languages that the table lacks."""
    by_length = np.clip(6.0 - 0.28 * words.letters, RAREST + 0.5, 5.0)
    if not len(table):
        return by_length
    compounds = np.flatnonzero(words.contains("-"))
    parts = words.folded.gather(compounds).str.split("-")
    if len(parts):
        starts = concat(0, parts.list.len().to_numpy().cumsum(dtype=np.int64)[:-1])
        known[compounds] = np.minimum.reduceat(_rows_of(parts.explode(), table)["zipf"].to_numpy(), starts) / 10 - 1
    unlisted = np.minimum(by_length, max(RAREST, table["zipf"].to_numpy().min() / 10 - 0.5))
    return np.maximum(np.log10(words.summed_by_lemma(np.where(known > 0, 10**known, 0)) + 1), unlisted)


def gradable(words: "WordTable") -> Floats:
    """Adjectives that describe have degrees, unlike those that classify: "pale face", "parish church".

    The corpus's use of other degrees counts for more than a lexicon's comparative, which may only be possible.
    """
    vocabulary = words.vocabulary
    adjectives = vocabulary.readings.select("form", "weight", *READING).filter(has_tag("A"))
    lemmas = adjectives["lemma"].rank("dense").to_numpy().astype(np.int64) - 1
    forms, weights = adjectives["form"].to_numpy(), adjectives["weight"].to_numpy()
    counts = vocabulary.forms["count"].to_numpy().take(forms) * weights
    graded = np.bincount(lemmas, counts * adjectives["degree"].is_not_null().to_numpy())
    totals = np.bincount(lemmas, counts)
    used = np.minimum(50 * graded / (totals + 1), 1)
    # Half of all lemmas occur once, and are not worth asking about.
    repeated, known = np.flatnonzero(totals > 1), np.zeros(len(used))
    firsts = np.unique(lemmas, return_index=True)[1]
    for start in range(0, len(repeated), _LEMMAS_AT_ONCE):
        block = repeated[start : start + _LEMMAS_AT_ONCE]
        asked = as_text(adjectives[firsts.take(block)]).with_columns(degree=pl.lit("c"))
        known[block] = vocabulary.lexicon.inflect(asked).is_not_null().to_numpy()
    gradable = weights * (0.7 * used + 0.3 * known).take(lemmas)
    return np.bincount(forms, gradable, len(words.folded)).astype(np.float64)


def binding(words: "WordTable") -> Floats:
    """1 for an adjective that classifies, -1.5 for one that describes, -2 for a portion; 0 in most languages."""
    profile, readings = words.vocabulary.profile, words.vocabulary.readings
    if not profile.describing:
        return np.zeros(len(words.folded))
    lemmas, forms, weights = (column.to_numpy() for column in readings["lemma_id", "form", "weight"])
    describes, portion = (
        words.lemmas.str.contains(f"^(?:{pattern})$").to_numpy().take(lemmas)
        for pattern in (profile.describing, profile.portions)
    )
    adjective, noun = (words.each_reading(has_tag(tag)) for tag in "AN")
    plain = words.each_reading(pl.col("kind").is_null())
    signs = adjective * np.where(describes, -1.5, plain) - 2 * (noun & portion)
    signed, nominal = (np.bincount(forms, weights * each) for each in (signs, adjective | noun))
    return signed / np.maximum(nominal, 0.01)
