from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from evolution.made_labels import examples, never, table
from hypothesis import given
from hypothesis import strategies as st

from kolokat.evaluation.metrics import Curve, average_precision
from kolokat.evolution import examples as examples_module
from kolokat.evolution.classic import Classic, Fitness, MaxF1
from kolokat.evolution.operators import Breeder
from kolokat.evolution.pareto import Pareto
from kolokat.evolution.preparation import assign_folds
from kolokat.evolution.weights import Regression
from kolokat.measures import tree as tree_module
from kolokat.measures.printer import to_text
from kolokat.measures.tree import count, number
from kolokat.ranking.resolve import from_formula

EXAMPLES = examples()


def tree(text):
    return from_formula(text).tree


@given(st.lists(st.integers(0, 5), min_size=2, max_size=30), st.data())
def test_the_quick_max_f1_is_that_of_evaluation(values, data):
    scores, positives = np.array(values, float), data.draw(st.integers(1, len(values)))
    assert MaxF1(positives, len(scores))(scores) == pytest.approx(
        Curve.of(scores, np.arange(len(scores)) < positives).max_f1
    )


@np.errstate(all="ignore")
def test_classic_fitness():
    judge, quotient = Fitness(EXAMPLES, 0.01, 50), tree("P(ab) / P(a)")
    f1 = Curve.of(EXAMPLES.f((0, 1)) / 1e6 / (EXAMPLES.f((0,)) / 1e6), EXAMPLES.labels).max_f1
    assert judge(quotient) == pytest.approx(f1 + 0.01 * 47 / 50)
    assert judge(tree("f(a)**100")) == judge(tree("ln(0 - f(a))")) == judge(tree("2")) == -np.inf
    assert judge.found(complete=True).best is quotient


def test_crossover_picks_inner_nodes_evenly_and_keeps_conditions():
    breeder = Breeder([count(0)], [], Random(0))
    mother, father = tree('ln(f(a)) if tag(b, "V") else f(b)'), tree("ln(7)")
    children = Counter(to_text(breeder.cross(mother, father)) for _ in range(2000))
    assert children == {
        'ln(7) if tag(b, "V") else f(b)': pytest.approx(1000, abs=80),
        '7 if tag(b, "V") else f(b)': pytest.approx(500, abs=80),
        'ln(f(a)) if tag(b, "V") else 7': pytest.approx(500, abs=80),
    }


def test_each_node_mutates_at_the_rate():
    breeder, chain = Breeder([count(0)], [], Random(0)), tree("ln(" * 20 + "f(a)" + ")" * 20)
    assert np.mean([21 - breeder.mutate(chain, 0.05, 1).size for _ in range(3000)]) == pytest.approx(1, abs=0.06)
    assert breeder.mutate(chain, 1, 0).size >= 42
    assert breeder.mutate(chain, 0, 0.25) is chain


def test_classic_stops_after_its_patience():
    found = Classic(population=50, patience=400).search(EXAMPLES, seed=1, stopped=never)
    (improved, best), (last, same) = found.history[-2:]
    assert (last - max(improved, 50), same) == (400, best)


@pytest.mark.parametrize("strategy", [Pareto(generations=40), Classic()], ids=lambda each: each.name)
def test_the_rule_is_found(strategy):
    found, unseen = strategy.search(EXAMPLES, seed=0, stopped=never), examples(table(seed=1))
    evolved, builtin = (average_precision(s, unseen.labels) for s in unseen.scores([found.best, unseen.best_measure()]))
    assert evolved > builtin + 0.2
    assert evolved > 0.97 or strategy.name == "classic"
    assert found.complete
    assert tree(to_text(found.best)) is found.best
    assert [fitness for _, fitness in found.history] == sorted(fitness for _, fitness in found.history)


@pytest.mark.parametrize("nodes", [5, 12])
def test_the_size_limit(nodes):
    found = Pareto(max_nodes=nodes, generations=20, log_odds=True).search(EXAMPLES, seed=0, stopped=never)
    assert max(each.size for each in [found.best, *found.front]) <= nodes


def test_a_built_in_measure_that_is_the_rule_comes_back_alone():
    pmi = EXAMPLES.measures[tree("pmi")]
    planted = replace(EXAMPLES, labels=pmi > np.quantile(pmi, 0.8))
    assert to_text(Pareto(generations=20).search(planted, seed=0, stopped=never).best) == "pmi"


def test_log_odds_survive_sampling(monkeypatch):
    monkeypatch.setattr(examples_module, "MAX_NEGATIVES", 100)
    noise = replace(EXAMPLES, labels=np.random.default_rng(0).random(len(EXAMPLES)) < 0.2)
    sample = noise.sample(np.ones(len(noise), bool), np.random.default_rng(0))
    (odds,) = noise.scores([Pareto(generations=3, log_odds=True).search(sample, seed=0, stopped=never).best])
    assert (~sample.labels).sum() == 100
    assert np.mean(1 / (1 + np.exp(-odds))) == pytest.approx(noise.labels.mean(), abs=0.03)


def test_the_forecast_is_close_to_the_fit():
    random = np.random.default_rng(0)
    terms = np.vstack([np.ones(2000), random.normal(size=(2, 2000))])
    regression = Regression((random.logistic(size=2000) < 0.3 * terms[1] + 0.2 * terms[2]) * 1.0, ridge=0.1)
    deviances, dropping, _ = regression.estimate_changes(terms[:2], regression.fit(terms[:2], np.zeros(2)), terms[2:])
    exact = [regression.fit(terms[lines], np.zeros(len(lines))).deviance for lines in ([0, 1, 2], [0, 2], [0])]
    assert [*deviances[:, 0], dropping[1]] == pytest.approx(exact, abs=5)  # of differences up to 60


@given(st.integers(0, 1000), st.integers(2, 6))
def test_folds_keep_groups_whole_and_share_the_positives(seed, folds):
    random = np.random.default_rng(seed)
    labels, groups = random.random(200) < 0.2, random.integers(60, size=200)
    assert len(set(zip(groups, assign_folds(labels, groups, folds, random), strict=True))) == len(set(groups))
    assert np.ptp(np.bincount(assign_folds(labels, np.arange(200), folds, random), labels)) <= 1


def test_dead_nodes_are_swept_and_living_ones_stay_unique():
    kept = count(0) + 0.125
    for value in range(70_000):
        count(1) * number(value)
    assert len(tree_module._nodes) < 100_000
    assert count(0) + 0.125 is kept
