"""Sort and page occurrences, and show them as concordance lines."""

import numpy as np
import polars as pl

from kolokat.corpus.token_index import TokenIndex, tidy, token_index_of
from kolokat.corpus.view import CorpusView
from kolokat.counting.search import Hits
from kolokat.evidence.examples import choose
from kolokat.language.folding import alphabetical
from kolokat.runtime.arrays import Ints, factorise

SORTS = ("position", "left", "right")
MAX_WIDTH = 2000
# The words of context that order lines.
SORT_DEPTH = 8
# Words of context that are spelt out at once.
_BLOCK_WORDS = 1 << 20


def concordance(
    view: CorpusView, hits: Hits, *, sort: str | None, width: int, top: int | None, offset: int, examples: int | None
) -> pl.DataFrame:
    """One page of lines. For `examples`, the best so many, with the rest of their sentences as contexts."""
    token_index, positions, n = token_index_of(view), hits.positions, len(hits.types)
    if examples is None:
        return lines(token_index, page(token_index, positions, n, sort=sort, offset=offset, top=top), n, width)
    chosen, table = choose(token_index, np.zeros_like(positions), positions, np.full(len(positions), n), examples)
    positions = positions.take(chosen)
    wanted = page(token_index, np.sort(positions) if sort else positions, n, sort=sort, offset=offset, top=top)
    order = np.argsort(positions)
    return _located(token_index, positions, n, table)[order.take(np.searchsorted(positions, wanted, sorter=order))]


def page(token_index: TokenIndex, positions: Ints, n: int, *, sort: str | None, offset: int, top: int | None) -> Ints:
    """The positions of the lines asked for, in their order."""
    stop = len(positions) if top is None else min(offset + top, len(positions))
    if sort in (None, "position") or offset >= stop:
        return positions[offset:stop]
    steps = range(-1, -SORT_DEPTH - 1, -1) if sort == "left" else range(n, n + SORT_DEPTH)
    # The nearest word tells which lines can be on the page, and only those are read further.
    [nearest] = _sort_keys(token_index, positions, steps[:1])
    low, high = np.partition(nearest, [offset, stop - 1])[[offset, stop - 1]]
    before = np.count_nonzero(nearest < low)
    positions = positions.compress((nearest >= low) & (nearest <= high))
    return positions.take(np.lexsort(_sort_keys(token_index, positions, steps)[::-1])[offset - before : stop - before])


def lines(token_index: TokenIndex, positions: Ints, n: int, width: int) -> pl.DataFrame:
    """Contexts hold the whole words that fit in `width` characters."""
    # A word and what follows it take two characters or more.
    reach = width // 2 + 2
    blocks = np.array_split(positions, len(positions) * (2 * reach + n) // _BLOCK_WORDS + 1)
    return _located(
        token_index, positions, n, pl.concat(_contexts(token_index, block, n, reach, width) for block in blocks)
    )


def _contexts(token_index: TokenIndex, positions: Ints, n: int, reach: int, width: int) -> pl.DataFrame:
    (_, opens, closes), numbers = token_index.documents(positions), token_index.numbers(positions)
    first = np.maximum(token_index.positions(numbers - reach), opens)
    last = np.minimum(token_index.positions(numbers + n + reach), closes)
    texts = token_index.text(2 * first, 2 * positions, token_index.cut_after(positions, n), 2 * last)
    table = pl.DataFrame(dict(zip(("left", "match", "right"), texts, strict=True))).select(tidy(pl.all()))
    left, right = pl.col("left").str.strip_chars_start(), pl.col("right").str.strip_chars_end()
    cut_left = left.str.tail(width + 1).str.replace(r"^(?:\S* |.)", "")
    cut_right = right.str.head(width + 1).str.replace(r"(?: \S*|.)$", "")
    return (
        table.lazy()
        .with_columns(
            left=pl.when(left.str.len_chars() > width).then(cut_left).otherwise(left),
            right=pl.when(right.str.len_chars() > width).then(cut_right).otherwise(right),
        )
        .collect()
    )


def _located(token_index: TokenIndex, positions: Ints, n: int, table: pl.DataFrame) -> pl.DataFrame:
    names = token_index.view.documents.table["name"]
    start, end = token_index.offsets(positions, n)
    return pl.DataFrame(
        {"document": names.gather(token_index.documents(positions)[0]), "start": start, "end": end}
    ).hstack(table)


def _sort_keys(token_index: TokenIndex, positions: Ints, steps: range) -> Ints:
    """For each step, the alphabetical rank of the word so far from each position; -1 outside its document."""
    _, opens, closes = token_index.documents(positions)
    reached = token_index.positions(token_index.numbers(positions) + np.array(steps)[:, None])
    inside, keys = (reached >= opens) & (reached < closes), np.full(reached.shape, -1)
    met, which = factorise(token_index.forms(reached[inside]))
    words = (
        token_index.view.vocabulary.forms["folded"].gather(met).to_frame().select(alphabetical(pl.first())).to_series()
    )
    keys[inside] = words.rank("dense").to_numpy().take(which)
    return keys
