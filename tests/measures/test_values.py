import csv
import itertools
import math
import random
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from measures.made_counts import Given, counted, letters, one, pair, scores
from nltk.metrics import association as nltk
from scipy import stats

from kolokat.measures.builtin import MEASURES
from kolokat.measures.measure import needs, score
from kolokat.ranking.resolve import resolve

# The reference table's names, as our formulas.
REFERENCE = {
    "chi_square": "abs(chi2)",
    "chi_square_signed": "chi2",
    "dice": "dice",
    "fisher_neglog10_p": "fisher",
    "jaccard": "jaccard",
    "local_mi_log10": "local-mi * log10(2)",
    "log_likelihood": "abs(log-likelihood)",
    "log_likelihood_signed": "log-likelihood",
    "mi3_log10": "mi3 * log10(2)",
    "min_sensitivity": "min-sensitivity",
    "odds_ratio": "odds-ratio",
    "phi_square": "abs(chi2) / N",
    "pmi_log10": "pmi * log10(2)",
    "pmi_log2": "pmi",
    "poisson_stirling_ln": "poisson-stirling",
    "t_score": "t-score",
    "true_mi_log2": "abs(log-likelihood) / (2 * N * ln(2))",
    "z_score": "z-score",
}


def test_values_of_other_tools(shared):
    def column(key):  # Text::NSP writes f(ac) as n1p1
        ours = {"f": "ab", "f1": "a", "f2": "b", "N": "N"}
        return ours.get(key) or letters(i for i, mark in enumerate(key[1:]) if mark == "1")

    with (shared / "data/tables/reference-values.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["measure"] in REFERENCE]
    assert len(rows) == 294  # the other four are two-sided and left-sided tests
    for row in rows:
        counts = {column(key): int(value) for key, value in (cell.split("=") for cell in row["counts"].split())}
        value = one(REFERENCE[row["measure"]], Given(max(map(len, counts)), **counts))
        assert value == pytest.approx(float(row["expected"]), abs=float(row["abs_tolerance"])), row


@given(st.tuples(*[st.integers(1, 30) | st.integers(1, 10**5)] * 4))
def test_pairs_agree_with_scipy(cells):
    a, b, c, d = cells
    counts, table = pair(a, a + b, a + c, sum(cells)), [[a, b], [c, d]]
    sign = -1 if a * d < b * c else 1
    for name, power in [("chi2", "pearson"), ("log-likelihood", "log-likelihood")]:
        statistic = stats.chi2_contingency(table, correction=False, lambda_=power).statistic
        assert one(name, counts) == pytest.approx(sign * statistic, rel=1e-9, abs=1e-9)
    log_p = stats.hypergeom.logsf(a - 1, sum(cells), a + b, a + c)
    assert one("fisher", counts) == pytest.approx(-log_p / math.log(10), rel=1e-7, abs=1e-8)
    assert one("odds-ratio", counts) == pytest.approx(stats.fisher_exact(table).statistic)
    assert one("delta-p-forward", counts) == pytest.approx(a / (a + b) - c / (c + d))
    assert one("delta-p-backward", counts) == pytest.approx(a / (a + c) - b / (b + d))


def test_fisher_is_exact_on_every_small_table():
    tables = list(itertools.product(range(7), repeat=4))[1:]
    a, b, c, d = np.array(tables).T
    for (a_, b_, c_, d_), value in zip(tables, scores("fisher", pair(a, a + b, a + c, a + b + c + d)), strict=True):
        ways = sum(math.comb(a_ + b_, k) * math.comb(c_ + d_, a_ + c_ - k) for k in range(a_, a_ + c_ + 1))
        assert value == pytest.approx(-math.log10(ways / math.comb(a_ + b_ + c_ + d_, a_ + c_)), abs=1e-12)


def test_huge_counts():
    counts = pair(5000, 50_000, 50_000, 10_000_000)
    assert one("chi2", counts) == pytest.approx(91159.314, abs=1e-3)
    assert one("fisher", counts) == pytest.approx(-stats.hypergeom.logsf(4999, 10**7, 50_000, 50_000) / math.log(10))
    # Two standard deviations above a mean of 10**10.
    near_chance = pair(10**10 + 180_000, 10**11, 10**11, 10**12)
    assert one("fisher", near_chance) == pytest.approx(-math.log10(stats.norm.sf(179_999.5 / 90_000)), rel=1e-4)


def test_log_likelihood_keeps_its_digits_in_a_huge_corpus():
    f, f1, f2, words = 3, 1_000_003, 2_000_007, 10**12 + 39
    with localcontext(prec=50):
        cells = [(f, f1, f2), (f1 - f, f1, words - f2), (f2 - f, words - f1, f2)]
        cells.append((words - f1 - f2 + f, words - f1, words - f2))
        exact = 2 * sum(o * (Decimal(o * words) / (row * column)).ln() for o, row, column in cells)
    assert one("log-likelihood", pair(f, f1, f2, words)) == pytest.approx(float(exact), rel=1e-9)


@pytest.mark.parametrize(
    ("n", "theirs", "counts"),
    [
        (2, nltk.BigramAssocMeasures, (20, (42, 60), 14_000)),
        (3, nltk.TrigramAssocMeasures, (10, (20, 23, 21), (40, 45, 42), 1000)),
    ],
)
def test_agrees_with_nltk(n, theirs, counts):
    keys = ["ab", "a", "b", "N"] if n == 2 else ["abc", "ab", "ac", "bc", "a", "b", "c", "N"]
    ours = Given(n, **dict(zip(keys, np.hstack(counts), strict=True)))
    assert one("pmi", ours) == pytest.approx(theirs.pmi(*counts))
    assert one("t-score", ours) == pytest.approx(theirs.student_t(*counts))
    assert one("chi2", ours) == pytest.approx(theirs.chi_sq(*counts))
    assert one("log-likelihood", ours) == pytest.approx(theirs.likelihood_ratio(*counts))


def random_segments(seed, words="abcd", size=12):
    rng = random.Random(seed)
    return [rng.choices(words, range(1, len(words) + 1), k=rng.randint(1, 14)) for _ in range(size)]


def slow_statistics(n, count):
    words, chi2, likelihood = count[()], 0, 0
    for cell in count:
        observed = max(sum((-1) ** (len(s) - len(cell)) * count[s] for s in count if set(cell) <= set(s)), 0)
        expected = words * math.prod(Fraction(count[i,] if i in cell else words - count[i,], words) for i in range(n))
        if expected:
            chi2 += (observed - expected) ** 2 / expected
            likelihood += 2 * observed * math.log(observed / expected) if observed else 0
        if len(cell) == n:
            sign = -1 if count[cell] < expected else 1
    return sign * float(chi2), sign * abs(likelihood)


@pytest.mark.parametrize("n", range(2, 9))
@pytest.mark.parametrize("words", ["a", "ab", "abcd"])
def test_tables_agree_with_brute_force(n, words):
    rows, counts = counted(random_segments(n, words), n)
    chi2, likelihood = scores("chi2", counts), scores("log-likelihood", counts)
    all_subsets = [s for size in range(n + 1) for s in itertools.combinations(range(n), size)]
    for row in range(min(len(rows), 20 if n <= 5 else 1)):
        expected = slow_statistics(n, {s: int(counts.f(s)[row]) for s in all_subsets})
        assert (chi2[row], likelihood[row]) == pytest.approx(expected, rel=1e-10, abs=1e-10)


def test_cells_are_those_of_the_windows():
    """Far from the ends of a segment, the table is simply a tally of windows."""
    words = ["x"] * 5 + random_segments(1, size=1)[0] + random.Random(2).choices("abc", k=400) + ["x"] * 5
    rows, counts = counted([words], 3)
    tally = np.zeros((2, 2, 2))
    for at in range(len(words)):
        tally[tuple(int(words[(at + i) % len(words)] == "abc"[i]) for i in range(3))] += 1
    value = scores("abs(chi2)", counts)[rows.index(("a", "b", "c"))]
    assert value == pytest.approx(stats.chi2_contingency(tally).statistic)


def test_definitions():
    counts = Given(3, abc=4, ab=6, bc=5, a=20, b=10, c=8, N=1000, features={"nested-freq": 3, "T": 7})
    e = 20 * 10 * 8 / 1000**2
    expected = {
        "freq": 4,
        "mi2": math.log2(16 / e),
        "mi3": math.log2(64 / e),
        "npmi": math.log2(4 / e) / (2 * -math.log2(4 / 1000)),
        "local-mi": 4 * math.log2(4 / e),
        "dice": 12 / 38,
        "log-dice": 14 + math.log2(12 / 38),
        "z-score": (4 - e) / math.sqrt(e),
        "kulczynski": (4 / 20 + 4 / 5 + 4 / 6 + 4 / 8) / 4,
        "ochiai": (4 / 10 + 4 / math.sqrt(48)) / 2,
        "fager-mcgowan": (4 / 10 - 0.5 / math.sqrt(20) + 4 / math.sqrt(48) - 0.5 / math.sqrt(8)) / 2,
        "c-value": math.log2(3),
        "ev3": 0.006 * (60 - 0.004 - 32),
        "T + n": 10,
    }
    assert {name: one(name, counts) for name in expected} == pytest.approx(expected)


def test_evolved_measures_cover_their_own_length():
    assert one("ev2", pair(4, 20, 10, 1000)) == pytest.approx(0.004 / (10 * 0.02 * 0.01**2))
    given = {"abcd": 2, "ab": 4, "bc": 5, "cd": 8, "c": 30, "d": 10, "N": 100}
    rest = 0.04 * 0.08**2 / 0.1**4
    assert one("ev4", Given(4, **given)) == pytest.approx(10.1 * rest + 30.2)
    assert one("ev4", Given(4, tags=[{}, {"Ng"}, {}, {}], **given)) == pytest.approx(10.0625 * rest + 30.2)
    assert [[n for n in range(1, 9) if resolve(f"ev{k}").covers(n)] for k in (2, 3, 4)] == [[2], [3], [4]]


RUNS = {"a": 90, "b": 80, "c": 70, "d": 60, "ab": 20, "bc": 19, "cd": 18, "abc": 9, "bcd": 7, "abcd": 3, "N": 5000}


@pytest.mark.parametrize(
    ("pattern", "pairs"),
    [
        ("g1", [("a", "bcd"), ("abc", "d")]),
        ("g2", [("ab", "cd"), ("abc", "d")]),
        ("g3", [("a", "b"), ("b", "c"), ("c", "d")]),
        ("g4", [("abc", "bcd")]),
        ("g5", [("a", "bcd"), ("ab", "cd"), ("abc", "d")]),
    ],
)
@pytest.mark.parametrize("inner", ["pmi", "chi2", "fisher", "ev2", "h", "freq", "g3(ochiai)", "n * P(ab) / f(b)"])
def test_patterns(pattern, pairs, inner):
    values = [one(inner, pair(RUNS["".join(sorted({*u, *v}))], RUNS[u], RUNS[v], 5000)) for u, v in pairs]
    assert one(f"{pattern}({inner})", Given(4, **RUNS)) == pytest.approx(np.mean(values))
    assert one(f"{pattern}({inner})", Given(2, **RUNS)) == one(inner, Given(2, **RUNS))


def test_three_words_have_one_way_to_average_splits():
    assert len({one(f"{pattern}(pmi)", Given(3, **RUNS)) for pattern in ("g1", "g2", "g5")}) == 1


def test_a_run_has_a_tag_where_all_its_words_have():
    counts = Given(3, tags=[{"A"}, {"N"}, {"N"}], **RUNS)
    assert one('g5(1 if tag(b, "N") else 0)', counts) == 1
    assert one('g5(1 if tag(a, "A") else 0)', counts) == 0.5


def test_stop_word_heuristic():
    def h(spec, tags):
        return one(spec, Given(len(tags), tags=[{tag} for tag in tags], **RUNS))

    assert h("h(2, 1)", "NXN") == pytest.approx(2 * math.log2(9 * 5000 / (90 * 70)))
    assert h("h(2, 3)", "XNX") == pytest.approx(3 * h("g5(pmi)", "XNX"))
    assert h("h", "NXXN") == pytest.approx(math.log2(3 * 5000 / (90 * 60)))
    assert h("h", "NNXN") == pytest.approx(math.log2(3 * 5000**2 / (90 * 80 * 60)) / 2)
    assert h("h", "NX") == h("pmi", "NX")


def assert_all_finite(counts):
    covering = [m for m in map(resolve, MEASURES) if m.covers(counts.n) and not m.name.startswith(("auto", "key"))]
    for measure, values in zip(covering, score(covering, counts), strict=True):
        assert np.isfinite(values).all(), measure.name
    assert (np.abs(scores("npmi", counts)) <= 1).all()


@pytest.mark.parametrize(
    "text", ["very very very", "red car. red bus.", "ice cream. ice cream. ice. cream. hot tea.", "a b", "a " * 9]
)
@pytest.mark.parametrize("n", [2, 3, 8])
def test_small_texts_give_finite_scores(text, n):
    assert_all_finite(counted([segment.split() for segment in text.split(".")], n)[1])


@given(st.integers(2, 4), st.integers(1, 6), st.data())
def test_any_counts_that_shrink_as_words_are_added_give_finite_scores(n, words, data):
    """These include pooled counts, where a word's count may be N and no table has these margins."""
    counts = {(): words}
    for size in range(1, n + 1):
        for subset in itertools.combinations(range(n), size):
            counts[subset] = data.draw(st.integers(1, min(map(counts.get, itertools.combinations(subset, size - 1)))))
    assert_all_finite(Given(n, **{letters(subset): value for subset, value in counts.items()}))


def test_absent_phrases():
    absent = pair(0, 10, 20, 1000)
    assert [one(name, absent) for name in ("freq", "dice", "fisher")] == [0, 0, 0]
    assert one("log-likelihood", absent) < 0
    assert math.isnan(one("pmi", absent))
    assert one("chi2", pair(0, 0, 20, 1000)) == 0


def test_ties_are_equal_to_the_bit():
    k = np.arange(1, 300)
    assert len(set(scores("pmi", pair(3 * k, 7 * k, 11, 28_400_017)))) == 1
    assert len(set(scores("pmi", Given(3, abc=k, a=7 * k, b=1013, c=977, N=28_400_017)))) == 1
    for name in ("chi2", "log-likelihood", "fisher"):
        assert (scores(name, pair(5, 5 + k, 917, 10**6)) == scores(name, pair(5, 917, 5 + k, 10**6))).all()


def test_a_score_does_not_depend_on_the_other_rows_or_measures():
    rng = np.random.default_rng(0)
    f1, f2 = rng.integers(1000, 10**5, (2, 40_000))
    f = rng.poisson(f1 * f2 / 10**7) + 1
    measures = [m for m in map(resolve, MEASURES) if m.covers(2)]
    for measure, values in zip(measures, score(measures, pair(f, f1, f2, 10**7)), strict=True):
        for row in (0, 16_384, 39_999):
            assert values[row] == one(measure, pair(f[row], f1[row], f2[row], 10**7)), measure.name


@pytest.mark.parametrize("n", [2, 3, 4])
def test_needs_are_just_what_is_asked_for(n):
    for measure in map(resolve, [*MEASURES, "g3(chi2)", "P(ac) / T", "f(d)"]):
        counts = counted(random_segments(0), n)[1]
        score([measure], counts)
        needed = needs([measure], n)
        assert counts.asked == {*needed.subsets, *needed.tags, *needed.features}, measure.name
