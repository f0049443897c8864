import polars as pl
import pytest
from polars.testing import assert_frame_equal

from kolokat.errors import InputError
from kolokat.language.lexicon_file import load_lexicon
from kolokat.language.profile import Profile
from kolokat.language.readings import READING
from kolokat.tables.write import write_table

PROFILE = Profile(code="hr", name="Croatian", lexicon=None, noun_phrase=(), code_pages=("cp1250",))
SAWS = "oštra\toštar\tAn\npila\tpila\tNn\npila\tpiti\tV\npile\tpila\tNg\n"
HRLEX = (
    '"\t"\tZ\t_\tPUNCT\t_\t900\t0.9\n'
    "kuće\tkuća\tNcfsg\tType=common|Case=genitive\tNOUN\tCase=Gen|Gender=Fem\t30\t0.03\n"
    "kuće\tkuća\tNcfpn\tType=common|Case=nominative\tNOUN\tCase=Nom|Gender=Fem\t10\t0.01\n"
    '„\t"\tZ\t_\tPUNCT\t_\t90\t0.09\n'
    "viša\tvisok\tAgcfsny\tType=general\tADJ\tCase=Nom|Degree=Cmp\t0\t0.000000\n"
    "visoka\tvisok\tAgpfsny\tType=general\tADJ\tCase=Nom|Degree=Pos\t8\t0.008\n"
    '“\t"\tZ\t_\tPUNCT\t_\t90\t0.09\n'
)


def load(text):
    return load_lexicon(("lexicon.tsv", text.encode()), PROFILE)


def analyse(lexicon, *words, columns=("word", "lemma", "tag", "weight")):
    return lexicon.analyse(pl.Series(words)).select(columns).rows()


@pytest.mark.parametrize(
    "text",
    [
        SAWS,
        SAWS + SAWS[:-13],
        "Form;Lemma;Tag\n" + SAWS.replace("\t", ";"),
        SAWS.replace("An", "an").replace("Nn", "NN").replace("\t", ","),
        SAWS.replace("š", "s\u030c", 1),
        "# saws and chicks\n" + SAWS,
    ],
)
def test_words_get_their_readings_and_unknown_ones_f(text):
    assert analyse(load(text), "Pila", "OŠTRA", "lanac") == [
        (0, "pila", "Nn", 0.5),
        (0, "piti", "V", 0.5),
        (1, "oštar", "An", 1),
        (2, "lanac", "F", 1),
    ]


def test_hrlex_loads_as_it_is():
    lexicon = load(HRLEX)
    assert lexicon.table.height == 7
    assert analyse(lexicon, "kuće", "viša", columns=("tag", "number", "gender", "degree", "weight")) == [
        ("Ng", "s", "f", None, 0.75),
        ("Nn", "p", "f", None, 0.25),
        ("An", "s", "f", "c", 1),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "kuće\tkuća\tNOUN\tCase=Gen|Gender=Fem|Number=Sing\n",
        "kuće\tkuća\tNg\ts\tf\n",
        "kuće\tkuća\tNcfsg\t12\n",
        "gender,tag,lemma,form,number,comment\nFem,Ng,kuća,kuće,SG,x\n",
    ],
)
def test_marks_come_from_tags_features_or_columns(text):
    assert analyse(load(text), "kuće", columns=READING) == [("kuća", "Ng", "s", "f", None, None, None)]


def test_other_capitals_add_less_likely_readings():
    readings = analyse(load("Vuk\tVuk\tPROPN\nvuk\tvuk\tNOUN\n"), "vuk", columns=("weight", "lemma"))
    assert [lemma for _, lemma in sorted(readings)] == ["Vuk", "vuk"]


def test_inflect_looks_forms_up():
    asked = pl.DataFrame(
        [("visok", "An", "s", "f", "c"), ("kuća", "Nd", "s", "f", None), ("visok", "An", "s", "f", None)],
        schema=["lemma", "tag", "number", "gender", "degree"],
        orient="row",
    )
    assert load(HRLEX).inflect(asked).to_list() == ["viša", None, "visoka"]


@pytest.mark.parametrize("text", [SAWS, HRLEX])
def test_the_table_loads_again(text):
    table = load(text).table
    assert_frame_equal(load_lexicon(table, PROFILE).table, table)


@pytest.mark.parametrize("extension", [".tsv", ".xlsx"])
def test_printed_readings_load_to_the_same_readings(tmp_path, extension):
    words = pl.Series(["Vuk", "vuk", "uz"])
    readings = pl.DataFrame(
        [
            (0, "Vuk", "Nn", "s", "m", None, "name", None, 0.875),
            (0, "vuk", "Nn", "s", "m", None, None, None, 0.125),
            (1, "vuk", "Nn", "s", "m", None, None, None, 1),
            (2, "uz", "X", None, None, None, "prep", "a", 1),
        ],
        schema={"word": pl.UInt32, **dict.fromkeys(READING, pl.String), "weight": pl.Float32},
        orient="row",
    )
    path = tmp_path / f"readings{extension}"
    write_table(readings.select(words.gather(readings["word"]).alias("form"), *READING, "weight"), path)
    assert_frame_equal(load_lexicon(path, PROFILE).analyse(words), readings)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no readings"),
        ("pila pila Nn\n", "row 1 has no lemma; .* tabs"),
        ("pila\tpila\n", "row 1 has no tag"),
        ("form\tlemma\npila\tpila\n", "no 'tag' column"),
        (SAWS + "\npilu\tpila\n", "row 6 has no tag"),
        (SAWS + "pilu\tpila\tNx\n", "row 5: the tag 'Nx' is not known"),
        (SAWS + "pilu\tpila\tNa\tsome\n", "row 5: the number 'some'"),
        ("form,lemma,tag,weight\na,a,X,-1\n", "row 2: the weight is negative"),
        ("form,lemma,tag,weight\na,a,X,high\n", "row 2: weight is 'high'"),
    ],
)
def test_a_malformed_lexicon_gets_its_row_and_cause(text, cause):
    with pytest.raises(InputError, match=f"^lexicon.tsv: .*{cause}"):
        load(text)
