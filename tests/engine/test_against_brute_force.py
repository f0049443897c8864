from collections import Counter
from itertools import combinations, product
from math import log2
from unittest.mock import patch

import pytest
from brute import FORMS, matches, worlds
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from kolokat.corpus import building
from kolokat.counting import merging, ngrams
from kolokat.runtime import arrays


def key_of(row, match):
    return tuple(row["lemmas" if match == "lemma" else "term"].lower().split())


def expected_rows(world, corpus, match, lengths):
    """Only the way to break a tie between lemma sequences is the engine's to choose."""
    every = corpus.extract(n=lengths, match=match, min_freq=1, keep_nested=True, measure="freq", **world.filter)
    went = {tuple(text.lower().split()): key_of(row, match) for row in every.to_dicts() for text in row["variants"]}

    def choose(forms, best):
        assert went[forms] in best
        return went[forms]

    return {
        key: found for n in range(lengths[0], lengths[1] + 1) for key, found in world.rows(match, n, choose).items()
    }


@given(worlds, matches, st.integers(1, 4), st.integers(1, 60), st.integers(1, 3))
def test_rows(world, match, min_count, shard_bytes, workers):
    with (
        patch.object(building, "SHARD_BYTES", shard_bytes),
        patch.object(merging, "PARTITION_KEYS", 4),
        patch.object(ngrams, "BLOCK", 3),
    ):
        corpus = world.read(workers=workers)
        table = corpus.extract(n=(1, 4), match=match, min_freq=min_count, keep_nested=True, **world.filter)
    expected = {
        key: found for key, found in expected_rows(world, corpus, match, (1, 4)).items() if len(found) >= min_count
    }
    assert corpus.words == world.total
    assert sorted(key_of(row, match) for row in table.to_dicts()) == sorted(expected)
    for row in table.to_dicts():
        found = expected[key_of(row, match)]
        variants = Counter(" ".join(words) for _, words in found)
        assert row["freq"] == len(found)
        assert row["docs"] == len({document for document, _ in found})
        assert [variants[text.lower()] for text in row["variants"]] == sorted(variants.values(), reverse=True)
        assert len(set(row["variants"])) == len(variants)


@given(worlds, matches, st.integers(1, 3))
def test_pattern_column_is_a_reading_that_passes(world, match, min_count):
    for row in world.read().extract(match=match, min_freq=min_count, keep_nested=True, **world.filter).to_dicts():
        readings = list(zip(row["lemmas"].lower().split(), row["pattern"].split(), strict=True))
        lexicon = {str(position): {reading} for position, reading in enumerate(readings)}
        assert type(world)([], lexicon, world.pattern).passes(list(lexicon))
        for word, reading in zip(row["term"].lower().split(), readings, strict=True):
            # A verb is cited as its lemma.
            assert reading in world.readings(word) or (match, reading) == ("lemma", (word, "V"))


@given(worlds, matches, st.integers(1, 11))
def test_nested_fragments(world, match, min_count):
    world.documents += [world.documents[0][:1]] * 8
    corpus = world.read()
    rows = expected_rows(world, corpus, match, (2, 4))

    def hidden(key):
        own = {words for _, words in rows[key]}
        return any(
            10 * sum(words[start : start + len(key)] in own for _, words in found) >= 9 * len(rows[key])
            for host, found in rows.items()
            if len(host) > len(key)
            for start in range(len(host) - len(key) + 1)
        )

    table = corpus.extract(n=(2, 3), match=match, min_freq=min_count, **world.filter)
    expected = [key for key in rows if len(key) <= 3 and len(rows[key]) >= min_count and not hidden(key)]
    assert sorted(key_of(row, match) for row in table.to_dicts()) == sorted(expected)


