"""Time learning and joining phrases against gensim's Phrases, from the same strings in memory to token lists.

pip install gensim
python benchmarks/joining.py FOLDER [--words 3000000] [--lang en]

gensim gets str.split, the quickest tokeniser there is, on paragraphs. Its one pass finds pairs, and
with connector words phrases such as "bank of america"; longer ones would need a second.
"""

import argparse
import time
from pathlib import Path

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

import kolokat
from kolokat.api.transformer import PhraseJoiner


def load(folder, limit):
    texts, words = [], 0
    for path in sorted(folder.rglob("*.txt")):
        texts.append(path.read_text(encoding="utf-8", errors="replace"))
        words += len(texts[-1].split())
        if limit and words >= limit:
            break
    return texts, words


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, time.perf_counter() - wall, time.process_time() - cpu


def with_gensim(texts):
    paragraphs = [paragraph.split() for text in texts for paragraph in text.split("\n\n")]
    model = Phrases(paragraphs, min_count=5, connector_words=ENGLISH_CONNECTOR_WORDS).freeze()
    return [model[paragraph] for paragraph in paragraphs]


def against_gensim(texts, lang):
    plain = {"match": "form", "filter": "none"}
    jobs = {
        "gensim Phrases": lambda: with_gensim(texts),
        "join_tokens": lambda: kolokat.read(texts=texts, lang=lang).join_tokens(min_freq=5),
        "join": lambda: kolokat.read(texts=texts, lang=lang).join(min_freq=5),
        "join_tokens, forms, no filter": lambda: kolokat.read(texts=texts, lang=lang).join_tokens(min_freq=5, **plain),
        "PhraseJoiner.fit_transform": lambda: PhraseJoiner(lang=lang, min_freq=5).fit_transform(texts),
    }
    print(f"{'':30} {'wall s':>7} {'CPU s':>7} {'x wall':>7} {'x CPU':>7} {'delimiters':>11}")
    peer = None
    for name, job in jobs.items():
        result, wall, cpu = timed(job)
        peer = peer or (wall, cpu)
        joins = sum("".join(document).count("_") for document in result) - sum(text.count("_") for text in texts)
        print(f"{name:30} {wall:7.2f} {cpu:7.2f} {peer[0] / wall:7.1f} {peer[1] / cpu:7.1f} {joins:11,}", flush=True)
        del result


def one_at_a_time(texts, lang):
    joiner = PhraseJoiner(lang=lang).fit(texts[:200])
    words = " ".join(texts[-20:]).split()[:10_000]
    lists = [words[start : start + 50] for start in range(0, len(words), 50)]
    for name, documents in (("a string", [" ".join(tokens) for tokens in lists]), ("a token list", lists)):
        wall = timed(lambda documents=documents: [joiner.transform([document]) for document in documents])[1]
        print(f"transform of {name} of 50 words: {1000 * wall / len(documents):.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--words", type=int, help="stop reading files at this many words")
    parser.add_argument("--lang", default="en")
    options = parser.parse_args()
    texts, words = load(options.folder, options.words)
    print(f"{words:,} words in {len(texts):,} documents")
    against_gensim(texts, options.lang)
    one_at_a_time(texts, options.lang)
