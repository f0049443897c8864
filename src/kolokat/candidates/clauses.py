"""Tell English clauses from the noun phrases that they can be read as: "prices rose", "reduce costs".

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

from kolokat.candidates.occurrences import ContextCounts, Occurrences
from kolokat.candidates.pooling import Pool, Pooled
from kolokat.candidates.settings import Settings
from kolokat.corpus.view import CorpusView
from kolokat.corpus.word_contexts import NOMINAL, Neighbour
from kolokat.language.english.lexicon import EnglishLexicon
from kolokat.runtime.arrays import Floats, Ints
from kolokat.runtime.caching import cached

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


def drop_clauses(view: CorpusView, settings: Settings, pooled: Pooled) -> Pooled:
    """Drop the rows that are clauses, also among the containing phrases, so that a clause hides no noun phrase."""
    if not settings.noun_phrases or not has_model(view):
        return pooled
    contexts = Occurrences(view, pooled, range(settings.n[0], max(pooled.pools) + 1)).contexts
    pools = {
        n: _without_clauses(view, pool, pooled.variants.symbols(n, pool.variant), contexts[n])
        if n > 1 and n in contexts
        else replace(pool)
        for n, pool in pooled.pools.items()
    }
    return replace(pooled, pools=pools, contexts={n: contexts[n] for n in settings.lengths})


def _without_clauses(view: CorpusView, pool: Pool, forms: list[Ints], contexts: ContextCounts) -> Pool:
    """`forms` are those of the pool's rows."""
    kept = np.ones(len(pool.gram), np.bool_)
    for case, rows, chance in _chances(view, forms, pool.gram, contexts):
        kept[rows] &= chance < SURE[case.split()[1]]
    gram, left = pool.gram.compress(kept), np.zeros(len(pool.freq), np.bool_)
    left[gram] = True
    variants, grams = (column.compress(left.take(pool.members[1])) for column in pool.members)
    return replace(pool, gram=gram, variant=pool.variant.compress(kept), members=(variants, grams))


def verb_chance(view: CorpusView, forms: list[Ints], grams: Ints, contexts: ContextCounts) -> Floats:
    """For each row, how likely its most suspect word is to be a verb; 0 in a language without the model."""
    highest = np.zeros(len(grams))
    if not has_model(view):
        return highest
    for _, rows, chance in _chances(view, forms, grams, contexts):
        highest[rows] = np.maximum(highest.take(rows), chance)
    return highest


def _chances(
    view: CorpusView, forms: list[Ints], grams: Ints, contexts: ContextCounts
) -> Iterator[tuple[str, Ints, Floats]]:
    for case, position, rows in possible_verbs(view, forms):
        weights = _weights()[case]
        features = verb_features(view, [column.take(rows) for column in forms], position, grams.take(rows), contexts)
        odds = sum((weights[name] * values for name, values in features), np.full(len(rows), weights["bias"]))
        yield case, rows, 0.5 + np.tanh(odds / 2) / 2


def possible_verbs(view: CorpusView, forms: list[Ints]) -> Iterator[tuple[str, int, Ints]]:
    """The words that can be verbs: the case, each of which has its own weights; their position; and their rows."""
    verb_forms = _verb_forms(view)
    for position, column in enumerate(forms):
        place, found = (
            "first" if position == 0 else "last" if position == len(forms) - 1 else "inner",
            verb_forms.take(column),
        )
        for code, verb_form in enumerate(SURE, 1):
            if len(rows := np.flatnonzero(found == code)):
                yield f"{place} {verb_form}", position, rows


@cached
def _verb_forms(view: CorpusView) -> Ints:
    """For each form: 0 if it is no verb, 2 if it looks like a participle, and otherwise 1."""
    words = view.words
    participle = (words.share("participle") > 0) & words.contains("(?:ing|ed|en|wn)$")
    return ((words.share("verb") >= _LEAST_SHARE) & (words.share("stop") < 0.5)) * (1 + participle.view(np.int8))


