"""Annotate a text with a spaCy pipeline, as the examples on which fit.py fits a context model.

usage: teach.py PIPELINE TEXT OUTPUT.parquet

TEXT has a paragraph a line. OUTPUT has a row a token: `paragraph`, `word`, `space` (whether one follows), `lemma`,
`upos`, `xpos`, `feats`, `head` (its row minus this one's) and `relation`.
"""

import sys
from pathlib import Path

import polars as pl
import spacy

COLUMNS = ("paragraph", "word", "space", "lemma", "upos", "xpos", "feats", "head", "relation")


def annotate(pipeline: str, paragraphs: list[str]) -> pl.DataFrame:
    docs = spacy.load(pipeline, exclude=["ner", "senter"]).pipe(paragraphs, batch_size=64)
    rows = [
        (at, t.text, bool(t.whitespace_), t.lemma_, t.pos_, t.tag_, str(t.morph), t.head.i - t.i, t.dep_)
        for at, doc in enumerate(docs)
        for t in doc
    ]
    return pl.DataFrame(rows, schema=COLUMNS, orient="row")


if __name__ == "__main__":
    pipeline, text, output = sys.argv[1:]
    lines = (" ".join(line.split()) for line in Path(text).read_text(encoding="utf-8").split("\n"))
    annotate(pipeline, [line for line in lines if line]).write_parquet(output)
