"""How fast files become documents.

    python benchmarks/readers.py FOLDER CORPUS.conllu [DOCUMENT...]

FOLDER holds plain text. The CoNLL-U file is repeated to two million tokens, and also written as vertical text.
The other documents (PDF, DOCX and so on) are copied until they take some seconds, and read on one core and on all.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import kolokat
from kolokat.readers.account import FileRecord
from kolokat.readers.document import Text
from kolokat.readers.inputs import find, read
from kolokat.readers.options import Options

TOKENS = 2_000_000
SENTENCES_A_FILE = 40
TINY_FILES = 100_000


def documents(path, workers=None, **options):
    items = read(find(path), Options(skip_unreadable=True, **options), workers=workers)
    return (item for item in items if not isinstance(item, FileRecord))


def timed(label, path, *, runs=3, **options):
    """Print the best of `runs`, and return its seconds."""
    times = []
    for _ in range(runs):
        start, cpu = time.perf_counter(), time.process_time()
        size = tokens = 0
        for document in documents(path, **options):
            if isinstance(document, Text):
                size += len(document.utf8)
            else:
                tokens += len(document.table)
        times.append((time.perf_counter() - start, time.process_time() - cpu))
    seconds, cpu = min(times)
    rate = f"{tokens / seconds / 1e6:.2f}M tokens/s" if tokens > size else f"{size / seconds / 1e6:.1f} MB of text/s"
    print(f"{label:<32}{seconds:6.2f} s  ({cpu:.2f} s of this process's CPU)  {rate}")
    return seconds


def tokens_in(path):
    return sum(len(piece.table) for piece in documents(path))


def to_corpus(path):
    start = time.perf_counter()
    kolokat.read(path, lang="none")
    seconds = time.perf_counter() - start
    print(f"{'  and on to a corpus':<32}{seconds:6.2f} s  {tokens_in(path) / seconds / 1e6:.2f}M tokens/s")


def as_vertical(conllu):
    sentences = ([line.split("\t") for line in block.splitlines()] for block in conllu.split("\n\n"))
    rows = ("".join(f"{r[1]}\t{r[2]}\t{r[4]}\n" for r in sentence if r[0].isdigit()) for sentence in sentences)
    return "<doc>\n" + "".join(f"<s>\n{sentence}</s>\n" for sentence in rows) + "</doc>\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("conllu", type=Path)
    parser.add_argument("documents", type=Path, nargs="*")
    arguments = parser.parse_args()

    timed("plain text, encoding named", arguments.folder, encoding="utf-8")
    timed("plain text, encoding detected", arguments.folder)
    with tempfile.TemporaryDirectory() as scratch:
        tiny, slow = Path(scratch, "tiny"), Path(scratch, "slow")
        with Path(scratch, "one.txt").open("wb") as one:
            one.writelines(document.utf8 for document in documents(arguments.folder))
        timed("plain text, as one file", one.name)
        tiny.mkdir()
        for number in range(TINY_FILES):
            (tiny / f"{number}.txt").write_bytes("Café noir, s'il vous plaît.".encode())
        timed(f"{TINY_FILES:,} tiny files", tiny, runs=1)

        conllu = arguments.conllu.read_text(encoding="utf-8")
        copies = TOKENS // tokens_in(arguments.conllu) + 1
        for name, text in (("corpus.conllu", conllu), ("corpus.vert", as_vertical(conllu))):
            Path(scratch, name).write_text(text * copies, encoding="utf-8")
            timed(name, Path(scratch, name))
            to_corpus(Path(scratch, name))
        for suffix, convert in ((".conllu", str), (".vert", as_vertical)):
            split = Path(scratch, suffix[1:])
            split.mkdir()
            sentences = conllu.strip().split("\n\n") * copies
            for start in range(0, len(sentences), SENTENCES_A_FILE):
                text = convert("\n\n".join(sentences[start : start + SENTENCES_A_FILE]) + "\n\n")
                (split / f"{start}{suffix}").write_text(text, encoding="utf-8")
            timed(f"{len(sentences) // SENTENCES_A_FILE:,} small {suffix} files", split)

        if arguments.documents:
            slow.mkdir()
            for copy in range(int(8 / timed("the documents, once", arguments.documents, workers=1)) + 1):
                for number, document in enumerate(arguments.documents):
                    shutil.copyfile(document, slow / f"{copy}-{number}{document.suffix}")
            one = timed("their copies, one core", slow, runs=1, workers=1)
            print(f"all cores are {one / timed('their copies, all cores', slow, runs=1):.2f} times as fast")


if __name__ == "__main__":
    main()
