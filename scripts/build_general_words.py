"""Build the table of how common words are in general language, which the ranking `auto` reads.

usage: python scripts/build_general_words.py WORDNET_FOLDER

Needs wordfreq and Debian's wordnet-base.
"""

import math
import sys
from pathlib import Path

import polars as pl
import wordfreq

from kolokat.language.registry import languages, profile

OUTPUT = Path(__file__).parents[1] / "src/kolokat/language/frequencies/general_words.parquet"
# Languages with word classes get longer lists.
SIZES = {"en": 50_000, "hr": 50_000} | dict.fromkeys(("de", "es", "fr", "it", "nl", "pt", "sl"), 25_000)
SIZE = 4000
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


if __name__ == "__main__":
    codes = [code for code in languages() if WORDFREQ_CODES.get(code, code) in wordfreq.available_languages()]
    words = pl.concat(map(frequencies, codes))
    for table in (compounds(Path(sys.argv[1])), definitions(Path(sys.argv[1]))):
        words = words.join(table, on=["code", "word"], how="left")
    words.sort("code", "word").write_parquet(OUTPUT, compression_level=19, row_group_size=25_000)
