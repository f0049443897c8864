"""How many decisions a simulated reviewer needs to find 80% of the gold terms, and how long a re-rank takes.

python benchmarks/reviewing.py GOLD_SET... [--step 10] [--missed] [--time INPUT]

A gold set is a folder LANGUAGE-DOMAIN with `texts/` and `terms.txt`. The default ranking is fitted anew without each
set's domain, on the other sets given, so give them all.
"""

import argparse
import sys
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

import kolokat
from kolokat.ranking import model
from kolokat.ranking.learning import MEASURES, Learner

sys.path.append(str(Path(__file__).resolve().parents[1] / "scripts"))
from fit_auto import GoldSet, fit_both, fold, forms

RECALL = 0.8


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


def measure(gold, folder, models, options):
    every = gold.corpus.extract(
        measure="freq", match="form", filter="none", keep_nested=True, columns="term,freq,pattern"
    )
    wanted, baseline = set(map(fold, every["term"])) & gold.entries, frequency_order(every, folder, gold.lang)
    listed = wanted & set().union(*baseline)
    # The shipped models that the fit does not replace have seen no gold set.
    with patch.object(model, "shipped", return_value={**model.shipped(), **models}):
        table = gold.corpus.extract(measure=MEASURES)
    reached = wanted & set().union(*forms(table))
    if options.missed:
        passing = set().union(*forms(gold.corpus.extract(measure="freq", keep_nested=True)))
        print(folder.name, "nested:", sorted(wanted & passing - reached), "filtered:", sorted(wanted - passing))
    return {
        "set": folder.name,
        "terms": len(wanted),
        "in rows": len(reached),
        "in frequency list": len(listed),
        "frequency": decisions(baseline, listed),
        "auto": decisions(forms(table), wanted),
        "learning": decisions(review(table, gold.entries, options.step), wanted),
        "learning, same terms": decisions(review(table, gold.entries, options.step), listed),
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
    parser.add_argument("--step", type=int, default=10, help="decisions between two re-ranks")
    parser.add_argument("--missed", action="store_true", help="list the gold terms that are in no row")
    parser.add_argument("--time", metavar="INPUT", help="time re-ranks on this corpus")
    options = parser.parse_args()
    sets = {folder: GoldSet.read(folder) for folder in options.folders}
    domains = {gold.domain for gold in sets.values()}
    if len(domains) == 1:
        parser.error("give sets of several domains, so that each can be left out of the fit")
    fits = {domain: fit_both([gold for gold in sets.values() if gold.domain != domain]) for domain in domains}
    if sets:
        figures = pl.DataFrame([measure(gold, folder, fits[gold.domain], options) for folder, gold in sets.items()])
        shares = figures.with_columns(share=pl.col("learning") / pl.col("frequency"))
        print(shares.write_csv(separator="\t", float_precision=2, null_value="never"))
    if options.time:
        time_reranking(options.time)
