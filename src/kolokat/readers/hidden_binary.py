"""Overwrite hidden text in the streams of .doc and .ppt files, as office-oxide would read some of it.

It reads text that a Word style hides, hidden text in a text box, and hidden shapes on a slide. Names of structures
are those of Microsoft's specifications, [MS-DOC] and [MS-PPT].
"""

import re
from collections.abc import Iterator
from struct import unpack_from

import numpy as np

from kolokat.readers.office import Styles

# An optional hyphen, which takes no room.
_FILLER = 0x1F
NO_FILLER = {_FILLER: None}
_VANISH, _CHARACTER_STYLE, _DELETED, _DROP_CAP = 0x083C, 0x4A30, 0x0800, 0x442C
# By the top three bits of a property's code, the bytes of its value; 0 where the value states its own size.
_VALUE_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_FIELD_CODE = re.compile("\x13[^\x13-\x15]*")
_PAGE = 512
_SHAPE, _GROUP = 0xF004, 0xF003
_SHAPE_OPTIONS = (0xF00B, 0xF122)
_TEXT_ENCODINGS = {0x0FA0: "utf-16-le", 0x0FA8: "latin-1"}


def blank_word(stream: bytearray, table: bytes) -> str:
    """Overwrite the hidden text in the WordDocument `stream`, and return that text."""
    styles = _styles(_structure(stream, table, 0xA2))
    # Indexed by the bytes of `stream`.
    hidden = np.zeros(len(stream), bool)
    # Where a paragraph mark is not shown: after a drop cap, or where it was deleted.
    joined = np.zeros(len(stream), bool)
    for start, stop, papx in _runs(stream, _structure(stream, table, 0x102), 13):
        if papx:
            papx = papx[1 : 2 * papx[0]] if papx[0] else papx[2 : 2 + 2 * papx[1]]
            hidden[start:stop] = styles.resolve(int.from_bytes(papx[:2], "little")).get("hidden", False)
            joined[start:stop] = _properties(papx[2:]).get(_DROP_CAP, 0) & 7
    for start, stop, chpx in _runs(stream, _structure(stream, table, 0xFA), 1):
        values = _properties(chpx[1 : 1 + chpx[0]]) if chpx else {}
        joined[start:stop] |= bool(values.get(_DELETED, 0) & 1)
        # 0 and 1 are plain values; 0x80 follows the styles, and 0x81 is their opposite.
        vanish = values.get(_VANISH, 0x80)
        if vanish < 0x80:
            hidden[start:stop] = vanish
        elif styles.resolve(values.get(_CHARACTER_STYLE)).get("hidden", False) != (vanish == 0x81):
            hidden[start:stop] ^= True
    found = []
    for start, count, width in _pieces(_structure(stream, table, 0x1A2), len(stream)):
        characters = np.frombuffer(stream, f"<u{width}", count, start)
        mask, is_joined = (marks[start : start + count * width : width] for marks in (hidden, joined))
        found.append(characters[mask].astype("<u2").tobytes().decode("utf-16-le", "replace"))
        # Control characters mark paragraphs, cells and fields.
        characters[mask & (characters >= 0x20) | is_joined & (characters == ord("\r"))] = _FILLER
    return _FIELD_CODE.sub(" ", "".join(found))


def _structure(stream: bytearray, table: bytes, entry: int) -> bytes:
    """Return the part of `table` whose offset and size stand at `entry` in the file information block."""
    offset, size = unpack_from("<II", stream, entry)
    return table[offset : offset + size]


def _properties(grpprl: bytes) -> dict[int, int]:
    values, at = {}, 0
    while at + 2 < len(grpprl):
        (code,) = unpack_from("<H", grpprl, at)
        size = _VALUE_SIZES[code >> 13] or 1 + grpprl[at + 2]
        values[code] = int.from_bytes(grpprl[at + 2 : at + 2 + size], "little")
        at += 2 + size
    return values


