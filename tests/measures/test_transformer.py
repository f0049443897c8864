"""`PhraseJoiner` among scikit-learn's conventions, and as users have stored it."""

import pickle
from pathlib import Path

import pandas as pd
import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from kolokat import PhraseJoiner

TEXTS = ["The central bank met.", "A central bank acts."]
JOINED = [text.replace("l b", "l_b") for text in TEXTS]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_set_output_of_a_pipeline(library):
    pipeline = sklearn.clone(make_pipeline(PhraseJoiner(lang="en")).set_output(transform=library))
    for frame in (pipeline.fit_transform(TEXTS), pipeline.transform(TEXTS)):
        assert (type(frame).__module__.split(".")[0], list(frame["text"])) == (library, JOINED)
    assert pipeline.set_output(transform="default").transform(TEXTS) == JOINED


def test_set_output_of_a_column_transformer():
    table = pd.DataFrame({"body": TEXTS, "year": [1, 2]}, index=[7, 9])
    step = make_column_transformer((PhraseJoiner(lang="en", column="body"), ["body"]), remainder="passthrough")
    assert step.set_output(transform="pandas").fit_transform(table).loc[9].to_list() == [JOINED[1], 2]


def test_a_vectoriser_works_under_the_global_setting():
    with sklearn.config_context(transform_output="pandas"):
        assert "central_bank" in make_pipeline(PhraseJoiner(lang="en"), CountVectorizer()).fit(TEXTS)[-1].vocabulary_


def test_joiners_of_the_first_release_join_as_they_did():
    learnt, listed = pickle.loads(Path(__file__).with_name("joiners-1.pickle").read_bytes())
    text = "The R&D budget of the central bank grew. Central banks set the R&D budget."
    assert learnt.transform(text) == "The R&D_budget_of_the_central_bank grew. Central_banks_set the R&D_budget."
    assert listed.transform(text) == "The R&D_budget of the central_bank grew. Central_banks set the R&D_budget."
    assert listed.transform([["central", "banks"]]) == [["central_banks"]]
