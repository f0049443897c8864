"""Time each command as a whole process, on parts of a folder and on awkward shapes.

python benchmarks/sizes.py FOLDER --term "young man" [--words 1000,50000,3000000] [--shapes]
"""

import argparse
import tempfile
from pathlib import Path

from processes import KOLOKAT, measure


def report(name, commands):
    cells = (f"{command} {measure([KOLOKAT, *call])[0]:.2f} s" for command, call in commands.items())
    print(name, *cells, sep="; ", flush=True)


def by_size(words, term, work):
    text, terms = work / "text.txt", work / "terms.txt"
    text.write_text(" ".join(words), encoding="utf-8")
    terms.write_text(term, encoding="utf-8")
    options = {
        "extract": [],
        "score": ["--terms", terms],
        "concordance": ["--term", term],
        "collocates": ["--word", term.split()[-1]],
        "segment": [],
        "sample": ["-o", work / "sample.tsv"],
        "index": ["-o", work / f"{len(words)}.kolokat"],
    }
    report(f"{len(words):,} words", {command: [command, text, *rest] for command, rest in options.items()})


def by_shape(words, work):
    (work / "tiny").mkdir()
    for start in range(0, len(words), 30):
        (work / "tiny" / f"{start}.txt").write_text(" ".join(words[start : start + 30]), encoding="utf-8")
    distinct = ("w" + "".join("bcdfghjklm"[int(digit)] for digit in str(number)) for number in range(len(words)))
    for name, text in {"line": words, "same": ["water"] * len(words), "distinct": distinct}.items():
        (work / f"{name}.txt").write_text(" ".join(text), encoding="utf-8")
    line = work / "line.txt"
    jobs = {
        "files of 30 words": [work / "tiny"],
        "one repeated word": [work / "same.txt", "--lang", "en"],
        "no repeated word": [work / "distinct.txt", "--lang", "en"],
        "--min-freq 1": [line, "--min-freq", 1],
        "-n 2-8": [line, "-n", "2-8"],
    }
    report("shapes", {name: ["extract", *arguments] for name, arguments in jobs.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--term", required=True)
    parser.add_argument("--words", default="1000,50000,3000000")
    parser.add_argument("--shapes", action="store_true")
    options = parser.parse_args()
    sizes, words = sorted(map(int, options.words.split(","))), []
    for path in sorted(options.folder.rglob("*.txt")):
        if len(words) < sizes[-1]:
            words += path.read_text(encoding="utf-8").split(" ")
    report("start", {"--help": ["--help"]})
    with tempfile.TemporaryDirectory() as work:
        for size in sizes:
            by_size(words[:size], options.term, Path(work))
        if options.shapes:
            by_shape(words[: sizes[-1]], Path(work))


if __name__ == "__main__":
    main()