def _styles(stsh: bytes) -> Styles:
    """Read which styles hide their text. They are keyed by number."""
    styles = Styles()
    header, count, base_size = unpack_from("<3H", stsh)
    at = 2 + header
    for number in range(count):
        size = int.from_bytes(stsh[at : at + 2], "little")
        std, at = stsh[at + 2 : at + 2 + size], at + 2 + size + size % 2
        styles.parents[number], kind = divmod(unpack_from("<H", std, 2)[0], 16) if std else (None, 0)
        if kind in (1, 2):
            place = base_size + 4 + 2 * unpack_from("<H", std, base_size)[0]
            if kind == 1:  # a paragraph style has its paragraph properties first
                length = int.from_bytes(std[place : place + 2], "little")
                place += 2 + length + length % 2
            length = int.from_bytes(std[place : place + 2], "little")
            if (vanish := _properties(std[place + 2 : place + 2 + length]).get(_VANISH, 0x80)) != 0x80:
                styles.own[number] = {"hidden": bool(vanish)}
    return styles


def _runs(stream: bytearray, index: bytes, entry_size: int) -> Iterator[tuple[int, int, bytes]]:
    """Yield the byte range of each run in the formatting pages (FKP) that `index` lists, and its properties."""
    count, reached = (len(index) - 4) // 8, 0
    for number in dict.fromkeys(unpack_from(f"<{count}I", index, 4 * count + 4)):
        offset = (number & 0x3FFFFF) * _PAGE
        page = bytes(stream[offset : offset + _PAGE])
        bounds = unpack_from(f"<{page[-1] + 1}I", page)
        for run in range(page[-1]):
            place = 2 * page[4 * len(bounds) + run * entry_size]
            yield max(bounds[run], reached), bounds[run + 1], page[place:] if place else b""
            reached = max(reached, bounds[run + 1])


def _pieces(clx: bytes, most: int) -> Iterator[tuple[int, int, int]]:
    """Yield the offset of each piece of text, its number of characters, and the bytes that each of those takes."""
    at = 0
    while clx[at] == 1:
        at += 3 + unpack_from("<H", clx, at + 1)[0]
    count = (unpack_from("<I", clx, at + 1)[0] - 4) // 12
    bounds = unpack_from(f"<{count + 1}I", clx, at + 5)
    if list(bounds) != sorted(bounds) or bounds[-1] > most:
        raise ValueError
    for piece in range(count):
        is_narrow, offset = divmod(unpack_from("<I", clx, at + 11 + 4 * count + 8 * piece)[0], 1 << 30)
        yield offset // 2 if is_narrow else offset, bounds[piece + 1] - bounds[piece], 1 if is_narrow else 2


def blank_shapes(stream: bytearray) -> str:
    """Overwrite the text of hidden shapes in the PowerPoint Document `stream`, and return that text."""
    found, at = [], 0
    # Where the open shape ends, with its group if it stands for one; and where what is hidden ends.
    shape_end = group_end = hidden_end = 0
    while at + 8 <= len(stream):
        header, kind, size = unpack_from("<HHI", stream, at)
        at += 8
        end = min(at + size, len(stream))
        if kind == _GROUP:
            group_end = end
        elif kind == _SHAPE:
            shape_end, group_end = group_end or end, 0
        elif kind in _SHAPE_OPTIONS:
            options = dict(unpack_from("<HI", stream, at + 6 * place) for place in range(min(header >> 4, size // 6)))
            if options.get(0x03BF, 0) & 0x20002 == 0x20002:  # fHidden, and the bit that says that it is set
                hidden_end = max(hidden_end, shape_end)
        elif kind in _TEXT_ENCODINGS and at < hidden_end:
            found.append(stream[at:end].decode(_TEXT_ENCODINGS[kind], "replace"))
            stream[at:end] = (" " * (end - at)).encode(_TEXT_ENCODINGS[kind])[: end - at]
        if header & 0xF != 0xF:  # only a container has records inside it
            at = end
    return " ".join(found)
