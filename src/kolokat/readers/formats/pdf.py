"""Read the text layer of a PDF."""

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import closing
from statistics import mode
from typing import Any

from kolokat.errors import InputError
from kolokat.readers import hyphens, page_layout
from kolokat.readers.document import Text
from kolokat.readers.format import File, Format, Scanned
from kolokat.readers.page_layout import Line, Page

# PDFium is not thread-safe.
_LOCK = threading.Lock()
# PDFium gives a hyphen at the end of a line a code of its own, and no line break after it.
_HYPHENS = "\x02\ufffe\u00ad"
_WORD = re.compile(rf"[^\s{_HYPHENS}]+[{_HYPHENS}]?")
_NOTE_MARK = re.compile(r"(?<=[^\W\d]{3})\d{1,3}(?=[.,;:]?$)")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PLAIN = _LIGATURES | dict.fromkeys(map(ord, _HYPHENS + "\u2010"), "-")
# Some fonts draw an accent by itself, before or after its letter.
_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
# Some programs follow a ligature with a space that takes no room.
_AFTER_LIGATURE = re.compile(r"(?<=f[fil]|.[\ufb00-\ufb06]|Th) (?=[^\W\d])")
# A scanner's stamp has at most this many words, in this share of the page's height at its top or bottom.
_STAMP_WORDS, _STAMP_MARGIN = 15, 0.12
# A page without text but with this many paths has its letters drawn as outlines.
_OUTLINES = 200

Box = tuple[float, float, float, float]


def read(file: File) -> list[Text]:
    import pypdfium2 as pdfium

    found, scanned = [], []
    try:
        with _LOCK, closing(pdfium.PdfDocument(file.data)) as document:
            file.page_count = len(document)
            for number in range(len(document)):
                with closing(document[number]) as page:
                    found.append(_page(page))
                    scanned.append(_is_scanned(page, found[-1]))
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError("formats.locked", name=file.name) from None
        raise InputError("formats.damaged", name=file.name, kind="PDF") from None
    file.scanned_pages = [place + 1 for place, is_scanned in enumerate(scanned) if is_scanned]
    if any(scanned) and all(is_scanned or not page.lines for page, is_scanned in zip(found, scanned, strict=True)):
        raise Scanned("formats.scanned", name=file.name)
    text = "\n\n".join("\n".join(lines) for lines in page_layout.paragraphs(found))
    if 5 * len(re.findall("[\x00-\x08\x0e-\x1f\ufffd\ue000-\uf8ff]", text)) > len(text):
        raise InputError("formats.unmapped-fonts", name=file.name)
    return [Text(file.name, hyphens.rejoin(text).encode(errors="replace"))]


def _is_scanned(page: Any, layout: Page) -> bool:
    """Whether a page is a picture, with no text but for a stamp, a header or a number at its edge."""
    import pypdfium2.raw as raw

    margin = _STAMP_MARGIN * (layout.bottom - layout.top)
    if any(layout.top + margin < line.y < layout.bottom - margin for line in layout.lines):
        return False
    if sum(line.text.count(" ") + 1 for line in layout.lines) > _STAMP_WORDS:
        return False
    covered = paths = 0
    for drawn in page.get_objects():
        paths += drawn.type == raw.FPDF_PAGEOBJ_PATH
        # The bounds of an image inside a form are in the form's own units, so the form's bounds stand for them.
        if drawn.level == 0:
            left, bottom, right, top = drawn.get_bounds()
            area = (right - left) * (top - bottom)
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            covered, area = covered + area, 0
    share = covered / max(layout.width * (layout.bottom - layout.top), 1)
    return share > 0.25 if layout.lines else share > 0.1 or paths > _OUTLINES


def _page(page: Any) -> Page:
    import pypdfium2.raw as raw

    layer = page.get_textpage()
    angles = [raw.FPDFText_GetCharAngle(layer, place) for place in range(0, layer.count_chars(), 97)]
    turns = mode(round(angle / (math.pi / 2)) % 4 for angle in angles) if angles else 0
    if page.get_rotation() != -90 * turns % 360:  # PDFium orders the text as the page is shown
        page.set_rotation(-90 * turns % 360)
        layer = page.get_textpage()
    lines = [line for row in _rows(layer, turns) for line in page_layout.split_row(row)]
    left, bottom, right, top = page.get_bbox()
    left, top, right, bottom = _upright(left, bottom, right, top, turns)
    return Page([line._replace(text=line.text.translate(_PLAIN)) for line in lines], top, bottom, right - left)


