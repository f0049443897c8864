"""Time opening an index, and concordances, examples and collocates from it, through the API.

python benchmarks/evidence.py INDEX [--term "of the"] [--word time]

Each call gets a fresh process, so that its first time includes all that is worked out on first use.
"""

import argparse
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import kolokat

TERMS = ["polymerase chain reaction", "green tea", "young man", "of the"]
WORDS = ["decision", "tea", "time", "say"]
CONCORDANCES = [
    {"top": 100},
    {"top": 100, "sort": "right"},
    {"top": 100, "offset": 500, "sort": "left"},
    {"examples": 5},
]
COLLOCATES = [{}, {"top": 30}, {"pattern": "V N"}]


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, (1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu))


def report(index, method, text, options):
    read, importing = timed(lambda: kolokat.read)
    corpus, opening = timed(partial(read, index))
    work = partial(getattr(corpus, method), text, **options)
    table, first = timed(work)
    warm = map(statistics.median, zip(*(timed(work)[1] for _ in range(5)), strict=True))
    call = f"{method}({text!r}{''.join(f', {name}={value!r}' for name, value in options.items())})"
    times = "".join(f"{f'{wall:.0f} ({cpu:.0f})':>12}" for wall, cpu in (importing, opening, first, warm))
    return f"{call:78} {len(table):6}{times}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("index", help="made by 'kolokat index'")
    parser.add_argument("--term", action="append", help="a term to list; repeatable")
    parser.add_argument("--word", action="append", help="a word whose collocates to find; repeatable")
    arguments = parser.parse_args()
    calls = [("concordance", term, options) for term in arguments.term or TERMS for options in CONCORDANCES]
    calls += [("collocates", word, options) for word in arguments.word or WORDS for options in COLLOCATES]
    print("Milliseconds of wall (and CPU) time. Warm is the median of five further calls.")
    print(f"{'':78} {'rows':>6}{'import':>12}{'open':>12}{'first':>12}{'warm':>12}")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for call in calls:
            print(pool.submit(report, arguments.index, *call).result(), flush=True)
