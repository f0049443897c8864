"""What stands beside rows, and in how many documents: one pass, whose sums do not depend on where shards end."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from kolokat.corpus.shard import Shard
from kolokat.corpus.view import CorpusView
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.language.readings import word_class
from kolokat.runtime.arrays import Floats, Ints, concat, run_starts, sort_order

# For each length, the tokens at which rows occur in a shard, in order, and the gram at each.
Occurrences = Iterator[tuple[int, Ints, Ints]]
Recount = Callable[[Callable[[Shard, Occurrences], Any], str], Iterable[Any]]

# A separator that no shard is cut in.
OPENING_BRACKET = r"^\s?[(\[]$"
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_BITS = 64


class Neighbour(IntEnum):
    """What a neighbour is, by its likeliest reading."""

    EDGE = 0
    BRACKET = 1
    ARTICLE = 2
    PREPOSITION = 3
    # The language's "of".
    GENITIVE = 4
    PARTICLE = 5
    CONJUNCTION = 6
    NUMBER = 7
    AUXILIARY = 8
    STOP_WORD = 9
    ADVERB = 10
    VERB = 11
    ADJECTIVE = 12
    NOUN = 13
    # A noun or adjective with a capital that its place does not explain.
    CAPITAL = 14


@dataclass(frozen=True)
class ContextCounts:
    """For the rows of one length, in the order of their grams."""

    grams: Ints
    documents: Ints
    # A line for each row, with a count for each kind of `Neighbour`.
    left: Ints
    right: Ints
    # For the word before, the word after, and two words on both sides: a bit is set by each one's hash.
    seen: Ints

    def places(self, grams: Ints) -> Ints:
        return np.searchsorted(self.grams, grams)


def variety(seen: Ints, draws: Floats) -> Floats:
    """The bits that were set, as a share of those that `draws` different things would set: near 1 if none repeats."""
    expected = _BITS * -np.expm1(draws * np.log1p(-1 / _BITS))
    return np.minimum((np.bitwise_count(seen) + 0.1) / (expected + 0.1), 1)


def count_documents(recount: Recount, sizes: Mapping[int, int]) -> dict[int, Ints]:
    """For each length, the number of documents that each gram's row occurs in. `sizes` count the grams."""
    spreads = {n: _Spread(size) for n, size in sizes.items()}
    for found in recount(_documents_in, "Counting documents"):
        for n, (grams, documents) in found.items():
            spreads[n].add(grams, *documents)
    return {n: spread.documents for n, spread in spreads.items()}


def count_neighbours(
    view: CorpusView, recount: Recount, grams: Mapping[int, Ints], most: int
) -> dict[int, ContextCounts]:
    """`grams` ascend, and none occurs more than `most` times."""
    spreads = {n: _Spread(len(each)) for n, each in grams.items()}
    tallies = {}
    for n, each in grams.items():
        left, right = np.zeros((2, len(each), len(Neighbour)), np.min_scalar_type(most))
        tallies[n] = ContextCounts(each, spreads[n].documents, left, right, np.zeros((3, len(each)), np.uint64))
    forms = view.vocabulary.form_of_type
    for found in recount(partial(_neighbours_in, forms=forms, kinds=kinds_of_types(view)), "Counting neighbours"):
        for n, (each, documents, sides, seen) in found.items():
            tally = tallies[n]
            places = tally.places(each)
            spreads[n].add(places, *documents)
            for totals, counts in zip((tally.left, tally.right), sides, strict=True):
                totals[places] = totals.take(places, axis=0) + counts
            for bits, new in zip(tally.seen, seen, strict=True):
                bits[places] |= new
    return tallies


def kinds_of_types(view: CorpusView) -> Ints:
    def made() -> Ints:
        vocabulary = view.vocabulary
        kinds = kinds_of_forms(view).take(vocabulary.form_of_spelling)
        capital = vocabulary.has_capital
        capital = np.where(
            vocabulary.spellings["opens"], capital[vocabulary.usual][vocabulary.form_of_spelling], capital
        )
        kinds[capital & (kinds >= Neighbour.ADJECTIVE)] = Neighbour.CAPITAL
        return concat(kinds, np.uint8(Neighbour.EDGE)).take(vocabulary.spelling_of_type)

    return view.kept(kinds_of_types, made)


def kinds_of_forms(view: CorpusView) -> Ints:
    return view.kept(kinds_of_forms, lambda: _kinds_of_forms(view.vocabulary))


