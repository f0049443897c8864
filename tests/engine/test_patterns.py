import re
from itertools import product

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kolokat

TAGS = "NAX"
SEQUENCES = ["".join(tags) for n in range(1, 5) for tags in product(TAGS, repeat=n)]

patterns = st.recursive(
    st.sampled_from([*TAGS, "."]),
    lambda inner: (
        st.builds("{} {}".format, inner, inner)
        | st.builds("({} | {})".format, inner, inner)
        | st.builds("({}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{0,2}", "{2,}"]))
    ),
    max_leaves=6,
)


def corpus_of(texts, readings, columns=("form", "lemma", "tag")):
    return kolokat.read(texts=texts, lang="none", lexicon=pl.DataFrame(readings, schema=columns, orient="row"))


def passing(corpus, pattern):
    return sorted(corpus.extract(n=(1, 4), pattern=pattern, min_freq=1, keep_nested=True)["term"])


@pytest.fixture(scope="module")
def every_sequence():
    return corpus_of([" ".join(tags).lower() for tags in SEQUENCES], [(tag.lower(), tag, tag) for tag in TAGS])


@given(pattern=patterns)
def test_patterns_are_regular_expressions(every_sequence, pattern):
    expected = [" ".join(tags).lower() for tags in SEQUENCES if re.fullmatch(pattern.replace(" ", ""), tags)]
    assert passing(every_sequence, pattern) == sorted(expected)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("A N", ["nova grada", "nova kuća", "novoga grada"]),
        ("A ~N", ["nova kuća", "novoga grada"]),
        ("a ng", ["nova grada", "novoga grada"]),
        ("X:prep ~N", ["iz grada"]),
        ('"IZ" N', ["iz grada", "iz kuća"]),
        ("A N:!singular", []),
        ("A:/nov./ N", ["nova grada", "nova kuća"]),
        ("A N:!<ku(ć|c)a|x>", ["nova grada", "novoga grada"]),
        ("A =N", ["nova kuća", "novoga grada"]),
        ("X N:capital", []),
    ],
)
def test_cases_agreement_and_words(pattern, expected):
    readings = [
        ("nova", "nova", "An", "s", "f", None, None),
        ("novoga", "novoga", "Ag", "s", "m", None, None),
        ("kuća", "kuća", "Nn", "s", "f", None, None),
        ("grada", "grad", "Ng", "s", "m", None, None),
        ("iz", "iz", "X", None, None, "prep", "g"),
    ]
    columns = ("form", "lemma", "tag", "number", "gender", "kind", "governs")
    corpus = corpus_of("nova kuća, nova grada, novoga grada, iz grada, iz kuća", readings, columns)
    assert passing(corpus, pattern) == expected


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("A+ (N", "character 6: a \\( is not closed"),
        ("A N)", "character 4: this \\) closes nothing"),
        ("ADJ NOUN", "character 1: 'ADJ' is not a tag"),
        ("A |", "a tag is missing"),
        (" ", "a tag is missing"),
        ("N{3,1}", "is no count"),
        ("N:big", "'big' is not known"),
        ("N:/a(/", "is no regular expression"),
        ("(" * 10_000, "nest deeper"),
        ("((N{99}){99}){99}", "more than 1000 tags"),
    ],
    ids=lambda value: value[:12],
)
def test_a_malformed_pattern_is_refused_with_its_place(every_sequence, pattern, message):
    with pytest.raises(kolokat.UsageError, match=message):
        every_sequence.extract(pattern=pattern)
