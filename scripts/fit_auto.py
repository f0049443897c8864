"""Fit the ranking `auto`, and measure it on domains and languages that a fit has not seen.

usage: python scripts/fit_auto.py GOLD_FOLDER [WORDNET_FOLDER ENGLISH_FOLDER...]

GOLD_FOLDER holds a folder LANGUAGE-DOMAIN for each set, with `texts/` and a lower-cased gold entry on each line of
`terms.txt`. The domain `names` lists names alone. A figure is the mean precision at 100, 200, 300, 400 and 500 rows.

Given Debian's wordnet-base and large English collections, it refits the model of dictionary entries too.
"""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

import kolokat
from kolokat.ranking import model
from kolokat.ranking.features import FEATURES, NAMES, Group
from kolokat.ranking.model import INTERACTIONS, KINDS, Curve, Model

CUTS = (100, 200, 300, 400, 500)
# The inverse strength of the penalty on the weights.
FREEDOM = 0.006
# English has the best lexicon, so its rows are the most like what a fit should see.
ENGLISH_WEIGHT = 2
ENGLISH_TILT = 0.6
QUANTILES = (0.25, 0.5, 0.75)
# The blends in scoring.py speak for these.
UNFITTED = ("confinement", "boilerplate", "scarcity", "first-binding", "foreign", "doubtful-name", "full-name")
NAME_GROUPS = (Group.FREQUENCY, Group.COHESION, Group.SHAPE, Group.CAPITALS, Group.BORDERS, Group.REPETITION)


@dataclass
class GoldSet:
    lang: str
    domain: str
    corpus: kolokat.Corpus
    entries: set[str]
    rows: pl.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "GoldSet":
        lang, domain = folder.name.split("-")
        corpus = kolokat.read(folder / "texts", lang=lang)
        entries = set(map(fold, (folder / "terms.txt").read_text(encoding="utf-8").splitlines()))
        rows = corpus.extract(measure=NAMES, columns="term,variants")
        hits = pl.Series([bool(each & entries) for each in forms(rows)])
        return cls(lang, domain, corpus, entries, rows.with_columns(any=hits, english=lang == "en"))

    def precision(self, **options: str) -> float:
        """A row is a hit if it has a gold entry that no earlier row has claimed."""
        unclaimed, hits = set(self.entries), []
        for each in forms(self.corpus.extract(columns="term,variants", top=CUTS[-1], **options)):
            hits.append(bool(each & unclaimed))
            unclaimed -= each
        return float(np.mean([sum(hits[:cut]) / cut for cut in CUTS]))

    def precision_under(self, models: dict[str, Model]) -> float:
        with patch.object(model, "shipped", lambda: models):
            return self.precision(**({"prefer": "names"} if self.domain == "names" else {}))


def fold(text: str) -> str:
    return text.strip().lower().replace("’", "'")


def forms(rows: pl.DataFrame) -> list[set[str]]:
    return [set(map(fold, [term, *variants])) for term, variants in rows["term", "variants"].rows()]


