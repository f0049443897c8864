"""A project's reviewed terms."""

from contextlib import closing
from pathlib import Path

import polars as pl

from kolokat.api.base import StrPath
from kolokat.tables.read import Source
from kolokat.tables.write import write_table
from kolokat.termbase.database import Termbase
from kolokat.termbase.exchange import Imported, export_list, import_list


def export_terms(
    project: StrPath, output: StrPath | None = None, *, which: str = "accepted", tbx_version: int = 2
) -> pl.DataFrame:
    """The accepted terms of a project, in alphabetical order; also written to `output`, such as a TBX or XLSX file.

    `which` may instead be `with-frequent`, which adds the class `frequent`, or `all`, which adds the rejected rows.
    """
    with closing(Termbase(project)) as termbase:
        table = export_list(termbase, which, tbx=Path(output or "").suffix.lower() == ".tbx")
        if output is not None:
            lang = None if termbase.lang == "none" else termbase.lang
            write_table(table, output, lang=lang, tbx_version=tbx_version)
    return table


def import_terms(project: StrPath, terms: Source, *, rejected: bool = False) -> Imported:
    """Take a list as already reviewed: as accepted, as `rejected`, or as its `label` column says.

    Decisions that the project has stay as they are. Definitions, notes and examples are added to its own.
    """
    with closing(Termbase(project)) as termbase:
        return import_list(termbase, terms, rejected=rejected)
