"""Align the words of a bitext: IBM model 1, then an HMM, in two directions that are trained to agree.

The method is that of Liang, Taskar and Klein (2006), over lemmas. Units of about one size form a batch, whose arrays
are indexed by source place, target place and unit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kolokat.alignment.bitext import Bitext, Side
from kolokat.messages import warn
from kolokat.runtime.arrays import EMPTY, Ints, concat, expand_ranges, factorise, narrow, pack, run_starts, sort_order

Array = NDArray[Any]

LONGEST_UNIT = 400
_BATCH_CELLS, _BATCHES_AT_ONCE = 1 << 18, 64
# The rounds of model 1 and of the HMM, and the fewer that are enough from so many cells.
_ROUNDS, _FEW_ROUNDS, _MANY_CELLS = (3, 3), (2, 2), 10_000_000
# The chance that a word translates nothing.
_NULL = 0.1
# Pseudo-counts: of each lemma, of two that begin alike, and of two in a pair of terms that the user accepted.
_SMOOTHING, _COGNATE, _ACCEPTED = 2.0, 0.5, 2.0
_COGNATE_LETTERS = 4
_LONGEST_JUMP = 8
_LEAST_LINK = 0.08


class Links(NamedTuple):
    """Pairs of words that may translate each other, in the order of the source words."""

    source: Ints
    target: Ints
    # The chance that the target word comes from the source word, and the reverse.
    forward: Array
    backward: Array
    # Whether their lemmas are linked elsewhere too, or begin alike.
    is_usual: Array


@dataclass
class _Batch:
    # For each side, indexed by place and unit: the word, and its lemma. Padding has the lemma 0.
    words: tuple[Ints, Ints]
    lemmas: tuple[Ints, Ints]
    # The batch's distinct pairs of lemmas, packed at first and then as ids; and each cell's index into those.
    pairs: Ints
    cells: Ints


def lemmas_of(side: Side, forms: Ints) -> Ints:
    """Give the forms' likeliest lemmas, numbered from 1."""
    return side.view.words.lemma_of_reading.take(side.view.vocabulary.likeliest).take(forms) + 1


def lemma_pairs(bitext: Bitext, terms: pl.Series, translations: pl.Series) -> tuple[Ints, Ints]:
    """Pair the lemma of each content word of a term with each of its translation's."""
    tables = []
    for side, phrases in ((bitext.source, terms), (bitext.target, translations)) if len(terms) else ():
        matches = side.find(phrases, "lemma")
        parent_ids, words = expand_ranges(matches.start, matches.length)
        table = pl.DataFrame(
            {"pair": matches.phrase.take(parent_ids), "lemma": lemmas_of(side, side.forms.take(words))}
        )
        tables.append(table.filter(side.is_content().take(words)).unique())
    if not tables:
        return EMPTY, EMPTY
    both = tables[0].join(tables[1], on="pair")
    return both["lemma"].to_numpy(), both["lemma_right"].to_numpy()


