import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kolokat.errors import InputError
from kolokat.language.readings import KINDS, READING, TAGS
from kolokat.language.tagsets import coded_readings
from kolokat.tables.read import ROW


def readings(tags, features=None, lemma="x", **options):
    frame = pl.DataFrame({"tag": tags}, schema={"tag": pl.String})
    frame = frame.with_columns(lemma=pl.lit(lemma), features=pl.lit(features)).with_row_index(ROW, 1)
    found = coded_readings(frame, name="a.tsv", **options).cast(pl.String)
    assert found.columns == list(READING)
    return [" ".join(filter(None, row[1:])) for row in found.rows()]


@pytest.mark.parametrize(
    ("tag", "features", "marks"),
    [
        ("Ng", None, "Ng"),
        ("nn", None, "Nn"),
        ("NN", None, "N s"),
        ("PROPN", "Case=Gen|Gender=Fem|Number=Sing", "Ng s f name"),
        ("ADJ", "Case=Nom|Degree=Cmp|Number=Plur|Number[psor]=Sing", "An p c"),
        ("ADJ", "NumType=Ord", "A ordinal"),
        ("NUM", "NumType=Card", "X num"),
        ("ADP", "Case=Loc", "X prep l"),
        ("AUX", None, "V aux"),
        ("Npmsan", None, "Na s m name"),
        ("Agsfpgy", None, "Ag p f s"),
        ("Aspmsnn", None, "An s m possessive"),
        ("Mlomsn", None, "An s m ordinal"),
        ("Mlc", None, "X num"),
        ("Var3s", None, "V aux"),
        ("Sl", None, "X prep l"),
        ("Spsg", None, "X prep g"),
        ("Cs", None, "X sub"),
        ("NNPS", None, "N p name"),
        ("JJR", None, "A c"),
        ("VVN", None, "V participle"),
    ],
)
def test_tags(tag, features, marks):
    assert readings([tag], features) == [marks]


def test_the_other_tags_settle_an_ambiguous_one():
    assert readings(["X", "An"])[0] == "X"
    assert readings(["X", "NOUN"])[0] == "F"
    assert readings(["NN", "A", "NG"])[0] == "Nn"
    assert readings(["VBZ"], lemma="be") == ["V aux"]


def test_unknown_and_missing_tags():
    assert readings(["NOUN", "WHAT", None]) == ["N", "F", ""]
    with pytest.raises(InputError, match=r"a\.tsv: row 2: the tag 'WHAT'"):
        readings(["NOUN", "WHAT"], strict=True)


@given(st.lists(st.text("NAVMSRXcpgsnfmlo-", max_size=9)))
def test_any_tag_gives_a_valid_reading(tags):
    found = coded_readings(pl.DataFrame({"lemma": tags, "tag": tags}), name="a")
    assert found["lemma"].to_list() == tags
    assert set(found["tag"]) <= set(TAGS)
    assert set(found["kind"]) <= {*KINDS, None}
