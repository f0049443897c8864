"""Score a ready table of counts, with no corpus."""

import os
from collections.abc import Iterable, Sequence

import polars as pl

from kolokat.errors import check_choice
from kolokat.measures.measure import Measure
from kolokat.measures.table import CountTable
from kolokat.ranking.resolve import Spec, resolve
from kolokat.tables.read import ROW, Source


def score_table(
    table: Source, measure: Spec | Iterable[Spec] | None = None, *, columns: str | Sequence[str] | None = None
) -> pl.DataFrame:
    """The table in its own order, with `n`, `freq` and a column for each measure; by default all that it can serve.

    `columns`, a list or a string with commas, keeps only those before the measures.
    """
    specs = [measure] if isinstance(measure, str | os.PathLike | Measure) else measure
    chosen = None if specs is None else [resolve(spec) for spec in specs]
    counts = CountTable(table)
    by_name = {measure.name: measure for measure in (counts.servable() if chosen is None else chosen)}
    by_name.pop("freq", None)
    scores = counts.score(list(by_name.values()))
    first = [column for column in ("term", "n", "freq") if column in counts.frame.columns]
    frame = counts.frame[[*first, *(column for column in counts.frame.columns if column not in (*first, ROW))]]
    if columns is not None:
        names = [name.strip() for name in (columns.split(",") if isinstance(columns, str) else columns)]
        for name in names:
            check_choice("columns", name, frame.columns)
        frame = frame[list(dict.fromkeys(names))]
    return frame.with_columns(
        pl.Series(name, values, nan_to_null=True) for name, values in zip(by_name, scores, strict=True)
    )
