"""A view that selects documents gives what a corpus of just those documents does."""

import pickle
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import kolokat
from kolokat.corpus import building
from kolokat.corpus.selection import select

PIECES = ["heat pump ", "Heat pumps ", "the ", "wind farm", " ", "New York ", "of ", ". ", ", ", "(", "\n\n", "Dr. "]
texts = st.lists(st.sampled_from(PIECES), max_size=15).map("".join)
tagged = st.lists(st.sampled_from([("heat", "NOUN"), ("pump", "NOUN"), ("pump", "VERB"), (".", "PUNCT")]), max_size=6)


def selected(corpus, mask):
    return kolokat.Corpus(select(corpus._view, np.array(mask, bool)))


def results(corpus):
    tables = [
        corpus.extract(min_freq=1),
        corpus.extract(n=(1, 3), min_freq=1, match="form", filter="none", measure="pmi"),
    ]
    tables += [corpus.concordance("heat pump"), corpus._view.documents.table.drop("metadata")]
    return corpus.words, corpus.join(["heat pump"]), [table.write_json() for table in tables]


@settings(max_examples=10)
@given(st.lists(st.tuples(texts | tagged, st.booleans()), min_size=1, max_size=6), st.sampled_from([12, 60, 1 << 20]))
def test_a_selection_gives_the_same_bytes(documents, shard_bytes):
    with patch.object(building, "SHARD_BYTES", shard_bytes):
        whole = kolokat.read({str(at): text for at, (text, _) in enumerate(documents)}, lang="en")
    alone = kolokat.read({str(at): text for at, (text, chosen) in enumerate(documents) if chosen}, lang="en")
    assert results(selected(whole, [chosen for _, chosen in documents])) == results(alone)


@pytest.mark.parametrize("on_a_worker", [False, True])
def test_an_index_is_selected_from_with_its_own_stop_words(tmp_path, on_a_worker):
    documents = {"a": "A wind farm.", "b": "The heat pump, a big heat pump.", "c": "Heat pumps.", "d": "Tea pots."}
    options = {"lang": "en", "stop_words": ["big"]}
    whole = kolokat.index(documents, output=tmp_path / "x.kolokat", **options)
    part = selected(selected(whole, [0, 1, 1, 1]), [1, 1, 0])
    view = pickle.loads(pickle.dumps(part._view.opener))() if on_a_worker else part._view
    expected = kolokat.read({name: documents[name] for name in "bc"}, **options)
    assert view.documents.names == ["b", "c"]
    assert_frame_equal(view.vocabulary.readings, expected._view.vocabulary.readings)
    assert results(part) == results(expected)