def fit(rows: pl.DataFrame, label: pl.Expr, names: list[str]) -> Model:
    """Logistic regression on each feature, its hinges at the inner knots, and its products with the tilts."""
    gates = [rows[name].to_numpy() > 0.5 for name in KINDS.values()] + [rows["english"].to_numpy() * ENGLISH_TILT]
    bases, columns = {}, []
    for name in names:
        low, high = np.quantile(rows[name].to_numpy(), (0.002, 0.998)).round(3)
        values = rows[name].to_numpy().clip(low, high)
        knots = np.unique([low, *np.quantile(values, QUANTILES).round(3), high])
        if len(knots) == 1:
            continue
        hinges = np.maximum(values[:, None] - knots[:-1], 0)
        # The floor keeps a feature that hardly varies from getting a huge slope.
        means, scales = hinges.mean(axis=0), hinges.std(axis=0) + 0.03
        scaled = (hinges - means) / scales
        bases[name] = knots, means, scales
        columns.append(np.column_stack([scaled, *(scaled[:, 0] * gate for gate in gates)]))
    weights = np.where(rows["english"], ENGLISH_WEIGHT, 1)
    # The last column takes up how much fuller the English gold lists are, and is then left out.
    design = np.column_stack([*columns, 5 * (rows["english"].to_numpy() - rows["english"].mean())])
    fitted = LogisticRegression(C=FREEDOM, max_iter=1000).fit(design, rows.select(label).to_series(), weights)
    curves = {}
    found = np.split(fitted.coef_[0], np.cumsum([each.shape[1] for each in columns]))
    for (name, (knots, means, scales)), each in zip(bases.items(), found, strict=False):
        heights = (np.maximum(knots[:, None] - knots[:-1], 0) - means) / scales @ each[: -len(INTERACTIONS)]
        slopes = each[-len(INTERACTIONS) :] / scales[0] * [*[1] * len(KINDS), ENGLISH_TILT]
        centre = round(float(knots[0] + means[0]), 3)
        curves[name] = Curve(knots.tolist(), heights.round(3).tolist(), centre, slopes.round(3).tolist())
    return Model(round(float(fitted.intercept_[0]), 3), curves)


def fit_both(sets: list[GoldSet]) -> dict[str, Model]:
    """Where a list holds terms too, its names are taken to be the entries that start with a capital."""
    names = [name for name in NAMES if name not in UNFITTED]
    mixed, every = (pl.concat(each.rows for each in sets if each.domain != left_out) for left_out in ("names", None))
    is_name = pl.col("any") & (pl.col("first-capital") > 0.5)
    return {
        "any": fit(mixed, pl.col("any"), names),
        "names": fit(every, is_name, [name for name in names if FEATURES[name].group in NAME_GROUPS]),
    }


def fit_dictionary(wordnet: Path, collections: list[Path]) -> Model:
    """Which rows are nouns in WordNet. The features that were made from WordNet would give that away."""
    lines = (wordnet / "index.noun").read_text(encoding="utf-8").splitlines()
    entries = {line.partition(" ")[0].replace("_", " ") for line in lines}
    names = [name for name in NAMES if name not in UNFITTED and "compounding" not in name]
    rows = pl.concat(kolokat.read(each, lang="en").extract(measure=names, min_freq=3) for each in collections)
    listed = pl.Series([bool(each & entries) for each in forms(rows)])
    # With no other language beside it, English takes no tilt of its own.
    return fit(rows.with_columns(listed=listed, english=False), pl.col("listed"), names)


def written(models: dict[str, Model]) -> str:
    """JSON with a line for each curve."""
    return json.dumps({kind: asdict(each) for kind, each in models.items()}).replace("]}, ", "]},\n") + "\n"


def main(folder: Path, *general: Path) -> None:
    sets = [GoldSet.read(each) for each in sorted(folder.iterdir()) if each.is_dir()]
    dictionary = {
        "dictionary": fit_dictionary(general[0], list(general[1:])) if general else model.shipped()["dictionary"]
    }
    model.FILE.write_text(written(fit_both(sets) | dictionary), encoding="utf-8")
    figures = {"set": [f"{each.lang}-{each.domain}" for each in sets]}
    figures["freq"] = [each.precision(measure="freq") for each in sets]
    for key, title in (("domain", "domain left out"), ("lang", "language left out")):
        values = {getattr(each, key) for each in sets}
        fits = {value: fit_both([each for each in sets if getattr(each, key) != value]) for value in values}
        figures[title] = [each.precision_under(fits[getattr(each, key)] | dictionary) for each in sets]
    table = pl.DataFrame(figures)
    means = table.group_by(pl.col("set").str.head(2) + " mean", maintain_order=True).mean()
    print(pl.concat([table, means]).write_csv(separator="\t", float_precision=3))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
