"""Read the text layer of a PDF."""

import ctypes
import math
import re
import threading
import unicodedata
from contextlib import closing
from statistics import mode
from typing import Any

from kolokat.errors import InputError
from kolokat.messages import Message
from kolokat.readers import hyphens, page_layout
from kolokat.readers.document import Text
from kolokat.readers.format import File, Format
from kolokat.readers.page_layout import Line, Page

# PDFium is not thread-safe.
_LOCK = threading.Lock()
_PREVIEW_PAGES = 8
# PDFium gives a hyphen at the end of a line a code of its own, and no line break after it.
_HYPHENS = "\x02\ufffe\u00ad"
_WORD = re.compile(rf"[^\s{_HYPHENS}]+[{_HYPHENS}]?")
_NOTE_MARK = re.compile(r"(?<=[^\W\d]{3})\d{1,3}(?=[.,;:]?$)")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PLAIN = _LIGATURES | dict.fromkeys(map(ord, _HYPHENS + "\u2010"), "-")
# TeX's older fonts draw an accent, and then its letter under it.
_ACCENTS = {"ˇ": "\u030c", "´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "˘": "\u0306", "˚": "\u030a"}
_ACCENTED = re.compile(rf"([{''.join(_ACCENTS)}])([a-zA-Zı])")


def read(file: File) -> list[Text]:
    import pypdfium2 as pdfium

    try:
        with _LOCK, closing(pdfium.PdfDocument(file.data)) as document:
            step = max(len(document) // _PREVIEW_PAGES, 1) if file.options.preview else 1
            found = [_page(document[number]) for number in range(0, len(document), step)]
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise InputError("formats.locked", name=file.name) from None
        raise InputError("formats.damaged", name=file.name, kind="PDF") from None
    text = "\n\n".join("\n".join(lines) for lines in page_layout.paragraphs(found))
    if not re.search(r"[^\W\d]", text):
        raise InputError("formats.scanned", name=file.name)
    if 5 * len(re.findall("[\x00-\x08\x0e-\x1f\ufffd\ue000-\uf8ff]", text)) > len(text):
        raise InputError("formats.unmapped-fonts", name=file.name)
    blank = sum(not page.lines for page in found)
    if 4 * blank > len(found):
        file.warnings.append(Message("formats.blank-pages", name=file.name, count=blank, total=len(found)))
    return [Text(file.name, hyphens.rejoin(_ACCENTED.sub(_compose, text)).encode(errors="replace"))]


def _compose(match: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", match[2].replace("ı", "i") + _ACCENTS[match[1]])
    # An acute also gets typed for an apostrophe.
    return letter if len(letter) == 1 and match[0] not in ("´s", "´m", "´l", "´r") else match[0]


def _page(page: Any) -> Page:
    import pypdfium2.raw as raw

    with closing(page):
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

    def box(place: int) -> tuple[float, float, float, float]:
        raw.FPDFText_GetLooseCharBox(handle, place, pointer)
        return _upright(rect.left, rect.bottom, rect.right, rect.top, turns)

    rows: list[list[Line]] = []
    sizes: dict[float, float] = {}
    for match in _WORD.finditer(text):
        word, start = match[0], match.start()
        left, top, right, bottom = box(start)
        last_left, _, last_right, _ = box(match.end() - 1)
        # Fonts of one size differ in height, but one height seldom has two sizes.
        height = round(bottom - top, 2)
        size = sizes.get(height) or sizes.setdefault(height, _size(handle, start))
        mark = None if word.isalpha() else _NOTE_MARK.search(word)
        if mark and box(start + mark.start())[3] < bottom - 0.2 * size:
            word = word[: mark.start()] + word[mark.end() :]
        if not rows or abs(bottom - rows[-1][-1].y) > 0.6 * max(size, rows[-1][-1].size):
            rows.append([])
        rows[-1].append(Line(word, min(left, last_left), max(right, last_right), bottom, size))
    return rows


def _size(handle: Any, place: int) -> float:
    import pypdfium2.raw as raw

    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, place, ctypes.byref(matrix))
    return max(abs(raw.FPDFText_GetFontSize(handle, place)) * math.hypot(matrix.c, matrix.d), 1)


def _upright(left: float, bottom: float, right: float, top: float, turns: int) -> tuple[float, float, float, float]:
    """Rotate a box by quarter `turns` to upright text, and return its left, top, right and bottom, y downwards."""
    if turns == 0:
        return left, -top, right, -bottom
    return _upright(-top, left, -bottom, right, turns - 1)


FORMAT = Format(suffixes=(".pdf",), read=read, signature=rb"\s*%PDF-", slow=True)
