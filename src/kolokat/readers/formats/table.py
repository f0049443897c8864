"""A text column of a table, where each row is a document."""

import re
from functools import partial

import polars as pl

from kolokat.errors import InputError
from kolokat.readers.document import Text
from kolokat.readers.format import HEAD, File, Format, NoText

# What a column of text is usually called, the likeliest first.
_NAMES = ("text", "tekst", "texte", "body", "content")
# The mean number of words a cell that makes a column running text.
_PROSE = 4


def read(file: File) -> list[Text]:
    from kolokat.tables.read import ROW, read_table

    options = file.options
    source = (re.sub(r"(?i)\.(gz|xz|bz2)$", "", file.name), file.data)
    load = partial(read_table, source, encoding=options.encoding, code_pages=options.code_pages)
    if options.column:
        table, column = load(columns=[options.column]), options.column
    else:
        try:
            table = load(optional=_NAMES)
        except InputError as error:
            if file.named or re.search("|".join(_NAMES).encode(), file.data[:HEAD].lower()):
                raise
            raise NoText(str(error)) from None
        if table.is_empty():
            return []
        column = _choose(table.drop(ROW), file)
        if table.width == 2 and len(column.split()) >= _PROSE:  # that was no header, but the first document
            table, column = load(columns=["text"], headerless=["text"]), "text"
    rows = pl.DataFrame([table[ROW], table[column].cast(pl.Binary)]).drop_nulls()
    return [Text(f"{file.name}#{row}", text) for row, text in rows.iter_rows()]


def _choose(table: pl.DataFrame, file: File) -> str:
    if usual := [name for name in _NAMES if name in table.columns]:
        return usual[0]
    # A table that merely lies in the folder is more often metadata, or an earlier result.
    if file.named:
        words = table.head(1000).select(pl.all().str.count_matches(r"\S+").mean().fill_null(0)).row(0, named=True)
        prose = [name for name, mean in words.items() if mean >= _PROSE] or (table.columns if table.width == 1 else [])
        if len(prose) == 1:
            return prose[0]
    shown = ", ".join(repr(name[:30]) for name in table.columns[:12])
    raise NoText(f"{file.name}: which column holds the text is not clear; name one of {shown} with --column")


FORMAT = Format(suffixes=(".csv", ".tsv", ".xlsx", ".xls", ".ods", ".jsonl", ".ndjson", ".parquet"), read=read)
