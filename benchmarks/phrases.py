"""Judge the default rows of a treebank's plain text by its trees.

usage: phrases.py LANG TREEBANK.conllu [EARLIER_SRC]

An occurrence is true if its words form one connected part of the tree, under a noun, and none is a verb; a participle
that modifies a noun is no verb. A row is true if half of its occurrences are.
EARLIER_SRC is the `src` folder of another version,
whose true rows count as lost where none of their variants passes the filter now.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import polars as pl

LONGEST, SHOWN = 4, 15
NOUNS = ("NOUN", "PROPN", "X")
MODIFIERS = ("amod", "compound")


def judged_ngrams(treebank: Path) -> tuple[str, dict[str, Counter[str]]]:
    """The treebank's text, and how often each n-gram is `true`, has a `verb`, or is `no phrase`."""
    texts, verdicts = [], defaultdict[str, Counter[str]](Counter)
    for block in treebank.read_text(encoding="utf-8").split("\n\n"):
        lines = block.splitlines()
        texts += [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
        words = [fields for fields in (line.split("\t") for line in lines) if fields[0].isdigit()]
        for start in range(len(words)):
            # A hyphenated or possessive word of ours is several of the treebank's.
            for stop in range(start + 2, min(start + 2 * LONGEST, len(words)) + 1):
                span = words[start:stop]
                text = "".join(word[1] + " " * ("SpaceAfter=No" not in word[9]) for word in span)
                text = text.lower().replace("’", "'").replace(" 's", "'s").strip()
                verb = any(word[3] in ("VERB", "AUX") and not word[7].startswith(MODIFIERS) for word in span)
                roots = [word[3] for word in span if word[3] != "PUNCT" and not start < int(word[6]) <= stop]
                phrase = len(roots) == 1 and roots[0] in NOUNS
                verdicts[text]["verb" if verb else "true" if phrase else "no phrase"] += 1
    return "\n\n".join(texts), verdicts


def judged_rows(options: list[str], text: Path, verdicts: dict[str, Counter[str]], source: str | None) -> pl.DataFrame:
    output, environment = text.with_suffix(".tsv"), os.environ | ({"PYTHONPATH": source} if source else {})
    command = [sys.executable, "-m", "kolokat", "extract", str(text), *options, "-o", str(output)]
    subprocess.run(command, env=environment, check=True)
    rows = pl.read_csv(output, separator="\t").select("term", pl.col("variants").str.to_lowercase().str.split("|"))
    output.unlink()
    sums = [sum((verdicts[variant] for variant in variants), Counter[str]()) for variants in rows["variants"]]
    names = [each and ("true" if 2 * each["true"] >= each.total() else max(("verb", "no phrase"), key=each.__getitem__))
             for each in sums]  # fmt: skip
    return rows.with_columns(verdict=pl.Series([name or None for name in names], dtype=pl.String)).drop_nulls()


def report(name: str, rows: pl.DataFrame) -> None:
    false = rows.filter(pl.col("verdict") != "true")
    print(f"{name}: {len(false)} of {len(rows)} rows are false, {len(false) / len(rows):.1%}")
    for (verdict,), part in false.sort("verdict").group_by("verdict", maintain_order=True):
        print(f"  {verdict} ({len(part)}): {', '.join(part['term'][:SHOWN])}")


def report_lost(before: pl.DataFrame, now: pl.DataFrame) -> None:
    true, listed = before.filter(verdict="true"), now["variants"].explode().implode()
    lost = true.filter(~pl.col("variants").list.eval(pl.element().is_in(listed)).list.any())
    print(f"lost: {len(lost)} of {len(true)} true rows, {len(lost) / len(true):.1%}: {', '.join(lost['term'][:SHOWN])}")


def main(lang: str, treebank: str, earlier: str | None = None) -> None:
    text, verdicts = judged_ngrams(Path(treebank))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "text.txt"
        path.write_text(text, encoding="utf-8")
        for least in (2, 1):
            print(f"--min-freq {least}")
            options = ["--lang", lang, "-n", f"2-{LONGEST}", "--min-freq", str(least)]
            report("now", judged_rows(options, path, verdicts, None))
            if earlier:
                report("earlier", before := judged_rows(options, path, verdicts, earlier))
                # A row that a longer one now hides is not lost.
                report_lost(before, judged_rows([*options, "--keep-nested"], path, verdicts, None))


if __name__ == "__main__":
    main(*sys.argv[1:])
