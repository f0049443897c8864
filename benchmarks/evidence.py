"""Time concordances, examples and collocates through the API, on a corpus that is already loaded.

python benchmarks/evidence.py INPUT... [--lang en] [--term "of the"] [--word time]
"""

import argparse
import statistics
import time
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
    rows = len(work())
    return rows, 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def report(method, text, options):
    work = partial(method, text, **options)
    (rows, first, _), later = timed(work), [timed(work) for _ in range(5)]
    wall, cpu = (statistics.median(times) for times in list(zip(*later, strict=True))[1:])
    call = f"{method.__name__}({text!r}{''.join(f', {name}={value!r}' for name, value in options.items())})"
    print(f"{call:78} {rows:6} {first:8.0f} {wall:8.0f} {cpu:8.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--lang")
    parser.add_argument("--term", action="append", help="a term to list; repeatable")
    parser.add_argument("--word", action="append", help="a word whose collocates to find; repeatable")
    arguments = parser.parse_args()
    corpus = kolokat.read(*arguments.inputs, lang=arguments.lang)
    print(corpus, "\nMilliseconds. A first call also makes the tables that later ones share; the others are medians.")
    print(f"{'':78} {'rows':>6} {'first':>8} {'wall':>8} {'CPU':>8}")
    for term in arguments.term or TERMS:
        for options in CONCORDANCES:
            report(corpus.concordance, term, options)
    for word in arguments.word or WORDS:
        for options in COLLOCATES:
            report(corpus.collocates, word, options)