def align(bitext: Bitext, accepted: tuple[Ints, Ints] = (EMPTY, EMPTY)) -> Links:
    """`accepted` has pairs of a source and a target lemma, as `lemmas_of` numbers them, that count as seen."""
    sides = bitext.source, bitext.target
    sizes = [len(side.view.words.lemmas) + 1 for side in sides]
    batches = list(_batches(sides, sizes[1]))
    if not batches:
        return Links(EMPTY, EMPTY, *np.empty((3, 0)))
    keys = EMPTY
    for start in range(0, len(batches), _BATCHES_AT_ONCE):
        keys = np.sort(np.concatenate([keys, *(batch.pairs for batch in batches[start : start + _BATCHES_AT_ONCE])]))
        keys = keys.compress(run_starts(keys))
    for batch in batches:
        batch.pairs = narrow(np.searchsorted(keys, batch.pairs), len(keys))
    lemmas = np.divmod(keys, sizes[1])
    is_real = (lemmas[0] > 0) & (lemmas[1] > 0)
    prior = _COGNATE * _are_cognates(sides, lemmas) + _ACCEPTED * np.isin(keys, pack(*accepted, sizes[1]))
    counts = (0.01 * is_real).astype(np.float32)
    # Side 0 generates the target from the source, and side 1 the source from the target.
    unlinked: list[Array] = [
        np.bincount(lemmas_of(sides[1 - way], sides[1 - way].forms), None, sizes[1 - way]) for way in (0, 1)
    ]
    jumps = [0.6 ** np.abs(np.arange(-_LONGEST_JUMP, _LONGEST_JUMP + 1) - 1.0)] * 2
    first, second = _ROUNDS if sum(batch.cells.size for batch in batches) < _MANY_CELLS else _FEW_ROUNDS
    links = []
    for step in range(first + second):
        bitext.source.view.executor.progress("Aligning", step, first + second)
        counts += prior * is_real
        tables = [
            (counts + 1e-6 * is_real) / (np.bincount(own, counts) + _SMOOTHING).astype(np.float32).take(own)
            for own in lemmas
        ]
        is_usual = (counts > 1.5) | (prior > 0)
        nulls = [(_NULL * (each + 1e-3) / (each.sum() + 1)).astype(np.float32) for each in unlinked]
        counts, unlinked = np.zeros_like(counts), [np.zeros(len(each)) for each in unlinked]
        new_jumps = [np.full(len(each), 0.1) for each in jumps]
        for batch in batches:
            chances, own = [], batch.pairs
            for way in (0, 1):
                emitted, generated = tables[way].take(own).take(batch.cells), batch.lemmas[1 - way]
                emitted = emitted.transpose(1, 0, 2) if way == 0 else emitted
                null, is_word = nulls[way].take(generated), batch.lemmas[way] > 0
                if step < first:
                    found = _model_one(emitted, null, is_word, generated > 0)
                else:
                    found = _hmm(emitted, null, is_word, jumps[way], new_jumps[way])
                chances.append(found.transpose(1, 0, 2) if way == 0 else found)
            if step == first + second - 1:
                links.append(_links(batch, chances[0], chances[1], is_usual.take(own)))
                continue
            agreed = np.sqrt(chances[0] * chances[1]) if step < first else chances[0] * chances[1]
            counts[own] += np.bincount(batch.cells.ravel(), agreed.ravel(), len(own))
            for way in (0, 1):
                left = np.maximum(1 - agreed.sum(way), 0) * (batch.lemmas[1 - way] > 0)
                unlinked[way] += np.bincount(batch.lemmas[1 - way].ravel(), left.ravel(), len(unlinked[way]))
        jumps = new_jumps if step >= first else jumps
    del batches
    columns = [np.concatenate(column) for column in zip(*links, strict=True)]
    order = sort_order(columns[0])[1]
    return Links(*(column.take(order) for column in columns))


