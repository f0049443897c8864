import math

import polars as pl
import pytest

from kolokat.api.count_tables import score_table
from kolokat.errors import InputError
from kolokat.measures.table import CountTable

MIXED = """term,label,f(abc),f(ab),f(bc),f(a),f(b),f(c),N,tags
rule of law,1,4,6,5,20,100,8,1000,Nn|V X Ng
red wine,0,,3,,10,5,,1000,A N
big red bus,0,2,2,4,9,10,7,1000,A A N
"""


@pytest.fixture
def write(tmp_path):
    def write(text):
        path = tmp_path / "counts.csv"
        path.write_text(text)
        return path

    return write


def test_mixed_lengths_keep_their_order(write):
    table = score_table(write(MIXED), ["PMI", "freq", "ev2", "h", "1 if tag(a, 'N') else 0", "1 if tag(a, 'V') else 0"])
    assert table.columns[:4] == ["term", "n", "freq", "label"]
    assert table.select("n", "freq").rows() == [(3, 4), (2, 3), (3, 2)]
    assert table["PMI"].to_list() == pytest.approx([math.log2(250), math.log2(60), math.log2(2e6 / 630)])
    assert table["ev2"].is_null().to_list() == [True, False, True]
    assert table["h"][0] == pytest.approx(math.log2(25))
    assert table[:, -2:].rows() == [(1, 1), (0, 0), (0, 0)]


def test_servable(write):
    names = {measure.name for measure in CountTable(write(MIXED)).servable()}
    assert {"freq", "pmi", "fisher", "h", "ev2", "ev3"} <= names
    assert not {"chi2", "c-value", "ev4"} & names
    assert names <= set(score_table(write(MIXED)).columns)


@pytest.mark.parametrize("dtype", [pl.Int32, pl.UInt32, pl.Float64, pl.String])
def test_frames_of_any_type_and_letter_case(dtype):
    frame = pl.DataFrame({"F(AB)": [5000], "f(a) ": [50_000], "f(b)": [50_000], "N": [10**7]}).cast(dtype)
    table = score_table(frame.with_columns(id=pl.lit(7), T=pl.lit(2.5)), ["chi2", "T"])
    assert table.select("id", "chi2", "T").row(0) == (7, pytest.approx(91159.314), 2.5)


def test_a_column_of_lengths_is_believed(write):
    path = write("n,f(abc),f(ab),f(a),f(b),f(c),N\n2,0,3,10,5,0,1000\n")
    assert score_table(path, "dice").select("freq", "dice").row(0) == (3, 0.4)


def test_no_rows(write):
    assert score_table(write("term,f(ab),f(a),f(b),N\n"), "pmi").select("term", "pmi").shape == (0, 2)


@pytest.mark.parametrize(
    ("old", "new", "measure", "message"),
    [
        ("", "", "chi2", r"no column f\(ac\), which 'chi2' needs for rows of 3 words"),
        ("", "", "T", "no column T"),
        (",,3,,10,", ",,3,,,", "pmi", r"row 3: f\(a\) is empty, and 'pmi' needs it"),
        (",,3,,10,", ",,30,,10,", "freq", r"row 3: f\(ab\) = 30 cannot be above f\(a\) = 10"),
        ("7,1000", "7,8", "freq", r"row 4: f\(a\) = 9 cannot be above N = 8"),
        (",,3,", ",,-3,", "freq", r"row 3: f\(ab\) is not between 0 and"),
        (",,3,", ",,many,", "freq", r"row 3: f\(ab\) is 'many'"),
        (",,3,", ",,2.5,", "freq", "row 3: .* not a whole number"),
        ("1,4,6", "1,,6", "pmi", r"row 2: f\(abc\) is empty"),
        (",,3,,10,5,", ",,,,,,", "pmi", "row 3: it has no counts"),
        ("A A N", "A N", "h", "row 4: tags is 'A N'; give one tag for each of the 3 words"),
        ("A A N", "ADJ ADJ NOUN", "h", "row 4: tags is"),
        ("f(", "g(", "pmi", "no counts, only 'term'"),
    ],
)
def test_faults(write, old, new, measure, message):
    with pytest.raises(InputError, match=rf"counts\.csv: .*{message}"):
        score_table(write(MIXED.replace(old, new)), measure)


@pytest.mark.parametrize("value", [2.5, math.inf, 1e300, -1.0, math.nan])
def test_faults_in_a_frame(value):
    with pytest.raises(InputError, match=r"row 2: f\(ab\)"):
        score_table(pl.DataFrame({"f(ab)": [1.0, value], "f(a)": 5, "f(b)": 5, "N": 100}), "pmi")


def test_a_published_table(shared):
    table = score_table(shared / "data/tables/de-pp-verb.tsv")
    assert table.height == 5102
    assert not any(column.has_nulls() for column in table)
    assert table["log-likelihood"][0] == pytest.approx(93.3352239)
