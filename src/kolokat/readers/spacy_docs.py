"""Convert spaCy's documents to a frame of tokens, through their arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from kolokat.readers.annotated import FINAL, annotate

BLANK_LINE = r"\n[^\S\n]*\n|\r\r|\u2029"
_STRINGS = {"ORTH": "form", "LEMMA": "lemma", "POS": "pos", "TAG": "fine", "MORPH": "features", "DEP": "relation"}


def tokens_of(docs: Sequence[Any]) -> pl.DataFrame:
    """Make the columns of `Tokens` for documents of one pipeline. Some white space is still tokens, as in spaCy."""
    arrays = [doc.to_array([*_STRINGS, "HEAD", "SPACY", "SENT_START"]) for doc in docs]
    values = np.concatenate(arrays)
    strings = docs[0].vocab.strings
    columns = {}
    for place, name in enumerate(_STRINGS.values()):
        keys, ids = np.unique(values[:, place], return_inverse=True)
        columns[name] = pl.Series([strings[key] or None for key in keys.tolist()], dtype=pl.String).gather(ids)
    lengths = [len(array) for array in arrays]
    # spaCy calls a document's first token a sentence start even if nothing has looked for sentences.
    is_parsed = np.repeat([doc.has_annotation("SENT_START") for doc in docs], lengths)
    tokens = pl.DataFrame(columns).with_columns(
        head=values[:, -3].astype(np.int32),
        tag=pl.coalesce("pos", "fine"),
        document=np.repeat(np.arange(len(docs), dtype=np.uint32), lengths),
        after=pl.when(pl.Series(values[:, -2] == 1)).then(pl.lit(" ")).otherwise(pl.lit("")),
        ends_sentence=pl.when(pl.Series(is_parsed, dtype=pl.Boolean))
        .then(pl.Series(values[:, -1] == 1).shift(-1, fill_value=True))
        .otherwise(pl.col("form").str.contains(FINAL)),
    )
    return tokens.select("document", "form", "after", "ends_sentence", "head", "relation").hstack(
        annotate(tokens, name="spaCy")
    )


def fold_spaces(tokens: pl.DataFrame) -> pl.DataFrame:
    """Add each token of white space to what follows the token before it; blank lines and documents end sentences."""
    document, is_space = pl.col("document"), pl.col("form").str.contains(r"^\s+$")
    head_row = (pl.int_range(pl.len()) + pl.col("head")).clip(0, len(tokens) - 1)
    folded = (
        tokens.with_columns(
            form=pl.when(is_space).then(pl.lit("")).otherwise("form"),
            after=pl.when(is_space).then(pl.col("form") + pl.col("after")).otherwise("after"),
            run=(~is_space | document.ne_missing(document.shift())).cum_sum().cast(pl.Int32),
        )
        .with_columns(head=pl.col("run").gather(head_row) - pl.col("run"))
        .group_by("run", maintain_order=True)
        .agg(pl.exclude("after", "ends_sentence").first(), "after", pl.col("ends_sentence").any())
        .with_columns(pl.col("after").list.join(""))
    )
    ends = pl.col("after").str.contains(BLANK_LINE) | document.ne_missing(document.shift(-1))
    return folded.drop("run").with_columns(pl.col("ends_sentence") | ends)
