import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measures.made_counts import Given, counted, one, pair, scores

from kolokat.errors import InputError, UsageError
from kolokat.language.readings import TAGS
from kolokat.measures.builtin import MEASURES
from kolokat.measures.evaluator import Evaluator
from kolokat.measures.measure import score
from kolokat.measures.parser import BINARY, MAX_DEPTH
from kolokat.measures.printer import to_latex, to_text
from kolokat.measures.tree import FUNCTIONS, PATTERNS, N, Node, T, apply, count, if_tag, named, number, probability
from kolokat.ranking.registry import catalogue, register
from kolokat.ranking.resolve import from_formula, resolve

PAIR = pair(4, 20, 10, 1000)

positions = st.sets(st.integers(0, 7), min_size=1).map(sorted)
trees = st.recursive(
    st.floats(allow_nan=False, allow_infinity=False).map(number)
    | st.integers(-3, 3).map(number)
    | positions.map(lambda p: count(*p))
    | positions.map(lambda p: probability(*p))
    | st.sampled_from([N, T, Node("n")])
    | st.sampled_from([name for name, d in MEASURES.items() if d.takes_pattern]).map(named),
    lambda inner: (
        st.builds(apply, st.sampled_from([*BINARY, "**", "min", "max"]), inner, inner)
        | st.builds(apply, st.just("neg"), inner)
        | st.builds(apply, st.sampled_from([*PATTERNS, *(f for f in FUNCTIONS if FUNCTIONS[f].nin == 1)]), inner)
        | st.builds(if_tag, st.integers(0, 7), st.sampled_from(TAGS), inner, inner)
        | st.builds(lambda *weights: Node("measure", weights, "h"), inner, inner)
    ),
    max_leaves=12,
)


@settings(max_examples=400)
@given(trees)
def test_a_printed_formula_parses_back_to_the_same_tree(tree):
    assert resolve(to_text(tree)).tree is tree
    latex = to_latex(tree)
    assert (latex.count("{"), latex.count(r"\left")) == (latex.count("}"), latex.count(r"\right"))


@given(trees)
def test_any_tree_gives_finite_or_empty_scores_by_either_route(tree):
    counts = counted([list("abcabdabcaad")], 3)[1]
    values = scores(to_text(tree), counts)
    assert not np.isinf(values).any()
    np.testing.assert_array_equal(Evaluator(counts)(tree), values)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"()+-*/,.\"' \n#^é1hNfb", "pmi", "g3", " if ", " else ", "tag", "e9"])).map("".join))
def test_any_text_is_parsed_or_refused_in_one_line(text):
    try:
        tree = from_formula(text).tree
    except UsageError as error:
        lines = str(error).splitlines()
    else:
        lines = to_text(tree).splitlines()
    assert len(lines) == 1


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("8 / 4 / 2", 1),
        ("8 - 4 -2", 2),
        ("-2**2", -4),
        ("-25 ** 0.5", -5),
        ("(-2)**2", 4),
        ("2**3**2", 512),
        ("2**-1 * 4", 2),
        ("--1.5e1 + .5", 15.5),
        ('1 + 1 if tag(a, "X") else 2 + 2', 4),
        ("F(AB) * p(a) × N − 1", 79),
        ("1 If Tag(B, “ng”) Else 2", 2),
        ("N-f(a)-n", 978),
        ("T-Score-t-score", 0),
        ("log-dice-log2(dice)", 14),
        ("min-sensitivity-min(1, 2)", -0.8),
        ("freq-1e-1 # a comment", 3.9),
    ],
)
def test_syntax(formula, value):
    assert one(formula, PAIR) == pytest.approx(value)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("pmii", "column 1: 'pmii' is not a known .* did you mean 'pmi'"),
        ("2 * log_likelihood", "column 5: .* did you mean 'log-likelihood'"),
        ("log-likelyhood", "did you mean 'log-likelihood'"),
        ("T-scor", "column 1: .* did you mean 't-score'"),
        ("min-sensitivty", "did you mean 'min-sensitivity'"),
        ("pmi-dise", "column 5: .* did you mean 'dice'"),
        ("log(N)", "write ln, log2 or log10"),
        ("f(ab) / a", r"column 9: .* write f\(a\)"),
        ("f(ab) / (f(a)", r"column 14: expected '\)', but the formula ends"),
        ("f(ab) * / 2", "column 9: expected a number"),
        ("f(ab) f(a)", "column 7: expected an operator"),
        ("f(ab)^2", r"column 6: .* write a power as \*\*"),
        ("f(ba)", "column 3: .* write ab"),
        ("f(xy)", "column 3: expected positions"),
        ("1 if tag(a, 'Q') else 2", "column 13: 'Q' is not a tag"),
        ("1 if tag(a, 'X')", "expected 'else'"),
        ("h(1)", "h takes 2 arguments, not 1"),
        ("g3(1 + c-value)", "column 8: c-value .* takes no extension pattern"),
        ("1e999", "too large"),
        (" # nothing", "empty"),
        ("__import__('os').system('true')", "column 1"),
    ],
)
def test_faults(formula, message):
    with pytest.raises(UsageError, match=message):
        resolve(formula)


@pytest.mark.parametrize(
    "formula",
    [
        "(" * 3000 + "1" + ")" * 3000,
        "-" * 5000 + "N",
        "g5(" * 999 + "N",
        "pmi-" * 2000 + "1",
        "2**" * 3000,
        "1+" * 10**6,
    ],
    ids=lambda formula: formula[:6],
)
def test_limits(formula):
    with pytest.raises(UsageError, match=r"levels deep|longer than") as refusal:
        resolve(formula)
    assert len(str(refusal.value)) < 200


