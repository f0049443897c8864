import numpy as np
import pytest
from evolution.made_labels import examples
from hypothesis import given, settings
from hypothesis import strategies as st

from kolokat.evolution.sums import write_sum
from kolokat.evolution.terms import complement
from kolokat.measures.printer import to_text
from kolokat.measures.simplify import ONE, ZERO, simplify
from kolokat.measures.tree import apply, count, if_tag, number, product, subtrees
from kolokat.ranking.resolve import from_formula

EXAMPLES = examples()
EXAMPLES.tags[0, "A"] = np.arange(len(EXAMPLES)) % 3 == 0
CONDITIONS = [(1, "N"), (0, "A")]

trees = st.recursive(
    st.sampled_from([count(0), count(1), *map(number, (0, 1, -1, 2.5, -3))]),
    lambda below: (
        st.builds(apply, st.sampled_from(["+", "-", "*", "/", "min"]), below, below)
        | st.builds(apply, st.sampled_from(["ln", "neg"]), below)
        | st.builds(lambda condition, x, y: if_tag(*condition, x, y), st.sampled_from(CONDITIONS), below, below)
    ),
    max_leaves=10,
)


@settings(max_examples=400)
@given(trees)
def test_finite_scores_keep_every_bit(tree):
    short = simplify(tree)
    before, after = EXAMPLES.scores([tree, short])
    finite = np.isfinite(EXAMPLES.scores(subtrees([tree]))).all(axis=0)
    assert short.size <= tree.size
    assert np.array_equal(before[finite], after[finite])


@pytest.mark.parametrize(
    ("long", "short"),
    [
        ("f(a) * (3 - 2) + (f(b) - f(b))", "f(a)"),
        ("f(a) + -2 * f(b)", "f(a) - 2 * f(b)"),
        ("ln(f(a)) * ln(f(a))", "ln(f(a))**2"),
        ('(f(a) if tag(b, "N") else 1) + 2 if tag(b, "N") else 3', 'f(a) + 2 if tag(b, "N") else 3'),
        ('g3(f(a) if tag(b, "N") else 1) if tag(b, "N") else 3', None),
        ("1 / 0 + f(a)", None),
    ],
)
def test_rules(long, short):
    assert to_text(simplify(from_formula(long).tree)) == (short or long)


GATES = [if_tag(*condition, ONE, ZERO) for condition in CONDITIONS]
FACTORS = [apply("ln", count(0)), apply("ln", count(1)), ONE / count(0), *GATES, *map(complement, GATES)]
terms = st.lists(st.sampled_from(FACTORS), min_size=1, max_size=3).map(product)
weights = st.integers(-9, 9).filter(bool).map(float)


@settings(max_examples=300)
@given(st.lists(st.tuples(terms, weights), min_size=1, max_size=6), weights)
def test_a_written_sum_is_the_sum(weighted, constant):
    parts, sizes = zip(*weighted, strict=True)
    (found,) = EXAMPLES.scores([write_sum(parts, sizes, constant)])
    np.testing.assert_allclose(found, np.array(sizes) @ EXAMPLES.scores(parts) + constant, atol=1e-9)


def test_a_shared_factor_or_condition_is_written_once():
    x, gate = FACTORS[0], GATES[0]
    assert to_text(write_sum([x, x * gate], [2.0, 3.0], 1.0)) == 'ln(f(a)) * (5 if tag(b, "N") else 2) + 1'
