"""Croatian noun phrases and citation forms against a dictionary and a list of names.

usage: python benchmarks/citation.py DICTIONARY.txt NAMES_FOLDER CORPUS... [--show]

The dictionary has one multi-word noun a line. The names' folder holds texts/ and terms.txt, with lower-cased forms.
Each corpus is a folder of UTF-8 text files. --show prints the misses.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import polars as pl

import kolokat
from kolokat.api.corpus import Corpus

HIDDEN_ROWS = 200
_term, _variants = pl.col("term"), pl.col("variants")


def report(name: str, total: int, misses: list[str], show: bool) -> None:
    print(f"{name}: {1 - len(misses) / max(total, 1):.3f} of {total}")
    if show:
        print("   ", "; ".join(misses))


def texts_in(folder: Path) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted(folder.rglob("*.txt"))]


def listed(corpus: Corpus, **options: object) -> pl.DataFrame:
    rows = corpus.extract(measure="freq", **options)  # type: ignore[arg-type]
    return rows.with_columns(_variants.list.eval(pl.element().str.to_lowercase()), lower=_term.str.to_lowercase())


def recall(corpus: Corpus, entries: set[str]) -> tuple[int, list[str]]:
    """How many of the entries occur as they are, and those of them that fail the filter."""
    every, passing = (
        set(listed(corpus, min_freq=1, keep_nested=True, match="form", columns="term,variants", filter=name)["lower"])
        for name in ("none", "noun-phrase")
    )
    return len(entries & every), sorted(entries & every - passing)


def dictionary_forms(rows: pl.DataFrame, entries: set[str]) -> tuple[int, list[str]]:
    judged = [(term, found) for term, forms in rows["lower", "variants"].rows() if (found := entries & {term, *forms})]
    return len(judged), [term for term, found in judged if term not in found]


def generation(texts: list[str], rows: pl.DataFrame) -> tuple[int, list[str], list[str]]:
    """Cut the citation forms of frequent rows from the texts: the rows, and those that come back otherwise.

    The second list leaves out those that come back as another of the variants.
    """
    chosen = rows.filter(_variants.list.contains(pl.col("lower")), _variants.list.len() > 2).head(HIDDEN_ROWS)
    cut = re.compile(
        r"\b(" + "|".join(re.escape(term).replace(r"\ ", r"\s+") for term in chosen["lower"]) + r")\b", re.I
    )
    after = listed(kolokat.read(texts=[cut.sub(",", text) for text in texts], lang="hr"), min_freq=1, keep_nested=True)
    term_of = dict(after.explode("variants")["variants", "term"].rows())
    wrong, malformed = [], []
    for term, lower, forms in chosen["term", "lower", "variants"].rows():
        found = next((term_of[form] for form in forms if form in term_of), "")
        if found != term:
            wrong.append(f"{term} > {found}")
            if found.lower() not in (lower, *forms):
                malformed.append(wrong[-1])
    return len(chosen), wrong, malformed


def capitals(texts: list[str], rows: pl.DataFrame, names: set[str]) -> tuple[int, list[str]]:
    """The rows that are names, and those whose capitals are not the name's commonest in the texts."""
    text, judged, wrong = " ".join(" ".join(texts).split()), 0, []
    for term, forms in rows["term", "variants"].rows():
        if named := names.intersection(forms):
            spelt = re.findall(r"\b(?:" + "|".join(map(re.escape, named)) + r")\b", text, re.I)
            usual = Counter(tuple(word[0].isupper() for word in each.split()) for each in spelt)
            judged += 1
            if usual[tuple(word[0].isupper() for word in term.split())] < max(usual.values(), default=0):
                wrong.append(term)
    return judged, wrong


def found_again(corpus: Corpus, rows: pl.DataFrame) -> tuple[int, list[str]]:
    """The generated terms, and those for which `score` gives another row or none."""
    generated = rows.filter(~_variants.list.contains(pl.col("lower")))
    found = corpus.score(generated["term"], measure="freq", columns="term,freq,lemmas")
    return len(generated), generated["term"].filter(found["freq"] != generated["freq"]).to_list()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("names", type=Path)
    parser.add_argument("corpora", type=Path, nargs="*")
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    entries = set(args.dictionary.read_text(encoding="utf-8").lower().splitlines())
    names = set((args.names / "terms.txt").read_text(encoding="utf-8").splitlines())
    texts = texts_in(args.names / "texts")
    corpus = kolokat.read(texts=texts, lang="hr")
    report("names that pass the filter", *recall(corpus, names), args.show)
    report("names with their capitals", *capitals(texts, listed(corpus), names), args.show)
    for folder in args.corpora:
        texts = texts_in(folder)
        corpus = kolokat.read(texts=texts, lang="hr")
        rows = listed(corpus)
        print(f"{folder.name}: {len(rows)} rows")
        report("entries that pass the filter", *recall(corpus, entries), args.show)
        report("entries shown as in the dictionary", *dictionary_forms(rows, entries), args.show)
        total, wrong, malformed = generation(texts, rows)
        report("generated as before", total, wrong, args.show)
        report("generated as before, or as another attested variant", total, malformed, args.show)
        report("generated terms that find their row", *found_again(corpus, rows), args.show)
        report(
            "rows with a term of their own", len(rows), rows.filter(_term.is_duplicated())["term"].to_list(), args.show
        )


if __name__ == "__main__":
    main()
