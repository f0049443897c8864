"""From a file's bytes to UTF-8."""

import codecs
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import pyarrow as pa

from kolokat.errors import InputError, UsageError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# A short text in ISO 8859-2 fits these by chance, so they are tried only for a language that uses them.
_RARE = ("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-16", "johab")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_HEAD = 8192
_EVIDENCE = 200_000
_CONTEXT = 1024


def to_utf8(data: bytes, *, name: str, encoding: str | None = None, code_pages: Sequence[str] = ()) -> bytes:
    """`data` as valid UTF-8 without a byte-order mark, its line ends untouched.

    Without an `encoding`, it is detected among Unicode and `code_pages`, or among nearly all if there are none.
    """
    if check_encoding(encoding) in (None, "utf-8") and _is_text(data) and _is_utf8(data):
        return data.removeprefix(codecs.BOM_UTF8)
    return b"".join(to_utf8_blocks([data], name=name, encoding=encoding, code_pages=code_pages))


def to_utf8_blocks(
    blocks: Iterable[bytes], *, name: str, encoding: str | None = None, code_pages: Sequence[str] = ()
) -> Iterator[bytes]:
    """As `to_utf8`, for a file that comes in blocks. Each block that it gives holds whole characters."""
    codec, blocks = check_encoding(encoding), iter(blocks)
    block, offset = _extended(b"", blocks, 4 * _HEAD), 0
    if codec is None:
        start = 0
        if _is_text(block):
            # ASCII reads the same in every code page, so the choice waits for the first other byte.
            while block.isascii():
                yield block
                offset += len(block)
                if not (block := _extended(b"", blocks, 1)):
                    return
            start = next(_NOT_ASCII.finditer(block)).start()
        block = _extended(block, blocks, start + _EVIDENCE)
        codec = _detect(block[max(start - _CONTEXT, 0) : start + _EVIDENCE], code_pages)
    elif codec in ("utf-16", "utf-32") and not block.startswith((codecs.BOM_LE, codecs.BOM_BE, codecs.BOM_UTF32_BE)):
        codec += "-le"
    decoded = _decoded(chain([block], blocks), codec or "", offset, name)
    if not codec or not _is_text(first := next(decoded)):
        cause = f"not {encoding} text" if encoding else "binary data, not text"
        raise InputError(f"{name}: {cause}; save it as UTF-8 text, or name its encoding with --encoding")
    yield first if offset else first.removeprefix(codecs.BOM_UTF8)
    yield from decoded


def _detect(evidence: bytes, code_pages: Sequence[str]) -> str | None:
    if _is_text(evidence) and _is_utf8(evidence):
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(
        evidence,
        include_encodings=(*_UNICODE, *code_pages) if code_pages else None,
        exclude_encodings=None if code_pages else _RARE,
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
    )
    # In a short text ISO's š and ž can tie with Windows' ą and ľ, which are far rarer.
    favoured = "iso8859-2" if 0xB9 in evidence or 0xBE in evidence else ""
    return max(guesses, key=lambda guess: (guess["confidence"], guess["encoding"] == favoured))["encoding"]


def _extended(block: bytes, blocks: Iterator[bytes], size: int) -> bytes:
    while len(block) < size and (more := next(blocks, None)) is not None:
        block += more
    return block


def _decoded(blocks: Iterable[bytes], codec: str, offset: int, name: str) -> Iterator[bytes]:
    """`offset` is the place of the first block in its file."""
    decoder = codecs.getincrementaldecoder(codec)()
    try:
        for block in blocks:
            offset += len(block)
            is_ready = codec == "utf-8" and not decoder.getstate()[0] and _is_utf8(block)
            yield block if is_ready else decoder.decode(block).encode(errors="replace")
        yield decoder.decode(b"", final=True).encode(errors="replace")
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            where = f" at byte {offset - len(error.object) + error.start:,}"
        raise InputError(
            f"{name}: not valid {codec}{where}; name its encoding with --encoding, or save it as UTF-8"
        ) from None


def check_encoding(encoding: str | None) -> str | None:
    """Python's name for an encoding that the user named."""
    if encoding is None:
        return None
    try:
        "a".encode(encoding)  # unlike a look-up, this refuses codecs such as base64
    except (LookupError, ValueError):
        raise UsageError(f"encoding: {encoding!r} is not known; use a name such as utf-8 or windows-1250") from None
    return codecs.lookup(encoding).name


def _is_text(data: bytes) -> bool:
    """A stray NUL is dirt; many are binary data, or UTF-16 under another name."""
    return data.count(0, 0, _HEAD) <= max(min(len(data), _HEAD) // 100, 1)


def _is_utf8(data: bytes) -> bool:
    """Arrow checks much faster than Python decodes, and makes no copy."""
    if data.isascii():
        return True
    buffers = [None, pa.py_buffer(struct.pack("=2q", 0, len(data))), pa.py_buffer(data)]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
