"""Sum what the context model says over all occurrences of each variant, so that a variant is read one way everywhere.

The sums tell the rows that are clauses or no phrases ("vodi računa", "prices rose"), and the readings that a pattern
may not use.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Literal

import numpy as np

from kolokat.corpus.context import WordsInContext, read_windows
from kolokat.corpus.shard import Shard
from kolokat.corpus.view import CorpusView
from kolokat.corpus.word_contexts import hashed
from kolokat.counting.ngrams import Counted, Located
from kolokat.counting.trie import Trie
from kolokat.language.context_model import MARGIN, PHRASE, VERB
from kolokat.patterns.filters import Filter
from kolokat.runtime.arrays import Floats, Ints, Mask, Ragged, factorise, narrow, pack

# A tag is struck below this mean probability, and a variant is no noun phrase from this one of holding a verb.
MIN_TAG, SURE_VERB = 0.03, 0.95
# About this many occurrences stand for a single word that has more.
_SAMPLE = 50


@dataclass(frozen=True)
class Sums:
    """A network's summed probabilities for some variants of one length, which ascend."""

    variants: Ints
    # By class and item. The phrase network's items are the variants, and the tag network's their ambiguous words.
    totals: Ints
    # By word and variant: the item, or -1 for one that is not judged. A phrase counts as one word.
    items: Ints

    def _of(self, variants: Ints) -> Ints:
        return self.items.take(np.searchsorted(self.variants, variants), axis=1)

    def chances(self, rows: Ints, variants: Ints, size: int) -> Floats:
        """By class and row, the mean probability over the `variants` that count for each of `rows`."""
        [items] = self._of(variants)
        sums = np.stack([np.bincount(rows, each.take(items), size) for each in self.totals], dtype=np.float64)
        sums[PHRASE] += ~sums.any(axis=0)
        return sums / sums.sum(axis=0)

    def are_clauses(self, variants: Ints) -> Mask:
        return (self.totals[VERB] > SURE_VERB * self.totals.sum(axis=0)).take(self._of(variants)[0])

    def struck(self, variants: Ints) -> Ints:
        """By word and variant: a bit for each of the model's tags that the contexts rule out."""
        unlikely = self.totals < MIN_TAG * self.totals.sum(axis=0)
        return ((1 << np.arange(len(unlikely))) @ unlikely).take(self._of(variants))


@dataclass(frozen=True, eq=False)
class Weigher:
    view: CorpusView
    context: WordsInContext
    counted: Counted
    variants: Trie
    variant_of_spelling: Mapping[int, Ints]

    def weigh(
        self, network: Literal["phrase", "tag"], wanted: Mapping[int, Mask], exempt: Mapping[int, Mask] | None = None
    ) -> tuple[dict[int, Sums], list[dict[int, Located]]]:
        """Judge the wanted variants of some lengths. Also gives each shard's occurrences of them."""
        shards, known, context = self.view.shards, self.counted.located, self.context
        if known:
            # A few hits in many shards are prepared far faster at once.
            pairs = ((shards[at], each) for at, each in enumerate(known) if each)
            context.prepare([self._windows(shard, n, each[n][0]) for shard, each in pairs for n in each])
        sums = {n: self._zeros(network, n, mask, exempt[n] if exempt else None) for n, mask in wanted.items()}
        slots = {n: _ranks(mask).take(self.variant_of_spelling[n]) for n, mask in wanted.items()}

        def read(n: int, ids: Ints, windows: Ints) -> tuple[Ints, Ints]:
            """The items in some occurrences, and their probabilities by class."""
            items = sums[n].items.take(slots[n].take(ids), axis=1).ravel()
            if network == "phrase" and n == 1:
                # Which of a frequent word's occurrences are judged depends on their neighbours alone.
                steps = np.maximum(self.counted.trie[1].count.take(ids) // _SAMPLE, 1).astype(np.uint64)
                lots = hashed(hashed(windows[MARGIN - 1].astype(np.uint64)) + windows.sum(axis=0).astype(np.uint64))
                at = np.flatnonzero(((lots >> np.uint64(32)) % steps == 0) & (items >= 0))
                return items.take(at), context.phrases(windows[:, at]) * steps.take(at).astype(np.int64)
            if network == "phrase":
                return items, context.phrases(windows) * (items >= 0)
            words = np.flatnonzero(items >= 0)
            around = windows.ravel().take(words + np.arange(2 * MARGIN + 1)[:, None] * len(ids))
            return items.take(words), context.tags(around)

        def read_all(shard: Shard, own: dict[int, Located] | None) -> dict[int, tuple[Located, Ints, Ints]]:
            found = {}
            for n, (starts, ids) in self.counted.walk(shard, min(sums), max(sums)) if own is None else own.items():
                if n in sums and (kept := slots[n].take(ids) >= 0).any():
                    found[n] = starts.compress(kept), ids.compress(kept)
            windows = {n: self._windows(shard, n, starts) for n, (starts, _) in found.items()}
            if own is None:
                context.prepare([*windows.values()])
            return {n: (each, *read(n, each[1], windows[n])) for n, each in found.items()}

        located = []
        for found in self.view.executor.map(
            read_all, shards, repeat(None) if known is None else known, stage="Weighing"
        ):
            located.append({n: occurrences for n, (occurrences, _, _) in found.items()})
            for n, (_, items, chances) in found.items():
                for totals, each in zip(sums[n].totals, chances, strict=True):
                    np.add.at(totals, items, each.astype(np.int64))
        return sums, located

    def still_pass(self, filter_: Filter, struck: Ints, choices: list[Ints], readings: Ragged) -> Mask:
        """Whether each passing sequence of choices does so without its struck tags."""
        sets, symbols = 1 << len(self.context.model.tags), filter_.choice_symbols.take(np.stack(choices))
        keys, which = factorise(pack(np.stack(choices)[struck != 0], struck[struck != 0], sets))
        parent_ids, rows = readings.join(keys // sets)
        kept = keys.take(parent_ids) & self.context.tag_bits(self.view.vocabulary.readings["tag"].gather(rows)) == 0
        symbols[struck != 0] = filter_.symbols_of(Ragged.of(parent_ids[kept], rows[kept], len(keys))).take(which)
        return filter_.accepts_all(list(symbols))

    def _zeros(self, network: str, n: int, wanted: Mask, exempt: Mask | None) -> Sums:
        """The item after the last stays empty, for -1."""
        vocabulary, variants = self.view.vocabulary, np.flatnonzero(wanted)
        forms = np.stack(self.variants.symbols(n, variants))
        judged = ~vocabulary.is_tagged.take(forms[:1])
        if exempt is not None:
            judged &= ~exempt.take(variants)
        if network == "tag":
            tags = self.context.tag_bits(vocabulary.readings["tag"])
            offered = np.bitwise_or.reduceat(tags, vocabulary.readings_of_form.starts[:-1])
            judged = judged & (np.bitwise_count(offered) > 1).take(forms)
        classes = len(self.context.model.tags) if network == "tag" else 3
        return Sums(variants, np.zeros((classes, judged.sum() + 1), np.int64), _ranks(judged))

    def _windows(self, shard: Shard, n: int, starts: Ints) -> Ints:
        spellings = self.context.vocabulary.spelling_of_type
        return read_windows(shard, starts, n=n, left=MARGIN, right=MARGIN, spelling_of_type=spellings)


def _ranks(mask: Mask) -> Ints:
    """Number the true entries from 0, and give the others -1."""
    return narrow(np.cumsum(mask).reshape(mask.shape) * mask - 1, mask.size)
