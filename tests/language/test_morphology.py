"""The languages that share the engine of stems and paradigms, beside Croatian."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kolokat
from kolokat.language.morphology.paradigms import Paradigms
from kolokat.language.readings import BROADER
from kolokat.language.registry import profile

# Each term, with the only forms that the text has.
TERMS = {
    "de": {
        "Europäische Union": ["Europäischen Union"],
        "chinesischer Minister": ["chinesische Minister", "chinesischen Ministers"],
        "neues Tabellendokument": ["neuen Tabellendokuments"],
        "erneuerbare Energien": ["erneuerbaren Energien"],
        "gesetzliche Kranken- und Pflegeversicherung": ["gesetzlichen Kranken- und Pflegeversicherung"],
        "großer Fluss": ["großem Fluss"],
        "grosse Strasse": ["grossen Strasse"],
        "öffentliches Amt für Statistik": ["öffentlichen Amtes für Statistik"],
    },
    "sl": {
        "upravni odbor": ["upravnega odbora"],
        "pogodba o zaposlitvi": ["pogodbo o zaposlitvi"],
        "človekove pravice": ["človekovih pravic"],
        "delovno mesto": ["delovnem mestu"],
    },
    "pl": {
        "Unia Europejska": ["Unii Europejskiej"],
        "minister spraw zagranicznych": ["ministrem spraw zagranicznych"],
        "polscy studenci": ["polskim studentom"],
        "nowe domy": ["nowym domom"],
        "dyrektor nowego teatru": ["dyrektora nowego teatru", "dyrektorem nowego teatru"],
        "Rada Europy": ["Radzie Europy", "Rady Europy"],
    },
    "cs": {
        "Česká republika": ["České republice"],
        "životní prostředí": ["životního prostředí"],
        "čeští studenti": ["českým studentům"],
        "nové zákony": ["novým zákonům"],
        "smlouva o dílo": ["smlouvou o dílo"],
    },
    "sk": {"Slovenská republika": ["Slovenskej republike"], "noví študenti": ["novým študentom", "nových študentov"]},
    "uk": {"операційна система": ["операційній системі"], "обліковий запис": ["облікового запису"]},
    "ru": {
        "Российская Федерация": ["Российской Федерации"],
        "министр иностранных дел": ["министром иностранных дел"],
        "твердое топливо": ["твёрдого топлива", "твердым топливом"],
        "управление персоналом": ["управлении персоналом"],
    },
}
DISAGREEING = {
    "de": "neues Regierung",
    "sl": "upravnega vlado",
    "pl": "nowej dom",
    "cs": "nového školou",
    "sk": "nového školou",
    "uk": "нового школою",
    "ru": "новой домом",
}


@pytest.mark.parametrize("lang", TERMS)
def test_terms_are_generated_and_find_their_rows(lang):
    phrases = [DISAGREEING[lang], *(form for forms in TERMS[lang].values() for form in forms)]
    corpus = kolokat.read(texts=["x, " + ", ".join(phrases)], lang=lang)
    rows = corpus.extract(measure="freq", min_freq=1, n=(2, 5), columns="term,freq,generated")
    assert set(rows.select("term", "freq", "generated").rows()) == {
        (term, len(forms), True) for term, forms in TERMS[lang].items()
    }
    assert corpus.score(list(TERMS[lang]), measure="freq")["freq"].sum() == len(phrases) - 1


def test_an_adjective_between_two_nouns_that_may_go_with_either_stays():
    corpus = kolokat.read(texts=["x, dyrektora nowego teatru"], lang="pl")
    assert corpus.extract(n=3, measure="freq", min_freq=1)["term"].to_list() == ["dyrektora nowego teatru"]


def test_tagged_input_gets_the_same_forms_whatever_its_lemmas(tmp_path):
    features = "Animacy=Inan|Case=Gen|Gender=Masc|Number=Plur"
    lines = f"1 używanych używać ADJ _ {features} 2 amod _ _\n2 samochodów samochód NOUN _ {features} 0 root _ _\n\n"
    (tmp_path / "a.conllu").write_text(lines.replace(" ", "\t"), encoding="utf-8")
    corpus = kolokat.read(tmp_path / "a.conllu", lang="pl")
    assert corpus.extract(measure="freq", min_freq=1)["term"].to_list() == ["używane samochody"]


@pytest.mark.parametrize("lang", TERMS)
def test_the_tables_have_only_the_declared_features(lang):
    endings, (cases, numbers, genders) = Paradigms(lang).endings, profile(lang).features
    assert set(endings["tag"].str.slice(1)) | set(endings["governs"]) <= {*cases, "", None}
    assert set(endings["number"]) <= {*numbers, None}
    assert set(endings["gender"]) <= {*genders, *map(BROADER.get, genders), None}


@pytest.mark.parametrize("lang", TERMS)
@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(st.text("aeinstßAŽяЁ-.1", min_size=1, max_size=14), max_size=12))
def test_every_word_has_readings_whose_weights_sum_to_one(lang, words):
    found = profile(lang).lexicon().analyse(pl.Series(words, dtype=pl.String))
    totals = found.group_by("word").agg(pl.sum("weight"))["weight"]
    assert totals.to_list() == pytest.approx([1] * len(words), abs=1e-3)
