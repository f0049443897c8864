"""Find typed phrases that have punctuation inside. They span segments, and perhaps shards, so they have no row."""

import numpy as np
import polars as pl

from kolokat.candidates.phrases import Phrases
from kolokat.corpus.token_index import token_index_of
from kolokat.counting.search import Search
from kolokat.language.folding import normalise
from kolokat.runtime.arrays import EMPTY, Ints, Positions, Ragged, pack, sum_by

# Quotes and dashes are typed in any style.
_ALIKE = dict.fromkeys("'‘‚‹›“”„«»", '"') | dict.fromkeys("–—−", "-")


def find_punctuated(phrases: Phrases, members: Ints, n: int, match: str) -> tuple[Ints, Positions]:
    """Find phrases of `n` words, with the marks as typed. Returns each hit's index in `members`, and its position."""
    view, related, columns = phrases.view, phrases.related_forms(match), np.array(phrases.columns(members, n))
    token_index, (words, forms), size = token_index_of(view), related.pairs(), len(view.vocabulary.forms)

    # Only each phrase's rarest word is searched for.
    rarest = sum_by(words, view.words.count.take(forms), len(phrases.words)).take(columns).argmin(axis=0)
    owners, wanted = related.join(columns[rarest, np.arange(len(members))])
    hits = Search(view, [np.zeros(1, np.int64)], (np.unique(wanted), np.zeros_like(np.unique(wanted)))).hits()
    anchors = np.concatenate(
        [EMPTY, *(base + each.positions for base, each in zip(token_index.bases, hits, strict=False))]
    )
    at, found = Ragged.of(wanted, owners, size).join(token_index.forms(anchors))
    _, opens, closes = token_index.documents(anchors.take(at))
    numbers = token_index.numbers(anchors.take(at)) - rarest.take(found)
    kept = (numbers >= token_index.numbers(opens)) & (numbers + n <= token_index.numbers(closes))
    for step, column in enumerate(columns):
        found, numbers = found[kept], numbers[kept]
        met = token_index.forms(token_index.positions(numbers + step))
        kept = np.isin(pack(column.take(found), met, size), pack(words, forms, size))
    for step in range(n - 1):
        found, numbers = found[kept], numbers[kept]
        [between] = token_index.text(
            2 * token_index.positions(numbers + step) + 1, 2 * token_index.positions(numbers + step + 1)
        )
        kept = (_marks(between) == _marks(phrases.separators(members.take(found), step))).to_numpy()
    order = np.lexsort((numbers[kept], found[kept]))
    return found[kept].take(order), token_index.positions(numbers[kept].take(order))


def _marks(separators: pl.Series) -> pl.Series:
    """Reduce separators to their visible marks. No phrase runs over a blank line."""
    text = normalise(pl.first()).str.replace_all(r"\n\s*\n|\x{2029}", "¶").str.replace_many(_ALIKE)
    return separators.to_frame().select(text.str.replace_all(r"\s+", "")).to_series()
