import gzip

import openpyxl
import polars as pl
import pytest

from kolokat.errors import InputError
from kolokat.tables.numbers import to_numbers
from kolokat.tables.read import ROW, read_table
from kolokat.tables.write import write_table

CLEAN = "term\tlabel\nkućni red\tterm\nčaša, šalica i žlica\tnone\n"
ROWS = [("kućni red", "term"), ("čaša, šalica i žlica", "none")]


def gold(data, name="gold.csv", headerless=("term", "label")):
    data = data.encode() if isinstance(data, str) else data
    return read_table(
        (name, data), columns=["term"], optional=["label"], headerless=headerless, code_pages=["cp1250", "iso8859-2"]
    )


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\t", ";"),
        "sep=;\r\n" + CLEAN.replace("\t", ";"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\t\t\r\n"),
        CLEAN.replace("\n", "\t\t\t\t\n").replace("label\t\t\t\t", "label"),
        CLEAN.replace("\n", "\n\n\t\n"),
        CLEAN.replace("\t", " \t\t\u00a0"),
        CLEAN.replace("term\tlabel", " TERM\tLabel "),
        CLEAN.removeprefix("term\tlabel\n"),
        "Popis, 2024.\n\n" + CLEAN,
        "Term\n" + CLEAN,
        CLEAN.replace("\n", "\t" * 500 + "\n") + "\t\n" * 5000,
        f"```tsv\n{CLEAN}```\n",
        CLEAN.replace(" ", "\u00a0"),
        "Exported;today;by;me\n" + CLEAN.replace("\t", ";"),
        'term,label\nkućni red,term\n"čaša, šalica i žlica",none\n',
        '"term", "label"\n"kućni red", "term"\n "čaša, šalica i žlica" , "none"\n',
        ";term;label\n;kućni red;term\n;term;label\n;čaša, šalica i žlica;none\n",
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1250"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_table_as_people_save_it(data):
    table = gold(data)
    assert table.columns == ["term", "label", ROW]
    assert table.drop(ROW).rows() == ROWS


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("red wine\n\nsalt, pepper and oil\n", ["red wine", "salt, pepper and oil"]),
        ("Term\nred wine\n1,2-diol\n", ["red wine", "1,2-diol"]),
        (
            '"hard" Brexit\n5" disk\n"salt, pepper"\n"a" and "b"',
            ['"hard" Brexit', '5" disk', "salt, pepper", '"a" and "b"'],
        ),
        ('"open\nred wine\n12"\n', ['"open', "red wine", '12"']),
        ("Marulić, Marko\nDržić, Marin\n", ["Marulić, Marko", "Držić, Marin"]),
        ("red wine;;\nhot tea;;\n", ["red wine", "hot tea"]),
        ("a\nb\nc\nd\ne\nf\nterm\ng\n", [*"abcdef", "term", "g"]),
        ("NA\nnull\n007\n", ["NA", "null", "007"]),
        ("x^2 test\n", ["x^2 test"]),
        ("", []),
        ("\n \n;;\n", []),
        ("term\n", []),
    ],
)
@pytest.mark.parametrize("headerless", [["term"], ["term", "label"]])
def test_a_bare_list(text, terms, headerless):
    assert gold(text, "terms.txt", headerless).drop(ROW).to_dict(as_series=False) == {"term": terms}


def test_the_label_term_is_no_header():
    rows = [("hot tea", "none"), ("red wine", "term"), ("ice cream", "none")]
    assert gold("\n".join(map("\t".join, rows))).drop(ROW).rows() == rows


def test_rows_keep_their_numbers_and_other_columns_stay():
    table = gold('Title\n\nid;Term;;N;n\n1;"a\nb";x;5;2\n\n2;c;;6;1\n')
    assert table.columns == ["id", "term", "column 3", "N", "n", ROW]
    assert table.select("term", ROW).rows() == [("a\nb", 4), ("c", 6)]


@pytest.mark.parametrize(("count", "terms"), [(5, ["a b", "c d"]), (4, ["a b", "c d", "Total"])])
def test_a_total_is_no_row(count, terms):
    assert gold(f"term,freq\na b,2\nc d,3\nTotal,{count}\n")["term"].to_list() == terms


@pytest.mark.parametrize("size", [1, 7, 20])
def test_block_borders_change_nothing(monkeypatch, size):
    text = 'a b\tterm\n\n\n5" disk\tnone\n\n"c, d"\n\ne f\tnone'
    monkeypatch.setattr("kolokat.tables.delimited._BLOCK_BYTES", size)
    assert gold(text).rows() == [("a b", "term", 1), ('5" disk', "none", 4), ("c, d", None, 6), ("e f", "none", 8)]


