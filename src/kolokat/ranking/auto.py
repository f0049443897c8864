"""Compute the default measure `auto` and a glossary's log-odds from the fitted network, and explain them."""

from collections.abc import Callable, Iterator, Mapping
from operator import mul
from typing import TypeVar

import numpy as np
import polars as pl

from kolokat.candidates.rows import Candidates
from kolokat.ranking import network
from kolokat.ranking.feature_inputs import FeatureInputs
from kolokat.ranking.features import FEATURES, Group, value
from kolokat.ranking.word_keyness import specialisation
from kolokat.runtime.arrays import Floats, Ints

Result = TypeVar("Result")
# A weight for each of some outputs of the network and features, or for the constant 1: in a small corpus, in a large
# specialist one, and in a large general one.
Blend = Mapping[str, tuple[float, float, float]]

# In smaller blocks, the threads spend more time passing the GIL than computing.
_BLOCK = 1 << 14
# About the size of each gold corpus. From ten times this, a corpus counts as fully large.
_FITTED_WORDS = 60_000
_REASONS = 4
_WORTH_SAYING = 0.25

# These weights are set by judgement, as no labels cover what they do. In a large corpus most words are frequent and
# many are key, so a row must also look like a dictionary's entry, and be frequent for that corpus.
GLOSSARY: Blend = {
    "term": (1, 0.6, 0.5),
    "entry": (0, 0.4, 0.5),
    "1": (0, 2, 0.5),
    "prominence": (0, 0.4, 0.5),
    "one-word": (0, -1, -1),
    "common-word": (0, -1.2, -2),
    "first-binding": (0, 0.5, 1),
    "first-gradable": (0, -2, -3),
    "has-graded": (0, -2, -2),
    "boilerplate": (-3, -3, -6),
    "confinement": (0, -1, -2),
}
_GUARDS: Blend = {"boilerplate": (-6, -6, -6), "confinement": (-2, -2, -2)}
_NO_PEOPLE: Blend = {"person": (0, -2, -2)}
# Unless names are preferred, a person keeps only this share of a score above 0.
_PERSON_SHARE = 0.05
_NO_NAMES: Blend = {"first-capital": (-4, -6, -6)}
BLENDS: dict[str | None, Blend] = {
    None: {**GLOSSARY, **_GUARDS, **_NO_PEOPLE},
    "terms": {**GLOSSARY, **_GUARDS, **_NO_PEOPLE, **_NO_NAMES},
    "names": {"name": (1, 1, 1), "first-capital": (3, 3, 3), "prominence": GLOSSARY["prominence"], **_GUARDS},
    "phrases": {"entry": (1, 1, 1), **_GUARDS, **_NO_PEOPLE, **_NO_NAMES},
}


class _Block:
    """Some rows of one length, and their scores under a blend."""

    def __init__(self, rows: Candidates, blend: Blend) -> None:
        self.shared, self._network = FeatureInputs(rows), network.shipped()
        large = float(np.clip(np.log10(max(rows.view.vocabulary.total, 1) / _FITTED_WORDS), 0, 1))
        specialist = specialisation(rows.view.words) if large else 0.0
        shares = 1 - large, large * specialist, large * (1 - specialist)
        self._weights = {name: sum(map(mul, shares, weights)) for name, weights in blend.items()}
        self._constant = self._weights.pop("1", 0.0)
        self._inputs = self._network.inputs((value(name, self.shared) for name in self._network.ranges), len(rows))

    def _sum(self) -> Floats:
        outputs = self._network.log_odds(self._inputs)
        parts = (
            weight * (outputs[name] if name in outputs else value(name, self.shared))
            for name, weight in self._weights.items()
            if weight
        )
        return np.asarray(sum(parts, self._constant))

    def total(self) -> Floats:
        score = self._sum()
        return score - self._excess(score)

    def _excess(self, score: Floats) -> Floats | float:
        if "person" not in self._weights:
            return 0.0
        return value("person", self.shared) * (1 - _PERSON_SHARE) * np.maximum(score, 0)

    def parts(self) -> dict[Group, Floats]:
        """What each group of features adds to the score of a usual row."""
        parts = {group: np.zeros(self._inputs.shape[1]) for group in Group}
        for name, weight in self._weights.items():
            if name not in self._network.outputs:
                parts[FEATURES[name].group] += weight * value(name, self.shared)
            elif weight:
                added = self._network.contributions(self._inputs, name)
                for feature, part in zip(self._network.ranges, added, strict=False):
                    parts[FEATURES[feature].group] += weight * part
        parts[Group.KIND] -= self._excess(self._sum())
        return parts


def _in_blocks(rows: Candidates, blend: Blend, kernel: Callable[[_Block], Result]) -> Iterator[Result]:
    blocks = np.split(np.arange(len(rows)), range(_BLOCK, len(rows), _BLOCK)) if len(rows) else []
    return rows.view.executor.map(lambda block: kernel(_Block(rows.take(block), blend)), blocks)


def scores(rows: Candidates) -> Floats:
    return np.concatenate([np.empty(0), *_in_blocks(rows, BLENDS[rows.settings.prefer], _Block.total)])


def judge(rows: Candidates) -> tuple[Floats, Ints]:
    """For each row, the log-odds that it belongs in a glossary, and its `Kind`."""
    found = _in_blocks(rows, GLOSSARY, lambda block: (block.total(), block.shared.kinds))
    odds, kinds = zip((np.empty(0), np.empty(0, np.int8)), *found, strict=True)
    return np.concatenate(odds), np.concatenate(kinds)


def reasons(rows: Candidates, blend: Blend | None = None) -> pl.Series:
    """For each row, the groups of features that move its score most, as in "frequent +1.2; everyday words -0.6"."""
    worded = _in_blocks(rows, blend or BLENDS[rows.settings.prefer], lambda block: _worded(block.parts()))
    return pl.concat([pl.Series(dtype=pl.String), *worded])


def _worded(parts: dict[Group, Floats]) -> pl.Series:
    values = np.stack(list(parts.values()), axis=1)
    order = np.argsort(-np.abs(values), axis=1, kind="stable")[:, :_REASONS]
    values = np.take_along_axis(values, order, axis=1)
    wordings = pl.Series([wording for group in parts for wording in group.value])
    said = []
    for groups, amounts in zip(order.T, values.T, strict=True):
        amount = pl.lit(pl.Series(amounts))
        sign = pl.when(amount > 0).then(pl.lit("+")).otherwise(pl.lit("-"))
        text = pl.format("{} {}{}", pl.lit(wordings.gather(2 * groups + (amounts < 0))), sign, amount.abs().round(1))
        said.append(pl.when(amount.abs() >= _WORTH_SAYING).then(text))
    return pl.select(pl.concat_str(said, separator="; ", ignore_nulls=True)).to_series()
