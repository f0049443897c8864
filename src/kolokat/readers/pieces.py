"""Read a large file of lines a piece at a time."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from kolokat.errors import InputError
from kolokat.messages import Message
from kolokat.readers.format import File

# The least size of the first piece, which tells the file's columns and structures.
LEAD = 2 << 20
# Short lines take much more memory as columns than as text.
_MOST_LINES = 200_000
LONGEST_IN_LINES = 1_000_000


class Pieces:
    """Runs of whole lines in UTF-8. A reader puts back the end of one, to get it again at the start of the next."""

    def __init__(self, file: File, *, unit: str, longest: int) -> None:
        """`unit` is what the reader cannot cut, "row" or "sentence", and `longest` the most bytes that one may have."""
        self._file, self._unit, self._longest = file, unit, longest
        self._held = b""
        self._least = LEAD
        self.is_last = False

    def put_back(self, lines: bytes) -> None:
        self._held = lines + self._held
        # What is read again at least doubles each time, so a long stretch is not read over and over.
        self._least = min(2 * len(lines), self._longest)

    def __iter__(self) -> Iterator[bytes]:
        bare_returns = None
        blocks = self._file.blocks()
        for block in chain.from_iterable(map(_parts, blocks)) if self._file.more else blocks:
            # A piece is given only once another block has come, so that the last one is known.
            if self._held and len(self._held) >= self._least:
                if bare_returns is None:
                    bare_returns = _has_bare_returns(self._held)
                text = self._held.replace(b"\r", b"\n") if bare_returns else self._held
                end = text.rfind(b"\n") + 1
                text, self._held = text[:end], text[end:]
                self._least = 0
                if text:
                    yield text
                if len(self._held) > self._longest or self._held.count(b"\n") > LONGEST_IN_LINES:
                    unit = Message("inputs.row" if self._unit == "row" else "inputs.sentence")
                    size = {"megabytes": self._longest >> 20, "lines": LONGEST_IN_LINES}
                    raise InputError("inputs.long-unit", name=self._file.name, unit=unit, **size)
            self._held += block
        self.is_last = True
        text, self._held = self._held, b""
        yield text.replace(b"\r", b"\n") if bare_returns or (bare_returns is None and _has_bare_returns(text)) else text


def _parts(block: bytes) -> Iterator[bytes]:
    size = len(block) // (int(np.count_nonzero(np.frombuffer(block, np.uint8) == 10)) // _MOST_LINES + 1) + 1
    return (block[start : start + size] for start in range(0, len(block), size))


def _has_bare_returns(start: bytes) -> bool:
    return b"\r" in start[:100_000] and b"\n" not in start[:100_001]
