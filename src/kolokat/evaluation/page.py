"""Build a self-contained HTML page of text, tables and figures, escaping everything that it is given."""

import os
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from pathlib import Path

import polars as pl

from kolokat.errors import InputError, UsageError
from kolokat.tables.atomic import atomic_write, check_writable
from kolokat.version import __version__

_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF], " ")
_CSS = """
body { font: 16px/1.5 Charter, Georgia, serif; color: #1a1a1a; background: white; max-width: 56rem;
  margin: 2.5rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1, h2, table, figcaption, summary, footer { font-family: Arial, Helvetica, sans-serif }
h1 { font-size: 1.7rem; margin-bottom: .5rem }
h2 { font-size: 1.2rem; margin: 2.6rem 0 .6rem; padding-bottom: .2rem; border-bottom: 1px solid #ccc }
figure { margin: 1.5rem 0; break-inside: avoid }
figure svg { display: block; max-width: 100%; height: auto; margin: 0 auto }
figcaption, caption, summary, footer { font-size: .82rem; color: #444; text-align: left }
figure.half { display: inline-block; vertical-align: top; width: 26.5rem; max-width: 100%; margin: 1rem 1rem .5rem 0 }
.table { overflow-x: auto; margin: 1.2rem 0 }
table { border-collapse: collapse; font-size: .8rem; font-variant-numeric: tabular-nums; min-width: 60%;
  border-top: 1.5px solid; border-bottom: 1.5px solid }
caption { padding-bottom: .4rem }
th { border-bottom: .75px solid }
th, td { padding: .12rem .5rem; text-align: left }
.number { text-align: right; white-space: nowrap }
summary { cursor: pointer; margin: .5rem 0 }
a { color: #0072B2 }
footer { margin-top: 3rem }
@media print { body { margin: 0; max-width: none } a { display: none } h2 { break-after: avoid }
  figure.half { width: 47% } }
"""


def printable(text: str) -> str:
    """Replace the characters that HTML and SVG forbid by spaces."""
    return text.translate(_CONTROLS)


def _text(value: object) -> str:
    return escape(printable("" if value is None else f"{value:z.4f}" if isinstance(value, float) else str(value)))


def figure_folder(path: str | os.PathLike[str]) -> Path:
    return Path(path).with_name(f"{Path(path).stem}-figures")


def check_report(path: str | os.PathLike[str]) -> None:
    check_writable(path)
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise UsageError("evaluation.report-suffix", name=path)
    if figure_folder(path).exists() and not figure_folder(path).is_dir():
        raise UsageError("evaluation.figures-name-taken", name=figure_folder(path))


class Page:
    def __init__(self, title: str) -> None:
        self._title, self._parts, self._tables = title, list[str](), 0
        self._figures: dict[str, str] = {}

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{_text(text)}</h2>")

    def paragraph(self, text: str) -> None:
        self._parts.append(f"<p>{_text(text)}</p>")

    def figure(self, name: str, svg: str, caption: str, *, half: bool = False) -> None:
        """Add a figure. `name` becomes its file's name, so it must never come from the user."""
        self._figures[name] = svg
        link = f'<a download="{name}.svg" href="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">SVG</a>'
        caption = f"<figcaption><b>Figure {len(self._figures)}.</b> {_text(caption)} {link}</figcaption>"
        self._parts.append(f'<figure class="{"half" if half else "full"}">{svg}{caption}</figure>')

    def table(self, frame: pl.DataFrame, caption: str, *, folded: bool = False) -> None:
        kinds = [' class="number"' * dtype.is_numeric() for dtype in frame.dtypes]
        head, *body = (
            "<tr>" + "".join(f"<{tag}{kind}>{_text(v)}</{tag}>" for kind, v in zip(kinds, row, strict=True)) + "</tr>"
            for tag, row in [("th", frame.columns), *(("td", row) for row in frame.rows())]
        )
        self._tables += 1
        caption, rows = f"<b>Table {self._tables}.</b> {_text(caption)}", f"<thead>{head}</thead>{''.join(body)}"
        self._parts.append(
            f'<details><summary>{caption}</summary><div class="table"><table>{rows}</table></div></details>'
            if folded
            else f'<div class="table"><table><caption>{caption}</caption>{rows}</table></div>'
        )

    def write(self, path: str | os.PathLike[str], settings: Mapping[str, object]) -> None:
        """Write the page, and each figure as a file in the folder NAME-figures beside it."""
        check_report(path)
        given = {k: ", ".join(map(str, v)) if isinstance(v, list | tuple) else v for k, v in settings.items()}
        signature = "; ".join(f"{name}: {value}" for name, value in given.items() if value not in (None, ""))
        page = (
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
            f"<title>{_text(self._title)}</title><style>{_CSS}</style></head>\n<body><h1>{_text(self._title)}</h1>\n"
            + "\n".join(self._parts)
            + f"\n<footer>Kolokat {__version__}. {_text(signature)}</footer></body></html>\n"
        )
        folder = figure_folder(path)
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError("evaluation.no-figures-folder", name=folder, cause=error.strerror) from error
        for file, text in {Path(path): page, **{folder / f"{k}.svg": svg for k, svg in self._figures.items()}}.items():
            with atomic_write(file) as stream:
                stream.write(text.encode())
