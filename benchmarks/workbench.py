"""How fast the workbench answers, over HTTP on loopback: python benchmarks/workbench.py INPUT [--help]"""

import argparse
import random
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from workbench_client import Client, Served

ANNOTATORS = 10
# A quick reviewer's time for a row. Learning in the background goes on through the requests all the same.
PAUSE = 0.2

times = defaultdict(list)


def timed(name, call, /, *arguments, **options):
    start = time.perf_counter()
    result = call(*arguments, **options)
    times[name].append(time.perf_counter() - start)
    return result


def review(client, rounds, when=""):
    """Down the list from its top, where the rows are the most frequent and so the slowest."""
    chance, held, waiting = random.Random(0), [], []
    for done in range(rounds):
        if not waiting:
            waiting = timed(f"page{when}", client.rows, status="open", held=held, size=40 if done == 0 else 6)
            held += [row["id"] for row in waiting]
        if not waiting:
            return
        row = waiting.pop(0)
        for kind in ("concordance", "relatives", *(("examples", "collocates") if done % 10 == 0 else ())):
            timed(kind + when, client.call, "GET", f"/api/rows/{row['id']}/{kind}", review=client.review)
        timed(f"decision{when}", client.edit, row, label=chance.choice(["term", "none"]))
        if done % 10 == 9:
            timed(f"re-rank{when}", client.rows, status="open", fresh=True)
            timed(f"search{when}", client.rows, search=row["term"][:5])
            timed(
                f"add a term{when}", client.call, "POST", "/api/terms", {"token": f"{when}{done}", "term": row["term"]}
            )
        time.sleep(PAUSE)


def annotate(client, size):
    drawn = {"name": "load", "size": size, "annotators": [f"annotator {k}" for k in range(ANNOTATORS)]}
    address = f"/api/studies/{timed('draw a sample', client.call, 'POST', '/api/studies', drawn)['id']}"

    def work(annotator):
        own, task = Client(annotator["link"]), urlsplit(annotator["link"]).path
        chance = random.Random(annotator["name"])
        given = {item["id"]: chance.choice(["term", "none"]) for item in own.call("GET", f"{task}/items")["items"]}
        for item, label in given.items():
            timed(f"label, {ANNOTATORS} at once", own.call, "POST", f"{task}/labels", {"item": item, "label": label})
        return sum(item["label"] != given[item["id"]] for item in own.call("GET", f"{task}/items")["items"])

    with ThreadPoolExecutor(ANNOTATORS) as pool:
        print(f"labels lost: {sum(pool.map(work, client.call('GET', address)['annotators']))}")


def bring_in(client, size):
    """Decisions go on through an import of terms that the corpus lacks, and after it."""
    rows, lines = client.rows(status="open", size=1000), "".join(f"absent term{k}\n" for k in range(size)).encode()
    with ThreadPoolExecutor(1) as pool:
        call = Client(client.link.geturl()).call
        done = pool.submit(timed, f"import {size:,}", call, "PUT", "/api/import", lines, name="a.txt", token="import")
        for row in rows[:100]:
            timed(f"  decision {'after' if done.done() else 'during'}", client.edit, row, label="term")
            time.sleep(PAUSE)
        done.result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--terms", type=int, default=100_000, help="the size of the imported list")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for start in ("first start", "later start"):
            served = Served(arguments.input.resolve(), cwd=folder)
            try:
                client = Client(served.link)
                state = timed(start, client.ready, 3600)
                if start == "later start":
                    print(f"{state['words']:,} words, {state['counts']['open']:,} rows")
                    review(client, arguments.rounds)
                    annotate(client, 50)
                    bring_in(client, arguments.terms)
                    review(client, arguments.rounds, ", then")
            finally:
                served.kill()
    print(f"{'seconds':<20}{'calls':>6}{'median':>9}{'95%':>9}{'most':>9}")
    for name, seconds in times.items():
        print(f"{name:<20}{len(seconds):>6}" + "".join(f"{s:9.3f}" for s in np.percentile(seconds, [50, 95, 100])))


if __name__ == "__main__":
    main()