@given(worlds, matches, st.integers(2, 5), st.integers(1, 2), st.integers(1, 60))
def test_counts_of_every_subset(world, match, n, min_count, shard_bytes):
    subsets = {
        f"f({''.join('abcde'[position] for position in subset)})": subset
        for size in range(1, n)
        for subset in combinations(range(n), size)
    }
    with patch.object(building, "SHARD_BYTES", shard_bytes):
        corpus = world.read()
    measures = ["pmi", "T", *subsets]
    table = corpus.extract(n=n, match=match, min_freq=min_count, keep_nested=True, measure=measures, **world.filter)
    for row in table.head(8).to_dicts():
        counts = {name: world.count(match, key_of(row, match), subset) for name, subset in subsets.items()}
        assert {name: row[name] for name in subsets} == counts
        assert row["T"] == len({words for _, words in world.places(n)})
        words = sum(log2(counts[f"f({letter})"] / world.total) for letter in "abcde"[:n])
        assert row["pmi"] == pytest.approx(log2(row["freq"] / world.total) - words, abs=1e-9)


@given(worlds, matches)
def test_c_value(world, match):
    corpus = world.read()
    rows = {key: found for key, found in expected_rows(world, corpus, match, (2, 4)).items() if len(found) >= 2}
    for row in corpus.extract(match=match, keep_nested=True, measure="c-value", **world.filter).to_dicts():
        n, own = row["n"], {words for _, words in rows[key_of(row, match)]}
        hosts = [
            len(found)
            for host, found in rows.items()
            if len(host) > n and any(words[at : at + n] in own for _, words in found for at in range(len(host)))
        ]
        assert row["c-value"] == pytest.approx(log2(n) * (row["freq"] - sum(hosts) / max(len(hosts), 1)))


@given(worlds, matches, st.integers(1, 40), st.integers(0, 12))
def test_order_shards_workers_and_key_width_change_nothing(world, match, shard_bytes, top):
    options = {"match": match, "min_freq": 1, "keep_nested": True, "measure": "pmi", **world.filter}
    expected = world.read(workers=1).extract(**options)
    world.documents.reverse()
    with patch.object(building, "SHARD_BYTES", shard_bytes), patch.object(arrays, "KEY_BITS", 8):
        corpus = world.read(workers=3)
        assert_frame_equal(corpus.extract(**options), expected, check_exact=True)
        assert_frame_equal(corpus.extract(top=top, **options), expected.head(top), check_exact=True)


@given(worlds, matches)
def test_listed_phrases_get_their_rows(world, match):
    corpus, options = world.read(), {"match": match, "measure": ["chi2", "c-value"], **world.filter}
    for measure in (["chi2"], ["chi2", "c-value"]):
        table = corpus.extract(keep_nested=True, **options | {"measure": measure})
        table = table if match == "overlap" else table.with_columns(term=table["variants"].list.last())
        assert_frame_equal(corpus.score(table["term"], **options | {"measure": measure}), table)


@given(worlds, st.sampled_from(["form", "overlap"]))
def test_listed_phrases_are_counted_whether_or_not_they_occur(world, match):
    keys = [*product(FORMS, repeat=2), *product(FORMS[:3], repeat=3)]
    table = world.read().score(map(" ".join, keys), match=match, measure=["f(a)", "f(ac)"], **world.filter)
    assert table["freq"].to_list() == [world.count(match, key, range(len(key))) for key in keys]
    assert table["f(a)"].to_list() == [world.count(match, key, [0]) for key in keys]
    assert table["f(ac)"].to_list() == [world.count(match, key, [0, 2]) if key[2:] else None for key in keys]


@given(worlds, worlds, matches)
def test_keyness(world, other, match):
    other.documents.append([["ka"]])
    other.lexicon = world.lexicon
    corpus = world.read(reference=other.read())
    for row in corpus.extract(match=match, min_freq=1, measure="keyness", **world.filter).head(8).to_dicts():
        there = other.count(match, key_of(row, match), range(row["n"])) * 1e6 / other.total
        assert row["keyness"] == pytest.approx((row["freq"] * 1e6 / world.total + 1) / (there + 1))
