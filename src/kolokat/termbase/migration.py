"""Convert a termbase of format 1, a flat list of entries, to concepts."""

import json
import shutil
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

from kolokat.runtime.paths import disk_errors
from kolokat.termbase.database import concept_id, refold
from kolokat.termbase.storage import CONCEPTS


def back_up(path: Path) -> Path:
    """Copy the file to a new name beside it. The caller holds the lock for writing."""
    names = (f"{path.stem}-format-1{f'-{number}' * (number > 1)}.backup" for number in count(1))
    copy = next(each for each in map(path.with_name, names) if not each.exists())
    draft = copy.with_suffix(".part")
    with disk_errors(copy):
        draft.unlink(missing_ok=True)
        draft.touch(0o600)
        shutil.copymode(path, draft)
        # SQLite copies it: closing a file that we opened ourselves would release the process's locks on it.
        with closing(sqlite3.connect(path)) as stored, closing(sqlite3.connect(draft)) as copied:
            stored.backup(copied)
        draft.replace(copy)
    return copy


def from_format_1(db: sqlite3.Connection, lang: str) -> None:
    """Make each version of an entry that of a concept with one term, so that earlier changes can still be undone."""
    db.create_function("concept_id", 2, concept_id)
    db.create_function("as_fields", 2, _as_fields)
    db.create_function("as_examples", 1, _as_examples)
    statements = f"""
        ALTER TABLE changes ADD COLUMN source TEXT;
        DROP INDEX variants_entry;
        DROP INDEX variants_folded;
        ALTER TABLE variants RENAME TO entry_variants;
        {CONCEPTS};
        INSERT INTO concepts
            SELECT id, concept_id(term, id), made, ended, touched, NULL, as_fields(definition, note) FROM entries;
        INSERT INTO terms (number, version, own, folded_text, text, label, freq, fields)
            SELECT id, id, 1, '', term, label, freq, as_examples(example) FROM entries;
        INSERT INTO variants SELECT entry, folded, spelling FROM entry_variants ORDER BY rowid;
        DROP TABLE entry_variants;
        DROP TABLE entries;
        PRAGMA user_version = 2"""
    for statement in statements.split(";"):
        db.execute(statement)
    refold(db, lang)


def _as_fields(definition: str | None, note: str | None) -> str:
    return json.dumps([field for field in (["definition", definition], ["note", note]) if field[1]])


def _as_examples(example: str | None) -> str:
    return json.dumps([["example", example]] if example else [])
