"""Sum what the context model says over all occurrences of each variant, so that a variant is read one way everywhere.

The sums strike the readings that the neighbours rule out ("vodi računa" has no noun "voda"), and tell the rows that are
clauses or no phrases ("prices rose").
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Literal

import numpy as np

from kolokat.corpus.context import WordsInContext, read_windows
from kolokat.corpus.shard import Shard
from kolokat.corpus.view import CorpusView
from kolokat.counting.ngrams import Counted, Located
from kolokat.counting.trie import Trie
from kolokat.language.context_model import MARGIN, PHRASE
from kolokat.patterns.filters import Filter
from kolokat.runtime.arrays import Floats, Ints, Mask, Ragged, factorise, narrow, pack
from kolokat.runtime.caching import cached

# A reading is struck, and a row is dropped, below this mean probability. A lost term is worse than a false one that
# ranks low.
MIN_READING, MIN_PHRASE = 0.03, 0.2
# What is struck: whole word classes, or single tags with their cases.
Unit = Literal["class", "tag"]


@dataclass(frozen=True)
class Verdicts:
    """What the model says of some variants of one length. The last axis of each array follows `variants`."""

    variants: Ints
    # By class of the phrase network: its summed probability. All are 0 for a variant that was not judged.
    sums: Ints
    # By position: a bit for each of the model's tags that the word has, but not here.
    struck: Ints

    def chances(self, rows: Ints, variants: Ints, size: int) -> Floats:
        """By class and row, the mean probability over the `variants` that count for each of `rows`."""
        slots = np.searchsorted(self.variants, variants)
        sums = np.stack([np.bincount(rows, each.take(slots), size) for each in self.sums])
        sums[PHRASE] += ~sums.any(axis=0)
        return sums / sums.sum(axis=0)


@dataclass(frozen=True, eq=False)
class Weigher:
    view: CorpusView
    context: WordsInContext
    counted: Counted
    variants: Trie
    variant_of_spelling: Mapping[int, Ints]

    def weigh(
        self, wanted: Mapping[int, Mask], *, phrases: bool, unit: Unit | None, named: Mapping[int, Mask] | None = None
    ) -> tuple[dict[int, Verdicts], list[dict[int, Located]]]:
        """Judge the wanted variants of some lengths, but not `named` ones. Also gives each shard's occurrences."""
        sums = {n: _Sums(self, n, mask, unit, named[n] if named else None) for n, mask in wanted.items()}
        shards, known = self.view.shards, self.counted.located
        if known is None:
            self.context.prepare()
        else:
            pairs = ((shards[at], each) for at, each in enumerate(known) if each)
            self.context.prepare([self.windows(shard, n, each[n][0]) for shard, each in pairs for n in each])

        def read(shard: Shard, own: dict[int, Located] | None) -> dict[int, tuple[Located, list[tuple[Ints, Ints]]]]:
            found = dict(self.counted.walk(shard, min(sums), max(sums))) if own is None else own
            return {n: each.read(shard, *found[n], phrases=phrases) for n, each in sums.items() if n in found}

        located = []
        for found in self.view.executor.map(read, shards, repeat(None) if known is None else known, stage="Weighing"):
            located.append({n: occurrences for n, (occurrences, _) in found.items()})
            for n, (_, parts) in found.items():
                sums[n].add(parts)
        return {n: each.verdicts() for n, each in sums.items()}, located

    def windows(self, shard: Shard, n: int, starts: Ints) -> Ints:
        spellings = self.context.vocabulary.spelling_of_type
        return read_windows(shard, starts, n=n, left=MARGIN, right=MARGIN, spelling_of_type=spellings)

    def still_pass(self, filter_: Filter, struck: Ints, choices: list[Ints], readings: Ragged) -> Mask:
        """Whether each passing sequence of choices does so without its struck tags."""
        sets, stacked = 1 << len(self.context.model.tags), np.stack(choices)
        keys, which = factorise(pack(stacked[struck != 0], struck[struck != 0], sets))
        parent_ids, rows = readings.join(keys // sets)
        kept = keys.take(parent_ids) & self.context.tag_bits(self.view.vocabulary.readings["tag"].gather(rows)) == 0
        symbols = (before := filter_.choice_symbols.take(stacked)).copy()
        symbols[struck != 0] = filter_.symbols_of(Ragged.of(parent_ids[kept], rows[kept], len(keys))).take(which)
        # Most struck readings are of no use to the filter.
        passes = (symbols == before).all(axis=0)
        passes[~passes] = filter_.accepts_all(list(symbols[:, ~passes]))
        return passes


class _Sums:
    """The sums for the wanted variants of one length. A *slot* is an index into those."""

    def __init__(self, weigher: Weigher, n: int, wanted: Mask, unit: Unit | None, named: Mask | None) -> None:
        self._weigher, self._n, self._variants = weigher, n, np.flatnonzero(wanted)
        slots = narrow(np.where(wanted, np.cumsum(wanted) - 1, -1), len(wanted))
        self._slot_of_spelling = slots.take(weigher.variant_of_spelling[n])
        forms, tags = np.stack(weigher.variants.symbols(n, self._variants)), weigher.context.model.tags
        self._judged = ~weigher.view.vocabulary.is_tagged.take(forms[0])
        if named is not None:
            self._judged &= ~named.take(self._variants)
        # By position and slot: the word's tags if it is ambiguous, and then its column in the sums by unit.
        self._offered = np.zeros(forms.shape, np.uint32)
        if unit:
            self._offered = _rival_tags(weigher.view, weigher.context, unit).take(forms) * self._judged
        self._columns = np.cumsum(self._offered != 0, dtype=np.int32).reshape(forms.shape) * (self._offered != 0) - 1
        self._unit_of_tag = np.unique([tag if unit == "tag" else tag[0] for tag in tags], return_inverse=True)[1]
        self._phrases = np.zeros((3, len(self._variants)), np.int64)
        self._units = np.zeros((self._unit_of_tag.max() + 1, np.count_nonzero(self._offered)), np.int64)

    def read(self, shard: Shard, starts: Ints, ids: Ints, *, phrases: bool) -> tuple[Located, list[tuple[Ints, Ints]]]:
        """The wanted occurrences; their slots and phrase probabilities; their words' columns and those by unit."""
        context, slots = self._weigher.context, self._slot_of_spelling.take(ids)
        kept = np.flatnonzero(slots >= 0)
        starts, ids, slots = starts.take(kept), ids.take(kept), slots.take(kept)
        windows, columns = self._weigher.windows(shard, self._n, starts), self._columns.take(slots, axis=1)
        words = np.flatnonzero(columns >= 0)
        by_tag = context.tags(windows.ravel().take(words + np.arange(2 * MARGIN + 1)[:, None] * len(slots)))
        by_unit = np.stack([by_tag[self._unit_of_tag == unit].sum(axis=0) for unit in range(len(self._units))])
        by_class = slots[: len(slots) * phrases], context.phrases(windows[:, : len(slots) * phrases])
        return (starts, ids), [by_class, (columns.ravel().take(words), by_unit)]

    def add(self, parts: list[tuple[Ints, Ints]]) -> None:
        for totals, (columns, chances) in zip((self._phrases, self._units), parts, strict=True):
            for total, each in zip(totals, chances, strict=True):
                np.add.at(total, columns, each.astype(np.int64))

    def verdicts(self) -> Verdicts:
        bits = np.bincount(self._unit_of_tag, 2.0 ** np.arange(len(self._unit_of_tag))).astype(np.uint32)
        unlikely = self._units < MIN_READING * self._units.sum(axis=0)
        struck = self._offered.copy()
        struck[struck != 0] &= (unlikely * bits[:, None]).sum(axis=0, dtype=np.uint32)
        return Verdicts(self._variants, self._phrases * self._judged, struck)


@cached
def _rival_tags(view: CorpusView, context: WordsInContext, unit: Unit) -> Ints:
    """For each form, the bits of its tags if it is ambiguous, or else 0.

    Classes are rivals only if they differ in lemma, as the phrase network tells a verb from a noun of one lemma.
    """
    vocabulary = view.vocabulary
    bits, starts = context.tag_bits(vocabulary.readings["tag"]), vocabulary.readings_of_form.starts[:-1]
    offered = np.bitwise_or.reduceat(bits, starts)
    if unit == "tag":
        return offered * (np.bitwise_count(offered) > 1)
    classes = np.bitwise_or.reduceat((bits != 0) << view.words.class_of_reading.astype(np.uint8), starts)
    lowest, highest = (each.reduceat(view.words.lemma_of_reading, starts) for each in (np.minimum, np.maximum))
    return offered * ((np.bitwise_count(classes) > 1) & (lowest < highest))
