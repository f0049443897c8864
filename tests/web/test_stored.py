"""Termbases that earlier releases wrote. A new schema adds a dump, and changes none."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from workbench_client import Client

import kolokat
from kolokat.web.project import default_folder

LABELS = {
    "kolektivni ugovor": "yes",
    "osnovna plaća": "frequent",
    "pisani oblik": "none",
    "prekovremeni rad": "term",
    "ugovor o radu": "term",
    "zaštita na radu": "yes",
}


@pytest.fixture
def project(tmp_path):
    (project := tmp_path / "hr-project").mkdir()
    with closing(sqlite3.connect(project / "termbase.sqlite")) as db:
        db.executescript(Path(__file__).with_name("termbase-1.sql").read_text(encoding="utf-8"))
    return project


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump()), db.execute("PRAGMA user_version").fetchone()


def test_looking_for_another_project_converts_nothing(project, monkeypatch):
    stored = dump(project / "termbase.sqlite")
    monkeypatch.chdir(project.parent)
    assert default_folder(["articles"]).name == "articles-project"
    assert dump(project / "termbase.sqlite") == stored


def test_a_conversion_that_fails_changes_nothing(project, monkeypatch):
    stored = dump(project / "termbase.sqlite")
    monkeypatch.setattr("kolokat.termbase.migration.refold", lambda db, lang: db.execute("the disk is full"))
    with pytest.raises(kolokat.InputError):
        kolokat.Termbase(project)
    assert dump(project / "termbase.sqlite") == stored


def test_a_termbase_that_cannot_be_written_is_read_as_it_is(project, monkeypatch):
    stored = dump(project / "termbase.sqlite")
    monkeypatch.setattr("kolokat.termbase.storage.os.access", lambda path, mode: False)
    assert len(kolokat.export_terms(project)) == 4
    with pytest.raises(kolokat.InputError, match="readonly"):
        kolokat.import_terms(project, ("a.txt", b"radno vrijeme"))
    assert (dump(project / "termbase.sqlite"), len(list(project.iterdir()))) == (stored, 1)


def test_a_termbase_of_schema_1_opens_whole(serve, samples, tmp_path, project):
    shutil.copytree(samples / "hr", tmp_path / "hr")
    stored = dump(project / "termbase.sqlite")

    exported = {row["term"].lower(): row for row in kolokat.export_terms(project, which="all").to_dicts()}
    assert {term: row["label"] for term, row in exported.items()} == LABELS | {"mjesto rada": None}
    assert exported["zaštita na radu"]["definition"] == "Mjere protiv ozljeda."
    assert exported["ugovor o radu"] == {
        "term": "ugovor o radu",
        "label": "term",
        "definition": "Ugovor kojim se zasniva radni odnos.",
        "note": "Prvi redak\nDrugi redak",
        "example": "Radni odnos zasniva se ugovorom o radu.",
        "freq": 5,
        "variants": ["ugovor o radu", "ugovora o radu", "ugovorom o radu", "ugovoru o radu"],
    }

    assert dump(project / "termbase-format-1.backup") == stored

    client = Client(serve(project).link)
    assert client.ready()["lang"] == "hr"
    assert client.labels() == LABELS
    assert client.row("kolektivni ugovor")["term"] == "Kolektivni ugovor"
    assert client.row("mjesto rada")["note"] == "Provjeriti"
    for token, label in (("undone", "term"), ("later", "phrase"), ("earlier", None)):
        client.call("POST", "/api/undo", {"token": token})
        assert client.row("prekovremeni rad")["label"] == label

    study = client.call("GET", "/api/studies/1")
    assert (study["name"], study["items"]) == ("Pokus", 8)
    assert [(each["name"], each["done"]) for each in study["annotators"]] == [("Prvi", 6), ("Drugi", 5)]
    items = client.call("GET", "/task/second-link/items")["items"]
    assert [item["label"] for item in items] == ["term", "none", "term", "none", "term", None, None, None]
    assert items[2]["examples"][1] == "Duljina otkaznog roka ovisi o radnom stažu."
    assert client.call("GET", "/api/studies/1/agreement")["kappa"]["rows"][0][3:5] == [5, 1.0]