def _kinds_of_forms(vocabulary: Vocabulary) -> Ints:
    tag, kind = word_class(), pl.col("kind")
    by_kind = {
        "det": Neighbour.ARTICLE,
        "prep": Neighbour.PREPOSITION,
        "conj": Neighbour.CONJUNCTION,
        "num": Neighbour.NUMBER,
        "aux": Neighbour.AUXILIARY,
        "possessive": Neighbour.ADJECTIVE,
    }
    by_tag = {"X": Neighbour.STOP_WORD, "R": Neighbour.ADVERB, "V": Neighbour.VERB, "A": Neighbour.ADJECTIVE}
    each = pl.coalesce(
        column.replace_strict({name: int(code) for name, code in codes.items()}, default=None, return_dtype=pl.UInt8)
        for column, codes in ((kind, by_kind), (tag, by_tag))
    )
    readings = vocabulary.readings
    forms = readings["form"].to_numpy()
    kinds = readings.select(each.fill_null(Neighbour.NOUN.value)).to_series().to_numpy().compress(run_starts(forms))
    # English "to" is a preposition too, but says more as the mark of an infinitive.
    kinds[readings.filter(kind == "part")["form"].to_numpy()] = Neighbour.PARTICLE
    kinds[vocabulary.forms["folded"].is_in(list(vocabulary.profile.genitives)).to_numpy()] = Neighbour.GENITIVE
    return kinds


class _Spread:
    def __init__(self, size: int) -> None:
        self.documents = np.zeros(size, np.int64)
        # The last document in which each was seen, as a document may go on in the next shard.
        self._latest = np.full(size, -1)

    def add(self, places: Ints, documents: Ints, first: Ints, last: Ints) -> None:
        self.documents[places] += documents - (self._latest.take(places) == first)
        self._latest[places] = last


class _Runs:
    """A shard's occurrences, gram by gram."""

    def __init__(self, shard: Shard, places: Ints, grams: Ints) -> None:
        grams, self.order = sort_order(grams)
        self.first = run_starts(grams)
        self.starts = np.flatnonzero(self.first)
        self.grams = grams.take(self.starts)
        documents = shard.documents(places).take(self.order)
        counts = np.add.reduceat(self.first | run_starts(documents), self.starts, dtype=np.int64)
        # Each gram's number of documents, first document and last.
        self.documents = counts, documents.take(self.starts), documents.take(np.roll(self.starts, -1) - 1)


def _documents_in(shard: Shard, occurrences: Occurrences) -> dict[int, Any]:
    runs = {n: _Runs(shard, places, grams) for n, places, grams in occurrences if len(places)}
    return {n: (each.grams, each.documents) for n, each in runs.items()}


def _neighbours_in(shard: Shard, occurrences: Occurrences, *, forms: Ints, kinds: Ints) -> dict[int, Any]:
    codes, kinds = (forms.take(shard.types) + 1).astype(np.uint64), kinds.take(shard.types)
    bracket = shard.separators.str.contains(OPENING_BRACKET).to_numpy()

    def outwards(edge: Ints, step: int) -> tuple[Ints, Ints, Ints]:
        """The kind of the next word in the segment, its code, and a code of the next two; all 0 where it ends."""
        # A shard's last token ends a segment, so wrapping round finds an end.
        link = edge - (step < 0)
        near = shard.ends.take(link) == 0
        far = near & (shard.ends.take(link + step, mode="wrap") == 0)
        first, second = (shard.type_ids.take(edge + away * step, mode="wrap") for away in (1, 2))
        code = codes.take(first) * near
        return kinds.take(first) * near, code, mixed(code) + codes.take(second) * far

    found = {}
    for n, places, grams in occurrences:
        if not len(places):
            continue
        runs, lasts = _Runs(shard, places, grams), places + (n - 1)
        (left, before, wide_left), (right, after, wide_right) = outwards(places, -1), outwards(lasts, 1)
        right[bracket.take(shard.separator_ids.take(lasts))] = Neighbour.BRACKET
        lines, size = (np.cumsum(runs.first) - 1) * len(Neighbour), len(runs.grams) * len(Neighbour)
        narrowest = np.min_scalar_type(len(places))
        sides = [
            np.bincount(lines + side.take(runs.order), minlength=size).astype(narrowest).reshape(-1, len(Neighbour))
            for side in (left, right)
        ]
        window = mixed(mixed(wide_left)) + wide_right + np.uint64(1)
        seen = [np.bitwise_or.reduceat(_bit(code).take(runs.order), runs.starts) for code in (before, after, window)]
        found[n] = runs.grams, runs.documents, sides, seen
    return found


def mixed(codes: Ints) -> Ints:
    mixed = codes * _SPREAD
    mixed ^= mixed >> np.uint64(29)
    return mixed * _SPREAD


def _bit(codes: Ints) -> Ints:
    """No bit for the code 0."""
    return (codes != 0).astype(np.uint64) << (mixed(codes) >> np.uint64(58))
