"""How common each lexeme is, from the frequencies of forms that several lexemes may share."""

from collections import Counter

import numpy as np
from lexemes import Lexeme, prior

# Per million words: what a form below the frequency list's cut-off may have, and what an unseen lexeme gets.
UNLISTED = 0.5
UNSEEN = 0.05
ROUNDS = 40
# An adverb never outweighs the adjective that is spelt like it by more than this; one in -ski is much the rarer.
ADVERB = 10
ADVERB_IN_SKI = 0.2


def _ceiling(lexeme: Lexeme, frequency: dict[str, float], closed: set[str], sharers: Counter[str]) -> float:
    """However common its homographs are, a lexeme is not much commoner than most of its forms allow, or its own."""
    shares = {form: prior(slots) for form, slots in lexeme.table.items() if form not in closed}
    limits = sorted((frequency.get(form, UNLISTED) / share, share) for form, share in shares.items())
    below = np.cumsum([share for _, share in limits])
    ceiling = 2 * limits[np.searchsorted(below, below[-1] / 2)][0]
    own = [form for form in shares if sharers[form] <= 1]
    if (own_share := sum(shares[form] for form in own)) > 0.04:
        own_frequency = sum(frequency.get(form, 0) for form in own)
        ceiling = min(ceiling, (5 * own_frequency + UNLISTED) / own_share)
    return ceiling


def expected(lexemes: list[Lexeme], forms: set[str]) -> Counter[str]:
    """The frequencies that the lexemes' weights predict for these forms."""
    frequency: Counter[str] = Counter()
    for lexeme in lexemes:
        for form in forms.intersection(lexeme.table):
            frequency[form] += lexeme.weight * prior(lexeme.table[form])
    return frequency


def _limit_adverbs(lexemes: list[Lexeme]) -> None:
    adverbs = [(form, each) for each in lexemes if each.word_class == "R" for form in each.table]
    adjectives = expected([each for each in lexemes if each.word_class == "A"], {form for form, _ in adverbs})
    for form, adverb in adverbs:
        if form in adjectives:
            adverb.weight = min(adverb.weight, adjectives[form] * (ADVERB_IN_SKI if form.endswith("ki") else ADVERB))


def weigh(lexemes: list[Lexeme], frequency: dict[str, float], closed: set[str]) -> None:
    """Share each form's frequency among its lexemes by expectation maximisation. Closed-class forms tell nothing."""
    ids = {form: place for place, form in enumerate(frequency) if form not in closed}
    seen = [lexeme for lexeme in lexemes if not ids.keys().isdisjoint(lexeme.table)]
    links = [
        (place, ids[form], prior(slots))
        for place, lexeme in enumerate(seen)
        for form, slots in lexeme.table.items()
        if form in ids
    ]
    owner, form, share = (np.array(column) for column in zip(*links, strict=True))
    counts = np.array(list(frequency.values()))
    # A name does not take a form from the common word that is spelt like it, nor a Serbian lexeme from its twin.
    spellings = {(form, each.lemma.lower()) for each in lexemes if not each.regional for form in each.table}
    sharers = Counter(form for form, _ in spellings)
    ceiling = np.array([_ceiling(lexeme, frequency, closed, sharers) for lexeme in seen])
    visible = np.array([sum(prior(s) for f, s in lexeme.table.items() if f not in closed) for lexeme in seen])
    weight = np.minimum(ceiling, 1)
    for _ in range(ROUNDS):
        predicted = weight[owner] * share
        taken = counts[form] * predicted / np.bincount(form, predicted)[form]
        weight = np.minimum(np.bincount(owner, taken) / np.maximum(visible, 0.3), ceiling) + UNSEEN
    for lexeme in lexemes:
        lexeme.weight = UNSEEN
    for lexeme, value in zip(seen, weight, strict=True):
        lexeme.weight = float(value)
    _limit_adverbs(lexemes)
