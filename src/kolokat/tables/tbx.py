"""TBX-Basic termbases (ISO 30042), as translation tools exchange them."""

import re
from collections.abc import Mapping
from typing import BinaryIO

import polars as pl

from kolokat.errors import InputError, UsageError
from kolokat.version import __version__

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
# TBX-Basic has no data category for these columns, so each is a note that begins with its name.
_NOTED = {"freq": "Frequency: ", "label": "Label: "}

_ELEMENTS = {3: ("conceptEntry", "langSec", "termSec"), 2: ("termEntry", "langSet", "tig")}
_DOCUMENTS = {
    3: """\
<?xml version="1.0" encoding="UTF-8"?>
<tbx type="TBX-Basic" style="dca" xml:lang="{lang}" xmlns="urn:iso:std:iso:30042:ed-2">
  <tbxHeader>
    <fileDesc>
      <sourceDesc>
{source}      </sourceDesc>
    </fileDesc>
  </tbxHeader>
  <text>
    <body>
{entries}    </body>
  </text>
</tbx>
""",
    2: """\
<?xml version="1.0" encoding="UTF-8"?>
<martif type="TBX-Basic" xml:lang="{lang}">
  <martifHeader>
    <fileDesc>
      <sourceDesc>
{source}      </sourceDesc>
    </fileDesc>
    <encodingDesc>
      <p type="XCSURI">TBXBasicXCSV02.xcs</p>
    </encodingDesc>
  </martifHeader>
  <text>
    <body>
{entries}    </body>
  </text>
</martif>
""",
}


def write_tbx(
    frame: pl.DataFrame, stream: BinaryIO, *, name: str, settings: Mapping[str, str], lang: str | None, version: int
) -> None:
    """Write an entry for each `term`, with any of freq, variants, definition, note, example(s) and label."""
    lang = (lang or "und").replace("_", "-")
    if version not in _DOCUMENTS:
        raise UsageError(f"tbx_version: {version!r} is not known; choose 2 or 3")
    if not re.fullmatch(r"[a-zA-Z]{2,8}(-[a-zA-Z0-9]{1,8})*", lang):
        raise UsageError(f"lang: {lang!r} is no language code; give one such as hr or en-GB")
    if "term" not in frame.columns:
        raise UsageError(f"{name}: TBX holds terms, and this table has no 'term' column; write .tsv or .xlsx")
    blank = frame["term"].cast(pl.String).fill_null("").str.strip_chars() == ""
    if blank.any():
        raise InputError(f"{name}: row {blank.arg_true()[0] + 1} of the table has no term; fill it in or remove it")

    about = pl.DataFrame({"p": [f"Kolokat {__version__}", *(f"{key}: {value}" for key, value in settings.items())]})
    source = about.select(_element(4, "p", pl.col("p")).str.join()).item()
    before, _, after = _DOCUMENTS[version].partition("{entries}")
    stream.write(before.format(lang=lang, source=source).encode())
    entry = _entry(frame.schema, lang, version)
    for batch in frame.with_columns(pl.int_range(1, pl.len() + 1).alias("id")).iter_slices():
        stream.write(batch.select(entry.str.join()).item().encode())
    stream.write(after.encode())


def _entry(schema: pl.Schema, lang: str, version: int) -> pl.Expr:
    entry, language, section = _ELEMENTS[version]

    def text(column: str) -> pl.Expr:
        return pl.col(column).cast(pl.String) if column in schema else pl.lit(None, pl.String)

    def texts(column: str) -> pl.Expr:
        if isinstance(schema.get(column), pl.List):
            return pl.col(column).cast(pl.List(pl.String))
        return text(column).str.split("|") if column == "variants" else pl.concat_list(text(column))

    context = _element(6, "descrip", pl.element(), kind="context")
    variant = pl.concat_str(
        _line(5, f"<{section}>"),
        _element(6, "term", pl.element()),
        _line(6, '<termNote type="termType">variant</termNote>'),
        _line(5, f"</{section}>"),
    )
    others = texts("variants").list.set_difference(pl.concat_list(text("term")))
    return pl.concat_str(
        pl.format(f'      <{entry} id="c{{}}">\n', "id"),
        _element(4, "descrip", text("definition"), kind="definition"),
        _element(4, "note", text("note")),
        _line(4, f'<{language} xml:lang="{lang}">'),
        _line(5, f"<{section}>"),
        _element(6, "term", text("term")),
        *(texts(column).list.eval(context).list.join("") for column in ("example", "examples") if column in schema),
        *(_element(6, "note", pl.lit(prefix) + text(column).replace("", None)) for column, prefix in _NOTED.items()),
        _line(5, f"</{section}>"),
        *([others.list.eval(variant).list.join("")] if "variants" in schema else []),
        _line(4, f"</{language}>"),
        _line(3, f"</{entry}>"),
        ignore_nulls=True,
    )


def _line(depth: int, markup: str) -> pl.Expr:
    return pl.lit(f"{'  ' * depth}{markup}\n")


def _element(depth: int, tag: str, content: pl.Expr, *, kind: str | None = None) -> pl.Expr:
    """A line that holds `content` as text; null where that is empty."""
    attribute = f' type="{kind}"' if kind else ""
    escaped = content.str.replace_all(_NOT_XML, " ").str.replace_many(_ESCAPES)
    return pl.when(content != "").then(pl.format(f"{'  ' * depth}<{tag}{attribute}>{{}}</{tag}>\n", escaped))
