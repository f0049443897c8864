"""How single words are used: what the lexicon expects of each form, and what stands beside each lemma."""

from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from kolokat.candidates.neighbours import Neighbour, kinds_of_types, mixed
from kolokat.corpus.shard import Shard
from kolokat.corpus.view import CorpusView
from kolokat.language.readings import word_class
from kolokat.runtime.arrays import Floats, Ints, concat, factorise, pack, run_starts

NOMINAL = (Neighbour.ADJECTIVE, Neighbour.NOUN, Neighbour.CAPITAL)
# Rarer lemmas, which are most of a vocabulary, say too little to be worth their memory.
_FLOOR = 3
# Of the HyperLogLog sketch that counts a lemma's distinct partners.
_REGISTERS = 64
_REGISTER_BIAS = 0.709

_tag, _kind = word_class(), pl.col("kind")
_CLASSES = {
    "noun": _tag == "N",
    "adjective": _tag == "A",
    "verb": _tag == "V",
    "adverb": _tag == "R",
    "stop": _tag == "X",
    "unknown": _tag == "F",
    "name": _kind.eq_missing("name"),
    "participle": _kind.eq_missing("participle"),
    "possessive": _kind.eq_missing("possessive"),
    "article": _kind.eq_missing("det"),
    "conjunction": _kind.eq_missing("conj"),
    "graded": _kind.eq_missing("ordinal") | pl.col("degree").is_not_null(),
    "plural": pl.col("number").eq_missing("p"),
}


class Usage:
    """Answers have an entry a form. A form counts with all that have the same likeliest lemma."""

    def __init__(self, view: CorpusView) -> None:
        # The store keeps this object, and must be freed without waiting for the collector of cycles.
        self._vocabulary, self._shards, self._executor = view.vocabulary, view.shards, view.executor
        self._kinds = kinds_of_types(view)
        self._form = view.vocabulary.readings["form"].to_numpy()
        self._lemma = view.vocabulary.readings["lemma_id"].to_numpy().compress(run_starts(self._form))
        self._shares: dict[str, Floats] = {}

    @classmethod
    def of(cls, view: CorpusView) -> "Usage":
        return view.kept(cls, lambda: cls(view))

    def share(self, name: str) -> Floats:
        """How likely the form is to have a reading of this class, before any context is seen."""
        if name not in self._shares:
            weights = self._vocabulary.readings.select(pl.col("weight") * _CLASSES[name]).to_series().to_numpy()
            self._shares[name] = np.bincount(self._form, weights, len(self._lemma)).astype(np.float32)
        return self._shares[name]

    def pooled(self, values: Floats) -> Floats:
        return np.bincount(self._lemma, values).astype(np.float64).take(self._lemma)

    @cached_property
    def count(self) -> Floats:
        return self.pooled(self._vocabulary.forms["count"].to_numpy())

    def rate(self, forms: Ints, side: int, *kinds: Neighbour) -> Floats:
        """The share of these forms' occurrences that have such a neighbour on the left (0) or right (1)."""
        slots = self._slots.take(forms)
        found = sum(self._counted[0][side, kind].take(slots).astype(np.float64) for kind in kinds)
        return found / (self.count.take(forms) + 2)

    def partners(self, forms: Ints, side: int) -> Floats:
        """About how many different nouns and adjectives stand on that side."""
        return self._counted[1][side].take(self._slots.take(forms))

    @cached_property
    def _slots(self) -> Ints:
        """0 for a rare lemma."""
        return factorise(concat(0, (self._lemma + 1) * (self.count >= _FLOOR)))[1][1:]

    @cached_property
    def _counted(self) -> tuple[Ints, Floats]:
        size, forms = int(self._slots.max(initial=0)) + 1, self._vocabulary.form_of_type
        counts = np.zeros((2, size, len(Neighbour)), np.min_scalar_type(self._vocabulary.total))
        registers = np.zeros((2, size * _REGISTERS), np.uint8)
        slots, lemmas = (concat(each, 0).take(forms) for each in (self._slots, self._lemma))
        kernel = partial(_count_shard, slots=slots, lemmas=lemmas, kinds=self._kinds)
        for present, sides in self._executor.map(kernel, self._shards, stage="Counting words' neighbours"):
            for side, (found, places, ranks) in enumerate(sides):
                counts[side, present] = counts[side].take(present, axis=0) + found
                np.maximum.at(registers[side], places, ranks)
        counts[:, 0] = registers[:, :_REGISTERS] = 0
        return np.ascontiguousarray(counts.transpose(0, 2, 1)), _estimates(registers.reshape(2, size, _REGISTERS))


def _count_shard(shard: Shard, *, slots: Ints, lemmas: Ints, kinds: Ints) -> tuple[Ints, list[Any]]:
    types = shard.type_ids.astype(np.intp)
    slots, hashes = slots.take(shard.types), mixed(lemmas.take(shard.types).astype(np.uint64) + np.uint64(1))
    present, local = factorise(slots)
    lines, kind = (local.astype(np.intp) * len(Neighbour)).take(types), kinds.take(shard.types).take(types)
    joined, nominal = shard.joined(), kind >= min(NOMINAL).value
    # The last token ends a segment, so nothing comes round from the other end.
    beside = np.roll(kind * joined, 1), np.roll(kind, -1) * joined
    pairs = np.flatnonzero(joined[:-1] & nominal[:-1] & nominal[1:])
    firsts, seconds = types.take(pairs), types.take(pairs + 1)
    register = (hashes >> np.uint64(58)).astype(np.int64)
    rank = np.bitwise_count(hashes ^ (hashes - np.uint64(1)))
    sides = []
    for neighbours, words, partners in zip(beside, (seconds, firsts), (firsts, seconds), strict=True):
        counts = np.bincount(lines + neighbours, minlength=len(present) * len(Neighbour)).reshape(-1, len(Neighbour))
        places = pack(slots.take(words), register.take(partners), _REGISTERS)
        sides.append((counts.astype(np.min_scalar_type(len(shard))), places, rank.take(partners)))
    return present, sides


def _estimates(registers: Ints) -> Floats:
    empty = np.count_nonzero(registers == 0, axis=-1)
    halves, total = 0.5 ** np.arange(256), np.zeros(empty.shape)
    for register in range(_REGISTERS):
        total += halves.take(registers[..., register])
    many = _REGISTER_BIAS * _REGISTERS**2 / total
    few = _REGISTERS * np.log(_REGISTERS / np.maximum(empty, 1))
    return np.where((many < 2.5 * _REGISTERS) & (empty > 0), few, many)
