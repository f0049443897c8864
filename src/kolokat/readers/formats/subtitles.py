"""Read SubRip and WebVTT subtitles as running text, through webvtt-py."""

import html
import re
from itertools import zip_longest

from kolokat.errors import InputError
from kolokat.readers.document import Text
from kolokat.readers.format import File, Format
from kolokat.readers.markup import join_blocks

# After a silence of this many seconds, a phrase does not run on.
_PAUSE = 3
_TIMING = re.compile(r"\s*[\d:.,]+\s*-+>|.*-->\s*\d+:")
# Ruby, tags, karaoke times, and the position codes of other subtitle formats.
_MARKUP = re.compile(r"<rt>[^<]*|</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}|\{/?[biu]\}")
# A dash, chevrons or a voice tag opens another speaker's turn.
_TURN = re.compile(r"\A(?:[-–—](?!\d)|>>+)\s*")


def read(file: File) -> list[Text]:
    import webvtt

    whole = file.utf8().decode()
    source = whole.strip("\0\x1a \t\r\n")
    lines = [line.strip() or line for line in re.split(r"\r*\n|\r", source)]
    if not source:
        return [Text(file.name, b"")]
    try:
        cues = webvtt.from_buffer(lines, format="vtt" if source.startswith("WEBVTT") else "srt").captions
        texts = [[" ".join(html.unescape(_MARKUP.sub("", line)).split()) for line in cue.lines] for cue in cues]
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError, ValueError):
        raise InputError("formats.damaged", name=file.name, kind="SubRip/WebVTT") from None
    # The library passes over a cue that it cannot parse.
    timings = [place for place, line in enumerate(lines) if _TIMING.match(line)]
    if len(timings) > len(cues):
        firsts = (cue.lines[:1] or [""] for cue in cues)
        lost = next(at for at, text in zip_longest(timings, firsts) if (lines[at + 1 : at + 2] or [""]) != text)
        raise InputError("formats.bad-cues", name=file.name, line=lost + 1 + whole.count("\n", 0, whole.index(source)))
    turns: list[list[str]] = [[]]
    shown: list[str] = []
    end, voice = 0, None
    for cue, text in zip(cues, texts, strict=True):
        text, gap = list(filter(None, text)), cue.start_in_seconds - end
        if gap > _PAUSE or cue.voice != voice:
            turns.append([])
            shown = []
        # Live captions scroll, so a cue repeats the last lines of the one before it.
        repeated = next((size for size in (3, 2, 1) if gap < 1 and shown[-size:] == text[:size]), 0)
        for line in text[repeated:]:
            if _TURN.match(line):
                turns.append([])
            turns[-1].append(_TURN.sub("", line))
        end, voice, shown = cue.end_in_seconds, cue.voice, text
    return [Text(file.name, join_blocks(" ".join(turn) for turn in turns).encode())]


FORMAT = Format(suffixes=(".srt", ".vtt"), read=read, signature=rb"WEBVTT\b|\s*\d+\r?\n[\d:,.]+ --> ", slow=True)
