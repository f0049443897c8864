"""How many decisions a simulated reviewer needs to find 80% of the gold terms, and how long a re-rank takes.

python benchmarks/reviewing.py GOLD_SET... --fits FOLDER [--step 10] [--missed] [--time INPUT]

A gold set is a folder LANGUAGE-DOMAIN with `texts/` and `terms.txt`. Each is ranked by a model that was fitted
without its domain, from the folder that `scripts/fit_auto.py --cache` wrote.
"""

import argparse
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

import kolokat
from kolokat.ranking import network
from kolokat.ranking.learning import MEASURES, Learner

RECALL = 0.8


def fold(text):
    return text.strip().lower().replace("’", "'")


def forms(rows):
    return [set(map(fold, [term, *variants])) for term, variants in rows["term", "variants"].rows()]


def frequency_order(every, folder, lang):
    """Forms with no stop word or number at an edge. Of equally frequent ones, the shorter and then the earlier."""
    text = " ".join(fold(" ".join(path.read_text("utf-8") for path in sorted(folder.glob("texts/*")))).split())
    listed = []
    for term, freq, pattern in every.rows():
        words, tags = fold(term).split(), pattern.split()
        stops = [word in ENGLISH_STOP_WORDS for word in words] if lang == "en" else [tag == "X" for tag in tags]
        if all(not stops[at] and any(map(str.isalpha, words[at])) for at in (0, -1)):
            listed.append((-freq, len(tags), text.find(fold(term)), fold(term)))
    return [{term} for *_, term in sorted(listed)]


def decisions(order, wanted):
    """How many rows, each a set of forms, it takes to reach RECALL of the wanted terms; None if all do not."""
    found = set()
    for count, row in enumerate(order, 1):
        found |= row & wanted
        if len(found) >= RECALL * len(wanted):
            return count
    return None


def review(table, entries, step):
    """The rows in the order that a reviewer meets them, who always takes the best `step` undecided ones."""
    rows, learner, decided = forms(table), Learner(lambda: [table]), np.empty(0, np.int64)
    accepted = np.array([bool(row & entries) for row in rows])
    while len(decided) < len(rows):
        order = np.argsort(-learner.scores(decided, accepted[decided]), kind="stable")
        page = order[~np.isin(order, decided)][:step]
        yield from (rows[at] for at in page)
        decided = np.append(decided, page)


def measure(folder, options):
    lang, domain = folder.name.split("-")
    corpus = kolokat.read(folder / "texts", lang=lang)
    entries = set(map(fold, (folder / "terms.txt").read_text(encoding="utf-8").splitlines()))
    every = corpus.extract(measure="freq", match="form", filter="none", keep_nested=True, columns="term,freq,pattern")
    wanted, baseline = set(map(fold, every["term"])) & entries, frequency_order(every, folder, lang)
    listed = wanted & set().union(*baseline)
    with patch.object(network, "shipped", return_value=network.load(options.fits / f"without-{domain}.json")):
        table = corpus.extract(measure=MEASURES)
    reached = wanted & set().union(*forms(table))
    if options.missed:
        passing = set().union(*forms(corpus.extract(measure="freq", keep_nested=True)))
        print(folder.name, "nested:", sorted(wanted & passing - reached), "filtered:", sorted(wanted - passing))
    return {
        "set": folder.name,
        "terms": len(wanted),
        "in rows": len(reached),
        "in frequency list": len(listed),
        "frequency": decisions(baseline, listed),
        "auto": decisions(forms(table), wanted),
        "learning": decisions(review(table, entries, options.step), wanted),
        "learning, same terms": decisions(review(table, entries, options.step), listed),
    }


def time_reranking(source):
    """The reviewer accepts the rows that hold a capital, which takes as long to learn as anything else."""
    table = kolokat.read(source).extract(measure=MEASURES)
    start = time.perf_counter()
    learner = Learner(lambda: [table])
    print(f"{len(table):,} rows, {table.estimated_size('mb'):.0f} MB: set up in {time.perf_counter() - start:.2f} s")
    accepted = table["term"].str.contains(r"\p{Lu}").to_numpy() ^ (np.random.default_rng(0).random(len(table)) < 0.2)
    for count in (100, 1000, 10_000):
        decided = np.arange(min(count, len(table)))
        wall, cpu = time.perf_counter(), time.process_time()
        pl.Series(learner.scores(decided, accepted[decided])).arg_sort(descending=True)
        print(f"{count:7,} decisions: {time.perf_counter() - wall:.2f} s wall, {time.process_time() - cpu:.2f} s CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path, metavar="GOLD_SET")
    parser.add_argument("--fits", type=Path, metavar="FOLDER", help="the models that were fitted without a domain")
    parser.add_argument("--step", type=int, default=10, help="decisions between two re-ranks")
    parser.add_argument("--missed", action="store_true", help="list the gold terms that are in no row")
    parser.add_argument("--time", metavar="INPUT", help="time re-ranks on this corpus")
    options = parser.parse_args()
    if options.folders:
        figures = pl.DataFrame([measure(folder, options) for folder in options.folders])
        shares = figures.with_columns(share=pl.col("learning") / pl.col("frequency"))
        print(shares.write_csv(separator="\t", float_precision=2, null_value="never"))
    if options.time:
        time_reranking(options.time)
