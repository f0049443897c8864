from contextlib import closing
from itertools import product

import polars as pl
import pytest

import kolokat
from kolokat.api.termbase import export_terms
from kolokat.cli.main import run
from kolokat.errors import InputError
from kolokat.termbase.database import Termbase
from kolokat.termbase.editing import Edit, edit_rows

PHRASES = [" ".join(each) for each in product(["red", "old", "big", "new", "cheap"], ["engine", "garden", "letter"])]
TEXT = " ".join(f"We saw the {phrase}. A {phrase} is here." for phrase in PHRASES)
LABELS = {
    "red engine": "term",
    "old engine": "yes",
    "big engine": "name",
    "red garden": "none",
    "old letter": "frequent",
}


@pytest.fixture(scope="module")
def corpus():
    return kolokat.read([TEXT], lang="en")


@pytest.fixture(scope="module")
def expected(corpus):
    return corpus.extract(learn_from=pl.DataFrame({"term": list(LABELS), "label": list(LABELS.values())}))


def test_decided_rows_are_left_out_and_their_like_come_first(corpus, expected):
    assert set(expected["term"]) == set(PHRASES) - set(LABELS)
    assert set(expected["term"][:2]) == {"new engine", "cheap engine"}
    assert expected.columns == [*corpus.extract().columns[:-1], "learned", "auto"]
    assert expected["learned"].is_sorted(descending=True)


def test_a_project_gives_what_its_labels_give(corpus, expected, tmp_path):
    with closing(Termbase(tmp_path, create=True)) as termbase:
        edit_rows(termbase, [Edit(term, [term], {"label": label}) for term, label in LABELS.items()])
    assert corpus.extract(learn_from=tmp_path).equals(expected)
    assert corpus.extract(learn_from=termbase.path).equals(expected)
    export_terms(tmp_path, tmp_path / "all.xlsx", which="all")
    assert corpus.extract(learn_from=tmp_path / "all.xlsx").equals(expected)
    export_terms(tmp_path, tmp_path / "terms.tbx")
    assert corpus.extract(learn_from=tmp_path / "terms.tbx").equals(corpus.extract(learn_from=list(LABELS)[:3]))


def test_a_term_finds_its_row_in_any_case_and_inflection(corpus):
    typed = corpus.extract(learn_from=["RED  Engines", "old engine", "absent phrase", "engine"])
    assert typed.equals(corpus.extract(learn_from=["red engine", "old engine"]))


@pytest.mark.parametrize("match", ["lemma", "form", "overlap"])
def test_other_options_hold(corpus, match):
    table = corpus.extract(learn_from=["red engine"], match=match, measure=["pmi", "freq"], columns="n", top=3)
    assert (table.columns, len(table)) == (["n", "learned", "pmi"], 3)


@pytest.mark.parametrize("terms", [[], ["absent phrase"]])
def test_nothing_to_learn_from(corpus, terms, caplog):
    assert corpus.extract(learn_from=terms).drop("learned").equals(corpus.extract())
    assert "the default one" in caplog.text


def test_rows_in_many_pieces_give_the_same_list(corpus, expected, monkeypatch):
    monkeypatch.setattr("kolokat.api.learning._PIECE_ROWS", 4)
    labels = pl.DataFrame({"naziv": [f"{term}s" for term in LABELS], "odluka": list(LABELS.values())})
    assert corpus.extract(learn_from=labels).equals(expected)
    assert corpus.extract(learn_from=labels, top=3).equals(expected[:3])


def test_no_rows():
    assert kolokat.read(["of the"], lang="en").extract(learn_from=["red engine"]).is_empty()


def test_bad_sources(corpus, tmp_path):
    with pytest.raises(InputError, match="is no project"):
        corpus.extract(learn_from=tmp_path)
    with pytest.raises(InputError, match="cannot be read"):
        corpus.extract(learn_from=tmp_path / "absent.tsv")


def test_the_command(expected, tmp_path, capsys):
    text, labels = tmp_path / "a.txt", tmp_path / "labels.csv"
    text.write_text(TEXT)
    labels.write_text("Term;Label\nnew letter;\n" + "".join(f"{term};{label}\n" for term, label in LABELS.items()))
    assert run(["extract", str(text), "--lang", "en", "--learn-from", str(labels), "--top", "4"]) == 0
    output = capsys.readouterr()
    assert [line.split("\t")[0] for line in output.out.splitlines()[1:]] == expected["term"][:4].to_list()
    assert "3 accepted and 2 rejected" in output.err
