"""What users hold in place of a file."""

import json

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

import kolokat

TEXT = "Red wine is good. We like red wine, and green tea. Green tea is a young drink, a young drink."
GOLD = {"term": ["red wine", "green tea", "young drink"], "label": [1, "none", None]}
COUNTS = {"term": ["a b", "c d"], "f(ab)": [2, 3], "f(a)": [5, 6], "f(b)": [7, 8], "N": [100, 100]}


@pytest.fixture(scope="module")
def corpus():
    return kolokat.read({"doc one": TEXT}, lang="en")


def test_a_dictionary_holds_named_texts(corpus):
    assert (corpus.documents, corpus.words) == (["doc one"], len(TEXT.split()))


@pytest.mark.parametrize(
    "terms",
    [
        pd.DataFrame(GOLD),
        pd.DataFrame(GOLD).set_index("term"),
        pd.DataFrame(GOLD["term"]),
        pd.Series(GOLD["term"]),
        pl.DataFrame(GOLD, strict=False),
        pl.DataFrame(GOLD, strict=False).to_arrow(),
    ],
)
def test_terms_in_any_frame(corpus, terms):
    assert_frame_equal(corpus.score(terms), corpus.score(GOLD["term"]))


def test_pandas_frames_work_as_polars_ones_do(corpus, tmp_path):
    gold, same = pd.DataFrame(GOLD), pl.DataFrame(GOLD, strict=False)
    assert_frame_equal(*(corpus.evaluate(each, measure="pmi", rounds=0).table for each in (gold, same)))
    assert_frame_equal(*(corpus.extract(learn_from=each) for each in (gold, same)))
    assert kolokat.agree(gold, gold).kappa["kappa"][0] == 1
    assert_frame_equal(kolokat.score_table(pd.DataFrame(COUNTS)), kolokat.score_table(pl.DataFrame(COUNTS)))
    lexicon = pd.DataFrame({"form": ["red", "wine"], "lemma": ["red", "vino"], "tag": ["A", "N"]})
    assert "red vino" in kolokat.read([TEXT], lang="en", lexicon=lexicon).extract()["lemmas"]
    kolokat.write_table(pd.DataFrame(COUNTS), tmp_path / "counts.parquet")
    assert_frame_equal(pl.read_parquet(tmp_path / "counts.parquet"), pl.DataFrame(COUNTS))


def test_what_is_no_table_is_refused(corpus):
    for call, given in ((corpus.score, [1]), (corpus.evaluate, None)):
        with pytest.raises(kolokat.UsageError, match="strings"):
            call(given)
    with pytest.raises(kolokat.InputError, match="no 'term' column"):
        corpus.score(pd.DataFrame({"a": ["x"], "b": ["y"]}))


@pytest.mark.parametrize("name", ["tokens.jsonl", "tokens.parquet"])
@pytest.mark.parametrize("tokens", [["New York", "a|b", "city"], [["red", "wine"], ["green", "tea"]]])
def test_a_column_of_lists_holds_tokens(tmp_path, name, tokens):
    rows = [{"text": tokens, "tags": ["x"]}, {"text": None}, {"text": []}, {"text": tokens}]
    (tmp_path / "tokens.jsonl").write_text("\n".join(map(json.dumps, rows)))
    pl.DataFrame(rows).write_parquet(tmp_path / "tokens.parquet")
    found, expected = (kolokat.read(each, lang="en").extract(filter="none") for each in (tmp_path / name, [tokens] * 2))
    assert len(found)
    assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    "text", ["young, green, café", "young | a, red\n# red\ngreen # red", "young\t| red\ngreen", "term\nyoung\ngreen"]
)
def test_stop_words_as_other_tools_list_them(tmp_path, text):
    (tmp_path / "stop.txt").write_text(text, encoding="utf-8")
    corpus = kolokat.read([TEXT], lang="en", stop_words=tmp_path / "stop.txt")
    assert corpus.extract()["lemmas"].to_list() == ["red wine"]


def test_a_phrase_among_stop_words_is_named(caplog):
    kolokat.read([TEXT], lang="en", stop_words=["young drink"])
    assert "'young drink' can match no single word" in caplog.text


def test_a_pipeline_names_its_features():
    pipeline = make_pipeline(kolokat.PhraseJoiner(lang="en", terms=["red wine"]), CountVectorizer())
    assert "red_wine" in pipeline.fit(pd.DataFrame({"text": [TEXT]})).get_feature_names_out()


def test_a_word_that_the_terminal_mangled():
    with pytest.raises(kolokat.UsageError, match="not valid text"):
        kolokat.analyse(["vi\udcb9a"], lang="none")
