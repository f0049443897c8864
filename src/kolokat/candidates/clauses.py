"""English sequences that can be read as noun phrases, but in this corpus hold a verb: "prices rose", "reduce costs".

A logistic model weighs, for each word that can be a verb, the lexicon's odds, the words beside it, how the corpus uses
its lemma, and what stands around the row.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from kolokat.candidates.neighbours import ContextCounts, Neighbour, kinds_of_forms
from kolokat.candidates.pooling import Pool
from kolokat.candidates.usage import NOMINAL, Usage
from kolokat.corpus.view import CorpusView
from kolokat.language.english.lexicon import EnglishLexicon
from kolokat.runtime.arrays import Floats, Ints

MODEL = Path(__file__).with_name("clauses.json")
# The chance from which a row is dropped. A lost term is worse than a clause that `auto` ranks low, and terms often hold
# a participle: "horseback riding", "reporting mechanism".
SURE = {"finite": 0.55, "participle": 0.92}
_LEAST_SHARE = 0.02
# The neighbours of a row that speak for a noun phrase, and those that speak for a verb.
_SIGNS = {
    "left": {
        "noun": [Neighbour.ARTICLE, Neighbour.ADJECTIVE, Neighbour.NUMBER],
        "object": [Neighbour.PREPOSITION, Neighbour.GENITIVE, Neighbour.VERB],
        "verb": [Neighbour.PARTICLE, Neighbour.AUXILIARY, Neighbour.STOP_WORD, Neighbour.ADVERB],
    },
    "right": {
        "noun": [Neighbour.AUXILIARY, Neighbour.VERB, Neighbour.GENITIVE, Neighbour.BRACKET],
        "verb": [Neighbour.ARTICLE, Neighbour.STOP_WORD, Neighbour.NUMBER, Neighbour.ADJECTIVE],
    },
}


def has_model(view: CorpusView) -> bool:
    """It relies on the weights of the built-in lexicon."""
    return view.vocabulary.profile.code == "en" and isinstance(view.vocabulary.lexicon, EnglishLexicon)


def without_clauses(view: CorpusView, pool: Pool, forms: list[Ints], tally: ContextCounts) -> Pool:
    """`forms` are those of the pool's rows."""
    kept = np.ones(len(pool.gram), np.bool_)
    for case, rows, chance in _chances(view, forms, pool.gram, tally):
        kept[rows] &= chance < SURE[case.split()[1]]
    gram, left = pool.gram.compress(kept), np.zeros(len(pool.freq), np.bool_)
    left[gram] = True
    variants, grams = (column.compress(left.take(pool.members[1])) for column in pool.members)
    return replace(pool, gram=gram, variant=pool.variant.compress(kept), members=(variants, grams))


def verb_chance(view: CorpusView, forms: list[Ints], grams: Ints, tally: ContextCounts) -> Floats:
    """For each row, how likely its most suspect word is to be a verb; 0 in a language without the model."""
    highest = np.zeros(len(grams))
    if not has_model(view):
        return highest
    for _, rows, chance in _chances(view, forms, grams, tally):
        highest[rows] = np.maximum(highest.take(rows), chance)
    return highest


def _chances(
    view: CorpusView, forms: list[Ints], grams: Ints, tally: ContextCounts
) -> Iterator[tuple[str, Ints, Floats]]:
    for case, position, rows in suspects(view, forms):
        weights = _weights()[case]
        clues = evidence(view, [column.take(rows) for column in forms], position, grams.take(rows), tally)
        odds = sum((weights[name] * values for name, values in clues), np.full(len(rows), weights["bias"]))
        yield case, rows, 0.5 + np.tanh(odds / 2) / 2


def suspects(view: CorpusView, forms: list[Ints]) -> Iterator[tuple[str, int, Ints]]:
    """The words that can be verbs: the case, each of which has its own weights; their position; and their rows."""
    shapes = view.kept(suspects, lambda: _shapes(view))
    for position, column in enumerate(forms):
        place, found = (
            "first" if position == 0 else "last" if position == len(forms) - 1 else "inner",
            shapes.take(column),
        )
        for code, shape in enumerate(SURE, 1):
            if len(rows := np.flatnonzero(found == code)):
                yield f"{place} {shape}", position, rows


