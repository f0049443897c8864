"""From a file's bytes to UTF-8."""

import codecs
import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

import pyarrow as pa

from kolokat.errors import InputError, UsageError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
# What Š and Ž turn into under the wrong code page. They are too rare to sway the detector.
_MISREAD = re.compile(r"[\x80-\x9f]|[©®¹¾][^\W\d]")
_LAST_LETTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]*\Z")
_HEAD = 8192
_EVIDENCE = 200_000
_CONTEXT = 1024
# In a short text, these letters alone fit many rare code pages by chance, so only the common ones are tried.
_FEW_LETTERS = "čćđšžČĆĐŠŽ".encode("iso8859-2")
_COMMON = ("cp1252", "cp1250", "iso8859-2")


def to_utf8(data: bytes, *, name: str, encoding: str | None = None, code_pages: Sequence[str] = ()) -> bytes:
    """`data` as valid UTF-8 without a byte-order mark, its line ends untouched.

    Without an `encoding`, it is detected among Unicode and `code_pages`, or among all if there are none.
    """
    if check_encoding(encoding) in (None, "utf-8") and data.find(0, 0, _HEAD) < 0 and _is_utf8(data):
        return data.removeprefix(codecs.BOM_UTF8)
    return b"".join(to_utf8_blocks([data], name=name, encoding=encoding, code_pages=code_pages))


def to_utf8_blocks(
    blocks: Iterable[bytes], *, name: str, encoding: str | None = None, code_pages: Sequence[str] = ()
) -> Iterator[bytes]:
    """As `to_utf8`, for a file that comes in blocks. Each block that it gives holds whole characters."""
    codec, blocks = check_encoding(encoding), iter(blocks)
    block = _extended(b"", blocks, 4 * _HEAD)
    offset, before = 0, b""
    if codec is None:
        first = block.find(0, 0, _HEAD)
        if first < 0:
            # ASCII reads the same in every code page, so the choice waits for the first other byte.
            while block.isascii():
                yield block
                offset, before = offset + len(block), (before + block[-_CONTEXT:])[-_CONTEXT:]
                if not (block := _extended(b"", blocks, 1)):
                    return
            first = next(_NOT_ASCII.finditer(block)).start()
            before = (before + block[max(first - _CONTEXT, 0) : first])[-_CONTEXT:]
        else:
            first = 0
        block = _extended(block, blocks, first + _EVIDENCE)
        codec = _detect(before + block[first : first + _EVIDENCE], code_pages)
    if codec in ("utf-16", "utf-32") and not block.startswith((codecs.BOM_LE, codecs.BOM_BE, codecs.BOM_UTF32_BE)):
        codec += "-le"
    for utf8 in _decoded(chain([block], blocks), codec, offset, name) if codec else [b"\0"]:
        if not offset or not codec:
            # A stray NUL is dirt; many are binary data, or UTF-16 under another name.
            if utf8.count(0, 0, _HEAD) * 100 > min(len(utf8), _HEAD):
                cause = f"not {encoding} text" if encoding else "binary data, not text"
                raise InputError(f"{name}: {cause}; save it as UTF-8 text, or name its encoding with --encoding")
            utf8, offset = utf8.removeprefix(codecs.BOM_UTF8), 1
        yield utf8


def _extended(block: bytes, blocks: Iterator[bytes], size: int) -> bytes:
    while len(block) < size and (more := next(blocks, None)) is not None:
        block += more
    return block


def _decoded(blocks: Iterable[bytes], codec: str, offset: int, name: str) -> Iterator[bytes]:
    """`offset` is the place of the first block in its file."""
    is_utf8 = codec in ("utf-8", "utf-8-sig")
    decoder = codecs.getincrementaldecoder("utf-8" if is_utf8 else codec)()
    try:
        for block in blocks:
            offset += len(block)
            if is_utf8:
                # Arrow checks much faster than Python decodes, so Python gets only a last letter that may be cut.
                block = decoder.getstate()[0] + block
                decoder.reset()
                end = max(len(block) - 4, 0) + len(_LAST_LETTER.sub(b"", block[-4:]))
                if _is_utf8(whole := block[:end]):
                    yield whole + decoder.decode(block[end:]).encode()
                    continue
            yield decoder.decode(block).encode(errors="replace")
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


def _is_utf8(data: bytes) -> bool:
    if data.isascii():
        return True
    buffers = [None, pa.py_buffer(struct.pack("=2q", 0, len(data))), pa.py_buffer(data)]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _detect(evidence: bytes, code_pages: Sequence[str]) -> str | None:
    whole = _LAST_LETTER.sub(b"", evidence) if len(evidence) >= _EVIDENCE else evidence
    if evidence.find(0, 0, _HEAD) < 0 and _is_utf8(whole):
        return "utf-8"
    import chardet

    detect = partial(chardet.detect, evidence, compat_names=False, no_match_encoding=None)
    if not code_pages:
        guess = detect(prefer_superset=True)["encoding"]
        if not guess or guess in _UNICODE or evidence.isascii() or not evidence.translate(None, _FEW_LETTERS).isascii():
            return guess
        code_pages = (*_COMMON, *[guess][: guess.startswith("cp125")])
    # One by one, as chardet settles near ties for Windows, and so reads a short ISO 8859-2 "još" as "joą".
    guesses = [detect(include_encodings=(*_UNICODE, page)) for page in code_pages]
    ranks = [
        (-len(_MISREAD.findall(evidence.decode(codec, "ignore"))), guess["confidence"], -place, codec)
        for place, guess in enumerate(guesses)
        if (codec := guess["encoding"])
    ]
    return max(ranks)[-1] if ranks else None
