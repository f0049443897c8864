"""Small inputs that tools of this kind get wrong."""

import math
import random
from unittest.mock import patch

import polars as pl
import pytest

import kolokat
from kolokat.corpus import building

EVERYTHING = {"match": "form", "filter": "none", "min_freq": 1, "keep_nested": True}
ANY_LENGTH = [name for name in kolokat.catalogue()["name"] if name.replace("-", "").isalpha() and name != "keyness"]


def rows(texts, lang="en", lexicon=None, **options):
    table = kolokat.read(texts=texts, lang=lang, lexicon=lexicon).extract(**EVERYTHING | options)
    found = {term.lower(): freq for term, freq in table["term", "freq"].rows()}
    assert len(found) == len(table)
    return found


@pytest.mark.parametrize(
    ("texts", "options", "expected"),
    [
        ("very very very", {}, {"very very": 2, "very very very": 1}),
        ([["max_pool", "layer"], ["max", "pool_layer"]], {}, {"max_pool layer": 1, "max pool_layer": 1}),
        (["cats sleep", "dogs bark"], {}, {"cats sleep": 1, "dogs bark": 1}),
        ("salt and pepper", {"filter": "noun-phrase"}, {"salt and pepper": 1}),
        ("café noir. cafe\u0301 noir.", {}, {"café noir": 2}),
        ("driver’s seat. driver's seat.", {}, {"driver's seat": 2}),
        ("soft hyphen. so\u00adft hy\u200bphen", {}, {"soft hyphen": 2}),
        ("SOLAR PANELS. Solar panels. solar panel.", {"match": "lemma"}, {"solar panel": 3}),
        ("Green tea helps. " * 70_000, {"n": 2}, {"green tea": 70_000, "tea helps": 70_000}),
        ("rule of law. " * 3 + "rule by law. " * 2, {"filter": "noun-phrase"}, {"rule of law": 3, "rule by law": 2}),
        (
            "central bank rate. " * 3 + "central bank. " * 2,
            {"keep_nested": False},
            {"central bank": 5, "central bank rate": 3},
        ),
        ("polymerase chain reaction. " * 2, {"keep_nested": False, "n": 2}, {}),
        ("civil rights. " * 9 + "civil right.", {"match": "lemma"}, {"civil rights": 10}),
        ("l'énergie éolienne", {"lang": "fr", "n": 3}, {"l'énergie éolienne": 1}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_rows(texts, options, expected):
    assert rows(texts, **options) == expected


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        ("form", {"oštra pila": 2, "oštre pile": 1, "oštrom piletu": 1}),
        ("overlap", {"oštra pila": 3, "oštre pile": 4, "oštrom piletu": 2}),
        ("lemma", {"oštra pila": 3, "oštrom piletu": 1}),
    ],
)
def test_the_three_ways_to_match(match, expected):
    readings = "oštra oštar An,oštre oštar Ag,oštrom oštar Ad,pila pila Nn,pila piti V,pile pila Ng,pile pile Nn"
    table = [reading.split() for reading in f"{readings},pile piliti V,piletu pile Nd".split(",")]
    lexicon = pl.DataFrame(table, schema=["form", "lemma", "tag"], orient="row")
    assert rows("oštra pila. oštra pila. oštre pile. oštrom piletu.", "hr", lexicon, match=match) == expected


@pytest.mark.parametrize("measure", ANY_LENGTH)
def test_the_floor_holds_under_every_measure(measure):
    assert rows("red wine. " * 3 + "blue moon", min_freq=3, measure=measure) == {"red wine": 3}


@pytest.mark.parametrize("text", ["very very very", "red car. red bus.", "a a a a a a a a a"])
@pytest.mark.parametrize("match", ["form", "overlap", "lemma"])
def test_every_measure_is_finite(text, match):
    table = kolokat.read(texts=text, lang="en").extract(**EVERYTHING | {"match": match}, n=(2, 8), measure=ANY_LENGTH)
    assert all(math.isfinite(score) for name in ANY_LENGTH for score in table[name])


def test_npmi_is_bounded_and_ignores_the_other_lengths():
    corpus = kolokat.read(texts="ice cream. ice cream. ice. cream. hot tea.", lang="en")
    pairs, every = (corpus.extract(**EVERYTHING, n=n, measure="npmi") for n in (2, (2, 4)))
    assert pairs.equals(every)
    assert pairs["npmi"].is_between(-1, 1).all()


def test_a_rare_phrase_is_summed_over_shards():
    filler = ". ".join(f"word{number} other{number}" for number in range(200))
    with patch.object(building, "SHARD_BYTES", 500):
        assert rows(f"red wine. {filler}. " * 5, min_freq=5)["red wine"] == 5


def test_terms_are_spelt_as_in_the_corpus_away_from_sentence_starts():
    text = "New York is new. We like New York. Solar panels pay. Solar panels rust. Buy solar panels. SOLAR PANELS"
    terms = kolokat.read(texts=text, lang="en").extract(**EVERYTHING | {"min_freq": 2})["term"]
    assert sorted(terms) == ["New York", "solar panels"]


def test_a_stop_list_keeps_words_off_the_edges():
    corpus = kolokat.read(texts="solar panel. solar panels. wind farm. wind farm.", lang="en", stop_words=["Panel"])
    assert corpus.extract()["term"].to_list() == ["wind farm"]


@pytest.mark.parametrize("n", [2, 3, 4])
def test_counts_and_pmi_agree_with_nltk(n):
    from nltk import collocations

    words = random.Random(n).choices([f"w{rank}" for rank in range(60)], [1 / (rank + 1) for rank in range(60)], k=4000)
    name = {2: "Bigram", 3: "Trigram", 4: "Quadgram"}[n]
    finder = getattr(collocations, f"{name}CollocationFinder").from_words(words)
    table = kolokat.read(texts=[words], lang="none").extract(**EVERYTHING, n=n, measure="pmi")
    assert {tuple(term.split()): freq for term, freq in table["term", "freq"].rows()} == finder.ngram_fd
    expected = dict(finder.score_ngrams(getattr(collocations, f"{name}AssocMeasures").pmi))
    assert {tuple(term.split()): pmi for term, pmi in table["term", "pmi"].rows()} == pytest.approx(expected)


def test_a_long_phrase_is_listed_in_place_of_the_rows_that_it_hides():
    name = "Ministarstvo poljoprivrede i vodnog gospodarstva Republike Hrvatske"
    corpus = kolokat.read(texts=f"To je {name}. " * 3, lang="hr")
    assert corpus.extract()["term", "freq"].rows() == [(name, 3)]
    assert corpus.score([name], measure="auto")["auto"].equals(corpus.extract()["auto"])
    assert corpus.extract(n=(2, 4))["n"].max() <= 4


def test_a_long_phrase_that_hides_nothing_is_not_listed():
    text = "aa bb cc dd ee. " * 2 + "aa bb cc dd. bb cc dd ee. " * 2
    assert rows(text, "none", keep_nested=False) == {"aa bb cc dd": 4, "bb cc dd ee": 4, "bb cc dd": 6}
