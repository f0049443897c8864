"""Flatten XML or HTML to blocks of text. A format says only what role each of its elements has."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from kolokat.errors import InputError
from kolokat.tables.xml_files import parse_xml

MAX_LISTED = 1_000_000
# No XML text can hold these.
_BLOCK_END = "\x01"
_LINE_END = "\x02"


class Role(NamedTuple):
    # What stands before and after the element's content.
    before: str = ""
    after: str = ""
    # Whether the content is left out, is moved to the end, or keeps its line breaks.
    skipped: bool = False
    moved: bool = False
    verbatim: bool = False


INLINE = Role()
BLOCK = Role(_BLOCK_END, _BLOCK_END)
LINE = Role(_LINE_END)
SPACE = Role(" ", " ")
VERBATIM = BLOCK._replace(verbatim=True)
SKIP = Role(skipped=True)
SKIP_BLOCK = BLOCK._replace(skipped=True)
# A note or text box, which must not part the sentence that it is anchored in.
NOTE = BLOCK._replace(moved=True)
# A formula, address or gap. Its sign is no word, and no phrase spans it.
OMISSION = Role(" □ ", skipped=True)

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
            self._skipping = 1
        else:
            self._open.append((name, role))
            self._verbatim += role.verbatim

    def data(self, text: str) -> None:
        if not self._skipping:
            self._parts[-1].append(text.replace("\n", _LINE_END) if self._verbatim else text)

    def end(self, tag: str) -> None:
        if self._skipping:
            self._skipping -= 1
            return
        _, role = self._open.pop()
        self._verbatim -= role.verbatim
        if role.after:
            self._parts[-1].append(role.after)
        if role.moved:
            self._notes += self._parts.pop()

    def close(self) -> str:
        """Return the text gathered since the last call, with its notes last."""
        text = "".join(self._parts[0] + self._notes)
        self._parts[0], self._notes = [], []
        blocks = (
            "\n".join(" ".join(line.split()) for line in block.split(_LINE_END)) for block in text.split(_BLOCK_END)
        )
        return join_blocks(blocks)


def join_blocks(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, map(str.strip, blocks)))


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
