"""A typed phrase is found as it stands in the text: with punctuation, or in a script without spaces."""

import re
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kolokat
from kolokat.corpus import building


def test_brackets_and_slashes_are_found_in_any_inflection():
    text = "Jedinica lokalne i područne (regionalne) samouprave. Za jedinice lokalne i područne ( regionalne )\n"
    text += "samouprave, ne jedinice lokalne i područne regionalne samouprave, vrijedi Direktiva 2006/126/EZ."
    corpus = kolokat.read(texts=[text, "Prema Direktivi 2006/126/EZ, „da i/ili ne“."], lang="hr")
    terms = [
        "jedinica lokalne i područne (regionalne) samouprave",
        "Direktiva 2006/126/EZ",
        'direktiva 2006/126/ez, "da',
    ]
    terms += ["da i/ili ne", "da i, ili ne"]
    assert corpus.score(terms)["freq", "docs"].rows() == [(2, 1), (2, 2), (1, 1), (1, 1), (0, 0)]
    assert [len(corpus.concordance(term)) for term in terms] == [2, 2, 1, 1, 0]
    assert corpus.concordance("samouprave. Za", examples=1)["example"][0].endswith("2006/126/EZ.")


def test_a_phrase_is_found_where_the_corpus_splits_its_word():
    for documents in (["Use the tcp/ip stack."], [["Use", "the", "TCP", "/", "IP", "stack"]]):
        assert len(kolokat.read(documents, lang="en").concordance("TCP/IP stack")) == 1


GAPS = [" ", ", ", " (", "; ", "\n\n"]
runs = st.lists(st.tuples(st.sampled_from(["red", "wine"]), st.sampled_from(GAPS)).map("".join), max_size=25)


@settings(max_examples=12)
@given(
    st.lists(runs.map("".join), min_size=1, max_size=3), st.sampled_from(["red, wine", "wine (red", "red; red wine"])
)
def test_every_place_is_found_across_shards(texts, term):
    with patch.object(building, "SHARD_BYTES", 12):
        corpus = kolokat.read(texts=texts, lang="none")
    starts = [(at, m.start()) for at, text in enumerate(texts) for m in re.finditer(f"(?={re.escape(term)})", text)]
    lines = corpus.concordance(term)["document", "start", "end", "match"].rows()
    assert lines == [(str(at), start, start + len(term), term) for at, start in starts]
    assert corpus.score([term], measure="pmi")["freq"][0] == len(starts)


@pytest.mark.parametrize(
    ("text", "word"), [("我喜欢机器学习。", "学习"), ("私は機械学習が好きです。", "学習"), ("ฉันชอบกินข้าวผัด", "ข้าว")]
)
def test_text_without_spaces_says_what_it_needs(text, word, caplog):
    corpus = kolokat.read(texts=text, lang="none")
    for look_up in (corpus.concordance, lambda word: corpus.score([word])):
        caplog.clear()
        look_up(word)
        assert "--tagger or tokenised input" in caplog.text


def test_tokenised_text_without_spaces_is_searched_as_it_is_written(caplog):
    corpus = kolokat.read([["我", "喜欢", "机器", "学习", "。"], ["机器", "学习", "很", "难"]], lang="none")
    assert corpus.score(["学习", "机器学习", "机器 学习"])["freq"].to_list() == [2, 2, 2]
    assert "--tagger" not in caplog.text


def test_a_tagger_splits_text_without_spaces(tmp_path):
    pytest.importorskip("spacy").blank("zh").to_disk(tmp_path)
    corpus = kolokat.read(texts="我喜欢机器学习。学习很难。", lang="none", tagger=str(tmp_path))
    assert corpus.concordance("学习")["start", "match"].rows() == [(5, "学习"), (8, "学习")]
