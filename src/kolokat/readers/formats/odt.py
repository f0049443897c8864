"""Read OpenDocument text."""

from kolokat.errors import InputError
from kolokat.readers import markup
from kolokat.readers.archives import Package
from kolokat.readers.document import Text
from kolokat.readers.format import File, Format
from kolokat.readers.markup import Attributes, Role
from kolokat.tables.xml_files import parse_xml

_NO_TEXT = """annotation automatic-styles binary-data desc font-face-decls forms note-citation number ruby-text scripts
    table-of-content tracked-changes"""
_ROLES = {
    "p": markup.BLOCK,
    "h": markup.BLOCK,
    "line-break": markup.LINE,
    "s": markup.SPACE,
    "tab": markup.SPACE,
    "object": markup.SKIP,
    **dict.fromkeys(("note", "frame", "custom-shape"), markup.NOTE),
    **dict.fromkeys(_NO_TEXT.split(), markup.SKIP),
}
_MANIFEST = "META-INF/manifest.xml"


def _role(name: str, parent: str, attributes: Attributes) -> Role:
    if name == "title" and parent in ("frame", "custom-shape"):  # of a picture; elsewhere it is a field in the text
        return markup.SKIP
    return _ROLES.get(name, markup.INLINE)


def read(file: File) -> list[Text]:
    package = Package(file)
    if _MANIFEST in package.parts and b"encryption-data" in package.read(_MANIFEST):
        raise InputError("formats.locked", name=file.name)
    return [Text(file.name, parse_xml(package.read("content.xml"), markup.Flattener(_role), name=file.name).encode())]


FORMAT = Format(
    suffixes=(".odt",),
    read=read,
    signature=rb"(?s)PK\x03\x04.{26}mimetypeapplication/vnd\.oasis\.opendocument\.text",
    slow=True,
)
