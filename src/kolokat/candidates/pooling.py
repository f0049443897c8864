"""Pool counted spellings into rows, and keep those that pass the filter.

Spellings merge into *variants*, which are sequences of forms. Variants count for *grams*, which are sequences of
items (see `Matching`). A row is a gram, or under `overlap` one of its variants.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kolokat.candidates.names import name_finder
from kolokat.candidates.occurrences import ContextCounts
from kolokat.candidates.settings import Settings
from kolokat.corpus.matching import Matching
from kolokat.corpus.view import CorpusView
from kolokat.counting.ngrams import Counted
from kolokat.counting.trie import Level, Trie
from kolokat.errors import InputError
from kolokat.patterns.filters import START, Filter
from kolokat.runtime.arrays import Ints, Mask, Ragged, argmax_by, factorise, narrow, pack, sort_order, sum_by
from kolokat.runtime.caching import cached, lazy

# The lemma sequences that one variant may have on average, once they pass the second number in all.
MAX_AMBIGUITY, MAX_LINKS = 100, 20_000_000


@dataclass(frozen=True)
class Pool:
    """The rows of one length."""

    n: int
    # For each row: its gram, and its own or else most frequent variant.
    gram: Ints
    variant: Ints
    # For each gram, the summed count of its variants.
    freq: Ints
    # The variants that count in the rows' `freq`, in order, each beside its gram.
    members: tuple[Ints, Ints]
    variants: int

    @lazy
    def grams_of_variant(self) -> Ragged:
        return Ragged.of(*self.members, self.variants)

    @lazy
    def variants_of_gram(self) -> Ragged:
        return Ragged.of(*self.members[::-1], len(self.freq))


@dataclass(frozen=True)
class Pooled:
    """Counted n-grams and the rows that they pool into. It holds only arrays; dictionaries are keyed by length."""

    counted: Counted
    variants: Trie
    variant_of_spelling: dict[int, Ints]
    grams: Trie
    pools: dict[int, Pool]
    # Set by a stage that had to count them.
    contexts: dict[int, ContextCounts] | None = None

    @property
    def spellings(self) -> Trie:
        return self.counted.trie

    @cached
    def spellings_of_variant(self, n: int) -> Ragged:
        return Ragged.of(self.variant_of_spelling[n], np.arange(len(self.spellings[n])), len(self.variants[n]))


@dataclass(frozen=True)
class _Links:
    """Every way in which a variant of one length counts for a gram, in the order of the variants."""

    variant: Ints
    gram: Ints
    # The link of all words but the last, and the last word's index in `Matching.counts_for`.
    prefix: Ints
    last: Ints


def pool(view: CorpusView, settings: Settings, counted: Counted) -> Pooled:
    view.executor.progress("Pooling", 0, 0)
    vocabulary, matching = view.vocabulary, view.words.matching(settings.match)
    variants, variant_of_spelling = counted.trie.merged(vocabulary.form_of_spelling, len(vocabulary.forms))
    named = name_finder(view).among(counted.trie, variants, variant_of_spelling) if settings.noun_phrases else None
    method = _pool_lemmas if settings.match == "lemma" else _pool_forms
    grams, pools = method(variants, matching, settings.filter_for(view), settings.min_count, named)
    return Pooled(counted, variants, variant_of_spelling, grams, pools)


def _pool_forms(
    variants: Trie, matching: Matching, filter_: Filter | None, min_count: int, named: dict[int, Mask] | None
) -> tuple[Trie, dict[int, Pool]]:
    """Count the grams, and keep the rows that reach `min_count` and pass the filter, or are `named` variants."""
    grams, pools = variants, {}
    links: list[_Links] = []
    if matching.match == "overlap":
        grams, own = variants.merged(matching.choices.values, matching.alphabet)
        links = _link(variants, matching, grams, min_count)
    for (n, level), passes in zip(variants.items(), _passing(filter_, list(variants.values())), strict=True):
        freq = grams[n].count
        if named:
            passes |= named[n]
        rows: Ints = np.flatnonzero(passes & ((freq.take(own[n]) if links else freq) >= min_count))
        gram, members = rows, (rows, rows)
        if links:
            gram, link = own[n].take(rows), links[n - 1]
            counted = np.isin(link.gram, gram, kind="table")
            members = link.variant.compress(counted), link.gram.compress(counted)
        pools[n] = Pool(n, gram, rows, freq, members, len(level))
    return grams, pools


def _pool_lemmas(
    variants: Trie, matching: Matching, filter_: Filter | None, min_count: int, named: dict[int, Mask] | None
) -> tuple[Trie, dict[int, Pool]]:
    grams, pools, weight = Trie(), {}, np.ones(1)
    links = _link(variants, matching, grams, min_count)
    for n, (link, passes) in enumerate(zip(links, _passing(filter_, links), strict=True), 1):
        counts, size = variants[n].count, len(grams[n])
        weight = weight.take(link.prefix) * matching.weights.take(link.last)
        # Ties go by a figure of the gram, not of the variant, or the variants of one phrase could part ways.
        likely = np.bincount(link.gram, weight * counts.take(link.variant), size)
        if filter_ and named and len(ids := np.flatnonzero(named[n])):
            # Whether it fails is not told from its links, as `min_count` may have taken those that pass.
            failing = np.zeros(len(counts), np.bool_)
            failing[ids] = ~filter_.passes(variants.symbols(n, ids))
            passes |= failing.take(link.variant)
        variant, gram = link.variant.compress(passes), link.gram.compress(passes)
        best = argmax_by(variant, grams[n].count.take(gram), likely.take(gram))
        variant, gram = variant.take(best), gram.take(best)
        freq = sum_by(gram, counts.take(variant), size)
        frequent = freq.take(gram) >= min_count
        members = variant, gram = variant.compress(frequent), gram.compress(frequent)
        gram, order = sort_order(gram)
        variant = variant.take(order)
        lead = argmax_by(gram, counts.take(variant))
        members = narrow(members[0], len(counts)), narrow(members[1], size)
        pools[n] = Pool(n, gram.take(lead), variant.take(lead), freq, members, len(counts))
    return grams, pools


def _link(variants: Trie, matching: Matching, grams: Trie, min_count: int) -> list[_Links]:
    """Count the grams that reach `min_count`: those that `grams` holds, or if it is empty, all."""
    links: list[_Links] = []
    attested = bool(grams)
    shorter_gram: Ints = np.zeros(1, np.int64)
    shorter = Ragged.of(shorter_gram, shorter_gram, 1)
    for n, level in variants.items():
        ways = shorter.lengths.take(level.prefix) @ matching.counts_for.lengths.take(level.last)
        if ways > max(MAX_LINKS, MAX_AMBIGUITY * len(level)):
            raise InputError("candidates.too-ambiguous", n=n, sequences=int(ways))
        variant, prefix = shorter.places(level.prefix)
        parent_ids, last = matching.counts_for.places(level.last.take(variant))
        variant, prefix = variant.take(parent_ids), prefix.take(parent_ids)
        keys = pack(shorter_gram.take(prefix), matching.counts_for.values.take(last), matching.alphabet)
        counts = level.count.take(variant)
        if attested:
            gram = grams[n].table.find(keys)
            totals = sum_by(gram, counts, len(grams[n]) + 1)
            totals[-1] = 0
            grams[n] = replace(grams[n], count=totals[:-1], shorter=grams.get(n - 1))
            frequent = totals >= min_count
        else:
            keys, gram = factorise(keys)
            totals = sum_by(gram, counts, len(keys))
            frequent = totals >= min_count
            grams[n] = Level.of(keys.compress(frequent), totals.compress(frequent), matching.alphabet, grams.get(n - 1))
        kept = np.flatnonzero(frequent.take(gram))
        shorter_gram = gram.take(kept) if attested else (np.cumsum(frequent) - 1).take(gram.take(kept))
        size = max(int(ways), len(level), len(matching.counts_for.values), len(shorter.values), len(grams[n]))
        columns = variant.take(kept), shorter_gram, prefix.take(kept), last.take(kept)
        links.append(_Links(*(narrow(column, size) for column in columns)))
        shorter = Ragged.of(links[-1].variant, kept, len(level))
    return links


def _passing(filter_: Filter | None, levels: list[Level] | list[_Links]) -> Iterator[Mask]:
    """For each length, which sequences of choices pass."""
    states: Ints = np.array([START])
    for level in levels:
        if filter_ is None:
            yield np.ones(len(level.last), np.bool_)
        else:
            states = filter_.step(states.take(level.prefix), filter_.choice_symbols.take(level.last))
            yield filter_.accepts(states)
