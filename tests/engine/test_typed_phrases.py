"""Phrases that a user types, and the reasons given where they have no figures."""

import pytest

import kolokat


@pytest.mark.parametrize("others", [[], [["New", "York"]] * 2])
def test_tokens_with_spaces_are_found(others):
    tokens = [["New York", "city"], ["big", "Rio de Janeiro", "New York", "tour"]]
    corpus = kolokat.read(tokens * 2 + others, lang="none")
    rows = corpus.extract(filter="none", keep_nested=True, n=2)["term", "n", "freq"]
    assert len(rows) == 4 + bool(others)
    for term, n, freq in rows.rows():
        assert corpus.score([term], filter="none")["n", "freq"].row(0) == (n, freq), term
        assert len(corpus.concordance(term, filter="none")) == freq, term


@pytest.mark.parametrize("term", ["astm/sei", "e.g. Skinner"])
def test_punctuation_is_named_as_the_cause(term, caplog):
    corpus = kolokat.read(["The astm/sei rule. Red wine, red wine. Green tea, green tea, e.g. Skinner."], lang="en")
    assert corpus.evaluate(["red wine", term], rounds=0).left_out["reason"].to_list() == ["punctuation"]
    assert corpus.score([term])["freq"][0] == len(corpus.concordance(term)) == 1
    for call, typed in ((corpus.score, ["rule, red"]), (corpus.concordance, "rule, red")):
        caplog.clear()
        call(typed)
        assert "punctuation" in caplog.text


def test_empty_scores_are_explained(caplog):
    corpus = kolokat.read(["Dry red wine, dry red wine."], lang="en")
    assert corpus.score([]).is_empty()
    assert "holds no phrases" in caplog.text
    corpus.extract(n=(1, 2), measure="pmi")
    assert "'pmi': not defined for n = 1," in caplog.text


def test_a_typed_name_is_found_whatever_is_typed_beside_it():
    corpus = kolokat.read(["Vidi, Damir Grubiša, i Damir Grubiša."], lang="hr")
    typed = ["Damiru Grubiši", "Damirom Grubišom", "Damira Grubiše", "Damira Grubišu"]
    together = corpus.score(typed)["freq"].to_list()
    assert together == [corpus.score([each])["freq"].item() for each in typed]
    assert together[1] == together[3] == 2


@pytest.mark.parametrize("match", ["lemma", "form", "overlap"])
def test_a_key_outlasts_new_documents_and_tells_homographs_apart(match):
    noun, verb = [("100%", "1/1", "NOUN"), ("a b", "!x", "NOUN")], [("100%", "other", "VERB"), ("a b", "!x", "NOUN")]
    options = {"match": match, "filter": "none", "min_freq": 1}
    before = kolokat.read([noun, noun, verb], lang="none").extract(measure="freq", columns="key,freq", **options)
    larger = kolokat.read([[("aa", "aa", "NOUN"), ("b", "b", "NOUN")], noun, noun, verb], lang="none")
    assert [len(larger.concordance(key=key, **options)) for key in before["key"]] == [2, 1]


def test_a_phrase_that_fails_the_filter_has_a_key_of_its_own():
    corpus = kolokat.read(["Banks rated it. The bank rate. A bank rate. Of the sea, of the sky."], lang="en")
    rows = corpus.score(["bank rate", "of the", "red herring"], columns="key,freq")
    assert rows["key"].to_list() == ["bank rate", "!of the", None]
    assert [len(corpus.concordance(key=key)) for key in rows["key"][:2]] == rows["freq"][:2].to_list()
    for key in ("", "rate bank", "red herring", "bank " * 50):
        with pytest.raises(kolokat.UsageError, match="no row has the key"):
            corpus.concordance(key=key)