def _rows(layer: Any, turns: int) -> list[list[Line]]:
    """Group the words, in drawing order, into rows that share a baseline."""
    import pypdfium2.raw as raw

    handle, count = layer.raw, layer.count_chars()
    text = layer.get_text_range(errors="replace")
    if len(text) != count:  # it leaves some characters out, but boxes go by their places
        text = "".join(chr(min(raw.FPDFText_GetUnicode(handle, place), 0x10FFFF) or 0xFFFD) for place in range(count))
    rect = raw.FS_RECTF()
    pointer = ctypes.byref(rect)

    def box(place: int) -> Box:
        raw.FPDFText_GetLooseCharBox(handle, place, pointer)
        return _upright(rect.left, rect.bottom, rect.right, rect.top, turns)

    text, places = _mended(text, box, lambda place: raw.FPDFText_IsGenerated(handle, place) == 1)
    rows: list[list[Line]] = []
    sizes: dict[float, float] = {}
    for match in _WORD.finditer(text):
        word, start = match[0], match.start()
        left, top, right, bottom = box(places[start])
        last_left, _, last_right, _ = box(places[match.end() - 1])
        # Fonts of one size differ in height, but one height seldom has two sizes.
        height = round(bottom - top, 2)
        size = sizes.get(height) or sizes.setdefault(height, _size(handle, places[start]))
        mark = None if word.isalpha() else _NOTE_MARK.search(word)
        if mark and box(places[start + mark.start()])[3] < bottom - 0.2 * size:
            word = word[: mark.start()] + word[mark.end() :]
        if not rows or abs(bottom - rows[-1][-1].y) > 0.6 * max(size, rows[-1][-1].size):
            rows.append([])
        rows[-1].append(Line(word, min(left, last_left), max(right, last_right), bottom, size))
    return rows


def _mended(text: str, box: Callable[[int], Box], is_generated: Callable[[int], bool]) -> tuple[str, Sequence[int]]:
    """Put each loose accent on the letter that it is drawn over, and drop the spaces that take no room.

    Also return each remaining character's place in `text`, by which its `box` is found.
    """
    edits = {}
    for match in _AFTER_LIGATURE.finditer(text):
        (left, top, _, bottom), (following, _, _, base) = box(match.start()), box(match.end())
        if not is_generated(match.start()) and max(abs(following - left), abs(base - bottom)) < 0.05 * (bottom - top):
            edits[match.start()] = ""
    for match in _ACCENT.finditer(text):
        at = match.start()
        left, top, right, bottom = box(at)
        # The letter may lie beyond another accent, or beyond white space that PDFium has put in.
        for place in (place for place in (at + 1, at - 1, at + 2, at - 2, at + 3, at - 3) if 0 <= place < len(text)):
            start, above, end, below = box(place)
            is_over = start < (left + right) / 2 < end and above < (top + bottom) / 2 < below
            if is_over and text[place].isalpha() and text[place] not in _ACCENTS:
                letter = edits.get(place, text[place]).replace("ı", "i") + _ACCENTS[match[0]]
                between = range(min(at, place) + 1, max(at, place))
                edits |= {other: "" for other in between if text[other].isspace() and is_generated(other)}
                edits |= {at: "", place: unicodedata.normalize("NFC", letter)}
                break
    if not edits:
        return text, range(len(text))
    pieces = [edits.get(place, character) for place, character in enumerate(text)]
    return "".join(pieces), [place for place, piece in enumerate(pieces) for _ in piece]


def _size(handle: Any, place: int) -> float:
    import pypdfium2.raw as raw

    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, place, ctypes.byref(matrix))
    return max(abs(raw.FPDFText_GetFontSize(handle, place)) * math.hypot(matrix.c, matrix.d), 1)


def _upright(left: float, bottom: float, right: float, top: float, turns: int) -> Box:
    """Rotate a box by quarter `turns` to upright text, and return its left, top, right and bottom, y downwards."""
    if turns == 0:
        return left, -top, right, -bottom
    return _upright(-top, left, -bottom, right, turns - 1)


FORMAT = Format(suffixes=(".pdf",), read=read, signature=rb"\s*%PDF-", slow=True)
