"""Read lists of stop words, as other tools write them."""

import os
import re
from collections.abc import Sequence

from kolokat.tables.decoding import to_utf8
from kolokat.tables.read import TABLES, load, read_table

# After a # as in most lists, or a | as in Snowball's. "C#" and "a|b" hold none.
_COMMENT = re.compile(r"(?:^|(?<=\s))[#|].*|\|\s.*")
_SEPARATOR = re.compile(r"[,;|]")
_HEADER = re.compile(r"(?i)\s*term[,;\t]")


def read_stop_words(path: str | os.PathLike[str], *, lang: str, code_pages: Sequence[str]) -> list[str]:
    """Read the words of a plain text file, or of a table's `term` column."""
    name = os.fspath(path)
    data, suffix = load(path, name)
    if suffix not in TABLES and not data.startswith(b"PK\x03\x04"):
        text = to_utf8(data, name=name, code_pages=code_pages).decode()
        data = (text if _HEADER.match(text) else "\n".join(_entries(text.splitlines()))).encode()
    table = read_table((name, data), columns=["term"], headerless=["term"], lang=lang, code_pages=code_pages)
    return _entries(table["term"].drop_nulls().to_list())


def _entries(lines: Sequence[str]) -> list[str]:
    parts = (part.strip() for line in lines for part in _SEPARATOR.split(_COMMENT.sub("", line)))
    return list(filter(None, parts))
