"""Cut out the sentences around occurrences, with their own punctuation and none of their neighbours'."""

import numpy as np
import polars as pl

from kolokat.corpus.token_index import TokenIndex, tidy
from kolokat.runtime.arrays import Ints

# Words on either side of an occurrence. Text without sentence ends is cut there.
REACH = 60

_FINAL = "[.!?…。！？؟।]"
_BREAK = r"(?s)(?:(?:\r\n|\n|\r\r)\s*[\r\n]|\r\r|\x{2029})"
# Up to the last final mark, what clings to that, and closing marks that stand free, as in French or tokenised text.
_CLOSING = rf"(?s)^(?:.*{_FINAL})?[^\s(\[„¿¡—–-]*(?:\s+(?:[»”’)\]]|'')+\s)?"
_OPENING = r"""(?:(?:[«„“‘(\[]|``)+\s+)?["'“”„‘‚«»‹›(\[¿¡$€£§#_*]*$"""


def _whole(token_index: TokenIndex, positions: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """A typed phrase with punctuation may end in a later sentence than it starts."""
    return token_index.sentences(positions)[0], token_index.sentences(token_index.cut_after(positions, lengths) // 2)[1]


def spans(token_index: TokenIndex, positions: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """The numbers of the words at which the sentences start and stop, as far as they are shown."""
    (starts, stops), numbers = _whole(token_index, positions, lengths), token_index.numbers(positions)
    return np.maximum(starts, numbers - REACH), np.minimum(stops, numbers + lengths + REACH)


def sentences(token_index: TokenIndex, positions: Ints, lengths: Ints) -> pl.DataFrame:
    """`left`, `match` and `right`, which together are the sentence, and `example`, which is it too."""
    (starts, stops), whole = spans(token_index, positions, lengths), _whole(token_index, positions, lengths)
    _, opens, closes = token_index.documents(positions)
    previous = np.maximum(2 * token_index.positions(starts - 1) + 1, 2 * opens)
    cuts = (
        2 * token_index.positions(starts),
        2 * positions,
        token_index.cut_after(positions, lengths),
        2 * token_index.positions(stops - 1) + 1,
    )
    parts = token_index.text(previous, *cuts, 2 * np.minimum(token_index.positions(stops), closes))
    table = pl.DataFrame(dict(zip(("before", "left", "match", "right", "after"), parts, strict=True)))
    before, after = pl.col("before"), pl.col("after")
    # What closes the sentence before is not this one's.
    follows = pl.lit(pl.Series(previous > 2 * opens)) & ~before.str.contains(_BREAK)
    opening = pl.when(follows).then(before.str.replace(_CLOSING, "")).otherwise(before).str.extract(_OPENING, 0)
    after = pl.when(pl.Series(token_index.positions(stops) >= closes)).then(after + " ").otherwise(after)
    closing = after.str.replace(_BREAK + ".*", " ").str.extract(_CLOSING, 0).str.strip_chars_end()
    return (
        table.lazy()
        .select(
            left=tidy(pl.when(pl.Series(starts > whole[0])).then(pl.lit("… ")).otherwise(opening) + pl.col("left")),
            match=tidy(pl.col("match")),
            right=tidy(pl.col("right") + pl.when(pl.Series(stops < whole[1])).then(pl.lit(" …")).otherwise(closing)),
        )
        .with_columns(example=pl.concat_str("left", "match", "right"))
        .collect()
    )
