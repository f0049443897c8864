import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, precision_recall_curve

from kolokat.evaluation import metrics
from kolokat.evaluation.metrics import Bootstrap, Curve, average_precision, hits_at, interval, kendall_tau, p_value

SCORES = st.sampled_from([-2.0, 0.0, -0.0, 1.0, 1.5, 7.0, np.nan])
ITEMS = st.lists(st.tuples(SCORES, st.booleans()), min_size=1, max_size=30).filter(lambda x: any(y for _, y in x))


def noisy(size, seed=0):
    random = np.random.default_rng(seed)
    labels = random.random(size) < 0.2
    return (labels + random.normal(size=size)).round(1), labels


@given(ITEMS)
def test_agrees_with_scikit_learn(items):
    scores, labels = map(np.array, zip(*items, strict=True))
    plain = np.nan_to_num(scores, nan=-99)
    precision, recall, _ = precision_recall_curve(labels, plain)
    assert average_precision(scores, labels) == pytest.approx(average_precision_score(labels, plain))
    assert Curve.of(scores, labels).max_f1 == pytest.approx(
        max(2 * precision * recall / np.maximum(precision + recall, 1e-9))
    )


@given(st.lists(st.booleans(), min_size=1).filter(any))
def test_a_constant_scores_the_base_rate(labels):
    labels, cuts = np.array(labels), np.arange(1, len(labels) + 1)
    assert average_precision(np.ones(len(labels)), labels) == pytest.approx(labels.mean())
    assert hits_at(np.ones(len(labels)), labels, cuts) / cuts == pytest.approx(labels.mean())


def test_a_cut_inside_a_tie_takes_its_share():
    scores, labels = np.array([3, 2, 2, 2, np.nan]), np.array([1, 0, 0, 1, 1], bool)
    assert hits_at(scores, labels, np.array([1, 2, 4, 5])) == pytest.approx([1, 4 / 3, 2, 3])


def test_each_round_is_the_figure_of_its_draw():
    scores, labels = noisy(60)
    bootstrap = Bootstrap(labels, rounds=20)
    rounds = bootstrap.resample(scores)
    for k, times in enumerate(bootstrap._weights[0].T.astype(int)):
        drawn = scores.repeat(times), labels.repeat(times)
        assert len(drawn[0]) == 60
        assert rounds.average_precision[k] == pytest.approx(average_precision(*drawn))
        assert rounds.max_f1[k] == pytest.approx(Curve.of(*drawn).max_f1)


def test_lots_keep_the_interval(monkeypatch):
    scores, labels = noisy(3000)
    exact = interval(Bootstrap(labels).resample(scores).average_precision)
    monkeypatch.setattr(metrics, "MAX_CLUSTERS", 500)
    assert interval(Bootstrap(labels).resample(scores).average_precision) == pytest.approx(exact, abs=0.008)


def test_copies_in_one_group_add_no_certainty():
    scores, labels = noisy(200)
    copies = Bootstrap(labels.repeat(4), groups=np.arange(200).repeat(4)).resample(scores.repeat(4))
    assert copies.average_precision == pytest.approx(Bootstrap(labels).resample(scores).average_precision)


def test_the_paired_test_tells_better_from_equal():
    scores, labels = noisy(500)
    bootstrap = Bootstrap(labels)
    plain, same, better = (bootstrap.resample(s).average_precision for s in (scores, scores * 2, scores + labels / 4))
    assert p_value(plain - same) == 1
    assert p_value(plain - better) == 2 / 1001


@given(st.lists(st.tuples(SCORES, SCORES), max_size=15))
def test_tau_b_by_its_definition(items):
    a, b = np.array(items).reshape(-1, 2).T
    both = ~np.isnan(a + b)
    x, y = (np.sign(np.subtract.outer(side[both], side[both])) for side in (a, b))
    scale = np.sqrt((x * x).sum() * (y * y).sum())
    assert kendall_tau(a, b) == pytest.approx(((x * y).sum() / scale if scale else np.nan, both.sum()), nan_ok=True)


def test_fewer_cuts_hardly_move_an_interval(monkeypatch):
    random = np.random.default_rng(0)
    labels = random.random(20_000) < 0.3
    scores, bootstrap = np.maximum(labels + random.normal(size=len(labels)), -0.5), Bootstrap(labels, rounds=200)
    thinned = bootstrap.resample(scores)
    monkeypatch.setattr("kolokat.evaluation.metrics.MAX_CUTS", len(labels))
    exact = bootstrap.resample(scores)
    assert interval(thinned.average_precision) == pytest.approx(interval(exact.average_precision), abs=2e-4)
    assert interval(thinned.max_f1) == pytest.approx(interval(exact.max_f1), abs=2e-4)
