"""Read e-books: the chapters in reading order, as one document."""

import posixpath
import re
from urllib.parse import unquote

from kolokat.errors import InputError
from kolokat.readers.archives import Package
from kolokat.readers.document import Text
from kolokat.readers.format import File, Format, Scanned
from kolokat.readers.markup import join_blocks, list_elements
from kolokat.readers.webpage import text_of
from kolokat.tables.decoding import to_utf8

_ENCRYPTION = "META-INF/encryption.xml"


def _values(package: Package, part: str, element: str, attribute: str) -> list[str]:
    elements = list_elements(package.read(part), name=package.name)
    return [attributes.get(attribute, "") for name, attributes in elements if name == element]


def _chapters(package: Package) -> list[str]:
    contents = next(iter(_values(package, "META-INF/container.xml", "rootfile", "full-path")), "content.opf")
    paths = {
        item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(contents), unquote(item.get("href", ""))))
        for name, item in list_elements(package.read(contents), name=package.name)
        if name == "item"
        and "html" in item.get("media-type", "html")
        and "nav" not in item.get("properties", "").split()
    }
    spine = _values(package, contents, "itemref", "idref")
    return list(dict.fromkeys(paths[key] for key in spine if key in paths))


def read(file: File) -> list[Text]:
    package = Package(file)
    chapters = _chapters(package)
    # Free books encrypt their fonts too.
    locked = _values(package, _ENCRYPTION, "CipherReference", "URI") if _ENCRYPTION in package.parts else []
    if not set(map(unquote, locked)).isdisjoint(chapters):
        raise InputError("formats.copy-protected", name=file.name)
    pages = (to_utf8(package.read(part), name=file.name, code_pages=file.options.code_pages) for part in chapters)
    text = join_blocks(text_of(page, name=file.name) for page in pages)
    if not text and any(re.search(rb"<(img|image)\b", package.read(part)) for part in chapters):
        raise Scanned("formats.scanned", name=file.name)
    return [Text(file.name, text.encode())]


FORMAT = Format(suffixes=(".epub",), read=read, signature=rb"(?s)PK\x03\x04.{26}mimetypeapplication/epub", slow=True)
