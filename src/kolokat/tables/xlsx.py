"""Excel workbooks."""

import io
import logging
import re
import tempfile
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, BinaryIO

import polars as pl
import polars.selectors as cs

from kolokat.errors import InputError, check_choice
from kolokat.tables.layout import (
    HEAD_ROWS,
    MAX_COLUMNS,
    ROW,
    Head,
    Wanted,
    find_header,
    first_data_row,
    log_title,
    name_columns,
)
from kolokat.tables.numbers import unambiguous
from kolokat.version import __version__

MAX_ROWS = 1_048_576
MAX_CELL = 32_767
# A sheet is read as one rectangle, its empty cells too.
MAX_AREA = 50_000_000

_WIDEST = 60
_SETTINGS = "Settings"


def write_xlsx(
    frame: pl.DataFrame,
    stream: BinaryIO,
    *,
    name: str,
    settings: Mapping[str, str],
    choices: Mapping[str, Sequence[str]],
) -> None:
    """Write a flat frame as the first sheet, and the version and settings as the second."""
    import xlsxwriter
    from xlsxwriter.utility import xl_range_abs

    frame = frame.with_columns((~cs.numeric()).cast(pl.String))
    _check_size(frame, name)
    for column in choices:
        check_choice("choices", column, frame.columns)

    buffer = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(buffer, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        # A fixed date keeps the bytes the same between runs.
        book.set_properties({"comments": f"Kolokat {__version__}", "created": datetime(2000, 1, 1)})
        sheet = _add_sheet(book, "Table", frame)
        sheet.autofilter(0, 0, frame.height, max(frame.width - 1, 0))
        about = [("kolokat", __version__), *((key, value[: MAX_CELL // 2]) for key, value in settings.items())]
        _add_sheet(book, _SETTINGS, pl.DataFrame(about, schema=["setting", "value"], orient="row"))
        if choices:
            # A list in cells has no limit of length, and its values may hold commas.
            allowed = pl.DataFrame(
                {"choice": [v for values in choices.values() for v in values]}, {"choice": pl.String}
            )
            _add_sheet(book, "Choices", allowed).hide()
            first = 1
            for column, values in choices.items():
                place = frame.get_column_index(column)
                source = f"=Choices!{xl_range_abs(first, 0, first + len(values) - 1, 0)}"
                sheet.data_validation(1, place, max(frame.height, 1), place, {"validate": "list", "source": source})
                first += len(values)
        book.close()
    stream.write(buffer.getbuffer())


def _check_size(frame: pl.DataFrame, name: str) -> None:
    remedy = "write .tsv or .parquet"
    if frame.height >= MAX_ROWS:
        raise InputError(
            f"{name}: {frame.height:,} rows, and Excel holds {MAX_ROWS - 1:,}; keep fewer with --top, or {remedy}"
        )
    if frame.width > MAX_COLUMNS:
        raise InputError(f"{name}: {frame.width:,} columns, and Excel holds {MAX_COLUMNS:,}; {remedy}")
    for cells in frame.select(cs.string()):
        # Excel counts UTF-16 units.
        too_long = cells.str.len_chars() + cells.str.count_matches("[\U00010000-\U0010ffff]") > MAX_CELL
        if too_long.any():
            raise InputError(
                f"{name}: row {too_long.arg_true()[0] + 2} of {cells.name!r} is longer than the "
                f"{MAX_CELL:,} characters that an Excel cell holds; {remedy}"
            )


def _add_sheet(book: Any, title: str, frame: pl.DataFrame) -> Any:
    sheet = book.add_worksheet(title)
    sheet.freeze_panes(1, 0)
    heading = book.add_format({"bold": True, "bg_color": "#E8EDF2", "bottom": 1, "num_format": "@"})
    # The text format keeps a cell text when someone edits it, too.
    text = book.add_format({"num_format": "@"})

    def write_text(row: int, column: int, value: str, style: Any = text) -> None:
        if value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and leave it unescaped.
            sheet.write_rich_string(row, column, value[0], value[1], value[2:], style)
        else:
            sheet.write_string(row, column, value, style)

    for place, cells in enumerate(frame):
        sheet.set_column(place, place, _width(cells), text if cells.dtype == pl.String else None)
        write_text(0, place, cells.name, heading)
    writers = [write_text if dtype == pl.String else sheet.write_number for dtype in frame.dtypes]
    for row, values in enumerate(frame.iter_rows(), start=1):
        for place, value in enumerate(values):
            if value is not None:
                writers[place](row, place, value)
    return sheet


def _width(cells: pl.Series) -> float:
    """Room for nearly all cells, and for the heading beside its filter button."""
    usual = 10 if cells.dtype.is_float() else cells.cast(pl.String).str.len_chars().quantile(0.99) or 10
    return min(max(usual + 2, len(cells.name) + 4), _WIDEST)


def read_workbook(data: bytes, wanted: Wanted, *, max_unpacked: int) -> pl.DataFrame | None:
    """The first visible sheet that has the wanted header, or else the first that is not blank."""
    import python_calamine as calamine

    try:
        _check_workbook(data, wanted.name, max_unpacked)
        book = calamine.load_workbook(io.BytesIO(data))
        sheets = {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{wanted.name}: damaged, locked with a password, or not a workbook; save it again as XLSX"
        ) from error
    heads = {title: head for title, rows in sheets.items() if (head := _head(rows))}
    if not heads:
        return None
    headers = {title: row for title, head in heads.items() if (row := find_header(head, wanted))}
    title, *others = headers or heads
    if others := [other for other in others if other != _SETTINGS]:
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


def _check_workbook(data: bytes, name: str, max_unpacked: int) -> None:
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > max_unpacked:
            raise InputError(f"{name}: unpacks to over {max_unpacked >> 30} GiB; save the sheet as CSV")
        for part in parts:
            with archive.open(part) as stream:
                corner = re.search(rb'dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"', stream.read(4096))
            if corner:
                width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(corner[1])))
                if width * int(corner[2]) > MAX_AREA:
                    raise InputError(
                        f"{name}: a sheet reaches to cell {(corner[1] + corner[2]).decode()}, over {MAX_AREA:,} "
                        "cells in all; copy the table to a new workbook, or save it as CSV"
                    )


def _head(rows: Sequence[Sequence[object]]) -> Head:
    texts = ((number, [_text(cell).strip() for cell in row]) for number, row in enumerate(rows, start=1))
    return dict(islice(((number, cells) for number, cells in texts if any(cells)), HEAD_ROWS))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return unambiguous(repr(cell).removesuffix(".0"))
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
