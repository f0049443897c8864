"""Read web pages."""

import re
from dataclasses import replace

from kolokat.readers.document import Text
from kolokat.readers.format import HEAD, File, Format
from kolokat.readers.webpage import text_of

_DECLARED = re.compile(
    rb"""(?:charset|encoding)\s*=\s*["']?(windows-125\d|iso-8859-(?:[2-9]|1[03-6])\b|koi8-[ru])""", re.IGNORECASE
)


def read(file: File) -> list[Text]:
    # Only a hint, as a page that was saved again as UTF-8 keeps its old declaration.
    if declared := _DECLARED.search(file.data, 0, HEAD):
        file = replace(file, options=replace(file.options, code_pages=(declared[1].decode(),)))
    return [Text(file.name, text_of(file.utf8(), name=file.name, has_boilerplate=True).encode())]


FORMAT = Format(
    suffixes=(".html", ".htm", ".xhtml"),
    read=read,
    signature=rb"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])",
    slow=True,
)
