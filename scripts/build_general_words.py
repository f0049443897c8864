"""Build the tables of how common words are in general language and which are alike, which the ranking reads.

usage: python scripts/build_general_words.py WORDNET_FOLDER SPACY_PIPELINE_FOLDER...

Needs wordfreq, spaCy, Debian's wordnet-base, and the `md` pipelines for en, fr and nl, of which it reads the vectors.
"""

import math
import sys
from pathlib import Path

import numpy as np
import polars as pl
import wordfreq
from sklearn.cluster import KMeans
from spacy.strings import hash_string
from spacy.util import get_model_meta
from spacy.vectors import Vectors

from kolokat.language.registry import languages, profile

OUTPUT = Path(__file__).parents[1] / "src/kolokat/language/frequencies/general_words.parquet"
# Languages with word classes get longer lists.
SIZES = {"en": 80_000, "fr": 80_000, "nl": 80_000, "hr": 50_000} | dict.fromkeys(("de", "es", "it", "pt", "sl"), 25_000)
SIZE = 4000
CLUSTERS, DIMENSIONS = 2048, 48
WORDFREQ_CODES = {"tl": "fil", "hr": "sh"}


def frequencies(code: str) -> pl.DataFrame:
    """`zipf` is ten times the logarithm of a word's count in 10⁹ words."""
    known = wordfreq.get_frequency_dict(WORDFREQ_CODES.get(code, code))
    words = wordfreq.top_n_list(WORDFREQ_CODES.get(code, code), SIZES.get(code, SIZE))
    rows = [(code, word, round(90 + 10 * math.log10(known[word]))) for word in words]
    table = pl.DataFrame(rows, schema={"code": pl.String, "word": pl.String, "zipf": pl.UInt8}, orient="row")
    table = table.filter(pl.col("word").str.contains(r"^[\p{L}\p{M}]+$"))
    return table.with_columns(profile(code).fold(pl.col("word")).alias("word")).unique("word", keep="first")


def compounds(wordnet: Path) -> pl.DataFrame:
    """How many of WordNet's multi-word nouns each English word `opens` and `closes`."""
    lines = (wordnet / "index.noun").read_text(encoding="utf-8").splitlines()
    nouns = pl.Series("word", [line.partition(" ")[0] for line in lines]).str.split("_")
    nouns = nouns.filter(nouns.list.len() > 1)
    opens, closes = nouns.list.first().value_counts(name="opens"), nouns.list.last().value_counts(name="closes")
    table = opens.join(closes, on="word", how="full", coalesce=True)
    return table.with_columns(pl.col("opens", "closes").clip(0, 255).cast(pl.UInt8), code=pl.lit("en"))


def definitions(wordnet: Path) -> pl.DataFrame:
    """How often each English word `defines` another in WordNet, as general words do."""
    files = (wordnet / f"data.{name}" for name in ("noun", "adj", "verb"))
    lines = pl.Series("word", [line for file in files for line in file.read_text(encoding="utf-8").splitlines()])
    words = lines.str.extract(r' \| ([^"]*)').str.extract_all("[a-z]+").explode().drop_nulls()
    return words.value_counts(name="defines").with_columns(code=pl.lit("en"))


def clusters(pipeline: Path, words: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `cluster` of each word that has a vector, and each cluster's `centre`, which has the length 127."""
    code, vectors = get_model_meta(pipeline)["lang"], Vectors().from_disk(pipeline / "vocab")
    words = words.filter(code=code).select("code", "word")
    rows = np.array([vectors.key2row.get(hash_string(word), -1) for word in words["word"]])
    used, which = np.unique(rows[rows >= 0], return_inverse=True)
    points = _unit(vectors.data[used])
    points -= points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, -DIMENSIONS:]
    fitted = KMeans(CLUSTERS, init="random", n_init=1, max_iter=15, random_state=0).fit(
        _unit(points / np.sqrt(points.std(axis=0)))
    )
    centres = pl.DataFrame({"centre": np.rint(_unit(fitted.cluster_centers_) * 127).astype(np.int8)})
    members = words.filter(rows >= 0).with_columns(cluster=fitted.labels_[which].astype(np.int16))
    return members, centres.with_columns(code=pl.lit(code))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


if __name__ == "__main__":
    codes = [code for code in languages() if WORDFREQ_CODES.get(code, code) in wordfreq.available_languages()]
    words = pl.concat(map(frequencies, codes))
    for table in (compounds(Path(sys.argv[1])), definitions(Path(sys.argv[1]))):
        words = words.join(table, on=["code", "word"], how="left")
    members, centres = zip(*(clusters(Path(each), words) for each in sys.argv[2:]), strict=True)
    pl.concat(centres).write_parquet(
        OUTPUT.with_name("clusters.parquet"), compression_level=19, row_group_size=CLUSTERS
    )
    words = words.join(pl.concat(members), on=["code", "word"], how="left")
    words.sort("code", "word").write_parquet(OUTPUT, compression_level=19, row_group_size=25_000)
