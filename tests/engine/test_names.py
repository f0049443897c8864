"""Noun phrases that only their capitals give away."""

import pytest

import kolokat

FILLER = {
    "en": "It will rain, and it may snow. The sun is a star. I know the formula. " * 3,
    "hr": "Sad je milo i novi dan, ali sad nije. Formula je nova, formula nije. " * 3,
    "nl": "Dat is van de man. " * 3,
}


def read(text, lang):
    return kolokat.read(texts=[text + " " + FILLER[lang]], lang=lang)


def rows(corpus, **options):
    return dict(corpus.extract(measure="freq", columns="term,freq", **options).rows())


@pytest.mark.parametrize(
    ("lang", "name"),
    [
        *(("en", name) for name in ("Will Smith", "Theresa May", "The Hague", "Apollo 11", "vitamin A")),
        *(("en", name) for name in ("MHC class I molecules", "type 2 diabetes", "interleukin 2")),
        *(("hr", name) for name in ("Novi Sad", "Milo Đukanović", "Formula 1")),
        ("nl", "Van Rijn"),
    ],
)
@pytest.mark.parametrize("match", ["lemma", "form", "overlap"])
def test_is_a_row_in_all_its_spellings(lang, name, match):
    corpus = read(f"x, {name}, x, {name}, x, {name}. {name[0].upper()}{name[1:]}.", lang)
    assert rows(corpus, match=match)[name] == len(corpus.concordance(name, match=match)) == 4


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "And Smith may, or will Smith? "),
        ("en", "Will Smith come? Ask Smith. "),
        ("en", "See Figure 1, March 3, Smith 1998. "),
        ("en", "That is the thing I, a dog a day. "),
        ("hr", "Vidi Članak 5, a sad Marko. "),
    ],
)
def test_is_no_row_without_the_capitals_or_as_a_reference(lang, text):
    assert rows(read(text * 3, lang)).keys() <= rows(read("", lang)).keys() | {"dog a day"}


def test_a_users_pattern_is_all_that_passes():
    assert rows(read("x, Will Smith, " * 3, "en"), pattern="A N") == {}


def test_a_row_of_named_and_ordinary_variants_has_a_line_for_each_occurrence():
    corpus = read("x, Novi Sad, x, Novi Sad, x, u Novom Sadu.", "hr")
    assert rows(corpus)["Novi Sad"] == len(corpus.concordance("Novi Sad")) == 3


def test_the_floor_moves_no_variant_to_another_row():
    corpus = read("x, Reform Parliament, x, Reformed Parliament, x, Parliament. We want reform, reformed men.", "en")
    assert rows(corpus) == {term: freq for term, freq in rows(corpus, min_freq=1).items() if freq > 1}
