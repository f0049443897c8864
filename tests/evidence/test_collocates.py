import random
import re
from collections import Counter
from itertools import product
from math import log2
from unittest.mock import patch

import pytest
from brute import FORMS, World, worlds
from hypothesis import given, settings
from hypothesis import strategies as st

import kolokat
from kolokat.corpus import building

COUNTS = ["f(a)", "f(b)", "N"]
windows = st.tuples(st.integers(0, 4), st.integers(0, 4)).filter(any)
lexicons = st.fixed_dictionaries(
    {form: st.tuples(st.sampled_from(["aa", "bb", "cc", "dd"]), st.sampled_from("NNAV")) for form in FORMS}
)


def check(world, node, window, shard_bytes, item, pairs, **options):
    """`pairs` says whether the words from a collocate to the node, or from the node to it, count."""
    nearby, others = Counter(), Counter()
    for segment in ([word.lower() for word in words] for document in world.documents for words in document):
        items, n = list(map(item, segment)), len(node)
        starts = [at for at in range(len(segment)) if items[at : at + n] == list(map(item, node))]
        inside = {at for start in starts for at in range(start, start + n)}
        for at in set(range(len(segment))) - inside:
            others[items[at]] += 1
            following = [segment[at : start + 1] for start in starts if 0 < start - at <= window[0]][:1]
            preceding = [segment[start + n - 1 : at + 1] for start in starts if 0 < at - start - n + 1 <= window[1]][
                -1:
            ]
            nearby[items[at]] += any(map(pairs, following + preceding))
    with patch.object(building, "SHARD_BYTES", shard_bytes):
        corpus = world.read()
    measures = ["log-dice", *COUNTS]
    table = corpus.collocates(
        " ".join(node), window=window, min_freq=1, keep_stop_words=True, measure=measures, **options
    )
    expected = [(word, count, nearby.total(), others[word], others.total()) for word, count in (+nearby).items()]
    assert sorted((word.lower(), *rest) for word, *rest in table["collocate", "freq", *COUNTS].rows()) == sorted(
        expected
    )
    text = " ".join("; ".join(map(" ".join, document)) for document in world.documents).lower()
    for row in table.to_dicts():
        assert row["log-dice"] == pytest.approx(14 + log2(2 * row["freq"] / (row["f(a)"] + row["f(b)"])))
        words = row["phrase"].lower().split()
        assert " ".join(words) in text
        assert len(words) == len(node) + abs(row["position"])
        assert item(words[0 if row["position"] < 0 else -1]) == row["collocate"].lower()


@settings(max_examples=30)
@given(worlds, st.lists(st.sampled_from(FORMS[:2]), min_size=1, max_size=2), windows, st.integers(1, 60))
def test_windows_of_forms(world, node, window, shard_bytes):
    check(world, node, window, shard_bytes, str, bool, match="form")


@settings(max_examples=30)
@given(worlds, lexicons, st.sampled_from(FORMS), windows)
def test_windows_of_lemmas(world, lexicon, node, window):
    world = World(world.documents, {form: {reading} for form, reading in lexicon.items()}, None)
    check(world, [node], window, 20, lambda form: lexicon[form][0], bool)


@settings(max_examples=30)
@given(worlds, lexicons, st.sampled_from(FORMS[:3]), windows, st.sampled_from(["V N", "N N", "A+ N", ". V .", ". .+"]))
def test_patterns(world, lexicon, node, window, pattern):
    def passes(words):
        tags = "".join(lexicon[word][1] for word in words)
        bare = tags[0] + tags[1:-1].replace("A", "") + tags[-1]
        return any(re.fullmatch(pattern.replace(" ", ""), each) for each in (tags, bare))

    world = World(world.documents, {form: {reading} for form, reading in lexicon.items()}, None)
    check(world, [node], window, 20, lambda form: lexicon[form][0], passes, pattern=pattern)


@pytest.mark.parametrize("window", [1, 5, (0, 8)])
def test_independent_words_score_nothing_in_any_window(window):
    chance, words = random.Random(0), ["".join(letters) for letters in product("abc", "xyz")]
    text = ". ".join(" ".join(chance.choices(words, k=chance.randint(1, 12))) for _ in range(20_000))
    table = kolokat.read(texts=text, lang="none").collocates("ax", window=window, measure="pmi")
    assert len(table) == 8
    assert table["pmi"].abs().max() < 0.1


