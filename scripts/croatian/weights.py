"""How common each lexeme is, from the frequencies of forms that several lexemes may share."""

import numpy as np
from grammar import Lexeme, prior

# Per million words: what a form below the frequency list's cut-off may have, and what an unseen lexeme gets.
UNLISTED = 0.5
UNSEEN = 0.05
ROUNDS = 40


def _ceiling(lexeme: Lexeme, frequency: dict[str, float], closed: set[str]) -> float:
    """A lexeme is not much commoner than most of its forms allow, however common one homograph is."""
    shares = {form: prior(slots) for form, slots in lexeme.table.items() if form not in closed}
    limits = sorted((frequency.get(form, UNLISTED) / share, share) for form, share in shares.items())
    below, half = 0.0, sum(shares.values()) / 2
    for limit, share in limits:
        below += share
        if below >= half:
            return 2 * limit
    return UNSEEN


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
    ceiling = np.array([_ceiling(lexeme, frequency, closed) for lexeme in seen])
    visible = np.array([sum(prior(s) for f, s in lexeme.table.items() if f not in closed) for lexeme in seen])
    weight = np.minimum(ceiling, 1)
    for _ in range(ROUNDS):
        expected = weight[owner] * share
        taken = counts[form] * expected / np.bincount(form, expected)[form]
        weight = np.minimum(np.bincount(owner, taken) / np.maximum(visible, 0.3), ceiling) + UNSEEN
    for lexeme in lexemes:
        lexeme.weight = UNSEEN
    for lexeme, value in zip(seen, weight, strict=True):
        lexeme.weight = float(f"{value:.2g}")