def _batches(sides: tuple[Side, Side], target_lemmas: int) -> Iterator[_Batch]:
    lengths = np.stack([side.lengths for side in sides])
    if too_long := np.count_nonzero((lengths.max(0, initial=0) > LONGEST_UNIT) & lengths.all(0)):
        warn("translations.long-units", count=too_long, most=LONGEST_UNIT)
    units = np.flatnonzero(lengths.all(0) & (lengths.max(0, initial=0) <= LONGEST_UNIT))
    # Many units repay narrow classes of length, which need less padding.
    classes = (np.log(lengths[:, units] + 2) * (2.5 if len(units) < 20_000 else 7)).astype(np.int64)
    keys, order = sort_order(pack(classes[0], classes[1], 100))
    lemmas = [concat(lemmas_of(side, side.forms), 0).astype(np.int32) for side in sides]
    for group in np.split(units.take(order), np.flatnonzero(run_starts(keys))[1:]) if len(units) else ():
        longest = lengths[:, group].max(1)
        for part in np.array_split(group, min(len(group), len(group) * longest.prod() // _BATCH_CELLS + 1)):
            places = [np.arange(most)[:, None] for most in longest]
            source, target = (
                np.where(place < lengths[at, part], side.starts.take(part) + place, -1).astype(np.int32)
                for at, (side, place) in enumerate(zip(sides, places, strict=True))
            )
            own = lemmas[0].take(source), lemmas[1].take(target)
            cells = own[0][:, None].astype(np.int64) * target_lemmas + own[1]
            pairs, ids = factorise(cells.ravel())
            yield _Batch(
                (source, target),
                own,
                narrow(pairs, int(pairs[-1]) + 1),
                ids.reshape(cells.shape).astype(np.min_scalar_type(len(pairs))),
            )


def _are_cognates(sides: tuple[Side, Side], lemmas: tuple[Ints, Ints]) -> Array:
    source, target = spelling_classes(sides)
    return source.take(lemmas[0]) == target.take(lemmas[1])


def spelling_classes(sides: tuple[Side, Side]) -> list[Ints]:
    """For each side, by lemma: a number that the lemmas of either language share if they begin alike."""
    lemmas = [pl.concat([pl.Series([""]), side.view.words.lemmas.rename("")]) for side in sides]
    plain = pl.concat(lemmas).str.normalize("NFD").str.replace_all(r"\p{M}", "")
    plain = plain.str.replace_many({"c": "k", "y": "i", "ph": "f", "th": "t", "x": "ks", "z": "s"})
    return np.split(plain.str.head(_COGNATE_LETTERS).rank("dense").to_numpy(), [len(lemmas[0])])


def _model_one(emitted: Array, null: Array, is_word: Array, is_generated: Array) -> Array:
    """Give the chance of each link, indexed as `emitted` is: by generated place, generating place and unit."""
    share = ((1 - _NULL) / is_word.sum(0)).astype(np.float32)
    return emitted * (is_generated * share / (emitted.sum(1) * share + null))[:, None]


def _hmm(emitted: Array, null: Array, is_word: Array, jumps: Array, jump_counts: Array) -> Array:
    """As `_model_one`, by the forward-backward algorithm. A word that translates nothing keeps the place."""
    steps, places, _ = emitted.shape
    widths = np.arange(places) - np.arange(-1, places)[:, None]
    kinds = np.clip(widths, -_LONGEST_JUMP, _LONGEST_JUMP) + _LONGEST_JUMP
    # All the longer jumps share the count of the longest.
    shared = np.where(np.abs(widths) >= _LONGEST_JUMP, max(1, (places - _LONGEST_JUMP) / 2), 1)
    moves = (jumps.take(kinds) / jumps.sum() / shared + 0.002).astype(np.float32)
    opening, moves = moves[0, :, None] * is_word, moves[1:]
    leaving = (1 - _NULL) / (moves @ is_word.astype(np.float32))
    linked, before = np.empty((2, *emitted.shape), np.float32)
    scales = np.empty(null.shape, np.float32)
    state = opening / opening.sum(0)
    for step in range(steps):
        np.multiply(state, leaving, out=before[step])
        np.multiply(moves.T @ before[step] if step else state * (1 - _NULL), emitted[step], out=linked[step])
        state = linked[step] + state * null[step]
        scales[step] = 1 / state.sum(0)
        state *= scales[step]
    rest, flows = np.ones_like(state), np.zeros_like(moves)
    for step in reversed(range(steps)):
        rest *= scales[step]
        linked[step] *= rest
        if step:
            arriving = emitted[step] * rest
            flows += before[step] @ arriving.T
            rest = (moves @ arriving) * leaving + rest * null[step]
    jump_counts += np.bincount(kinds[1:].ravel(), (flows * moves).ravel(), len(jump_counts))
    return linked


def _links(batch: _Batch, forward: Array, backward: Array, is_usual: Array) -> Links:
    cells = source, target, unit = np.nonzero(np.maximum(forward, backward) > _LEAST_LINK)
    words = batch.words[0][source, unit], batch.words[1][target, unit]
    return Links(*words, forward[cells], backward[cells], is_usual.take(batch.cells[cells]))
