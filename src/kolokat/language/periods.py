"""Which periods belong to their word (sv. Marka, 2. svjetski rat, John F. Kennedy), and which end a sentence."""

import re

import numpy as np
import polars as pl

from kolokat.grouping import Ints, Mask, factorise
from kolokat.language.folding import normalise
from kolokat.language.profile import Profile
from kolokat.language.separators import End, ending
from kolokat.language.tokeniser import Coded, Tokenised

CAPITAL = r"^[\p{Lu}\p{Lt}]"
_ORDINAL = r"^(?:[0-9]+(?:\.[0-9]+)*|[IVX]{2,})$"
_INITIAL = r"^\p{Lu}$"


def settle(tokens: Tokenised, profile: Profile, *, line_breaks: bool) -> tuple[Tokenised, Ints]:
    """The tokens with their periods in place, and what each token's separator ends."""
    words, separators = tokens.words, tokens.separators
    text, rest = pl.first(), pl.first().str.slice(1)
    kinds = separators.strings.to_frame().select(
        end=ending(text, line_breaks=line_breaks),
        dotted=text.str.starts_with("."),
        end_without=ending(rest, line_breaks=line_breaks),
        goes_on=rest.str.contains(r"^[,;:/–-]"),
    )
    end, dotted, end_without, goes_on = (column.to_numpy() for column in kinds)
    ends = end.take(separators.ids)
    lasts = np.append(tokens.starts[1:], len(ends)) - 1
    lasts = lasts[lasts >= 0]
    ends[lasts] = np.maximum(ends[lasts], End.SEGMENT)
    capital, stop, title, listed, ordinal, initial, whole = _classes(words.strings, profile)
    may_take = listed | ordinal | initial
    at = np.flatnonzero((may_take | whole).take(words.ids))
    at = at[whole[words.ids[at]] | dotted[separators.ids[at]]]
    word, separator = words.ids[at], separators.ids[at]
    before, after = words.ids.take(at - 1, mode="clip"), words.ids.take(at + 1, mode="clip")

    last = np.isin(at, lasts)
    left = np.where(whole[word], end[separator], end_without[separator])
    # "John F. Kennedy" goes on; "vitamin D. Patients" does not.
    in_name = initial[word] & (capital[before] | (at == 0) | (ends[at - 1] > End.NOTHING))
    new_sentence = last | (capital[after] & (stop[after] | ~(title[word] | in_name)))
    inside = ((left == End.NOTHING) & ~new_sentence) | (goes_on[separator] & ~whole[word])
    taken = listed[word] | whole[word] | inside
    closes = np.where((left == End.NOTHING) & new_sentence, End.SENTENCE, np.maximum(left, last * End.SEGMENT))
    ends[at[taken]] = closes[taken]

    moved = at[taken & ~whole[word]]
    return Tokenised(_edit(words, moved, text + "."), _edit(separators, moved, rest), tokens.starts), ends


def _classes(words: pl.Series, profile: Profile) -> list[Mask]:
    spelling, folded = pl.col("spelling"), pl.col("folded")
    known = profile.abbreviations | profile.titles
    longest = max(map(len, known | profile.stop_words), default=0)
    classes = (
        words.to_frame("raw")
        .lazy()
        .with_columns(spelling=normalise(pl.col("raw")))
        .with_columns(folded=profile.fold(pl.when(spelling.str.len_chars() <= longest).then(spelling)))
        .select(
            capital=spelling.str.contains(CAPITAL),
            stop=folded.is_in(list(profile.stop_words)),
            title=folded.is_in([word[:-1] for word in profile.titles]),
            listed=folded.is_in([word[:-1] for word in known]),
            ordinal=spelling.str.contains(_ORDINAL) & profile.dotted_ordinals,
            initial=spelling.str.contains(_INITIAL),
            whole=spelling.str.ends_with("."),
        )
        .fill_null(False)
        .collect()
    )
    return [column.to_numpy() for column in classes]


def _edit(column: Coded, places: Ints, change: pl.Expr) -> Coded:
    old, which = factorise(column.ids[places])
    ids = column.ids.copy()
    ids[places] = len(column.strings) + which
    added = column.strings.gather(old).to_frame().select(change).to_series()
    return Coded(ids, pl.concat([column.strings, added]))


def next_sure_end(text: bytes, start: int, profile: Profile, *, line_breaks: bool) -> int:
    """A place at or after `start` where the text can be cut with no change to its words and segments."""
    line = rb"(?<![.\s])[\r\n]" if line_breaks else rb"(?<!\s)\s*?\n[ \t\r]*\n"
    sure = re.compile(rb"(?<!\.)[,;:!?]\s|" + line + rb"|\s([a-z\x80-\xff]{3,20})\.\s")
    for found in sure.finditer(text, start):
        if not found[1]:
            return found.start()
        if found[1].decode(errors="replace").lower() + "." not in profile.abbreviations | profile.titles:
            return found.end(1)
    return len(text)
