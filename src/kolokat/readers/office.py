"""Turn the flattened text of an office file into a document, and report what its pages do not show."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from string import ascii_letters
from typing import Any, NamedTuple

from kolokat.errors import InputError
from kolokat.messages import Message
from kolokat.readers.document import Text
from kolokat.readers.format import File, Scanned
from kolokat.readers.markup import GAP, Flattener, join_blocks

# For .doc, .ppt and .rtf, whose libraries hold several copies of a file.
MAX_MEGABYTES = 500
# The header, footer, date and number that PowerPoint repeats on each slide.
RUNNING_PLACEHOLDERS = ("hdr", "ftr", "dt", "sldNum")
# A picture higher than 18 cm, in points, fills most of a page.
PAGE_HIGH = 510
# The start of the program id of embedded objects that hold no words: formulas, and think-cell's data on each slide.
WORDLESS_OBJECTS = ("Equation", "TCLayout")
_MAX_STYLE_CHAIN = 64
# The Symbol font draws Greek for Latin letters, which files also store from U+F000 on.
_GREEK = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"
SYMBOL_FONT = {base + ord(a): b for base in (0, 0xF000) for a, b in zip(ascii_letters, _GREEK, strict=True)}
_FONT_SYMBOL = re.compile("[\uf020-\uf0ff]")
_IN_WORD = re.compile(r"(?<=[\w-]).|.(?=-?\w)")
_WORD = re.compile(r"[^\W\d_]+")


class Styles:
    """Named styles, each with its own properties and the style that it is based on."""

    def __init__(self) -> None:
        self.own: dict[Any, dict[str, bool]] = {}
        self.parents: dict[Any, Any] = {}
        self._resolved: dict[Any, dict[str, bool]] = {}

    def resolve(self, style: Any) -> dict[str, bool]:
        """Return a style's properties, with those that it inherits."""
        if style not in self._resolved:
            found, ancestor = self._resolved.setdefault(style, {}), style
            for _ in range(_MAX_STYLE_CHAIN):
                found |= self.own.get(ancestor, {}) | found
                if (ancestor := self.parents.get(ancestor)) is None:
                    break
        return self._resolved[style]


class Slide(NamedTuple):
    text: str
    notes: str = ""
    has_picture: bool = False
    is_hidden: bool = False


def document(file: File, texts: Iterable[str], flattener: Flattener) -> list[Text]:
    """Join `texts` as the file's document. `flattener` has gathered them, and knows of hidden text and pictures."""
    text = _FONT_SYMBOL.sub(_symbol, join_blocks(texts))
    if flattener.pictures and not _WORD.search(text):
        raise Scanned("formats.scanned", name=file.name)
    unread = {
        "formats.hidden-text": len(_WORD.findall("".join(flattener.hidden))),
        "formats.page-pictures": flattener.page_pictures,
        "account.embedded-objects": flattener.objects,
    }
    file.warnings += [Message(code, name=file.name, count=count) for code, count in unread.items() if count]
    return [Text(file.name, text.encode(errors="replace"))]


def presentation(file: File, slides: Sequence[Slide], flattener: Flattener) -> list[Text]:
    """Join the slides that are shown, each followed by its speaker notes."""
    shown = {number: slide for number, slide in enumerate(slides, start=1) if not slide.is_hidden}
    if hidden := [number for number in range(1, len(slides) + 1) if number not in shown]:
        file.warnings.append(Message("formats.hidden-slides", name=file.name, slides=hidden))
    file.page_count, flattener.page_pictures = len(slides), 0  # slides without text are named by number
    file.scanned_pages = [n for n, slide in shown.items() if slide.has_picture and not _WORD.search(slide.text)]
    return document(file, (text for slide in shown.values() for text in (slide.text, slide.notes)), flattener)


def check_size(file: File) -> None:
    if len(file.data) > MAX_MEGABYTES << 20:
        raise InputError("formats.too-large", name=file.name, most=MAX_MEGABYTES)


@contextmanager
def library_errors(file: File, kind: str) -> Iterator[None]:
    """Report any failure to parse a file as damage. A panic in a Rust library is not an `Exception`."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        if limit := getattr(error, "limit", None):
            raise InputError("formats.too-complex", name=file.name, limit=limit) from None
        raise InputError("formats.damaged", name=file.name, kind=kind) from error


def _symbol(match: re.Match[str]) -> str:
    """Read a character of an unknown symbol font: as Greek in a word, as in β-blocker, and elsewhere as a sign."""
    in_word = _IN_WORD.match(match.string, match.start())
    return SYMBOL_FONT.get(ord(match[0]), GAP) if in_word else GAP
