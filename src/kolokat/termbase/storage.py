"""The SQLite file of a project: its schema, and transactions that are on disk when they end."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kolokat.errors import InputError

FILE_NAME = "termbase.sqlite"
SCHEMA_VERSION = 1
APPLICATION_ID = int.from_bytes(b"Kolo")

# An entry is never overwritten: a change ends it and makes its successor, so any change can be undone.
_SCHEMA = f"""
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE changes (id INTEGER PRIMARY KEY, token TEXT UNIQUE, time TEXT DEFAULT CURRENT_TIMESTAMP, undone INTEGER);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY, made INTEGER NOT NULL REFERENCES changes, ended INTEGER REFERENCES changes,
    touched INTEGER NOT NULL, term TEXT NOT NULL, label TEXT, definition TEXT, note TEXT, example TEXT, freq INTEGER
);
CREATE INDEX entries_made ON entries (made);
CREATE INDEX entries_ended ON entries (ended) WHERE ended IS NOT NULL;
CREATE INDEX entries_touched ON entries (touched);
CREATE TABLE variants (entry INTEGER NOT NULL REFERENCES entries, folded TEXT NOT NULL, spelling TEXT NOT NULL);
CREATE INDEX variants_entry ON variants (entry);
CREATE INDEX variants_folded ON variants (folded);
CREATE TABLE studies (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, settings TEXT NOT NULL);
CREATE TABLE items (
    id INTEGER PRIMARY KEY, study INTEGER NOT NULL REFERENCES studies, term TEXT NOT NULL, examples TEXT NOT NULL
);
CREATE INDEX items_study ON items (study);
CREATE TABLE annotators (
    id INTEGER PRIMARY KEY, study INTEGER NOT NULL REFERENCES studies, name TEXT NOT NULL, secret TEXT NOT NULL UNIQUE,
    UNIQUE (study, name)
);
CREATE TABLE labels (
    annotator INTEGER REFERENCES annotators, item INTEGER REFERENCES items, label TEXT, PRIMARY KEY (annotator, item)
) WITHOUT ROWID;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION}
"""


class StorageError(InputError):
    """The file could not be read or written. The same call may succeed later."""


class Storage:
    """Threads and processes may share one. `path` is the file, or a project's folder."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        self.path = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
        if not create and not self.path.is_file():
            raise InputError(f"{path}: is no project; name the folder that 'kolokat serve' made")
        self._lock = threading.RLock()
        with self._errors():
            self._db = sqlite3.connect(self.path, timeout=10, isolation_level=None, check_same_thread=False)
        self._db.row_factory = sqlite3.Row
        try:
            self._prepare(create)
        except InputError:
            self.close()
            raise

    def _prepare(self, create: bool) -> None:
        with self._errors():
            # A rollback journal, unlike a write-ahead log, leaves everything in the one file that users copy.
            for pragma in ("synchronous = EXTRA", "fullfsync = ON", "foreign_keys = ON"):
                self._db.execute(f"PRAGMA {pragma}")
        if create:
            with self.writing() as db:
                if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    for statement in _SCHEMA.split(";"):
                        db.execute(statement)
        [(application, version)] = self.query("SELECT * FROM pragma_application_id, pragma_user_version")
        if application != APPLICATION_ID:
            raise InputError(f"{self.path}: is no Kolokat termbase; name the folder that 'kolokat serve' made")
        if version > SCHEMA_VERSION:
            raise InputError(f"{self.path}: made by a newer Kolokat, with schema {version}; upgrade Kolokat")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise StorageError(
                f"{self.path}: {error}; check that the disk has room and that no other program holds the file"
            ) from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path}: {error}; name a project's folder, or restore a copy of the file") from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block is on disk when it ends, or none of it."""
        with self._lock, self._errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def query(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._lock, self._errors():
            return self._db.execute(sql, values).fetchall()

    def setting(self, name: str, default: Any = None) -> Any:
        found = self.query("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else default

    def remember(self, name: str, value: object) -> None:
        with self.writing() as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def close(self) -> None:
        """Let go of the file."""
        with self._lock:
            self._db.close()
