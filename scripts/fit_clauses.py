"""Fit the model that tells English clauses from noun phrases, and say how it does on collections that it never saw.

usage: python scripts/fit_clauses.py SPACY_MODEL FOLDER

FOLDER holds collections of English text files, a folder each. The spaCy pipeline, which needs a parser, says which
words are verbs; its output is kept as FOLDER/NAME.parquet for the next run.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

import kolokat
from kolokat import pipeline
from kolokat.candidates import clauses
from kolokat.candidates.rows import listed
from kolokat.candidates.settings import Settings
from kolokat.language.registry import profile

WORD = re.compile(r"\w+(?:[-']\w+)*|\S")
KEYS = ["collection", "n", "row", "freq"]


def tagged(model: str, folder: Path) -> pl.DataFrame:
    """Each `word`, and whether it is a `verb`. A participle that modifies a noun is none."""
    kept = folder.with_suffix(".parquet")
    if not kept.exists():
        import spacy

        texts = (" ".join(path.read_text(encoding="utf-8").split()) for path in sorted(folder.iterdir()))
        words = []
        for doc in spacy.load(model, exclude=["ner", "lemmatizer"]).pipe(texts, batch_size=2):
            modifiers = {t.idx for t in doc if t.tag_ in ("VBG", "VBN") and t.dep_ in ("amod", "compound", "nmod")}
            verbs = {t.idx for t in doc if t.tag_.startswith("VB")} - modifiers
            words += [(m[0].lower(), m.start() in verbs and "-" not in m[0]) for m in WORD.finditer(doc.text)]
        pl.DataFrame(words, schema=["word", "verb"], orient="row").write_parquet(kept)
    return pl.read_parquet(kept)


def examples(model: str, folder: Path) -> dict[str, list[pl.DataFrame]]:
    """For each case: the evidence on each suspect word, and whether it is mostly a verb there."""
    view, tokens, found = kolokat.read(folder, lang="en")._view, tagged(model, folder), defaultdict(list)
    # As patterns, the filter drops no clauses.
    settings = Settings(n=(2, 5), min_freq=1, pattern=profile("en").noun_phrase, keep_nested=True)
    for rows in map(listed, pipeline.candidates(view, settings)):
        n, words = rows.n, [f"word{at}" for at in range(rows.n)]
        shifted = tokens.select(pl.all().shift(-at).name.suffix(str(at)) for at in range(n))
        spelt = pl.DataFrame([view.vocabulary.forms["folded"].gather(forms) for forms in rows.forms], schema=words)
        verbs = spelt.join(shifted.group_by(words).mean(), on=words, how="left", maintain_order="left")
        for case, at, places in clauses.possible_verbs(view, rows.forms):
            some = rows.take(places)
            table = pl.DataFrame(dict(clauses.verb_features(view, some.forms, at, some.gram, rows.contexts)))
            label = verbs[f"verb{at}"].gather(places) > 0.5
            keys = {"collection": pl.lit(folder.name), "n": n, "row": some.gram, "freq": some.freq}
            found[case].append(table.with_columns(**keys, label=label).drop_nulls())
    return found


def fit(table: pl.DataFrame) -> LogisticRegression:
    return LogisticRegression(C=1, max_iter=2000).fit(table.drop(*KEYS, "label"), table["label"])


def main(model: str, folder: Path) -> None:
    found = [examples(model, each) for each in sorted(folder.iterdir()) if each.is_dir()]
    weights, judged = {}, []
    for case in sorted(found[0]):
        table = pl.concat(part for each in found for part in each[case])
        fitted = fit(table)
        values = np.append(fitted.intercept_, fitted.coef_).round(3).tolist()
        weights[case] = dict(zip(["bias", *fitted.feature_names_in_], values, strict=True))
        for (name,), part in table.group_by("collection"):
            chance = fit(table.filter(pl.col("collection") != name)).predict_proba(part.drop(*KEYS, "label"))[:, 1]
            judged.append(part.select(*KEYS, "label", dropped=chance >= clauses.SURE[case.split()[1]]))
    clauses.MODEL.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")
    rows = pl.concat(judged).filter(pl.col("freq") > 1).group_by(KEYS).agg(pl.any("label", "dropped"))
    verbs, dropped = rows.filter("label"), rows.filter("dropped")
    print(f"{len(rows):,} repeated rows have a word that can be a verb, and in {len(verbs):,} it is one")
    print(f"dropped: {verbs['dropped'].mean():.3f} of those; of the dropped, {dropped['label'].mean():.3f} hold a verb")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
