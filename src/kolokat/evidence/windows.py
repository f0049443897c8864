"""Read the words around a node's occurrences, and choose those that count as its collocates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kolokat.corpus.context import read_windows, words_in_context
from kolokat.corpus.token_index import TokenIndex
from kolokat.corpus.view import CorpusView
from kolokat.corpus.word_table import WordTable
from kolokat.evidence.uses import Uses
from kolokat.language.context_model import MARGIN
from kolokat.language.readings import CLASSES
from kolokat.patterns.filters import START, Filter, filter_for
from kolokat.patterns.parser import compile_patterns
from kolokat.runtime.arrays import Ints, Mask, argmax_by, concat, distinct_rows

_NOMINAL = CLASSES.index("N"), CLASSES.index("A")


@dataclass(frozen=True)
class Windows:
    """`left[d]` and `right[d]` hold, for each occurrence, the spelling d + 1 words from it; -1 beyond its segment."""

    view: CorpusView
    positions: Ints
    # By word and occurrence, with the context model's margins.
    words: Ints
    # The index of the node's first word in those, and of the word after its last.
    start: int
    stop: int

    @classmethod
    def around(cls, token_index: TokenIndex, positions: Ints, n: int, left: int, right: int) -> "Windows":
        """The positions ascend."""
        view, left, right = token_index.view, left + MARGIN, right + MARGIN
        read = partial(read_windows, n=n, left=left, right=right, spelling_of_type=view.vocabulary.spelling_of_type)
        found = token_index.visit(read, positions)[1]
        words = np.concatenate([np.empty((left + n + right, 0), np.int32), *found], axis=1)
        if context := words_in_context(view):
            context.prepare([words])
        return cls(view, positions, words, left, left + n)

    def take(self, hits: Ints) -> "Windows":
        return replace(self, positions=self.positions.take(hits), words=self.words.take(hits, axis=1))

    @property
    def left(self) -> Ints:
        return self.words[MARGIN : self.start][::-1]

    @property
    def node(self) -> Ints:
        return self.words[self.start : self.stop]

    @property
    def right(self) -> Ints:
        return self.words[self.stop : -MARGIN]

    def node_uses(self, word: int) -> Uses:
        return Uses.of(self.view, self.words[self.start + word - MARGIN :][: 2 * MARGIN + 1])

    def uses(self, step: int, hits: Ints) -> Uses:
        """Those of the words at this step from some occurrences."""
        middle = self.start + step if step < 0 else self.stop - 1 + step
        windows = self.words[middle - MARGIN :][: 2 * MARGIN + 1].take(hits, axis=1)
        beside = self.view.vocabulary.form_of_spelling.take(windows[MARGIN - step]) if abs(step) == 1 else None
        return Uses.of(self.view, windows, beside)

    @property
    def steps(self) -> list[int]:
        """The signed distances from the node, the nearest first."""
        return sorted([*range(-len(self.left), 0), *range(1, len(self.right) + 1)], key=abs)

    def at(self, step: int) -> Ints:
        return self.left[-step - 1] if step < 0 else self.right[step - 1]

    def outside_nodes(self, step: int) -> Mask:
        """Whether the word at this step is in the segment, with no occurrence of the node reached on the way."""
        gaps = np.diff(self.positions) - len(self.node)
        room = concat(abs(step), gaps) if step < 0 else concat(gaps, step)
        return (self.at(step) >= 0) & (room >= abs(step))


@dataclass(frozen=True)
class Pairs:
    """Collocates at one step: the occurrences of the node that have one there, and its reading."""

    step: int
    hits: Ints
    readings: Ints


def in_window(windows: Windows) -> list[Pairs]:
    """Every word of the windows, with its best reading there."""
    found = ((step, np.flatnonzero(windows.outside_nodes(step))) for step in windows.steps)
    return _once(windows, [Pairs(step, hits, windows.uses(step, hits).best()) for step, hits in found])


def in_pattern(windows: Windows, nodes: Uses, pattern: str) -> list[Pairs]:
    """The words that match the pattern with the node at its other end, modifiers between them counted or not."""
    words, filter_ = windows.view.words, filter_for(windows.view, "form", "none", (pattern,))
    assert filter_ is not None
    form_of, automaton = words.vocabulary.form_of_spelling, compile_patterns([pattern])
    loops = any(later <= token_test for token_test, follow in enumerate(automaton.follow) for later in follow)
    most = np.inf if loops else len(automaton.token_tests) - 2
    found = []
    for step in windows.steps:
        hits, side = np.flatnonzero(windows.outside_nodes(step)), np.sign(step)
        between = np.empty((abs(step) - 1, len(hits)), np.int32)
        for row, nearer in enumerate(range(side, step, side)[::side]):
            between[row] = form_of.take(windows.at(nearer).take(hits))
        chosen, needed = (
            np.full(len(hits), -1),
            ~words.is_likeliest("AR", "det", "num", "possessive", "aux").take(between),
        )
        others = windows.uses(step, hits)
        for kept in (needed, np.ones_like(needed))[: 1 + (len(between) > 0)]:
            # "finished her tea" is no adjective with its noun.
            parted = (~kept[:1] & words.is_likeliest("", "det").take(between[:1])).any(axis=0)
            tried = np.flatnonzero((kept.sum(axis=0) <= most) & (chosen < 0))
            inner = np.where(kept.take(tried, axis=1), between.take(tried, axis=1), -1)
            ends = (nodes.take(hits.take(tried)), others.take(tried))[::side]
            chosen[tried] = _match(filter_, words, ends, inner, parted.take(tried))[int(step > 0)]
        found.append(Pairs(step, hits.compress(chosen >= 0), chosen.compress(chosen >= 0)))
    return _once(windows, found)


def _match(filter_: Filter, words: WordTable, ends: Sequence[Uses], inner: Ints, parted: Mask) -> Ints:
    """The likeliest readings of the first and the last word with which each sequence passes, or -1.

    In `inner`, -1 is no word. Where a sequence is `parted`, its first word is not read as a noun or adjective.
    """
    if not len(parted):
        return np.empty((2, 0), np.int64)
    firsts, lasts = ends
    inner = inner[inner.max(axis=1) >= 0]
    sample, ids = distinct_rows([firsts.ids * 2 + parted, *(inner + 1), lasts.ids])
    parent_ids, first = firsts.readings.places(firsts.ids.take(sample))
    nominal = np.isin(words.class_of_reading.take(firsts.readings.values.take(first)), _NOMINAL)
    kept = ~(nominal & parted.take(sample.take(parent_ids)))
    parent_ids, first = parent_ids.compress(kept), first.compress(kept)
    first, first_weights = firsts.readings.values.take(first), firsts.weights.take(first)
    states = filter_.step(np.full(len(first), START), filter_.reading_symbols.take(first))
    for row in inner:
        forms = row.take(sample.take(parent_ids))
        present = np.flatnonzero(forms >= 0)
        states[present] = filter_.step(states.take(present), filter_.choice_symbols.take(forms.take(present)))
    ways, last = lasts.readings.places(lasts.ids.take(sample.take(parent_ids)))
    last, weights = lasts.readings.values.take(last), lasts.weights.take(last) * first_weights.take(ways)
    passes = filter_.accepts(states.take(ways), [filter_.reading_symbols.take(last)])
    parent_ids, options = parent_ids.take(ways[passes]), np.stack([first.take(ways[passes]), last[passes]])
    best, chosen = argmax_by(parent_ids, weights[passes]), np.full((2, len(sample)), -1)
    chosen[:, parent_ids.take(best)] = options.take(best, axis=1)
    return chosen.take(ids, axis=1)


def _once(windows: Windows, found: list[Pairs]) -> list[Pairs]:
    """A word between two occurrences counts for the nearer one; of two as near, for the later."""
    gaps = np.diff(windows.positions) - len(windows.node)
    claims = np.zeros((len(windows.left) + len(windows.right) + 1, len(windows.positions)), np.bool_)
    kept = []
    for pairs in found:
        step, side = pairs.step, np.sign(pairs.step)
        # The step at which the neighbouring occurrence sees the same word.
        other = step - side * ((concat(2**40, gaps) if step < 0 else concat(gaps, 2**40)).take(pairs.hits) + 1)
        close = np.flatnonzero((other >= -len(windows.left)) & (other <= len(windows.right)))
        free = np.ones(len(other), np.bool_)
        free[close] = ~claims[other.take(close), pairs.hits.take(close) + side]
        claims[step, pairs.hits] = True
        kept.append(Pairs(step, pairs.hits.compress(free), pairs.readings.compress(free)))
    return kept
