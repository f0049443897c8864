"""Rows of one length, and what they are made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kolokat.candidates.extraction import Extraction
from kolokat.patterns.filters import START
from kolokat.runtime.arrays import Ints, argmax_by


@dataclass(frozen=True)
class Rows:
    """Lists of arrays hold one array for each position, with an entry a row."""

    extraction: Extraction
    n: int
    gram: Ints
    # The variant that stands for the row: its own, or under `lemma` at first its most frequent.
    variant: Ints

    @classmethod
    def listed(cls, extraction: Extraction, n: int) -> "Rows":
        pool = extraction.pools[n]
        return cls(extraction, n, pool.gram, pool.variant).take(np.flatnonzero(extraction.listed(n)))

    def __len__(self) -> int:
        return len(self.gram)

    def take(self, places: Ints) -> "Rows":
        return Rows(self.extraction, self.n, self.gram.take(places), self.variant.take(places))

    @cached_property
    def freq(self) -> Ints:
        return self.extraction.pools[self.n].freq.take(self.gram)

    @cached_property
    def forms(self) -> list[Ints]:
        return self.extraction.variants.symbols(self.n, self.variant)

    @cached_property
    def items(self) -> list[Ints]:
        return self.extraction.grams.symbols(self.n, self.gram)

    @cached_property
    def choices(self) -> list[Ints]:
        return list(map(self.extraction.matching.choice, self.forms, self.items))

    def variants(self) -> tuple[Ints, Ints]:
        """Every variant that counts in a row's `freq`: the row's place, ascending, and the variant."""
        return self.extraction.pools[self.n].variants_of_gram.join(self.gram)

    def each_variant(self) -> tuple[Ints, "Rows", Ints]:
        """A row once for each of its variants, with that variant: the row's place, the copies, and their counts."""
        parent_ids, variants = self.variants()
        counts = self.extraction.variants[self.n].count.take(variants)
        return parent_ids, Rows(self.extraction, self.n, self.gram.take(parent_ids), variants), counts

    @cached_property
    def readings(self) -> list[Ints]:
        """The likeliest readings with which the variant passes the filter, as places in the vocabulary's table."""
        readings, filter_ = self.extraction.matching.readings, self.extraction.filter
        chosen = [readings.values.take(readings.starts.take(choices)) for choices in self.choices]
        if filter_ is None:
            return chosen
        shapes = [filter_.choice_shapes.take(choices) for choices in self.choices]
        states: Ints = np.full(len(self), START)
        for position, choices in enumerate(self.choices):
            open_ = np.flatnonzero(readings.lengths.take(choices) > 1)
            parent_ids, options = readings.join(choices.take(open_))
            rows = open_.take(parent_ids)
            after = filter_.step(states.take(rows), filter_.reading_shapes.take(options))
            fits = filter_.accepts(after, [later.take(rows) for later in shapes[position + 1 :]])
            chosen[position][open_] = options.take(argmax_by(parent_ids, fits))
            states = filter_.step(states, filter_.reading_shapes.take(chosen[position]))
        return chosen
