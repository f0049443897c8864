"""Folded variants, which tie a decision to a row whatever the lexicon and the settings."""

import polars as pl

from kolokat.language import registry
from kolokat.language.folding import normalise


def fold(text: pl.Expr, lang: str) -> pl.Expr:
    """What all spellings of one variant share."""
    spaced = normalise(text).str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()
    return registry.profile(lang).fold(spaced)


def folded(texts: list[str], lang: str) -> list[str]:
    return pl.DataFrame({"text": texts}, {"text": pl.String}).select(fold(pl.col("text"), lang))["text"].to_list()


def row_keys(table: pl.DataFrame, lang: str) -> pl.DataFrame:
    """`row`, `spelling` and `folded` for each variant of an `extract` table.

    A citation form that the corpus lacks counts too, as term lists hold just that.
    """
    rows, key = table.select("term", "variants").with_row_index("row"), fold(pl.col("spelling"), lang)
    attested = rows.select("row", spelling="variants").explode("spelling").drop_nulls().with_columns(folded=key)
    made = (
        rows.filter(~pl.col("variants").list.contains(pl.col("term")).fill_null(False))
        .select("row", spelling="term")
        .with_columns(folded=key)
        .join(attested, on="folded", how="anti", maintain_order="left")
        .filter(pl.col("folded").is_unique())
    )
    return pl.concat([attested, made])


def row_verdicts(matched: pl.DataFrame) -> pl.DataFrame:
    """`row` and `accepted`, once for each decided row, from a line for each variant that a row shares with an entry.

    Where a row has split, each part gets its decision. One that merged from an accepted and a rejected row has none.
    """
    verdicts = matched.select("row", "accepted").drop_nulls().unique()
    return verdicts.filter(pl.col("row").is_unique()).cast({"row": pl.Int64}).sort("row")
