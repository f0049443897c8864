"""From a file's bytes to UTF-8."""

import codecs
import re
import struct
from collections.abc import Sequence
from functools import partial

import pyarrow as pa

from kolokat.errors import InputError, UsageError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_NOT_ASCII = re.compile(rb"[^\x01-\x7f]")
# What Š and Ž turn into under the wrong code page. They are too rare to sway the detector.
_MISREAD = re.compile(r"[\x80-\x9f]|[©®][^\W\d]")
_HEAD = 8192
_EVIDENCE = 200_000


def to_utf8(data: bytes, *, name: str, encoding: str | None = None, code_pages: Sequence[str] = ()) -> bytes:
    """`data` as valid UTF-8 without a byte-order mark, its line ends untouched.

    Without an `encoding`, it is detected among Unicode and `code_pages`, or among all if there are none.
    """
    codec = check_encoding(encoding)
    if codec in (None, "utf-8") and data.find(0, 0, _HEAD) < 0 and _is_utf8(data):
        return data.removeprefix(codecs.BOM_UTF8)
    codec = codec or _detect(data, code_pages)
    try:
        text = data.decode(codec) if codec else "\0"
    except UnicodeError as error:
        where = f" at byte {error.start:,}" if isinstance(error, UnicodeDecodeError) else ""
        raise InputError(
            f"{name}: not valid {codec}{where}; name its encoding with --encoding, or save it as UTF-8"
        ) from None
    # A stray NUL is dirt; many are binary data, or UTF-16 under another name.
    if text.count("\0", 0, _HEAD) * 100 > min(len(text), _HEAD):
        cause = f"not {encoding} text" if encoding else "binary data, not text"
        raise InputError(f"{name}: {cause}; save it as UTF-8 text, or name its encoding with --encoding")
    return text.removeprefix("\ufeff").encode(errors="replace")


def check_encoding(encoding: str | None) -> str | None:
    """Python's name for an encoding that the user named."""
    if encoding is None:
        return None
    try:
        "a".encode(encoding)  # unlike a look-up, this refuses codecs such as base64
    except (LookupError, ValueError):
        raise UsageError(f"encoding: {encoding!r} is not known; use a name such as utf-8 or windows-1250") from None
    return codecs.lookup(encoding).name


def _is_utf8(data: bytes) -> bool:
    if data.isascii():
        return True
    buffers = [None, pa.py_buffer(struct.pack("=2q", 0, len(data))), pa.py_buffer(data)]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _detect(data: bytes, code_pages: Sequence[str]) -> str | None:
    import chardet

    # The detector reads only so much, and ASCII tells it nothing. Multiples of four keep UTF-32 aligned.
    first = _NOT_ASCII.search(data)
    start = max(first.start() - 1024, 0) // 4 * 4 if first else 0
    evidence = data[start : start + _EVIDENCE]
    detect = partial(chardet.detect, evidence, compat_names=False, no_match_encoding=None)
    if not code_pages:
        return detect(prefer_superset=True)["encoding"]
    # One by one, as chardet settles near ties for Windows, and so reads a short ISO 8859-2 "još" as "joą".
    guesses = [detect(include_encodings=(*_UNICODE, page)) for page in code_pages]
    ranks = [
        (-len(_MISREAD.findall(evidence.decode(codec, "ignore"))), guess["confidence"], -place, codec)
        for place, guess in enumerate(guesses)
        if (codec := guess["encoding"])
    ]
    return max(ranks)[-1] if ranks else None
