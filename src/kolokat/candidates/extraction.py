"""The way from a corpus to its rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from kolokat.candidates import clauses
from kolokat.candidates.names import Names
from kolokat.candidates.neighbours import ContextCounts, Occurrences, count_documents, count_neighbours
from kolokat.candidates.nesting import ContainingPhrases, Nesting, min_count_of_containing
from kolokat.candidates.pooling import pool
from kolokat.candidates.settings import Settings
from kolokat.corpus.matching import Matching
from kolokat.corpus.shard import Shard
from kolokat.corpus.view import CorpusView
from kolokat.counting.ngrams import Alphabet, Counted, count_ngrams
from kolokat.counting.trie import Trie
from kolokat.patterns.filters import filter_for
from kolokat.runtime import memory
from kolokat.runtime.arrays import Ints, Mask, Ragged, sum_by, tally

Result = TypeVar("Result")

_NOT_SET_ASIDE = ("view", "matching", "filter", "_finder")


class Extraction:
    """The counted n-grams of a corpus under some settings, pooled and filtered."""

    def __init__(
        self,
        view: CorpusView,
        settings: Settings,
        *,
        only: Trie | None = None,
        starts: Mask | None = None,
        room: int | None = None,
    ) -> None:
        """`only` limits the work to some sequences of the matching's groups, and must hold all their parts.

        `starts` limits it to the rows that start with some groups, marked by their spellings. Hosts among the other
        rows must then be given to `attach`. `room` is that of `count_ngrams`.
        """
        self.settings, self.whole = settings, only is None
        self._starts, self.complete = starts, starts is None
        self.attach(view)
        vocabulary = view.vocabulary
        min_count = settings.min_freq if settings.keep_nested else min_count_of_containing(settings.min_freq)
        prefilter = self.filter.prefilter if self.filter else None
        if prefilter and settings.noun_phrases:
            prefilter = Names.of(view).widen(prefilter, self.matching)
        self.counted = count_ngrams(
            view.shards,
            vocabulary.types["count"].to_numpy(),
            Alphabet(vocabulary.spelling_of_type, self.matching.group_of_spelling, prefilter, starts),
            view.executor,
            longest=settings.n[1] + (not settings.keep_nested),
            min_count=min_count,
            only=only,
            room=room,
        )
        if self.whole and len(view.shards) > 1:
            memory.release()
        view.executor.progress("Pooling", 0, 0)
        self._pool(self.counted.trie, min_count)
        if self.whole and settings.noun_phrases and clauses.has_model(view):
            self._drop_clauses()

    def _pool(self, spellings: Trie, min_count: int) -> None:
        vocabulary, self.spellings, named = self.view.vocabulary, spellings, None
        self.variants, self.variant_of_spelling = spellings.merged(vocabulary.form_of_spelling, len(vocabulary.forms))
        if self.settings.noun_phrases:
            named = Names.of(self.view).among(spellings, self.variants, self.variant_of_spelling)
        self.grams, self.pools = pool(self.variants, self.matching, self.filter, min_count, named)

    def _drop_clauses(self) -> None:
        """Also among the hosts, so that a clause hides no noun phrase."""
        tallies = self._count_neighbours(self._finder_of(range(self.settings.n[0], max(self.pools) + 1)))
        for n in tallies.keys() - {1}:
            forms = self.variants.symbols(n, self.pools[n].variant)
            self.pools[n] = clauses.without_clauses(self.view, self.pools[n], forms, tallies[n])
        self.neighbours = {n: tallies[n] for n in self.settings.lengths}

    def attach(self, view: CorpusView, *, hosts: Callable[[], Iterable[ContainingPhrases]] | None = None) -> None:
        """Give it its corpus, also after it was set aside on disk."""
        settings, self._hosts = self.settings, hosts
        self.view, self.matching = view, Matching.of(view, settings.match)
        self.filter = filter_for(view, settings.match, settings.filter, settings.pattern)

    def __getstate__(self) -> dict[str, Any]:
        """Without its corpus, and without what is quickly made again."""
        state = {name: value for name, value in vars(self).items() if name not in _NOT_SET_ASIDE}
        return state | {"pools": {n: replace(each) for n, each in self.pools.items()}}

    def hosts(self) -> Iterator[ContainingPhrases]:
        """Its rows, as what shorter ones may stand inside."""
        return (ContainingPhrases.of(self.variants, pool) for n, pool in self.pools.items() if n > self.settings.n[0])

    @cached_property
    def nesting(self) -> Nesting:
        """Rows that were looked up one by one have no hosts."""
        hosts = self._hosts() if self._hosts else self.hosts() if self.whole else ()
        pools = {n: self.pools[n] for n in self.settings.lengths}
        return Nesting(self.variants, pools, hosts, min_count=self.settings.min_freq)

    def listed(self, n: int) -> Mask:
        """Which of a pool's rows the settings list."""
        pool, settings = self.pools[n], self.settings
        listed = pool.freq >= settings.min_freq
        if not settings.keep_nested:
            listed &= ~self.nesting.fragments(n)
        if settings.min_docs > 1:
            listed &= self.documents[n] >= settings.min_docs
        listed = listed.take(pool.gram)
        if n == 1 and self._starts is not None:
            listed &= self._starts.take(self.view.vocabulary.usual.take(self.variants[1].last.take(pool.variant)))
        return listed

    def why_empty(self) -> str:
        """The cause and remedy, where no row is listed."""
        settings, words = self.settings, self.view.vocabulary.total
        if words < settings.n[0]:
            return f"the input holds {('no words', 'one word')[words] if words < 2 else f'only {words} words'}"
        if any((self.pools[n].freq.take(self.pools[n].gram) >= settings.min_freq).any() for n in settings.lengths):
            if settings.min_docs > 1:
                return f"no phrase stands on its own in {settings.min_docs} documents; lower --min-docs"
            return "every phrase is a fragment of a longer one; raise -n, or show them with --keep-nested"
        tests = ["passes the filter"] * bool(self.filter) + [f"occurs {settings.min_freq} times"] * (
            settings.min_freq > 1
        )
        remedies = ["--filter none"] * bool(self.filter) + ["--min-freq 1"] * (settings.min_freq > 1)
        return (
            f"no phrase of that length {' and '.join(tests) or 'occurs'}; try {' or '.join(remedies) or 'a lower -n'}"
        )

    def recount(self, kernel: Callable[[Shard, Occurrences], Result], stage: str) -> Iterator[Result]:
        """A pass over the shards in which the kernel sees where the rows occur."""
        return self.view.executor.map(partial(self._finder, kernel), self.view.shards, stage=stage)

    @cached_property
    def _finder(self) -> "_Finder":
        return self._finder_of(self.settings.lengths)

    def _finder_of(self, lengths: range) -> "_Finder":
        grams = {}
        for n in lengths:
            spellings, found = self.pools[n].grams_of_variant.join(self.variant_of_spelling[n])
            grams[n] = Ragged.of(spellings, found, len(self.spellings[n]))
        for n in range(2, lengths.stop):
            self.spellings[n].table  # noqa: B018 (built once, before the workers share it)
        return _Finder(self.counted, grams)

    @cached_property
    def documents(self) -> dict[int, Ints]:
        """For each length, the number of documents that each gram's row occurs in."""
        sizes = {n: len(self.pools[n].freq) for n in self.settings.lengths}
        if "neighbours" not in vars(self):
            return count_documents(self.recount, sizes)
        return {n: sum_by(self.neighbours[n].grams, self.neighbours[n].documents, size) for n, size in sizes.items()}

    @cached_property
    def spellings_of_variant(self) -> dict[int, Ragged]:
        went = {n: self.variant_of_spelling[n] for n in self.settings.lengths}
        return {n: Ragged.of(each, np.arange(len(each)), len(self.variants[n])) for n, each in went.items()}

    @cached_property
    def neighbours(self) -> dict[int, ContextCounts]:
        """For each length, what stands beside the rows."""
        return self._count_neighbours(self._finder)

    def _count_neighbours(self, finder: "_Finder") -> dict[int, ContextCounts]:
        def recount(kernel: Callable[[Shard, Occurrences], Result], stage: str) -> Iterator[Result]:
            return self.view.executor.map(partial(finder, kernel), self.view.shards, stage=stage)

        pools = [self.pools[n] for n in finder.grams_of_spelling]
        most = max(int(pool.freq.max(initial=0)) for pool in pools)
        return count_neighbours(self.view, recount, {pool.n: tally(pool.gram)[0] for pool in pools}, most)


@dataclass(frozen=True)
class _Finder:
    counted: Counted
    grams_of_spelling: dict[int, Ragged]

    def __call__(self, kernel: Callable[[Shard, Occurrences], Result], shard: Shard) -> Result:
        return kernel(shard, self._occurrences(shard))

    def _occurrences(self, shard: Shard) -> Occurrences:
        for n, (places, ids) in self.counted.walk(shard, min(self.grams_of_spelling), max(self.grams_of_spelling)):
            if n in self.grams_of_spelling:
                parent_ids, grams = self.grams_of_spelling[n].join(ids)
                yield n, places.take(parent_ids).astype(np.intp, copy=False), grams
