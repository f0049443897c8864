"""Which readings fit an atom of a pattern."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kolokat.candidates.patterns import QUALIFIERS, SPELT, Atom, whole_word
from kolokat.corpus.drafting import FIELD
from kolokat.corpus.vocabulary import Vocabulary
from kolokat.grouping import KEY_BITS, Ints, Mask, factorise, pack
from kolokat.language.agreement import bits
from kolokat.language.readings import CASES

_RARE = 0.1
_MARKS = ("tag", "number", "gender", "kind", "governs")
_CASES = [bits(case=case) for case in CASES]


def whole_cases(allowed: Ints) -> Ints:
    """Agreement bits, widened to every number and gender of their cases."""
    widened = np.zeros_like(allowed)
    for case in _CASES:
        widened |= ((allowed & case) != 0) * case
    return widened


def fitting(atom: Atom) -> pl.Expr:
    """A test of the table that `distinct_readings` gives, for all but the atom's tag."""
    tests = [pl.lit(True)]
    tests += [pl.col(f'"{atom.word}"'.encode().hex())] if atom.word else []
    tests += [_is(name) | _unsorted(name) for name in atom.having]
    tests += [~_is(name) for name in atom.lacking]
    return pl.all_horizontal(tests)


def _is(qualifier: str) -> pl.Expr:
    if qualifier not in QUALIFIERS:
        return pl.col(qualifier.encode().hex())
    column, value = QUALIFIERS[qualifier]
    return pl.col(column).eq_missing(value)


def _unsorted(qualifier: str) -> pl.Expr:
    """A user's lexicon seldom says what kind a stop word is, and must still let one stand inside a phrase."""
    return (pl.col("tag") == "X") & pl.col("kind").is_null() & (qualifier in ("prep", "conj"))


def distinct_readings(atoms: Sequence[Atom], vocabulary: Vocabulary) -> tuple[pl.DataFrame, Ints]:
    """One reading of each sort that the atoms can tell apart, and the sort of each of the vocabulary's readings."""
    readings = vocabulary.readings
    names = {name for atom in atoms for name in atom.having + atom.lacking} - QUALIFIERS.keys()
    tests = _word_tests(sorted(names | {f'"{atom.word}"' for atom in atoms if atom.word}), vocabulary)
    keys, room = np.zeros(len(readings), np.int64), KEY_BITS
    codes = readings.select(pl.col(_MARKS).fill_null("").cast(pl.Categorical(pl.Categories.random())).to_physical())
    for column in [*(code.to_numpy() for code in codes), *tests.values()]:
        width = int(column.max(initial=0)).bit_length()
        if width > room:
            keys, room = factorise(keys)[1].astype(np.int64), KEY_BITS - len(keys).bit_length()
        keys <<= width
        keys |= column
        room -= width
    sorts, ids = factorise(keys)
    examples = np.empty(len(sorts), np.int64)
    examples[ids] = np.arange(len(ids))
    # In hexadecimal, as Polars would take some names for patterns of its own.
    passed = {name.encode().hex(): test.take(examples) for name, test in tests.items()}
    return readings[_MARKS][examples].with_columns(**passed), ids


def _word_tests(names: list[str], vocabulary: Vocabulary) -> dict[str, Mask]:
    """For each test of a word's form, lemma or spelling, whether each reading passes it."""
    readings = vocabulary.readings
    forms, lemma_ids = (column.to_numpy() for column in readings["form", "lemma_id"])
    if any(name[0] == "<" for name in names):
        examples = np.empty(int(lemma_ids.max(initial=-1)) + 1, np.int64)
        examples[lemma_ids] = np.arange(len(lemma_ids))
        lemmas = readings["key"].gather(examples).str.splitn(FIELD, 2).struct[0]
    tests = {}
    for name in names:
        if name == "rare":
            tests[name] = _rare(readings)
        elif name[0] == "<":
            tests[name] = lemmas.str.contains(whole_word(name)).to_numpy().take(lemma_ids)
        else:
            tests[name] = form_test(name, vocabulary).take(forms)
    return tests


def form_test(name: str, vocabulary: Vocabulary) -> Mask:
    """Whether each form passes a test of its letters, or of its usual spelling."""
    folded = vocabulary.forms["folded"]
    if name[0] == "/":
        return folded.str.contains(whole_word(name)).to_numpy()
    if name[0] == '"':
        return (folded == vocabulary.fold(pl.Series([name[1:-1]]))[0]).to_numpy()
    spelt = vocabulary.spellings["spelling"].str.contains(SPELT[name]).to_numpy()
    if name == "capital":
        spelt = spelt & ~vocabulary.spellings["opens"].to_numpy()
    return spelt.take(vocabulary.usual)


def _rare(readings: pl.DataFrame) -> Mask:
    classes = readings["tag"].str.head(1).cast(pl.Enum(list("NAVRXF"))).to_physical().to_numpy()
    keys = pack(readings["form"].to_numpy(), classes, 6)
    return np.bincount(keys, readings["weight"].to_numpy()).take(keys) < _RARE
