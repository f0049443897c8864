"""Write a translation memory in TMX 1.4."""

import os

import polars as pl

from kolokat.tables.atomic import atomic_write
from kolokat.version import __version__

_HEAD = """\
<?xml version="1.0" encoding="UTF-8"?>
<tmx version="1.4">
<header creationtool="Kolokat" creationtoolversion="{version}" segtype="sentence" o-tmf="Kolokat" adminlang="en" \
srclang="{lang}" datatype="plaintext"/>
<body>
"""
_UNIT = """\
<tu><prop type="x-document">{}</prop>
<tuv xml:lang="{}"><seg>{}</seg></tuv>
<tuv xml:lang="{}"><seg>{}</seg></tuv></tu>
"""


def write_tmx(units: pl.DataFrame, path: str | os.PathLike[str], source_lang: str, target_lang: str) -> None:
    """Write a unit for each row of `document`, `source` and `target`."""
    ours, theirs = (lang if lang.isalpha() and len(lang) <= 3 else "und" for lang in (source_lang, target_lang))
    text = pl.all().str.replace_all(r"[\p{Cc}\x{fffe}\x{ffff}]", " ")
    escaped = units["document", "source", "target"].select(
        text.str.replace_many({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
    )
    body = escaped.select(pl.format(_UNIT, "document", pl.lit(ours), "source", pl.lit(theirs), "target").str.join())
    with atomic_write(path) as stream:
        stream.write(f"{_HEAD.format(version=__version__, lang=ours)}{body.item()}</body>\n</tmx>\n".encode())
