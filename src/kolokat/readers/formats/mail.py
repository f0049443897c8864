"""Read the subject and body of an e-mail. Its attachments are unpacked as an archive's files are."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kolokat.messages import Message
from kolokat.readers import webpage
from kolokat.readers.document import Text
from kolokat.readers.format import File, Format
from kolokat.readers.markup import join_blocks
from kolokat.readers.words import any_of

# Header lines, one of which no ordinary text begins with.
_SIGNATURE = rb"(?i)(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*+)*?(?:MIME-Version: 1|Received: (?:from|by) |Return-Path: <)"
_REPLY, _FORWARD = (rf"\s*{any_of(kind)}\s?:" for kind in ("reply", "forward"))
_PREFIXES = re.compile(rf"(?i)\A(?:{_REPLY}|{_FORWARD})+")
# The headers of a quoted or forwarded message.
_HEADERS = re.compile(rf"(?im)^(?:[-_]{{3}}.*\n+)?\*?{any_of('sender')}\s?:\*? .*\n(?:\*?\w[\w -]{{1,15}}:.*\n?){{2,}}")
# Quoted lines, with the line before them that says who wrote them.
_QUOTED = re.compile(r"(?m)^(?:(?=.{0,200}\d).{0,200}(?:\n.{0,60})?:[ \t]*\n+)?(?:>.*\n?)+")
_QUOTE_MARKS = re.compile(r"(?m)^(?:> ?)+")
_QUOTE_ELEMENTS = (
    "//blockquote[@type='cite'] | //*[contains(@class, 'gmail_quote') or contains(@class, 'yahoo_quoted')"
    " or contains(@class, 'moz-cite-prefix')]"
)


def _body(file: File, part: Any, is_reply: bool) -> tuple[str, str]:
    """Return the text of a part with, and without, the messages that it quotes."""
    data = part.get_payload(decode=True)
    if not file.options.encoding:
        # A charset that is missing, unknown or wrong leaves the choice to the usual detection.
        with suppress(LookupError, ValueError):
            data = data.decode(part.get_content_charset("ascii")).encode()
    utf8 = replace(file, data=data).utf8()
    if part.get_content_subtype() == "html":
        whole = webpage.text_of(utf8, name=file.name)
        own = webpage.text_of(utf8, name=file.name, without=_QUOTE_ELEMENTS) if is_reply else whole
    else:
        whole = own = re.sub(r"\r\n?", "\n", utf8.decode()).translate(webpage.WINDOWS_PUNCTUATION)
        if str(part.get_param("delsp", "")).lower() == "yes":
            whole = own = whole.replace(" \n", "")
    # Outlook quotes without marks, below a copy of the message's headers.
    return whole, _HEADERS.split(_QUOTED.sub("\n", own), maxsplit=1)[0] if is_reply else whole


def read(file: File) -> list[Text]:
    from kolokat.readers import mime

    with mime.checked(file.name):
        message = mime.parse(file.name, file.data)
        subject = str(message.get("Subject", ""))
        # What a forwarded message quotes is its content; what a reply quotes would count twice in a thread.
        is_forward = re.match(_FORWARD, subject, re.IGNORECASE)
        is_reply = not is_forward and bool("In-Reply-To" in message or re.match(_REPLY, subject, re.IGNORECASE))
        parts = list(mime.leaves(file.name, message))
        bodies = [_body(file, part, is_reply) for part, shown in parts if shown]
        attached = [part.get_filename() or part.get_content_type() for part, _ in parts if part.is_attachment()]
    if attached and ".eml" not in file.name.lower():
        file.warnings.append(Message("formats.attachments", name=file.name, attachments=attached))
    if (count := sum(len(whole.split()) - len(own.split()) for whole, own in bodies)) > 0:
        file.warnings.append(Message("formats.quoted-text", name=file.name, count=count))
    texts = (_HEADERS.sub("\n", _QUOTE_MARKS.sub("", own)) for _, own in bodies)
    return [Text(file.name, join_blocks([_PREFIXES.sub("", subject), *texts]).encode(errors="replace"))]


# A web archive is a MIME message too, and Word saves some under the name .doc.
FORMAT = Format(suffixes=(".eml", ".mht", ".mhtml"), read=read, signature=_SIGNATURE, slow=True)
