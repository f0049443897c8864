"""Read Word documents: the body with its tables and text boxes, then footnotes and endnotes."""

import posixpath

from kolokat.errors import InputError
from kolokat.readers import markup
from kolokat.readers.archives import Package
from kolokat.readers.document import Text
from kolokat.readers.format import File, Format
from kolokat.readers.markup import Attributes, Role
from kolokat.tables.xml_files import parse_xml

# Elements go by their local names, which the strict and the transitional format share.
_ROLES = {
    "p": markup.BLOCK,
    "br": markup.LINE,
    "cr": markup.LINE,
    "tab": markup.SPACE,
    "ptab": markup.SPACE,
    "noBreakHyphen": Role("-"),
    "sym": markup.OMISSION,
    "oMath": markup.OMISSION,
    "txbxContent": markup.NOTE,
    # Tracked deletions, field codes, ruby, formatting, and the copy of a drawing that is kept for older programs.
    **dict.fromkeys(("del", "moveFrom", "instrText", "rt", "pPr", "rPr", "Fallback"), markup.SKIP),
}


class _Runs(markup.Flattener):
    """Only `t` holds text; other elements hold indentation, or the measures of drawings."""

    in_text = False

    def start(self, tag: str, attributes: Attributes) -> None:
        self.in_text = tag.endswith("}t")
        super().start(tag, attributes)

    def data(self, text: str) -> None:
        if self.in_text:
            super().data(text)

    def end(self, tag: str) -> None:
        self.in_text = False
        super().end(tag)


def _role(name: str, parent: str, attributes: Attributes) -> Role:
    return _ROLES.get(name, markup.INLINE)


def _related(package: Package, part: str, *kinds: str) -> list[str]:
    """The parts of these kinds that `part` refers to."""
    folder, base = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{base}.rels")
    if listing not in package.parts:
        return []
    links = [link for _, link in markup.list_elements(package.read(listing), name=package.name)]
    targets = {link.get("Type", "").rpartition("/")[2]: link.get("Target", "") for link in links}
    return [posixpath.normpath(posixpath.join(folder, targets[kind])).lstrip("/") for kind in kinds if kind in targets]


def read(file: File) -> list[Text]:
    package = Package(file)
    [body] = _related(package, "", "officeDocument") or ["word/document.xml"]
    if posixpath.dirname(body) in ("xl", "ppt"):
        raise InputError("formats.not-word", name=file.name)
    parts = [body, *(part for part in _related(package, body, "footnotes", "endnotes") if part in package.parts)]
    texts = (parse_xml(package.read(part), _Runs(_role), name=file.name) for part in parts)
    return [Text(file.name, markup.join_blocks(texts).encode())]


FORMAT = Format(
    suffixes=(".docx", ".docm", ".dotx"),
    read=read,
    signature=rb"(?s)PK\x03\x04.{26}(\[Content_Types\]\.xml|_rels/|word/|docProps/)",
    slow=True,
)
