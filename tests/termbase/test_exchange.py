from contextlib import closing

import pytest

from kolokat.api.termbase import export_terms, import_terms
from kolokat.cli.main import run
from kolokat.errors import InputError, UsageError
from kolokat.termbase.database import Termbase
from kolokat.termbase.editing import Edit, edit_rows
from kolokat.termbase.importing import Imported


def project(folder, *edits):
    folder.mkdir()
    with closing(Termbase(folder, create=True)) as termbase:
        termbase.set_lang("en")
        edit_rows(termbase, edits)
    return folder


@pytest.fixture
def reviewed(tmp_path):
    texts = {"definition": "=1+1", "note": "<b>&", "example": "Red wine stains."}
    return project(
        tmp_path / "reviewed",
        Edit("red wine", ["red wine", "red wines"], {"label": "term", **texts}, 3),
        Edit("café noir", ["café noir"], {"label": "yes"}),
        Edit("last week", ["last week"], {"label": "frequent"}),
        Edit("of the", ["of the"], {"label": "none"}),
    )


@pytest.mark.parametrize("suffix", ["tbx", "xlsx", "csv", "tsv"])
def test_an_export_imports_as_it_was(reviewed, tmp_path, suffix):
    exported = export_terms(reviewed, tmp_path / f"terms.{suffix}")
    assert exported["term"].to_list() == ["café noir", "red wine"]
    other = project(tmp_path / "other")
    assert import_terms(other, tmp_path / f"terms.{suffix}") == Imported(2, 0, 0)
    assert import_terms(other, tmp_path / f"terms.{suffix}") == Imported(0, 2, 0)
    assert export_terms(other).drop("freq").equals(export_terms(reviewed).drop("freq"))


def test_what_is_exported(reviewed, tmp_path):
    assert [len(export_terms(reviewed, which=which)) for which in ("accepted", "with-frequent", "all")] == [2, 3, 4]
    export_terms(reviewed, tmp_path / "terms.csv")
    assert ",'=1+1," in (tmp_path / "terms.csv").read_text(encoding="utf-8")
    with pytest.raises(UsageError, match="rejected rows"):
        export_terms(reviewed, tmp_path / "terms.tbx", which="all")


def test_an_import_replaces_no_decision_and_drops_no_text(reviewed):
    lines = "Term;Definition;Variants\nRED WINES;a drink;\nof the;;last week\nbank;of a river;\nbank;for money;\n"
    assert import_terms(reviewed, ("list.csv", lines.encode())) == Imported(1, 2, 0)
    assert export_terms(reviewed, which="all")["term", "label", "definition"].rows() == [
        ("bank", "yes", "of a river\nfor money"),
        ("café noir", "yes", None),
        ("last week", "frequent", None),
        ("of the", "none", None),
        ("red wine", "term", "=1+1\na drink"),
    ]
    assert sorted(export_terms(reviewed)["variants"][-1]) == ["red wine", "red wines"]


def test_labels_in_a_list(tmp_path):
    folder = project(tmp_path / "new")
    assert import_terms(folder, ("a.tsv", b"term\tlabel\na b\tName\nc d\t0\ne f\t\n")) == Imported(2, 0, 1)
    import_terms(folder, ("b.txt", b"g h\n"), rejected=True)
    for bad in (b"term\tlabel\ni j\tyes\ni j\tno\n", b"term\tlabel\ni j\tperhaps\n", b"term\tlabel\ni j\t\n", b""):
        with pytest.raises(InputError, match=r"c\.tsv"):
            import_terms(folder, ("c.tsv", bad))
    assert export_terms(folder, which="all")["term", "label"].rows() == [
        ("a b", "name"),
        ("c d", "none"),
        ("g h", "none"),
    ]


def test_commands_find_the_only_project_here(reviewed, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.txt").write_text("white wine\n")
    assert run(["import", "list.txt"]) == run(["export", "-o", "terms.tbx"]) == run(["export"]) == 0
    assert "white wine\tyes" in capfd.readouterr().out
    assert "<term>white wine</term>" in (tmp_path / "terms.tbx").read_text(encoding="utf-8")
    project(tmp_path / "second")
    assert run(["export"]) == 2
    assert run(["export", "missing"]) == 1


@pytest.mark.parametrize(
    ("lines", "definition"),
    [
        ("Pojmovnik 2019\n\nBr.;Naziv;DEFINICIJA\n1;nužni dio;dio ostavine\n", "dio ostavine"),
        ("term,Definicija\nnužni dio,dio ostavine\n", "dio ostavine"),
        ("Pojam\nnužni dio\n", None),
        ('Naziv,Napomena\n"nužni\ndio",čl. 69\n', None),
    ],
)
def test_a_list_may_have_croatian_headings(tmp_path, lines, definition):
    folder = project(tmp_path / "new")
    import_terms(folder, ("popis.csv", lines.encode()))
    assert export_terms(folder)["term", "definition"].rows() == [("nužni dio", definition)]


def test_a_word_that_could_be_a_heading_stays_an_entry(tmp_path):
    folder = project(tmp_path / "new")
    assert import_terms(folder, ("popis.txt", b"red wine\nnote\npojam\nterm\nwind farm\n")).new == 5
    with pytest.raises(InputError, match="no 'term' column, only 'Word', 'definition'"):
        import_terms(folder, ("list.csv", b"Word,definition\nred wine,a drink\n"))


def test_labels_under_another_heading_are_not_taken_for_accepted_terms(tmp_path):
    with pytest.raises(InputError, match="'Keep' seems to hold labels"):
        import_terms(project(tmp_path / "new"), ("list.csv", b"Term,Keep\nred wine,yes\nof the,no\n"))


def test_an_export_of_absent_terms_imports(tmp_path):
    absent = project(tmp_path / "absent", Edit("red wine", ["red wine"], {"label": "yes"}, 0))
    export_terms(absent, tmp_path / "terms.tbx")
    assert import_terms(project(tmp_path / "new"), tmp_path / "terms.tbx").new == 1


def test_unknown_columns_are_named_and_kept(reviewed, tmp_path):
    glossary = b"Term;Client;Izvor;freq\npeat bog;ACME;;3\n"
    assert import_terms(reviewed, ("a.csv", glossary)) == Imported(1, 0, 0, ("Client",))
    assert export_terms(reviewed, tmp_path / "a.tbx")["term", "Client"].row(1) == ("peat bog", "ACME")
    assert "<note>Client: ACME</note>" in (tmp_path / "a.tbx").read_text(encoding="utf-8")
