import codecs

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

import kolokat
from kolokat.errors import UsageError
from kolokat.language.readings import KINDS, READING, TAGS
from kolokat.language.registry import languages, profile
from kolokat.patterns.parser import compile_patterns


def test_every_simplemma_language_is_served():
    assert set(languages()) == SUPPORTED_LANGUAGES - {"hbs"} | {"hr", "sr", "bs"}


@pytest.mark.parametrize(
    ("typed", "code"),
    [("EN", "en"), ("en-GB", "en"), ("pt_BR", "pt"), (" English ", "en"), ("Slovenian", "sl"), ("None", "none")],
)
def test_names_of_a_language(typed, code):
    assert profile(typed).code == code


def test_an_unknown_language_names_the_nearest():
    with pytest.raises(UsageError, match=r"did you mean 'fr' \(French\)"):
        profile("frensh")


@pytest.mark.parametrize("code", languages())
def test_a_profile_is_complete(code):
    found = profile(code)
    assert compile_patterns(found.noun_phrase).last
    assert len(found.stop_words) >= 15
    assert all(word.endswith(".") for word in found.abbreviations | found.titles)
    assert all(word.endswith("'") and word in found.stop_words for word in found.elisions)
    assert all(codecs.lookup(page) for page in found.code_pages)
    words = pl.Series("word", sorted(found.stop_words))
    assert words.to_frame().select(found.fold(pl.col("word"))).to_series().equals(words)


@pytest.mark.parametrize(
    ("code", "content"),
    [("en", "system world"), ("fr", "droit état personne"), ("de", "recht zeit jahr"), ("sv", "rätt stor dag")],
)
def test_content_words_are_not_stop_words(code, content):
    assert profile(code).stop_words.isdisjoint(content.split())


@pytest.mark.parametrize(
    ("code", "spellings"),
    [("tr", "IŞIK ışık"), ("tr", "İZMİR izmir"), ("el", "ΟΔΟΣ οδός"), ("de", "STRASSE Straße"), ("ro", "ţară țară")],
)
def test_spellings_that_fold_together(code, spellings):
    words = pl.DataFrame({"word": spellings.split()})
    assert words.select(profile(code).fold(pl.col("word"))).n_unique() == 1


@pytest.mark.parametrize("code", ["none", "en", "fr", "lb", "sl", "lv"])
@given(st.lists(st.text("abeisSÉž-'.1", min_size=1, max_size=9) | st.sampled_from(["de", "The", "2.", "Paris"])))
def test_every_word_gets_readings_whose_weights_sum_to_one(code, words):
    found = profile(code).lexicon().analyse(pl.Series(words, dtype=pl.String))
    assert found.columns == ["word", *READING, "weight"]
    totals = dict(found.group_by("word").agg(pl.sum("weight")).iter_rows())
    assert totals == pytest.approx(dict.fromkeys(range(len(words)), 1), abs=1e-5)
    assert set(found["tag"]) <= set(TAGS)
    assert set(found["kind"].drop_nulls()) <= set(KINDS)
    assert all(found["lemma"])


@pytest.mark.parametrize(
    ("code", "text", "terms"),
    [
        ("en", "The rule of law. Salt and pepper. Such rules apply.", {"rule of law": 1, "salt and pepper": 1}),
        ("en", "He saw the old driver's. A driver's seat.", {"driver's seat": 1}),
        ("fr", "L'énergie éolienne augmente. Les énergies éoliennes.", {"énergie éolienne": 2}),
        ("fr", "Il mesure la vitesse du vent.", {"vitesse du vent": 1}),
        ("nl", "De kleine windturbine draait. Kleine windturbines.", {"kleine windturbine": 2}),
        ("de", "Er nutzt erneuerbare Energie. Mit erneuerbare Energie geht es.", {"erneuerbare energie": 2}),
        ("sl", "Državni zbor je odločil. To je državni zbor.", {"državni zbor": 2}),
    ],
)
def test_noun_phrases(code, text, terms):
    rows = kolokat.read(texts=[text], lang=code).extract(n=(2, 3), min_freq=1, measure="freq")
    found = dict(zip(rows["variants"].list.eval(pl.element().str.to_lowercase()).list.min(), rows["freq"], strict=True))
    assert found == terms


@pytest.mark.parametrize(
    ("lang", "rows", "others"),
    [
        ("fr", ["pirouette au pas", "mouvement en avant"], ["pas possible", "différents pays", "bien droit"]),
        ("nl", ["verzamelde galop"], ["paard nageeft", "verschillende landen", "aantal turbines"]),
    ],
)
def test_closed_classes_and_rare_verbs_open_and_close_no_row(lang, rows, others):
    corpus = kolokat.read(texts=[", ".join(rows + others)], lang=lang)
    assert set(corpus.extract(measure="freq", min_freq=1)["term"]) == set(rows)
