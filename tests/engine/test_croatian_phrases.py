"""What the Croatian noun-phrase filter passes."""

import pytest

import kolokat

PASS = """Drugi svjetski rat; treća osoba; rad na crno; crkva sv. Marka; ugovor o radu
; društvo s ograničenom odgovornošću
; 20. stoljeće; pristup informacijama; Goran Marić; Carla del Ponte; vitamin C; Sin Božji; Privredna banka Zagreb
; dan stupanja na snagu; Benedikt XVI.; tiho more; George W. Bush; Vladimir Putin; Goran Karan; Dijana Pavlov
; Republika Srpska; Zračna luka Zagreb"""
FAIL = """sam dobro; godina bit; imam pravo; ministar vanjskih; javna ugovor; ugovor o radom; o radu; 1. siječnja
; stavka 1. ovoga članka; 5. stavka; osoba iz stavka; skladu s odredbama; dana od dana; kazna u iznosu; oko vrata
; otvori vrata; Srbije Boris Tadić; utorak u Sofiji; L. M."""


def phrases(text):
    return [phrase.strip() for phrase in text.split(";")]


@pytest.fixture(scope="module")
def passing():
    corpus = kolokat.read(texts=["x, " + ", ".join(phrases(PASS) + phrases(FAIL)) + ", x"], lang="hr")
    return set(corpus.extract(measure="freq", min_freq=1, keep_nested=True)["variants"].explode())


@pytest.mark.parametrize("phrase", phrases(PASS))
def test_passes(passing, phrase):
    assert phrase in passing


@pytest.mark.parametrize("phrase", phrases(FAIL))
def test_fails(passing, phrase):
    assert phrase not in passing


def terms(text):
    return sorted(kolokat.read(texts=[text], lang="hr").extract(measure="freq")["term"])


def test_degrees_stay_apart():
    assert terms("viša škola, visoka škola, " * 2) == ["visoka škola", "viša škola"]


def test_a_long_name_leaves_no_fragments():
    assert terms("Ministarstvo vanjskih i europskih poslova. " * 5) == ["ministarstvo vanjskih i europskih poslova"]