def verb_features(
    view: CorpusView, forms: list[Ints], position: int, grams: Ints, contexts: ContextCounts
) -> Iterator[tuple[str, Any]]:
    """Each feature's name, and its value for each row."""
    words, word = view.words, forms[position]
    verb, participle = (words.share(name).take(word).astype(np.float64) for name in ("verb", "participle"))
    odds = np.log((verb + 0.02) / (1.02 - verb))
    yield "odds", odds
    # The fewer its occurrences, the more the lexicon's word must count.
    scarce = 1 / np.sqrt(words.lemma_count.take(word))
    yield "scarce", scarce
    yield "scarce-odds", odds * scarce
    yield "verb", verb
    yield "participle", (participle > 0) * 1.0
    yield "ing", words.contains("ing$").take(word) * 1.0
    for name in ("adjective", "name"):
        yield name, words.share(name).take(word).astype(np.float64)
    plural = words.share("plural").take(word) > 0
    yield "plural", plural * 1.0
    yield "length", np.full(len(word), len(forms) - 2.0)
    for side, (name, at) in enumerate((("before", position - 1), ("after", position + 1))):
        for kinds in ((Neighbour.ARTICLE,), NOMINAL, (Neighbour.PARTICLE, Neighbour.AUXILIARY, Neighbour.STOP_WORD)):
            yield f"lemma-{name}-{kinds[0].name.lower()}", np.sqrt(words.contexts.rate(word, side, *kinds))
        if 0 <= at < len(forms):
            kind = words.neighbour_class.take(forms[at])
            for each in (
                Neighbour.ARTICLE,
                Neighbour.PREPOSITION,
                Neighbour.GENITIVE,
                Neighbour.PARTICLE,
                Neighbour.CONJUNCTION,
            ):
                yield f"{name}-{each.name.lower()}", (kind == each) * 1.0
            for class_ in ("adjective", "verb", "name", "plural", "possessive"):
                yield f"{name}-{class_}", words.share(class_).take(forms[at]).astype(np.float64)
            # A verb has its -s just where its subject has none.
            yield f"{name}-agrees", ((words.share("plural").take(forms[at]) > 0.3) != plural) * 1.0
            yield f"{name}-noun-odds", odds * words.share("noun").take(forms[at])
            singular = words.share("noun").take(forms[at]) * (words.share("plural").take(forms[at]) < 0.3)
            # A verb's subject or object needs an article if it is a singular that mostly has one: riding school.
            yield f"{name}-countable", singular * np.sqrt(words.contexts.rate(forms[at], 0, Neighbour.ARTICLE))
            yield f"{name}-singular", singular * 1.0
            yield f"{name}-compounds", np.sqrt(words.contexts.rate(forms[at], 1 - side, *NOMINAL))
    places = contexts.rows_of(grams)
    for name, counts in (("left", contexts.left), ("right", contexts.right)):
        counts = counts.take(places, axis=0)
        freq = counts.sum(axis=1, dtype=np.float64)
        for each in Neighbour:
            yield f"{name}-{each.name.lower()}", np.sqrt(counts[:, each] / (freq + 2))
        for sign, columns in _SIGNS[name].items():
            found = counts[:, columns].sum(axis=1)
            yield f"{name}-{sign}-ever", (found > 0) * 1.0
            yield f"{name}-{sign}-share", found / (freq + 0.5)
    yield "rare", 1 / freq
    yield "share", np.sqrt(np.minimum(freq / words.lemma_count.take(word), 1))
    # A word that is mostly a verb needs some sign that it is a noun here.
    unvouched = (verb > 0.7) & (
        words.contexts.rate(word, 0, Neighbour.ARTICLE, Neighbour.ADJECTIVE, Neighbour.GENITIVE) < 0.05
    )
    yield "unvouched", unvouched * 1.0
    yield "unvouched-plural", (unvouched & plural) * 1.0


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(MODEL.read_text(encoding="utf-8"))
