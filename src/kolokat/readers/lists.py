"""Tell a list, with an item a line, from running text."""

import re

# Up to five words. A mark inside a word, as in 3.5 or EU:s, is no punctuation; a hyphen at a line's end is.
_ITEM = re.compile(rb"(?:[^\s;!?\"()]++(?<![.,:-])[ \t]*+){1,5}")
_TAB = re.compile(rb"\t\s*")
_WIDE_PUNCTUATION = re.compile("|".join("…“”„«»。、，！？").encode())
_LONGEST_ITEM = 400
_SAMPLE_BYTES = 400
_COUNTED_BYTES = 1 << 20


def is_list(utf8: bytes) -> bool:
    """Whether four lines in five have at most five words and no punctuation, between any tabs."""
    # Running text is told by two samples, which is much quicker than counting all its lines.
    if (third := len(utf8) // 3) > _SAMPLE_BYTES:
        samples = (_items(utf8[start : start + _SAMPLE_BYTES].splitlines()[1:-1]) for start in (third, 2 * third))
        if all(2 * sum(items) <= len(items) for items in samples):
            return False
    items = _items(utf8[:_COUNTED_BYTES].splitlines())
    return len(items) > 1 and 5 * sum(items) >= 4 * len(items)


def _items(lines: list[bytes]) -> list[bool]:
    return [
        len(line) < _LONGEST_ITEM and all(map(_ITEM.fullmatch, _TAB.split(line))) and not _WIDE_PUNCTUATION.search(line)
        for line in map(bytes.strip, lines)
        if line
    ]
