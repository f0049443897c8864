"""Store annotation studies: their samples, annotators, secret links and labels."""

import json
import secrets
import sqlite3
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import polars as pl

from kolokat.errors import UsageError, check_choice
from kolokat.evaluation.agreement import MAX_ANNOTATORS
from kolokat.evaluation.labels import LABELS
from kolokat.termbase.storage import Storage

# A secret that begins so has been withdrawn. Each annotator needs one of their own all the same.
_WITHDRAWN = "!"


class Studies:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def check_new(self, name: str, annotators: Sequence[str]) -> None:
        if not name.strip() or self._storage.query("SELECT 1 FROM studies WHERE name = ?", name.strip()):
            raise UsageError("studies.name-taken", name=name)
        _check_names(annotators)

    def create(self, name: str, sample: pl.DataFrame, annotators: Sequence[str], settings: Mapping[str, Any]) -> int:
        """Store a `sample` from `Corpus.sample`, with the `settings` that it was drawn with. Return the study's id."""
        examples = sample.select(pl.concat_list(pl.col("^example_.*$")).list.drop_nulls()).to_series().to_list()
        with self._storage.writing() as db:
            self.check_new(name, annotators)
            sql = "INSERT INTO studies (name, settings) VALUES (?, ?) RETURNING id"
            [study] = db.execute(sql, (name.strip(), json.dumps(settings))).fetchone()
            items = [(study, term, json.dumps(each)) for term, each in zip(sample["term"], examples, strict=True)]
            db.executemany("INSERT INTO items (study, term, examples) VALUES (?, ?, ?)", items)
            _enrol(db, study, annotators)
        return study

    def add_annotator(self, study: int, name: str) -> None:
        with self._storage.writing() as db:
            _check_names([*(each["name"] for each in self.get(study)["annotators"]), name])
            _enrol(db, study, [name])

    def rename_annotator(self, study: int, name: str, new_name: str) -> None:
        with self._storage.writing() as db:
            _check_names([*(each["name"] for each in self.get(study)["annotators"] if each["name"] != name), new_name])
            db.execute("UPDATE annotators SET name = ? WHERE id = ?", (new_name.strip(), self._id(study, name)))

    def leave_out(self, study: int, name: str, left_out: bool) -> None:
        """Keep an annotator's labels out of the agreement and the gold set, or count them in again."""
        with self._storage.writing() as db:
            annotator, others = self._id(study, name), self._left_out(study)
            _set(db, f"left out {study}", sorted(others | {annotator} if left_out else others - {annotator}))

    def remove_annotator(self, study: int, name: str) -> None:
        with self._storage.writing() as db:
            annotator = self._id(study, name)
            db.execute("DELETE FROM labels WHERE annotator = ?", (annotator,))
            db.execute("DELETE FROM annotators WHERE id = ?", (annotator,))
            # A later annotator may get the same id.
            _set(db, f"left out {study}", sorted(self._left_out(study) - {annotator}))

    def _id(self, study: int, name: str) -> int:
        if not (found := self._storage.query("SELECT id FROM annotators WHERE study = ? AND name = ?", study, name)):
            raise UsageError("studies.no-annotator", name=name)
        return found[0][0]

    def _left_out(self, study: int) -> set[int]:
        return set(self._storage.setting(f"left out {study}", []))

    def has_links(self) -> bool:
        return bool(self._storage.query("SELECT 1 FROM annotators WHERE NOT instr(secret, ?) LIMIT 1", _WITHDRAWN))

    def replace_link(self, study: int, name: str, *, withdraw: bool = False) -> None:
        """Replace an annotator's secret, or with `withdraw` leave them without one. Their labels stay."""
        with self._storage.writing() as db:
            secret = _WITHDRAWN * withdraw + _secret()
            db.execute("UPDATE annotators SET secret = ? WHERE id = ?", (secret, self._id(study, name)))

    def delete(self, study: int) -> None:
        with self._storage.writing() as db:
            db.execute("DELETE FROM labels WHERE annotator IN (SELECT id FROM annotators WHERE study = ?)", (study,))
            db.execute("DELETE FROM annotators WHERE study = ?", (study,))
            db.execute("DELETE FROM items WHERE study = ?", (study,))
            db.execute("DELETE FROM studies WHERE id = ?", (study,))
            # A later study may get its number.
            db.execute("DELETE FROM settings WHERE name IN (?, ?)", (f"evolved {study}", f"left out {study}"))

    def names(self) -> list[dict[str, Any]]:
        return [dict(row) for row in self._storage.query("SELECT id, name FROM studies ORDER BY id DESC")]

    def get(self, study: int) -> dict[str, Any]:
        """Return a study's name, settings and size, and each annotator's progress and secret (None if withdrawn)."""
        sql = "SELECT *, (SELECT count(*) FROM items WHERE study = ?1) AS items FROM studies WHERE id = ?1"
        if not (found := self._storage.query(sql, study)):
            raise UsageError("studies.no-study", study=study)
        sql = """SELECT id, name, CASE WHEN NOT instr(secret, ?) THEN secret END AS secret,
            (SELECT count(label) FROM labels WHERE annotator = id) AS done
            FROM annotators WHERE study = ? ORDER BY id"""
        annotators = [dict(row) for row in self._storage.query(sql, _WITHDRAWN, study)]
        left_out = self._left_out(study)
        for each in annotators:
            each["left_out"] = each.pop("id") in left_out
        return dict(found[0]) | {"settings": json.loads(found[0]["settings"]), "annotators": annotators}

    def labels(self, study: int, *, left_out: bool) -> dict[str, pl.DataFrame]:
        """Return `term` and `label` of every item, for each annotator who has begun, with or without those left out."""
        sql = (
            "SELECT term, label FROM items LEFT JOIN labels ON item = id AND annotator = ? WHERE study = ? ORDER BY id"
        )
        schema = dict.fromkeys(("term", "label"), pl.String)
        skipped = set() if left_out else self._left_out(study)
        tables = {
            name: pl.DataFrame(map(tuple, self._storage.query(sql, annotator, study)), schema, orient="row")
            for annotator, name in self._storage.query(
                "SELECT id, name FROM annotators WHERE study = ? ORDER BY id", study
            )
            if annotator not in skipped
        }
        return {name: table for name, table in tables.items() if table["label"].count()}

    def annotator(self, secret: str) -> sqlite3.Row | None:
        """Look up the `id`, `name` and `study` of the annotator whose link holds this secret."""
        sql = "SELECT id, name, study FROM annotators WHERE secret = ? AND NOT instr(secret, ?)"
        return next(iter(self._storage.query(sql, secret, _WITHDRAWN)), None)

    def task(self, annotator: sqlite3.Row) -> list[dict[str, Any]]:
        """List the items with their examples and this annotator's own labels, and nothing else."""
        sql = """SELECT id, term, examples, label FROM items LEFT JOIN labels ON item = id AND annotator = ?
            WHERE study = ? ORDER BY id"""
        rows = self._storage.query(sql, annotator["id"], annotator["study"])
        return [dict(row) | {"examples": json.loads(row["examples"])} for row in rows]

    def label(self, annotator: sqlite3.Row, item: int, label: str | None) -> None:
        if label is not None:
            check_choice("label", label, LABELS)
        with self._storage.writing() as db:
            sql = "REPLACE INTO labels SELECT ?, id, ? FROM items WHERE id = ? AND study = ?"
            if not db.execute(sql, (annotator["id"], label, item, annotator["study"])).rowcount:
                raise UsageError("studies.no-item", item=item)

    def evolutions(self, study: int) -> list[dict[str, Any]]:
        """List the results of a study's evolutions, oldest first. Each has the `name` of its measure."""
        runs = self._storage.setting(f"evolved {study}", [])
        # Termbases of format 1 hold just the last one.
        return runs if isinstance(runs, list) else [runs | {"name": f"evolved: {self.get(study)['name']}"}]

    def add_evolution(self, study: int, run: Mapping[str, Any]) -> None:
        """Store a result, and add its `formula` to the project's measures under a name that none has."""
        with self._storage.writing() as db:
            measures, first = self._storage.setting("measures", {}), f"evolved: {self.get(study)['name']}"
            name = next(each for k in count(1) if (each := first + f" ({k})" * (k > 1)) not in measures)
            _set(db, "measures", measures | {name: run["formula"]})
            _set(db, f"evolved {study}", [*self.evolutions(study), {**run, "name": name}])


def _set(db: sqlite3.Connection, setting: str, value: object) -> None:
    db.execute("REPLACE INTO settings VALUES (?, ?)", (setting, json.dumps(value)))


def _secret() -> str:
    return secrets.token_urlsafe(24)


def _check_names(names: Sequence[str]) -> None:
    distinct = {name.strip() for name in names} - {"", "term"}
    if len(distinct) < len(names) or not 0 < len(names) <= MAX_ANNOTATORS:
        raise UsageError("studies.annotator-names", most=MAX_ANNOTATORS)


def _enrol(db: sqlite3.Connection, study: int, names: Sequence[str]) -> None:
    rows = [(study, name.strip(), _secret()) for name in names]
    db.executemany("INSERT INTO annotators (study, name, secret) VALUES (?, ?, ?)", rows)
