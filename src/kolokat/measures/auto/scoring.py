"""The score `auto`, and the reasons for it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import polars as pl

from kolokat.candidates.rows import Rows
from kolokat.grouping import Floats
from kolokat.measures.auto import model
from kolokat.measures.auto.facts import Facts
from kolokat.measures.auto.features import FEATURES, Group, value

# Rows whose features fit in cache.
_BLOCK = 1 << 13
# About the size of each corpus of the fit.
_FITTED_WORDS = 60_000
_REASONS = 4
_WORTH_SAYING = 0.25


@dataclass(frozen=True)
class Preference:
    model: str
    # Factors on the fitted parts, and weights of further features. Both are set by judgement, not fitted.
    factors: Mapping[Group, float] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)


PREFERENCES = {
    None: Preference("any"),
    "terms": Preference("any", weights={"first-capital": -4}),
    "names": Preference("names"),
    "phrases": Preference(
        "any",
        factors={Group.KEYNESS: 0, Group.USAGE: 0.3, Group.SHAPE: 0.5, Group.CAPITALS: 0},
        weights={"first-capital": -5, "last-capital": -3, "best-share": 0.5, "log-docs": 0.5, "best-keyness": -1},
    ),
}


def scores(rows: Rows) -> Floats:
    bias = model.shipped()[PREFERENCES[rows.extraction.settings.prefer].model].bias
    return np.concatenate([np.empty(0), *(sum(parts.values(), bias) for parts in _in_blocks(rows))])


def reasons(rows: Rows) -> pl.Series:
    """For each row, the groups of features that move its score most, as in "frequent +1.2; everyday words -0.6"."""
    return pl.concat([pl.Series(dtype=pl.String), *map(_worded, _in_blocks(rows))])


def _in_blocks(rows: Rows) -> Iterator[dict[Group, Floats]]:
    blocks = [np.arange(start, min(start + _BLOCK, len(rows))) for start in range(0, len(rows), _BLOCK)]
    if blocks:
        # The first block makes the tables that all share, before the workers would each make their own.
        yield _parts(rows.take(blocks[0]))
        yield from rows.extraction.store.executor.map(lambda places: _parts(rows.take(places)), blocks[1:])


def _parts(rows: Rows) -> dict[Group, Floats]:
    """What each group adds to the model's bias."""
    feature, preference = cache(partial(value, facts=Facts(rows))), PREFERENCES[rows.extraction.settings.prefer]
    english = rows.extraction.store.vocabulary.profile.code == "en"
    parts: dict[Group, Floats] = defaultdict(lambda: np.zeros(len(rows)))
    for name, part in model.shipped()[preference.model].parts(feature, english=english):
        parts[FEATURES[name].group] += part * preference.factors.get(FEATURES[name].group, 1)
    for name, weight in preference.weights.items():
        parts[FEATURES[name].group] += weight * feature(name)
    for group, part in _guards(feature, rows.extraction.store.vocabulary.total):
        parts[group] += part
    return parts


def _guards(feature: Callable[[str], Floats], words: int) -> Iterator[tuple[Group, Floats]]:
    """What small, clean collections cannot teach. These weights are set by judgement too."""
    # A large corpus holds thousands of sound but rare rows, above all names, and they must not fill the first page.
    large = np.clip(np.log10(max(words, 1) / _FITTED_WORDS), 0, 1)
    yield Group.FREQUENCY, large * 0.8 * (np.minimum(feature("log-freq"), np.log(200)) - np.log(5))
    yield Group.CAPITALS, large * -0.5 * feature("last-capital")
    yield Group.SPREAD, 0.5 * np.maximum(feature("log-docs") - np.log(10), 0) - 2 * feature("confinement")
    yield Group.REPETITION, -10 * np.maximum(feature("same-context") - 0.5, 0)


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
