"""Our own small languages answer any text with a result or one line."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kolokat
from kolokat.corpus.manifest import _checksum

PATTERN = ["N", "Ag", "X", ":prep", ":!name", ":/", "/", ":<", ">", "~", "=", '"of"', '"', *"()|*+?. {}2,[\\"]
FORMULA = ["pmi", "g3", "h", "f", "P", "ab", "tag", '"X"', " if ", " else ", "**", "1e999", "n = 2:", *"()+-*/,. 0N\n#"]


def texts(pieces):
    return st.lists(st.sampled_from(pieces) | st.text(st.characters(codec="utf-8"), max_size=2), max_size=9).map(
        "".join
    )


@pytest.fixture(scope="module")
def corpus():
    return kolokat.read(texts="the rule of law, the rule of law", lang="en")


@settings(max_examples=400)
@given(option=st.tuples(st.just("pattern"), texts(PATTERN)) | st.tuples(st.just("measure"), texts(FORMULA)))
def test_patterns_and_formulas(corpus, option):
    try:
        terms = corpus.extract(**{"measure": "freq"} | dict([option]), columns="term")["term"]
    except kolokat.KolokatError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert all(term in "the rule of law" for term in terms)


values = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=120)
@given(data=st.data())
def test_manifests_that_pass_their_checksum(tmp_path_factory, data):
    place = tmp_path_factory.getbasetemp() / "fuzzed.kolokat"
    if not place.exists():
        kolokat.index(texts="red wine, red wine", output=place, lang="en")
        (place / "manifest.json").rename(place / "sound.json")
    content = json.loads((place / "sound.json").read_text())
    del content["checksum"]
    content[data.draw(st.sampled_from(sorted(content)))] = data.draw(values)
    (place / "manifest.json").write_text(json.dumps(content | {"checksum": _checksum(content)}))
    with suppress(kolokat.KolokatError):
        assert kolokat.read(place).extract(filter="none")["freq"].to_list() == [2]
