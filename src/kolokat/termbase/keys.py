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


def match_decisions(decisions: pl.DataFrame, table: pl.DataFrame, *, lang: str = "none") -> pl.DataFrame:
    """`row` (a place in an `extract` table), `accepted` and `label` of each row that shares a variant with a decision.

    The table needs `term` and `variants`, and `lang` is its corpus's. Where a row has split, each part gets its
    decision. Where rows have merged, the latest decision holds; if one was accepted and one not, the row is left out.
    """
    refolded = decisions.with_columns(pl.col("variants").list.eval(fold(pl.element(), lang)))
    return match_keys(refolded, row_keys(table, lang))


def match_keys(decisions: pl.DataFrame, keys: pl.DataFrame) -> pl.DataFrame:
    """`match_decisions`, for rows whose keys are at hand."""
    decided = decisions.select("accepted", "label", folded="variants").with_row_index("order").explode("folded")
    return (
        keys.join(decided, on="folded")
        .sort("order")
        .filter(pl.col("accepted").n_unique().over("row") == 1)
        .unique("row", keep="last")
        .select(pl.col("row").cast(pl.Int64), "accepted", "label")
        .sort("row")
    )