def _shapes(view: CorpusView) -> Ints:
    """For each form: 0 if it is no verb, 2 if it looks like a participle, and otherwise 1."""
    usage, folded = Usage.of(view), view.vocabulary.forms["folded"]
    participle = (usage.share("participle") > 0) & folded.str.contains("(?:ing|ed|en|wn)$").to_numpy()
    return ((usage.share("verb") >= _LEAST_SHARE) & (usage.share("stop") < 0.5)) * (1 + participle.view(np.int8))


def evidence(
    view: CorpusView, forms: list[Ints], position: int, grams: Ints, tally: ContextCounts
) -> Iterator[tuple[str, Any]]:
    """Each clue's name, and its value for each row."""
    usage, word, folded = Usage.of(view), forms[position], view.vocabulary.forms["folded"]
    verb, participle = (usage.share(name).take(word).astype(np.float64) for name in ("verb", "participle"))
    odds = np.log((verb + 0.02) / (1.02 - verb))
    yield "odds", odds
    # The fewer its occurrences, the more the lexicon's word must count.
    scarce = 1 / np.sqrt(usage.count.take(word))
    yield "scarce", scarce
    yield "scarce-odds", odds * scarce
    yield "verb", verb
    yield "participle", (participle > 0) * 1.0
    yield "ing", view.kept(evidence, lambda: folded.str.ends_with("ing").to_numpy()).take(word) * 1.0
    for name in ("adjective", "name"):
        yield name, usage.share(name).take(word).astype(np.float64)
    plural = usage.share("plural").take(word) > 0
    yield "plural", plural * 1.0
    yield "length", np.full(len(word), len(forms) - 2.0)
    for side, (name, at) in enumerate((("before", position - 1), ("after", position + 1))):
        for kinds in ((Neighbour.ARTICLE,), NOMINAL, (Neighbour.PARTICLE, Neighbour.AUXILIARY, Neighbour.STOP_WORD)):
            yield f"lemma-{name}-{kinds[0].name.lower()}", np.sqrt(usage.rate(word, side, *kinds))
        if 0 <= at < len(forms):
            kind = kinds_of_forms(view).take(forms[at])
            for each in (
                Neighbour.ARTICLE,
                Neighbour.PREPOSITION,
                Neighbour.GENITIVE,
                Neighbour.PARTICLE,
                Neighbour.CONJUNCTION,
            ):
                yield f"{name}-{each.name.lower()}", (kind == each) * 1.0
            for class_ in ("adjective", "verb", "name", "plural", "possessive"):
                yield f"{name}-{class_}", usage.share(class_).take(forms[at]).astype(np.float64)
            # A verb has its -s just where its subject has none.
            yield f"{name}-agrees", ((usage.share("plural").take(forms[at]) > 0.3) != plural) * 1.0
            yield f"{name}-noun-odds", odds * usage.share("noun").take(forms[at])
            singular = usage.share("noun").take(forms[at]) * (usage.share("plural").take(forms[at]) < 0.3)
            # A verb's subject or object needs an article if it is a singular that mostly has one: riding school.
            yield f"{name}-countable", singular * np.sqrt(usage.rate(forms[at], 0, Neighbour.ARTICLE))
            yield f"{name}-singular", singular * 1.0
            yield f"{name}-compounds", np.sqrt(usage.rate(forms[at], 1 - side, *NOMINAL))
    places = tally.places(grams)
    for name, counts in (("left", tally.left), ("right", tally.right)):
        counts = counts.take(places, axis=0)
        freq = counts.sum(axis=1, dtype=np.float64)
        for each in Neighbour:
            yield f"{name}-{each.name.lower()}", np.sqrt(counts[:, each] / (freq + 2))
        for sign, columns in _SIGNS[name].items():
            found = counts[:, columns].sum(axis=1)
            yield f"{name}-{sign}-ever", (found > 0) * 1.0
            yield f"{name}-{sign}-share", found / (freq + 0.5)
    yield "rare", 1 / freq
    yield "share", np.sqrt(np.minimum(freq / usage.count.take(word), 1))
    # A word that is mostly a verb needs some sign that it is a noun here.
    unvouched = (verb > 0.7) & (usage.rate(word, 0, Neighbour.ARTICLE, Neighbour.ADJECTIVE, Neighbour.GENITIVE) < 0.05)
    yield "unvouched", unvouched * 1.0
    yield "unvouched-plural", (unvouched & plural) * 1.0


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(MODEL.read_text(encoding="utf-8"))