@pytest.mark.parametrize("wrap", ["g5(%s)", "g5(1 - %s)", "(%s if tag(b, 'X') else 1)", "h(%s, 1)", "1 - (%s)"])
def test_the_deepest_formulas_are_scored(wrap):
    formula = "pmi"
    while resolve(formula).tree.depth < MAX_DEPTH - 2:
        formula = wrap % formula
    measure = resolve(f"g5({formula})")
    assert resolve(to_text(measure.tree)).tree is measure.tree
    assert np.isfinite(scores(measure, counted([list("abcdefghi")], 8)[1])).all()


def test_empty_cells():
    for formula in ["f(c)", "1 if tag(c, 'X') else 2", "f(abc) if tag(a, 'X') else 2", "g5(ev3)", "ev3**0"]:
        assert not resolve(formula).covers(2)
        assert math.isnan(one(formula, PAIR))
    for formula in ["N**N", "-N**N", "1 / 0", "ln(0)", "sqrt(-1)", "(-8)**0.5"]:
        assert math.isnan(one(formula, PAIR))
    assert one("1 / 0 if tag(a, 'X') else 2", PAIR) == 2


def test_small_probabilities_are_not_flattened():
    assert one("P(ab) / P(a)", pair(9, 12, 50, 10**7)) == pytest.approx(0.75, rel=1e-15)


def test_no_rows():
    assert [len(values) for values in score([resolve("fisher"), resolve("1")], pair([], [], [], []))] == [0, 0]


def test_scores_never_alias_the_counts():
    scores("f(ab)", PAIR)[0] = 99
    assert one("freq", PAIR) == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
def test_formula_file(tmp_path, encoding):
    path = tmp_path / "mine"
    path.write_bytes("# vjerojatnost druge riječi\r\nf(ab)  # joint\r\n  / f(a)\r\n".encode(encoding))
    assert (one(path, PAIR), one(str(path), PAIR), resolve(path).name) == (0.2, 0.2, str(path))
    with pytest.raises(UsageError):
        from_formula(str(path))


def test_bad_formula_files(tmp_path):
    path = tmp_path / "mine.txt"
    with pytest.raises(InputError, match=r"mine\.txt: No such file"):
        resolve(str(path))
    path.write_text("# mine\nf(ab)\n  / f(a))")
    with pytest.raises(InputError, match=r"mine\.txt: line 3, column 9"):
        resolve(path)
    path.write_text("1+" * 10**6)
    with pytest.raises(InputError, match="too large"):
        resolve(path)


def test_a_name_is_not_hidden_by_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "FREQ").write_text("1")
    assert (one("FREQ", PAIR), resolve("FREQ").name) == (4, "FREQ")


def test_trees_are_values():
    tree = resolve("ln(f(ab)) + 2").tree
    assert tree is apply("ln", count(0, 1)) + 2 is pickle.loads(pickle.dumps(tree))
    assert (tree.size, tree.depth) == (4, 3)
    with pytest.raises(AttributeError):
        tree.op = "-"


def test_latex():
    assert to_latex(resolve("ln(f(ab) / N) * (P(a) - 1e-7)**2 - g3(t-score)").tree) == (
        r"\ln\left(\frac{f(ab)}{N}\right) \cdot {\left(P(a) - 1 \times 10^{-7}\right)}^{2}"
        r" - g_3\left(\text{t-score}\right)"
    )


@pytest.fixture
def _own_measures():
    before = dict(MEASURES)
    yield
    MEASURES.clear()
    MEASURES.update(before)


@pytest.mark.usefixtures("_own_measures")
class TestRegister:
    def test_formula(self):
        register("Forward", "f(ab) / f(a)", helps="Mine.")
        assert one("2 * FORWARD-freq", PAIR) == pytest.approx(-3.6)
        assert ("forward", "2-8", "f(ab) / f(a)", "Mine.") in catalogue().rows()

    def test_function_of_pairs(self):
        register("simpson", lambda f, f1, f2, words: f / np.minimum(f1, f2))
        assert one("simpson", PAIR) == 0.4
        assert one("simpson", Given(3, abc=2, ab=4, bc=8, a=10, c=10, N=100)) == (2 / 8 + 2 / 4) / 2

    def test_a_function_sees_all_rows(self):
        register("share", lambda f: f / f.sum(), inputs=["freq"])
        assert scores("share", pair(np.ones(50_000), 5, 5, 100)).sum() == pytest.approx(1)

    def test_again(self):
        register("mine", "freq")
        register("mine", "mine + 1")
        assert one("mine", PAIR) == 5

    def test_doubling_definitions_stay_small(self):
        register("m0", "freq")
        for i in range(50):
            register(f"m{i + 1}", f"m{i} + m{i}")
        assert one("g5(m50)", Given(3, abc=1, N=9)) == 2**50

    @pytest.mark.parametrize("name", ["pmi", "PMI", "ln", "g3", "n", "t", "if", "pmi-1", "pmi-dice", "my measure", ""])
    def test_bad_names(self, name):
        with pytest.raises(UsageError, match="name"):
            register(name, "1")

    def test_bad_measures(self):
        with pytest.raises(UsageError, match="covers no length"):
            register("mine", "ev2 + ev3")
        with pytest.raises(UsageError, match="no extension pattern"):
            resolve(f"g1({register('mine', 'c-value + 1').name})")
        with pytest.raises(UsageError, match="a score a row"):
            scores(register("mine", lambda *counts: [1, 2, 3]), PAIR)
