"""Undo hyphenation at the ends of lines."""

import re
from collections import Counter

from kolokat.readers.words import WORDS

_WORD = re.compile(r"\w+(?:-\w+)*")
# Croatian and Polish repeat a compound's own hyphen on the next line.
_BROKEN = re.compile(r"(?<![\w-])((?:\w++-)*\w++)-\n(-?)(\w++)(?=(-\w)?)")


def rejoin(text: str) -> str:
    """Join the parts of each broken word, keeping the hyphen where the rest of `text` shows that it belongs."""
    broken = [(head.lower(), tail.lower()) for head, _, tail, _ in _BROKEN.findall(text)]
    if not broken:
        return text
    words = Counter(_WORD.findall(text.lower()))
    pieces = Counter(piece for pair in broken for piece in pair)
    solid = sum(head + tail in words for head, tail in broken)
    compound = sum(f"{head}-{tail}" in words for head, tail in broken)

    def join(match: re.Match[str]) -> str:
        head, repeated, tail, more = match.groups()
        left, right = head.lower(), tail.lower()
        joined, hyphenated = words[left + right], words[f"{left}-{right}"]
        if joined or hyphenated or repeated:
            keep = bool(repeated) or hyphenated > joined
        elif right in WORDS["conjunctions"]:
            return f"{head}- {tail}"
        else:
            changes = head[-1].isdigit() or tail[0].isdigit() or head.isupper() != tail.isupper() or tail.istitle()
            are_words = all(len(part) > 3 and words[part] > pieces[part] for part in (left, right))
            # Word processors break only at hyphens that were there, unless told otherwise.
            keep = changes or are_words or bool("-" in head and more) or compound > 2 * solid + 1
        return f"{head}{'-' * keep}{tail}"

    return _BROKEN.sub(join, text)
