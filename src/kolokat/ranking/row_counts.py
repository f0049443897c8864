"""What measures ask of rows, counted in their corpus."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from kolokat.candidates.rows import Rows
from kolokat.corpus.view import CorpusView
from kolokat.counting.ngrams import Alphabet, count_ngrams
from kolokat.counting.search import count_sequences
from kolokat.language.readings import has_tag
from kolokat.measures.measure import Measure, needs, score
from kolokat.ranking.auto import scores
from kolokat.ranking.facts import Facts
from kolokat.ranking.features import value
from kolokat.ranking.keyness import reference_rate
from kolokat.runtime.arrays import Floats, Mask

Positions = tuple[int, ...]
# What counting all n-grams takes for each word of the corpus and of the n-gram.
_BYTES_A_WORD = 25


class RowCounts:
    """The `Counts` of rows. The whole n-gram counts as its row's `freq`, and a part as all places that match it."""

    def __init__(self, rows: Rows) -> None:
        self.rows, self.n = rows, rows.n
        self._counts: dict[Positions, Floats] = {}
        self._features: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def f(self, positions: Positions) -> Floats:
        if positions not in self._counts:
            rows = self.rows
            if self.needs_pass(positions):
                count_parts([(self, positions)])
            elif not positions:
                self._counts[positions] = np.broadcast_to(float(rows.extraction.view.vocabulary.total), len(rows))
            elif len(positions) == self.n:
                self._counts[positions] = rows.freq.astype(np.float64)
            else:
                grams = rows.extraction.grams
                if len(positions) == 1:
                    counts = np.zeros(grams[1].alphabet)
                    counts[grams[1].last] = grams[1].count
                    self._counts[positions] = counts.take(rows.items[positions[0]])
                else:
                    parts = grams.part(self.n, rows.gram, positions[0], positions[-1] + 1)
                    self._counts[positions] = grams[len(positions)].count.take(parts).astype(np.float64)
        return self._counts[positions]

    def needs_pass(self, positions: Positions) -> bool:
        """Whether the extraction has not counted these words."""
        if len(positions) < 2:
            return False
        gapped = positions[-1] - positions[0] >= len(positions)
        return gapped or (positions[0] > 0 and not self.rows.extraction.counted.closed)

    def has_tag(self, position: int, tag: str) -> Mask:
        return forms_with_tag(self.rows.extraction.view, tag).take(self.rows.forms[position])

    def feature(self, name: str) -> Floats:
        if name not in self._features:
            self._features[name] = FEATURES[name](self.rows) if name in FEATURES else value(name, self._facts)
        return self._features[name]

    @cached_property
    def _facts(self) -> Facts:
        return Facts(self.rows)


def score_rows(measures: Sequence[Measure], lengths: Sequence[Rows]) -> list[list[Floats]]:
    """For the rows of each length, each measure's scores. All share their counts."""
    counts = [RowCounts(rows) for rows in lengths]
    count_parts(
        (each, subset) for each in counts for subset in needs(measures, each.n).subsets if each.needs_pass(subset)
    )
    return [score(measures, each) for each in counts]


def count_parts(requests: Iterable[tuple[RowCounts, Positions]]) -> None:
    """Count subsets in one pass over the corpus for each arrangement of words and gaps."""
    alike = defaultdict(list)
    for counts, positions in requests:
        offsets = tuple(position - positions[0] for position in positions)
        alike[counts.rows.extraction, offsets].append((counts, positions))
    for (extraction, offsets), asked in alike.items():
        columns = [
            np.concatenate([counts.rows.items[positions[word]] for counts, positions in asked])
            for word in range(len(offsets))
        ]
        matching = extraction.matching
        found = count_sequences(extraction.view, columns, offsets, matching.items_of_type, matching.alphabet)
        for counts, positions in asked:
            counts._counts[positions], found = found[: len(counts)], found[len(counts) :]


def forms_with_tag(view: CorpusView, tag: str) -> Mask:
    found = np.zeros(len(view.vocabulary.forms), np.bool_)
    found[view.vocabulary.readings.filter(has_tag(tag))["form"].to_numpy()] = True
    return found


def distinct_ngrams(view: CorpusView, n: int) -> int:
    """Counted for a share of the first words at a time, as no n-gram is too rare to be held."""
    vocabulary = view.vocabulary
    forms, counts = np.arange(len(vocabulary.forms)), vocabulary.types["count"].to_numpy()

    def of_share(share: int, shares: int) -> int:
        alphabet = Alphabet(vocabulary.form_of_type, forms, starts=forms % shares == share if shares > 1 else None)
        return len(count_ngrams(view.shards, counts, alphabet, view.executor, longest=n, min_count=1).trie[n])

    def of_all() -> int:
        needed = vocabulary.total * n * _BYTES_A_WORD
        shares = min(needed // view.executor.room(needed) + 1, len(forms))
        return sum(of_share(share, shares) for share in range(shares))

    return len(forms) if n == 1 else view.kept((distinct_ngrams, n), of_all)


FEATURES: dict[str, Callable[[Rows], Floats]] = {
    "auto": scores,
    "T": lambda rows: np.full(len(rows), float(distinct_ngrams(rows.extraction.view, rows.n))),
    "reference-rate": reference_rate,
    "nested-freq": lambda rows: rows.extraction.nesting.host_frequency(rows.n).take(rows.gram),
}
