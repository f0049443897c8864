"""Estimate how typical of the corpus each word is, from its own count and from those of similar words.

Most terms are too rare for their own count to say much. Every array is indexed by form.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from kolokat.corpus import general_language
from kolokat.corpus.word_contexts import hashed
from kolokat.corpus.word_table import WordTable
from kolokat.runtime.arrays import Ints, Values, argmax_by, expand_ranges
from kolokat.runtime.caching import cached

# In a short text every word would look key, so a corpus counts as this many words longer.
PADDING = 20_000
# A character n-gram's length, and the bits of its hash.
_N, _BITS = 5, 20
_WORDS_AT_ONCE = 50_000
# On the Zipf scale: general words below this add little to the counts of character n-grams.
_COMMON = 3.0
# A cluster's weight falls by e for each 1/8 by which its cosine is below 1. Centres have the length 127.
_SHARPNESS, _UNIT = 8, 127**2
# A word counts as key from this keyness.
_KEY = 0.7
# The share of very key words is about 0.1 in news and novels, and 0.3 or more in specialist text.
_VERY_KEY, _SPECIALIST = 1.3, (0.2, 0.35)


@cached
def keyness(words: WordTable) -> Values:
    """How many powers of ten more common the lemma is here than in general language."""
    return np.log10(words.lemma_count) + 9 - np.log10(words.vocabulary.total + PADDING) - words.general.zipf


@cached
def specialisation(words: WordTable) -> float:
    """From 0 for general text to 1 for specialist text, by the share of its nouns and adjectives that are very key."""
    nominal = words.share("noun") + words.share("adjective") + words.share("unknown") > 0.5
    counts = words.count * (nominal & (words.capital_share < 0.5))
    return float(np.interp(counts[keyness(words) > _VERY_KEY].sum() / max(counts.sum(), 1), _SPECIALIST, (0, 1)))


def _general(words: WordTable, least: float = 0) -> tuple[pl.DataFrame, Values]:
    """The general word list, and the count that each of its words would have in a corpus of this size."""
    table = general_language.word_list(words.vocabulary.profile.code).filter(pl.col("zipf") >= least * 10)
    return table, 10 ** (table["zipf"].to_numpy() / 10 - 9) * (words.vocabulary.total + PADDING / 4)


@cached
def letter_keyness(words: WordTable) -> dict[str, Values]:
    """Compare each word's character 5-grams with general language. This finds word families and parts of compounds.

    Keys are `tokens`, `types` or `general`, a hyphen, and `mean`, `most` or `ending`.
    """
    general, expected = _general(words, _COMMON)
    tokens, types = _ngram_sums(words.folded, words.count, np.ones(len(words.count)))
    usual_tokens, usual_types, listed = _ngram_sums(
        general["word"], expected, -np.expm1(-expected), np.ones(len(expected))
    )
    found: dict[str, list[Values]] = {}
    for _, hashes, counts in _ngrams(words.folded):
        starts = np.cumsum(counts) - counts
        for name, values in {
            "tokens": np.log((tokens.take(hashes) + 0.5) / (usual_tokens.take(hashes) + 0.5)),
            "types": np.log((types.take(hashes) - 0.5) / (usual_types.take(hashes) + 0.5)),
            "general": -np.log1p(listed.take(hashes)),
        }.items():
            found.setdefault(f"{name}-mean", []).append(np.add.reduceat(values, starts) / counts.astype(np.float32))
            found.setdefault(f"{name}-most", []).append(np.maximum.reduceat(values, starts))
            found.setdefault(f"{name}-ending", []).append(values.take(starts + counts - 1))
    return {name: np.concatenate(parts, dtype=np.float16) for name, parts in found.items()}


def _ngram_sums(words: pl.Series, *weights: Values) -> Values:
    """For each of the `weights` and each hash, the sum over the words that have such an n-gram."""
    sums = np.zeros((len(weights), 1 << _BITS), np.float32)
    for start, hashes, counts in _ngrams(words):
        for total, each in zip(sums, weights, strict=True):
            np.add.at(total, hashes, each[start : start + len(counts)].astype(np.float32).repeat(counts))
    return sums


def _ngrams(words: pl.Series) -> Iterator[tuple[int, Ints, Ints]]:
    """For each block of words: the first one's index, the hashes of their character n-grams, and each one's number."""
    for start in range(0, len(words), _WORDS_AT_ONCE):
        marked = ("<" + words.slice(start, _WORDS_AT_ONCE).str.head(60) + ">").str.pad_end(_N)
        lengths = marked.str.len_chars().to_numpy().astype(np.int64)
        letters = np.frombuffer(marked.str.join().item().encode("utf-32-le"), np.uint32)
        codes = np.zeros(len(letters) - _N + 1, np.uint32)
        for at in range(_N):
            codes = codes * np.uint32(1_000_003) + letters[at : at + len(codes)]
        codes = codes.take(expand_ranges(np.cumsum(lengths) - lengths, lengths - _N + 1)[1])
        yield start, (hashed(codes.astype(np.uint64)) >> np.uint64(64 - _BITS)).astype(np.intp), lengths - _N + 1


@cached
def topic_keyness(words: WordTable) -> dict[str, Values]:
    """Compare each word with the corpus's key words by their clusters of word vectors. All is 0 without a cluster."""
    names = "known", "similarity", "contrast", "keyness", "weight", "density"
    centres = general_language.cluster_centres(words.vocabulary.profile.code)
    if not len(centres):
        return dict.fromkeys(names, np.broadcast_to(0.0, len(words.count)))
    # One form stands for each lemma, so that a lemma's own share is easy to leave out.
    order = np.argsort(words.first_lemma, kind="stable")
    best = order.take(argmax_by(words.first_lemma.take(order), (words.count * (words.general.cluster >= 0))[order]))
    known = words.general.cluster.take(best) >= 0
    cluster, key = np.maximum(words.general.cluster.take(best), 0), keyness(words).take(best)
    plain = known & (words.is_content & (words.capital_share < 0.5) & (words.letters > 2)).take(best)
    weight = np.maximum(key - _KEY, 0) * np.log1p(words.lemma_count.take(best)) * plain
    general, expected = _general(words)
    listed = general["cluster"].fill_null(len(centres)).to_numpy()
    usual = np.bincount(listed, -np.expm1(-expected), len(centres) + 1)[:-1]

    # Products of whole numbers are exact, and einsum uses no threads, so no result depends on the machine's BLAS.
    kernel = np.exp((centres @ centres.T / _UNIT - 1) * _SHARPNESS)

    def smoothed(by_cluster: Values) -> Values:
        return np.einsum("ij,j->i", kernel, by_cluster.astype(np.float32)).take(cluster)

    def of_others(values: Values) -> Values:
        own = values * kernel.diagonal().take(cluster)
        return np.maximum(smoothed(np.bincount(cluster, values, len(centres))) - own, 0)

    def mean(by_cluster: Values) -> Values:
        return np.einsum("i,ij->j", by_cluster / (by_cluster.sum() + 1e-9), centres)

    def cosine(vector: Values) -> Values:
        return np.einsum("ij,j->i", centres, vector / (np.linalg.norm(vector) * 127 + 1e-9)).take(cluster)

    topic = mean(np.bincount(cluster, weight, len(centres)))
    values = (
        known,
        cosine(topic),
        cosine(topic - mean(usual)),
        (of_others((np.clip(key, -1, 3) + 1) * plain) + 0.15) / (of_others(plain * 1.0) + 0.1),
        np.log(1000 * of_others(weight) / (weight.sum() + 100) + 0.01),
        np.log((of_others(known * 1.0) + 0.05) / (smoothed(usual) + 0.05)),
    )
    lemmas = np.searchsorted(words.first_lemma.take(best), words.first_lemma)
    return {name: (each * known).astype(np.float16).take(lemmas) for name, each in zip(names, values, strict=True)}
