from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from kolokat.ranking.learning import MEASURES, Learner

MODIFIERS = ["red", "old", "big", "solar", "tidal", "quick", "wooden", "empty", "hidden", "northern"]
HEADS = ["turbine", "turbines-x", "blade", "house", "road", "year", "friend", "table", "song", "lake", "coat", "wish"]


def made_table(lemmas, **columns):
    rng = np.random.default_rng(0)
    features = {name: rng.normal(size=len(lemmas)) for name in MEASURES[1:]}
    described = {"lemmas": lemmas, "pattern": ["A N"] * len(lemmas), MEASURES[0]: np.linspace(2, -4, len(lemmas))}
    return pl.DataFrame(
        described | features | columns, schema_overrides=dict.fromkeys(("lemmas", "pattern"), pl.String)
    )


TABLE = made_table(np.random.default_rng(1).permutation([" ".join(p) for p in product(MODIFIERS, HEADS)]).tolist())
LEARNER, PRIOR = Learner(lambda: [TABLE]), TABLE[MEASURES[0]].to_numpy()


def holding(word):
    return TABLE["lemmas"].str.split(" ").list.contains(word).to_numpy()


def test_without_decisions_the_ranking_stays():
    assert (LEARNER.scores(np.empty(0, int), np.empty(0, bool)) == PRIOR).all()


@pytest.mark.parametrize("accepted", [[True], [False], [True, False], [True] * 20, [False] * 20])
def test_few_or_uniform_decisions_move_it_little(accepted):
    count = len(accepted)
    assert spearmanr(LEARNER.scores(np.arange(count), np.array(accepted))[count:], PRIOR[count:])[0] > 0.9


def test_a_decision_carries_over_to_the_same_and_similar_words():
    decided = np.flatnonzero(~holding("turbines-x"))[:70]
    gain = LEARNER.scores(decided, holding("turbine")[decided]) - PRIOR
    gain[decided] = np.nan
    same, similar, other = (np.nanmean(gain[holding(word)]) for word in ("turbine", "turbines-x", "road"))
    assert same > similar > other


def test_a_feature_is_learned_against_the_default_ranking():
    wanted = TABLE["first-capital"].to_numpy() > 0
    scores = LEARNER.scores(np.arange(0, 120, 2), wanted[::2])[1::2]
    assert scores[wanted[1::2]].mean() > scores[~wanted[1::2]].mean() + 1


def test_acceptances_alone_teach():
    rows = np.flatnonzero(holding("blade"))
    gain = LEARNER.scores(rows[:6], np.ones(6, bool)) - PRIOR
    assert gain[rows[6:]].mean() > np.median(gain) + 0.5


@given(st.dictionaries(st.integers(0, len(TABLE) - 1), st.booleans(), min_size=1))
def test_the_order_of_decisions_changes_nothing(decisions):
    rows, accepted = np.array(list(decisions)), np.array(list(decisions.values()))
    scores = LEARNER.scores(rows, accepted)
    assert np.isfinite(scores).all()
    assert (LEARNER.scores(rows[::-1], accepted[::-1]) == scores).all()


@pytest.mark.parametrize("lemmas", [[], ["a b"], ["New York City", "of the", "x" * 500 + " -"]])
def test_odd_tables(lemmas):
    table = made_table(lemmas, pattern=["X X"] * len(lemmas), **{MEASURES[1]: pl.Series([None] * len(lemmas))})
    decided = np.arange(len(lemmas))[:1]
    scores = Learner(lambda: [table]).scores(decided, np.ones(len(decided), bool))
    assert np.isfinite(scores).sum() == len(lemmas)


def test_the_chosen_features_still_exist():
    assert len(MEASURES) > 30


def test_a_ranking_that_is_very_sure_still_learns():
    sure = TABLE.with_columns(pl.col(MEASURES[0]) * 3 + 15)
    learner, rows = Learner(lambda: [sure]), np.flatnonzero(holding("blade"))
    gain = learner.scores(rows[:6], np.ones(6, bool)) - learner.scores(rows[:0], np.ones(0, bool))
    assert gain[rows[6:]].mean() > np.median(gain) + 0.3


def test_a_table_in_pieces_learns_the_same():
    rows, accepted = np.arange(0, 120, 3), holding("blade")[::3] | holding("red")[::3]
    pieces = Learner(lambda: [*TABLE.iter_slices(7), TABLE.clear()])
    assert (pieces.scores(rows, accepted) == LEARNER.scores(rows, accepted)).all()