def test_a_header_is_found_without_known_names():
    table = read_table(("t.csv", b"Articles\n\nid;body\n1;One, two\n2;Three\n"))
    assert table.drop(ROW).to_dict(as_series=False) == {"id": ["1", "2"], "body": ["One, two", "Three"]}


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("t.csv", "phrase,label\nred wine,1\n", "no 'term' column, only 'phrase', 'label'"),
        ("t.csv", "phrase;count;note\nred wine;1;x\n", "no header says which column is 'term'"),
        ("t.csv", "term,label\nred wine,1\nsalt, pepper,0\n", "row 3 has more cells"),
        ("t.csv", "Term,TERM\na,b\n", "2 columns are called 'term'"),
        ("t.csv", bytes(range(256)) * 9, "binary"),
        ("t.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "damaged"),
        ("t.xlsx", "PK\x03\x04 and no more", "damaged"),
        ("t.xlsx", "", "damaged"),
        ("t.parquet", "PAR1", "damaged"),
        ("t.jsonl", '{"term": "a"}\n\n[1]\n', "row 3"),
        ("t.jsonl", "[" * 100_000, "row 1"),
        ("t.jsonl", '{"phrase": "a"}', "no 'term' column"),
        ("t.docx", "", "no table"),
        ("t.tbx", "<html/>", "not TBX"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_gets_one_line(name, data, cause):
    with pytest.raises(InputError, match=cause) as error:
        gold(data, name)
    assert str(error.value).startswith(name)
    assert "\n" not in str(error.value)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "absent.tsv")


def test_a_workbook_with_a_cover_sheet_title_and_margins(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Terms")
    for row in (
        [],
        [None, "My list"],
        [],
        [None, "Term ", None, "LABEL"],
        [None, "a b", None, 1],
        [],
        [None, "c d", None, 1.5e-12],
    ):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert gold((tmp_path / "t.xlsx").read_bytes(), "t.xlsx").rows() == [("a b", "1", 5), ("c d", "1.5e-12", 7)]


def test_our_settings_sheet_is_never_the_table(tmp_path):
    write_table(pl.DataFrame({"n": [2]}), tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").drop(ROW).to_dicts() == [{"n": "2"}]


def test_a_far_stray_cell_is_refused_quickly(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "term", "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="spans 17,179,869,184 cells"):
        read_table(tmp_path / "t.xlsx")


def test_json_lines_may_differ_in_keys_and_types():
    data = '{"Term": "a b", "label": 1}\n\n{"Term": "c d", "label": "none", "seen": true}\n'
    assert gold(data, "t.jsonl").rows() == [("a b", "1", None, 1), ("c d", "none", "true", 3)]


def test_a_frame_is_read_like_a_file():
    frame = pl.DataFrame({"TERM": [" a b", None], "label": [True, None], "image": [b"\xff", None]})
    assert read_table(frame, columns=["term"]).select("term", "label", ROW).rows() == [("a b", "true", 1)]


def numbers(*cells, whole=False):
    table = pl.DataFrame({"f": cells}).with_row_index(ROW, offset=2)
    return to_numbers(table, "f", name="t.csv", whole=whole).to_list()


@pytest.mark.parametrize(
    ("cells", "whole", "values"),
    [
        (["1", None, "-2"], False, [1, None, -2]),
        (["0,5", "1.234", "−1,25e2"], False, [0.5, 1234, -125]),
        (["0.125", "1.234", "1e-9"], False, [0.125, 1.234, 1e-9]),
        (["1,234,567.5", "1,234"], False, [1234567.5, 1234]),
        (["1\u00a0234,5", "1'000"], False, [1234.5, 1000]),
        (["0,5", "0.25"], False, [0.5, 0.25]),
        (["20.953", "50"], True, [20953, 50]),
        (["2,000", "50"], True, [2000, 50]),
        (["50.0", "5e3", "2.000"], True, [50, 5000, 2]),
    ],
)
def test_numbers_in_any_locale(cells, whole, values):
    assert numbers(*cells, whole=whole) == values


@pytest.mark.parametrize(
    ("cells", "whole", "cause"),
    [
        (["7", "1,234"], False, "row 3: f is '1,234', where the mark"),
        (["1.000"], True, "row 2: f is '1.000', where the mark"),
        (["1", "many"], False, "row 3: f is 'many', which is not a number"),
        (["inf"], False, "not a number"),
        (["1 2"], False, "not a number"),
        (["2.5"], True, "not a whole number"),
    ],
)
def test_doubtful_numbers_are_refused(cells, whole, cause):
    with pytest.raises(InputError, match=cause):
        numbers(*cells, whole=whole)
