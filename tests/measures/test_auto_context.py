"""What `auto` and the filter read from the text around rows."""

import random
from unittest.mock import patch

import pytest
from polars.testing import assert_frame_equal

import kolokat
from kolokat.candidates import ngrams
from kolokat.corpus import building
from kolokat.ranking.features import NAMES
from kolokat.runtime.executor import Executor

NEWS = """Oil prices rose sharply in May. Food prices rose again. The red rose is a flower. She picked a red rose.
Firms cut costs. They cut costs to survive. The study shows that it works. This study shows a gain.
The price increases were large. Further price increases are likely. Sales fell last year. Sales fell by half.
The company plans to grow. The company plans a merger. Our business plans are ready. The business plans of the firm.
Interest rates rise. Interest rates rise when we use data. They use data."""
CLAUSES = {"prices rose", "cut costs", "study shows", "sales fell", "company plans", "use data", "interest rates rise"}


def read(*texts):
    return kolokat.read(texts=list(texts), lang="en")


def column(corpus, name, **options):
    return dict(corpus.extract(columns=["term", name], measure="freq", **options).rows())


def test_clauses_are_no_rows_and_hide_none():
    assert set(column(read(NEWS), "freq")) == {"red rose", "price increases", "business plans", "interest rates"}


def test_a_term_with_a_participle_is_no_clause():
    text = "She left the riding school. Riding school fees rose. Try leg yielding. Leg yielding is hard."
    assert set(column(read(text), "freq")) == {"riding school", "leg yielding"}


def test_what_marks_a_croatian_free_combination_or_a_doubtful_name():
    text = "x, župna crkva, blijedo lice, čaša vina, admodum reverende, Ivan Horvat, Glennom Ferrisom, " * 2
    table = kolokat.read(texts=[text], lang="hr").extract(measure=["first-binding", "foreign", "doubtful-name"])

    def marked(test):
        return set(table.filter(test)["term"])

    assert marked(table["first-binding"] > 0.5) == {"župna crkva"}
    assert marked(table["first-binding"] < -0.5) == {"blijedo lice", "čaša vina"}
    assert marked(table["foreign"] > 0.5) == {"admodum reverende"}
    assert marked(table["doubtful-name"] > 0.5) == {"Glenn Ferris"}


def test_a_users_pattern_goes_by_the_readings_in_context():
    corpus = read(NEWS)
    nouns, objects = (set(column(corpus, "freq", pattern=each, keep_nested=True)) for each in ("N N", "V N"))
    assert {"price increases", "business plans"} <= nouns - objects
    assert {"cut costs", "use data"} <= objects
    assert not {"study shows", "use data"} & nouns


def test_a_dropped_clause_can_still_be_looked_up():
    corpus = read(NEWS)
    assert len(corpus.concordance("prices rose")) == 2
    assert corpus.score(sorted(CLAUSES), measure=["pmi", "auto"]).drop_nulls()["freq"].to_list() == [2] * len(CLAUSES)


def test_spellings_are_linked_both_ways_even_without_a_row():
    corpus = read("A wind turbine blade. Two wind turbine blades. A wind-turbine blade. The wind-turbine blade.",
                  "One windturbine blade, wind. Turbine blade. A heat pump. A heat pump.")  # fmt: skip
    linked = column(corpus, "spellings")
    assert linked["wind turbine blade"] == ["wind-turbine blade", "windturbine blade"]
    assert linked["wind-turbine blade"] == ["wind turbine blade", "windturbine blade"]
    assert linked["heat pump"] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Chronic heart failure (CHF) kills.", {"chronic heart failure": "CHF"}),
        ("An HF (heart failure) case.", {"heart failure": "HF"}),
        ("Some wind turbines (WTs) stand.", {"wind turbines": "WT"}),
        ("The cost of energy [COE] fell.", {"cost of energy": "COE"}),
        ("The heart failure (USA) trial.", {}),
        ("The heart failure (HF is short) trial.", {}),
    ],
)
def test_an_acronym_goes_to_the_words_that_it_stands_for(text, expected):
    found = column(read(text), "acronym", min_freq=1, keep_nested=True)
    assert {term: acronym for term, acronym in found.items() if acronym} == expected


def test_shards_and_rounds_change_nothing():
    chance = random.Random(2)
    words = [
        "the",
        "a",
        "of",
        "to",
        "prices",
        "rose",
        "wind",
        "wind-power",
        "power",
        "plants",
        "plant",
        "Europe",
        "large",
        "use",
        ",",
        ".",
        ";",
        "(WP)",
        "(",
        ")",
        "3",
    ]
    texts = [" ".join(chance.choices(words, k=250)) for _ in range(7)]
    expected = read(*texts).extract(measure=["auto", *NAMES], explain=True)
    assert expected["spellings"].list.len().sum() > 0
    with (
        patch.object(building, "SHARD_BYTES", 300),
        patch.object(ngrams, "SMALL", 0),
        patch.object(Executor, "room", lambda self, wanted: 20_000),
    ):
        found = read(*texts).extract(measure=["auto", *NAMES], explain=True)
    assert_frame_equal(found, expected, check_exact=True)
