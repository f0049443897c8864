"""Items for annotators to label."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from kolokat.candidates.columns import Describer
from kolokat.candidates.rows import Candidates, listed, warn_of_no_rows
from kolokat.errors import InputError, UsageError
from kolokat.evaluation.labels import CLASSES, NONE, key_of
from kolokat.evidence.examples import examples_for
from kolokat.tables.read import read_table
from kolokat.tables.write import check_output, write_table

log = logging.getLogger("kolokat")

MAX_EXAMPLES = 20


def draw(every: Sequence[Candidates], *, size: int, examples: int, seed: int) -> pl.DataFrame:
    """It shows no count or score, and each length's rows are in random order, so that annotators work blind."""
    drawn = [_drawn(listed(rows), size, seed) for rows in every]
    if not any(len(terms) for _, terms in drawn):
        warn_of_no_rows(every)
    elif short := [f"{len(rows):,} of {rows.n} words" for rows, _ in drawn if len(rows) < size]:
        log.info("there are fewer rows than %s, so the sample has all: %s", f"{size:,}", ", ".join(short))
    table = pl.concat(
        terms.to_frame("term").with_columns(label=pl.lit(None, pl.String), n=pl.lit(rows.n, pl.Int64))
        for rows, terms in drawn
    )
    if not examples:
        return table
    sentences = pl.concat(examples_for([rows for rows, _ in drawn], examples))
    return table.with_columns(
        sentences.list.get(k, null_on_oob=True).alias(f"example_{k + 1}") for k in range(examples)
    )


def _drawn(rows: Candidates, size: int, seed: int) -> tuple[Candidates, pl.Series]:
    """The first rows of one shuffle, so a larger sample extends a smaller. Rows that read alike are drawn once."""
    order, count = np.random.default_rng([seed, rows.n]).permutation(len(rows)), size
    while True:
        terms = Describer(rows.take(order[:count])).term()
        kept = terms.to_frame("term").select(key_of(pl.col("term"))).to_series().arg_unique().sort()[:size]
        if len(kept) == size or count >= len(rows):
            return rows.take(order.take(kept.to_numpy())), terms.gather(kept)
        count *= 2


def check_sample_output(path: str | os.PathLike[str]) -> None:
    """A new sample must not replace someone's labels."""
    check_output(path)
    if Path(path).suffix.lower() == ".tbx":
        raise UsageError(f"{path}: a TBX file has no place for labels; end the name in .xlsx or .tsv")
    if Path(path).is_file():
        try:
            labels = read_table(path, columns=["label"])["label"].count()
        except InputError:
            return
        if labels:
            raise UsageError(f"{path}: already holds {labels:,} labels; choose another name, or delete it first")


def write_sample(
    sample: pl.DataFrame, path: str | os.PathLike[str], *, settings: Mapping[str, object] | None = None
) -> None:
    """Write a sample; in an XLSX file, `label` gets a drop-down. A file that holds labels is never replaced."""
    check_sample_output(path)
    write_table(sample, path, settings=settings, choices={"label": (NONE, *CLASSES)})
