"""Flatten XML or HTML to blocks of text. A format says only what role each of its elements has."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from kolokat.errors import InputError
from kolokat.tables.xml_files import parse_xml

MAX_LISTED = 1_000_000
# No XML text can hold these.
_BLOCK_END = "\x01"
_LINE_END = "\x02"
_RAISE, _LOWER = "\x04", "\x05"
# A raised number after a word or punctuation marks a note; after a unit or a number, it is a power.
_NOTE_MARK = re.compile(rf"{_RAISE}(?:(?<=[^\W\d]{{3}}.)|(?<=[.,;:!?”’»].))[\d*†‡][\d*†‡,–{_RAISE}{_LOWER}-]*{_LOWER}")
# It is no word, and no phrase spans it.
GAP = " □ "


class Role(NamedTuple):
    # What stands before and after the element's content.
    before: str = ""
    after: str = ""
    # Whether the content is left out, is moved to the end, or keeps its line breaks.
    skipped: bool = False
    moved: bool = False
    verbatim: bool = False
    # Whether the content is text that the author hid, or a picture. Users are told of both.
    hidden: bool = False
    picture: bool = False


INLINE = Role()
BLOCK = Role(_BLOCK_END, _BLOCK_END)
LINE = Role(_LINE_END)
SPACE = Role(" ", " ")
VERBATIM = BLOCK._replace(verbatim=True)
SKIP = Role(skipped=True)
SKIP_BLOCK = BLOCK._replace(skipped=True)
# A note or text box, which must not part the sentence that it is anchored in.
NOTE = BLOCK._replace(moved=True)
# A formula, address or gap.
OMISSION = Role(GAP, skipped=True)
HIDDEN = Role(skipped=True, hidden=True)
PICTURE = Role(picture=True)
RAISED = Role(_RAISE, _LOWER)

Attributes = Mapping[str, str]
# Takes the names of an element and its parent, without namespaces, and its attributes.
Roles = Callable[[str, str, Attributes], Role]


class Flattener:
    """A target for lxml's parser that gathers text, so that no tree is held in memory."""

    def __init__(self, roles: Roles) -> None:
        self._roles = roles
        self._open: list[tuple[str, Role]] = [("", INLINE)]
        self._parts: list[list[str]] = [[]]
        self._notes: list[str] = []
        self._skipping = self._verbatim = 0
        self._hiding = False
        self.hidden: list[str] = []
        self.pictures = 0
        # Counted by the format, for a warning: pictures that fill most of a page, and other programs' documents.
        self.page_pictures = self.objects = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        if self._skipping:
            self._skipping += 1
            return
        name = tag.rpartition("}")[2]
        role = self._roles(name, self._open[-1][0], attributes)
        if role.moved:
            self._parts.append([])
        if role.before:
            self._parts[-1].append(role.before)
        if role.skipped:
            self._skipping, self._hiding = 1, role.hidden
        else:
            self.pictures += role.picture
            self._open.append((name, role))
            self._verbatim += role.verbatim

    def data(self, text: str) -> None:
        if not self._skipping:
            self._parts[-1].append(text.replace("\n", _LINE_END) if self._verbatim else text)
        else:
            self.hide(text)

    def write(self, text: str) -> None:
        """Add text that stands in no element."""
        self._parts[-1].append(text)

    def hide(self, text: str) -> None:
        """Record text that the author hid, unless it is in an element that is left out for another reason."""
        if self._hiding or not self._skipping:
            self.hidden.append(text)

    def hide_block(self) -> None:
        """Take back what has been gathered of the open block."""
        parts, taken = self._parts[-1], []
        while parts and parts[-1] != _BLOCK_END:
            taken.append(parts.pop())
        self.hidden += reversed(taken)

    def end(self, tag: str) -> None:
        if self._skipping:
            self._skipping -= 1
            if tag.endswith("}p"):
                self.hide(" ")
            return
        name, role = self._open.pop()
        self._verbatim -= role.verbatim
        if role.after:
            self._parts[-1].append(role.after)
        if role.moved:
            self._notes += self._parts.pop()
        if self.hidden and role.after == _BLOCK_END and self.hidden[-1] != " ":
            self.hidden.append(" ")
        self.closed(name)

    def closed(self, name: str) -> None:
        """Called at the end of each element that was not skipped, for subclasses that keep state."""

    def close(self) -> str:
        """Return the text gathered since the last call, with its notes last."""
        text = "".join(self._parts[0] + self._notes)
        self._parts[0], self._notes = [], []
        if _RAISE in text:
            text = _NOTE_MARK.sub("", text).replace(_RAISE, "").replace(_LOWER, "")
        blocks = (
            "\n".join(" ".join(line.split()) for line in block.split(_LINE_END)) for block in text.split(_BLOCK_END)
        )
        return join_blocks(blocks)


def join_blocks(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, blocks)))


def as_blocks(text: str) -> str:
    """Mark the blocks and lines of finished text, for `Flattener.write`."""
    return _BLOCK_END + text.replace("\n\n", _BLOCK_END).replace("\n", _LINE_END) + _BLOCK_END


def attribute(attributes: Attributes, name: str) -> str:
    """Return the value of an attribute in any namespace, or an empty string."""
    for key in attributes:
        if key == name or key.endswith(f"}}{name}"):
            return attributes[key]
    return ""


class _Elements:
    def __init__(self) -> None:
        self.found: list[tuple[str, Attributes]] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        self.found.append((tag.rpartition("}")[2], dict(attributes)))

    def close(self) -> list[tuple[str, Attributes]]:
        return self.found


def list_elements(data: bytes, *, name: str) -> list[tuple[str, Attributes]]:
    """List the name and attributes of each element in a package's manifest."""
    if data.count(b"<") > MAX_LISTED:
        raise InputError("formats.too-many-parts", name=name, most=MAX_LISTED)
    return parse_xml(data, _Elements(), name=name)