@pytest.fixture(scope="module")
def english():
    text = "She made a very hard decision. They make decisions. He made the decision. A hard decision was taken. "
    return kolokat.read(texts=text * 2 + "They spoke of final decisions. Final decisions hurt.", lang="en")


def test_groups_without_stop_words(english):
    table = english.collocates("Decisions")
    assert table.columns == ["collocate", "pattern", "freq", "position", "phrase", "log-dice"]
    assert table.drop("log-dice").rows()[:3] == [
        ("make", "V N", 6, -1, "make decisions"),
        ("hard", "A N", 4, -1, "hard decision"),
        ("final", "A N", 2, -1, "final decisions"),
    ]
    assert not {"a", "the", "be", "they"} & set(table["collocate"])
    assert "a" in english.collocates("decision", keep_stop_words=True)["collocate"]
    assert english.collocates("decision", grouped=False)["log-dice"].is_sorted(descending=True)
    assert english.collocates("decision", top=2)["collocate"].to_list() == ["make", "hard"]


def test_a_verb_reaches_its_noun_over_modifiers(english):
    table = english.collocates("decision", pattern=["V N", "A N"], min_freq=1)
    assert table["collocate", "pattern", "freq"].rows() == [("make", "V N", 6), ("hard", "A N", 4), ("final", "A N", 2)]
    assert english.collocates("made", pattern="V N")["collocate", "freq"].rows() == [("decision", 6)]
    assert english.collocates("hard decision", pattern="V N")["collocate", "freq"].rows() == [("make", 2)]


def test_croatian():
    corpus = kolokat.read(texts="Sud je donio konačnu odluku. Vlada donosi odluke. Donijeli su odluku.", lang="hr")
    assert corpus.collocates("odluka", pattern="V Na")["collocate", "freq"].rows() == [("donijeti", 2)]


def test_an_adjective_does_not_reach_over_a_determiner():
    corpus = kolokat.read(texts="How good the tea is. Strong black tea. " * 2, lang="en")
    assert sorted(corpus.collocates("tea", pattern="A N")["collocate"]) == ["black", "strong"]


def test_formulas(english):
    table = english.collocates("decision", measure=['1 if tag(b, "V") else 0', "T", "log-likelihood"], min_freq=3)
    assert dict(table[:, [0, 5]].rows()) == {"make": 1, "hard": 0}
    assert table.null_count().sum_horizontal().item() == 0


@pytest.mark.parametrize(
    ("word", "options"), [("zebra", {}), ("decision", {"min_freq": 99}), ("hurt", {"pattern": "A R"})]
)
def test_nothing_found(english, word, options, caplog):
    assert english.collocates(word, **options).schema == english.collocates("decision").schema
    assert caplog.text.count("no rows") == 1


@pytest.mark.parametrize(
    "options",
    [{"window": size} for size in (0, 26, (-1, 2), (1, 2, 3), "4", 1.5)]
    + [
        {"pattern": "V"},
        {"pattern": "V Q"},
        {"match": "overlap"},
        {"measure": "c-value"},
        {"min_freq": 0},
        {"top": -1},
    ],
)
def test_wrong_calls(english, options):
    with pytest.raises(kolokat.UsageError):
        english.collocates("decision", **options)


def test_a_verb_is_no_noun_of_the_same_spelling():
    text = "Sud mora donijeti odluku. Vlada mora donijeti zakon. Plove do Crnog mora. Idu iz Crnog mora."
    corpus = kolokat.read(texts=text, lang="hr")
    assert "more" not in corpus.collocates("donijeti", pattern="Na V", min_freq=1)["collocate"]
    assert corpus.collocates("more", min_freq=1, window=1)["collocate", "freq"].rows() == [("crn", 2)]
    assert corpus.collocates("crn")["collocate", "freq"].rows() == [("more", 2)]


def test_a_neighbour_has_the_count_of_its_row():
    text = "Sjede u Hrvatskom saboru. Hrvatski sabor zasjeda. To je odluka Hrvatskog sabora. Reče Hrvatskom saboru."
    corpus = kolokat.read(texts=text, lang="hr")
    assert corpus.extract().select("term", "freq").rows() == [("Hrvatski sabor", 4)]
    for options in ({"window": (1, 0)}, {"pattern": "A N"}):
        assert corpus.collocates("sabor", min_freq=1, **options)["collocate", "freq"].rows() == [("hrvatski", 4)]
