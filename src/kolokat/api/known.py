"""Leave out of a glossary the terms that the user has already."""

import os
from collections.abc import Callable, Sequence

import polars as pl

from kolokat.api.learning import matched_terms, read_terms
from kolokat.candidates.settings import Settings
from kolokat.corpus.view import CorpusView
from kolokat.evaluation.labels import as_source
from kolokat.messages import inform, warn
from kolokat.tables.read import Source, source_name

Known = Source | Sequence[str] | Sequence[os.PathLike[str]]


def without_known(view: CorpusView, settings: Settings, known: Known) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """Read the glossaries, and give a function that drops their terms, in any inflection, from a table of entries."""
    several = isinstance(known, list | tuple) and known and all(isinstance(each, os.PathLike) for each in known)
    sources = list(map(as_source, known if several else [known]))  # type: ignore[arg-type]
    lists = [read_terms(source, view.vocabulary.profile.code) for source in sources]

    def leave_out(table: pl.DataFrame) -> pl.DataFrame:
        for source, terms in zip(sources, lists, strict=True):
            rows = matched_terms(view, settings, terms, [table.with_row_index("row")].copy)["row"].drop_nulls().unique()
            if terms.is_empty():
                warn("glossary.none-known", name=source_name(source), lang=view.vocabulary.profile.code)
            else:
                inform("glossary.known", name=source_name(source), terms=terms["number"].n_unique(), count=len(rows))
            table = table.filter(~pl.int_range(pl.len()).is_in(rows.cast(pl.Int64).implode()))
        return table

    return leave_out
