"""Compute the default measure `auto` from the fitted models, and explain its scores."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import polars as pl

from kolokat.candidates.rows import Candidates
from kolokat.ranking import model
from kolokat.ranking.feature_inputs import FeatureInputs
from kolokat.ranking.features import FEATURES, Group, value
from kolokat.runtime.arrays import Floats

# In smaller blocks, the threads spend more time passing the GIL than computing.
_BLOCK = 1 << 15
# About the size of each gold corpus. From ten times this, a corpus counts as fully large.
_FITTED_WORDS = 60_000
# Their features have no natural zero, so they count from a usual row's value.
_UNBOUNDED = (Group.FREQUENCY, Group.COHESION, Group.KEYNESS)
_REASONS = 4
_WORTH_SAYING = 0.25


@dataclass(frozen=True)
class Blend:
    """A weighted sum of fitted models and single features. These weights are set by judgement, not fitted."""

    models: Mapping[str, float] = field(default_factory=dict)
    features: Mapping[str, float] = field(default_factory=dict)


# For each preference: its blend, and what a large corpus adds. There thousands of rows are sound, so the first page
# should go to those that are also well attested and settled.
BLENDS = {
    None: (
        Blend({"any": 1}),
        Blend(
            {"dictionary": 1},
            {"log-freq": 0.9, "mean-share": 0.9, "best-share": 0.5, "last-share": 0.3, "worst-keyness": 0.5}
            | {"first-zipf": -0.3, "last-zipf": -0.3, "first-gradable": -6, "first-participle": -1.5}
            | {"has-graded": -3, "last-capital": -2}
            | {"first-binding": 2, "foreign": -6, "doubtful-name": -5, "full-name": 3, "scarcity": -3, "one-doc": -0.7},
        ),
    ),
    "terms": (
        Blend({"any": 1}, {"first-capital": -4}),
        Blend(
            {"dictionary": 0.5},
            {"log-freq": 0.7, "mean-share": 0.5, "worst-keyness": 0.4, "first-gradable": -2, "first-capital": -4}
            | {"first-binding": 1},
        ),
    ),
    "names": (Blend({"names": 1}), Blend(features={"log-freq": 0.7, "doubtful-name": -2})),
    "phrases": (
        Blend(
            {"dictionary": 1},
            {
                "log-freq": 0.4,
                "mean-share": 0.4,
                "first-capital": -4,
                "first-name": -3,
                "last-name": -3,
                "last-unknown": -20,
            },
        ),
        Blend(),
    ),
}
# In any blend, so that boilerplate and the phrases of one document among many do not lead.
GUARDS = Blend(features={"boilerplate": -6})
_CONFINEMENT = 2.5
# Such a phrase may be its document's key term, so it is not buried either: below about the score of the 200th row it
# loses only this share of the rest. That score is 0 at _FITTED_WORDS, grows with each power of ten, and has a cap.
_BELOW_LANDING, _LANDING_RISE = 0.2, 3
_HIGHEST_LANDING = {None: 6, "terms": 1}


def scores(rows: Candidates) -> Floats:
    return np.concatenate([np.empty(0), *(_total(rows, parts) for parts in _in_blocks(rows))])


def _total(rows: Candidates, parts: dict[Group, Floats]) -> Floats:
    blend = BLENDS[rows.settings.prefer][0]
    bias = sum(weight * model.shipped()[name].bias for name, weight in blend.models.items())
    return np.asarray(sum(parts.values(), bias))


def reasons(rows: Candidates) -> pl.Series:
    """For each row, the groups of features that move its score most, as in "frequent +1.2; everyday words -0.6"."""
    return pl.concat([pl.Series(dtype=pl.String), *map(_worded, _in_blocks(rows))])


def _in_blocks(rows: Candidates) -> Iterator[dict[Group, Floats]]:
    blocks = np.split(np.arange(len(rows)), range(_BLOCK, len(rows), _BLOCK)) if len(rows) else []
    return rows.view.executor.map(lambda block: _parts(rows.take(block)), blocks)


def _parts(rows: Candidates) -> dict[Group, Floats]:
    """What each group adds to the bias."""
    feature, vocabulary = cache(partial(value, inputs=FeatureInputs(rows))), rows.view.vocabulary
    always, when_large = BLENDS[rows.settings.prefer]
    powers = np.log10(max(vocabulary.total, 1) / _FITTED_WORDS)
    large = float(np.clip(powers, 0, 1))
    parts = {group: np.zeros(len(rows)) for group in Group}
    for blend, share in [(always, 1), (GUARDS, 1), *[(when_large, large)] * (large > 0)]:
        for kind, weight in blend.models.items():
            for name, part in model.shipped()[kind].parts(feature, english=vocabulary.profile.code == "en"):
                parts[FEATURES[name].group] += share * weight * part
        for name, weight in blend.features.items():
            curve = model.shipped()["dictionary"].curves.get(name)
            centre = curve.centre if curve and FEATURES[name].group in _UNBOUNDED else 0
            parts[FEATURES[name].group] += share * weight * (feature(name) - centre)
    penalty = _CONFINEMENT * feature("confinement")
    if (highest := _HIGHEST_LANDING.get(rows.settings.prefer)) is not None:
        landing = min(_LANDING_RISE * powers, highest)
        penalty -= (1 - _BELOW_LANDING) * np.maximum(penalty - np.maximum(_total(rows, parts) - landing, 0), 0)
    parts[FEATURES["confinement"].group] -= penalty
    return parts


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
