"""Reading workbooks: XLSX, XLS and ODS."""

import io
import logging
import zipfile
from collections.abc import Sequence
from itertools import islice
from typing import cast

import polars as pl

from kolokat.errors import InputError
from kolokat.tables.layout import (
    HEAD_ROWS,
    ROW,
    Head,
    Wanted,
    check_cells,
    find_header,
    first_data_row,
    log_title,
    name_columns,
)
from kolokat.tables.numbers import unambiguous
from kolokat.tables.unpacking import Budget, open_zip, take
from kolokat.tables.xlsx import SETTINGS

# A cell with content, and the number of its text if cells share that.
_CELL = r"""<(?:\w+:)?c\s[^<>]*[^/<>]>(?:<(?:\w+:)?v>\d+)?"""


def read_workbook(data: bytes, wanted: Wanted) -> pl.DataFrame | None:
    """The first visible sheet that has the wanted header, or else the first that is not blank."""
    import python_calamine as calamine

    try:
        _check_workbook(data, wanted.name)
        book = calamine.load_workbook(io.BytesIO(data))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }
    except (calamine.CalamineError, zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(
            f"{wanted.name}: damaged, locked with a password, or not a workbook; save it again as XLSX"
        ) from error
    heads = {title: head for title, rows in sheets.items() if (head := _head(rows))}
    if not heads:
        return None
    headers = {title: row for title, head in heads.items() if (row := find_header(head, wanted))}
    title, *others = headers or heads
    if others := [other for other in others if other != SETTINGS]:
        logging.getLogger("kolokat").warning(
            "%s: reading the sheet %r, and not %s", wanted.name, title, ", ".join(map(repr, others))
        )
    head, header_row = heads[title], headers.get(title)
    first = header_row + 1 if header_row else first_data_row(head, wanted)
    log_title(head, header_row or first, wanted)
    rows = sheets[title]
    cells = pl.DataFrame(
        [pl.Series(str(place), [_text(row[place]) for row in rows], pl.String) for place in range(len(rows[0]))]
    )
    return name_columns(
        cells.with_row_index(ROW, offset=1)[first - 1 :], head[header_row] if header_row else None, wanted
    )


def _check_workbook(data: bytes, name: str) -> None:
    """Calamine takes memory for the whole rectangle, and for each use of a shared text, before it can be asked."""
    if not data.startswith(b"PK"):
        return
    budget = Budget.of_whole(name, data)
    archive = open_zip(name, io.BytesIO(data), budget)
    sizes = pl.Series(dtype=pl.UInt32)
    for part in sorted(archive.namelist(), key=lambda part: "sharedstrings" not in part.lower()):
        if not part.lower().endswith(".xml"):
            continue
        xml = pl.Series([take(name, archive.open(part)).decode(errors="replace")])
        if "sharedstrings" in part.lower():
            sizes = xml.str.extract_all(r"(?s)<(?:\w+:)?si(?:\s*/|.*?</(?:\w+:)?si)>").explode().str.len_bytes()
            continue
        cells = xml.str.extract_all(_CELL).explode().drop_nulls()
        columns = cells.str.extract(r"""\sr=["']([A-Z]+)""").drop_nulls().unique()
        width = max((_column_number(letters) for letters in columns), default=0)
        height = cells.str.extract(r"""\sr=["'][A-Z]+(\d{1,10})""").cast(pl.Int64).max()
        check_cells(name, width * cast(int, height or 0), len(data))
        uses = cells.str.extract(r"""\st=["']s["'].*>(\d{1,9})$""").cast(pl.UInt32)
        budget.spend(int(sizes.gather(uses.filter(uses < len(sizes))).cast(pl.Int64).sum()))


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters[:7])))


def _head(rows: Sequence[Sequence[object]]) -> Head:
    texts = ((number, [_text(cell).strip() for cell in row]) for number, row in enumerate(rows, start=1))
    return dict(islice(((number, cells) for number, cells in texts if any(cells)), HEAD_ROWS))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return unambiguous(repr(cell).removesuffix(".0"))
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
