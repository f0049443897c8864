"""TBX-Basic termbases (ISO 30042), as translation tools exchange them."""

import logging
import re
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import polars as pl

from kolokat.errors import InputError, UsageError
from kolokat.tables.xml_files import parse_xml
from kolokat.version import __version__

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
# TBX-Basic has no data category for these columns, so each is a note that begins with its name.
# Variants are inflections: as terms of their own, translation tools would offer them as synonyms.
_NOTED = {"freq": "Frequency: ", "label": "Label: ", "variants": "Variants: "}

_DESCRIBED = {"definition": "definition", "context": "example"}
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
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
    if frame.is_empty():
        logging.getLogger("kolokat").warning("%s: there are no terms, and some tools refuse an empty termbase", name)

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
        if isinstance(schema.get(column), pl.List):
            return pl.col(column).cast(pl.List(pl.String)).list.join("|")
        return pl.col(column).cast(pl.String) if column in schema else pl.lit(None, pl.String)

    context = _element(6, "descrip", pl.element().cast(pl.String), kind="context")
    return pl.concat_str(
        pl.format(f'      <{entry} id="c{{}}">\n', "id"),
        _element(4, "descrip", text("definition"), kind="definition"),
        _element(4, "note", text("note")),
        _line(4, f'<{language} xml:lang="{lang}">'),
        _line(5, f"<{section}>"),
        _element(6, "term", text("term")),
        *(
            pl.concat_list(column).list.eval(context).list.join("")
            for column in ("example", "examples")
            if column in schema
        ),
        *(_element(6, "note", pl.lit(prefix) + text(column).replace("", None)) for column, prefix in _NOTED.items()),
        _line(5, f"</{section}>"),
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


def read_tbx(data: bytes, *, name: str, lang: str | None) -> pl.DataFrame:
    """A row for each term of a v2 or v3 file, synonyms too. Of several languages, `lang` picks one."""
    root = parse_xml(data, name=name)
    for element in root.iter("{*}*"):
        element.tag = element.tag.rpartition("}")[2]
    if root.tag not in ("tbx", "martif"):
        raise InputError(f"{name}: XML, but not TBX; export the terms as TBX, XLSX or CSV")

    rows = [row for tags in _ELEMENTS.values() for row in _term_rows(root, *tags)]
    terms = pl.DataFrame(
        rows, schema=dict.fromkeys(("term", "lang", "definition", "note", "example", *_NOTED), pl.String)
    )
    languages = terms["lang"].str.to_lowercase().str.extract("^([a-z]+)")
    if lang and languages.n_unique() > 1:
        terms = terms.filter(languages == re.split("[-_]", lang.lower())[0])
        if terms.is_empty():
            known = ", ".join(languages.drop_nulls().unique().sort())
            raise InputError(f"{name}: has terms in {known}, but none in {lang}; name one of those with --lang")
    return terms.select(column for column in terms if column.name == "term" or column.null_count() < len(column))


def _term_rows(root: Any, entry_tag: str, language_tag: str, section_tag: str) -> Iterator[dict[str, str | None]]:
    for entry in root.iterfind(f"text/body/{entry_tag}"):
        of_entry = list(_fields(entry))
        for language in entry.iterchildren(language_tag):
            shared = [*_fields(language), *of_entry]
            for section in language.iterchildren(section_tag, "ntig"):
                found = {"term": list(map(_text, section.iter("term")))}
                for column, text in (*_fields(section), *shared):
                    found.setdefault(column, []).append(text)
                yield {column: "\n".join(texts) or None for column, texts in found.items()} | {
                    "lang": language.get(_LANG)
                }


def _fields(parent: Any) -> Iterator[tuple[str, str]]:
    """The column and text of each note and description."""
    for child in parent:
        if child.tag == "note":
            text = _text(child)
            column = next((column for column, prefix in _NOTED.items() if text.startswith(prefix)), "note")
            yield column, text.removeprefix(_NOTED.get(column, ""))
        # A description stands alone or in a group, and in the DCT style has an element of its own.
        for element in child if child.tag == "descripGrp" else [child]:
            if (kind := element.get("type") if element.tag == "descrip" else element.tag) in _DESCRIBED:
                yield _DESCRIBED[kind], _text(element)


def _text(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())
