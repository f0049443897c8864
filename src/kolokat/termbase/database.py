"""Decisions and notes, each kept against the folded variants of its row."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import polars as pl

from kolokat.errors import InputError, UsageError, check_choice
from kolokat.evaluation.labels import COLLOCATIONS, LABELS, YES
from kolokat.termbase.keys import folded
from kolokat.termbase.storage import Storage

ACCEPTED = (YES, *COLLOCATIONS)
TEXTS = ("definition", "note", "example")
FIELDS = ("term", "label", *TEXTS)
MAX_TEXT = 20_000

_ENTRIES = """
SELECT *, (SELECT json_group_object(folded, spelling) FROM variants WHERE entry = entries.id) AS variants FROM entries
"""
_AMONG = "id IN (SELECT entry FROM variants WHERE folded IN (SELECT value FROM json_each(?)))"

# Of some folded variants, those that rows of the current list have.
Listed = Callable[[list[str]], Collection[str]]


class ConflictError(InputError):
    """Someone else has changed the same thing."""


@dataclass(frozen=True)
class Entry:
    """A term that was decided or annotated."""

    term: str
    # Each folded variant, with its spelling.
    variants: dict[str, str]
    label: str | None = None
    definition: str | None = None
    note: str | None = None
    example: str | None = None
    freq: int | None = None
    id: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Edit:
    """New `values` for some FIELDS of the row that has this term and these variants."""

    term: str
    variants: Sequence[str]
    values: Mapping[str, str | None]
    freq: int | None = None
    # What its author saw in those fields. If that has changed since, the edit is refused.
    seen: Mapping[str, str | None] = field(default_factory=dict)
    # Whether it only adds to what is there: an earlier label stays, and texts are joined.
    adds: bool = False

    def __post_init__(self) -> None:
        for name, value in self.values.items():
            check_choice("field", name, FIELDS)
            if len(value or "") > MAX_TEXT:
                raise UsageError(f"{name} of {self.term[:60]!r}: is over {MAX_TEXT:,} characters long; shorten it")
        if (label := self.values.get("label")) is not None:
            check_choice("label", label, LABELS)
        if not (self.values.get("term", self.term) or "").strip() or not self.variants:
            raise UsageError("term: is empty; give a word or phrase")

    def applied_to(self, entry: Entry) -> Entry:
        values: dict[str, Any] = {name: (value or "").strip() or None for name, value in self.values.items()}
        for name, value in values.items():
            now = getattr(entry, name)
            if now not in (self.seen.get(name, now) or None, value):
                raise ConflictError(f"{entry.term!r}: its {name} was changed elsewhere; compare the two")
            if self.adds and now:
                known = name not in TEXTS or " ".join((value or "").split()) in " ".join(now.split())
                values[name] = now if known else f"{now}\n{value}"
        return replace(entry, **values)


class Termbase(Storage):
    """The entries of a project. No two of them share a variant.

    `path` is a project's folder or its `termbase.sqlite`. It can be read while the workbench runs.
    """

    @property
    def lang(self) -> str:
        """The code of the project's language, or `none`."""
        return self.setting("lang", "none")

    def set_lang(self, lang: str) -> None:
        """Languages fold differently, so the variants are folded anew from their spellings."""
        if lang == self.lang:
            return
        with self.writing() as db:
            rows = db.execute("SELECT rowid, spelling FROM variants").fetchall()
            keys = folded([row[1] for row in rows], lang)
            db.executemany(
                "UPDATE variants SET folded = ? WHERE rowid = ?", zip(keys, (row[0] for row in rows), strict=True)
            )
            db.execute("REPLACE INTO settings VALUES ('lang', ?)", (json.dumps(lang),))

    @property
    def revision(self) -> int:
        """It grows with every change."""
        return self.query("SELECT coalesce(max(id), 0) FROM changes")[0][0]

    def touched(self, since: int) -> list[str]:
        """The folded variants whose entries have changed after a revision."""
        # With DISTINCT, SQLite would go through all variants for each save.
        sql = "SELECT folded FROM entries JOIN variants ON entry = id WHERE touched > ?"
        return list(dict.fromkeys(row[0] for row in self.query(sql, since)))

    def entries(self, variants: Iterable[str] | None = None) -> list[Entry]:
        """All, or those that have one of some folded variants; the latest comes last."""
        if variants is None:
            return self._entries("ended IS NULL")
        return self._entries(f"ended IS NULL AND {_AMONG}", json.dumps(list(variants)))

    def uncounted(self, since: int, most: int) -> int:
        """How many entries without a frequency, as an import makes them, came after a revision; up to `most`."""
        sql = "SELECT 1 FROM entries WHERE touched > ? AND ended IS NULL AND freq IS NULL LIMIT ?"
        return len(self.query(sql, since, most))

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        return [
            Entry(variants=json.loads(row["variants"]), **{name: row[name] for name in (*FIELDS, "freq", "id")})
            for row in self.query(f"{_ENTRIES} WHERE {condition} ORDER BY id", *values)
        ]

    def variants(self, among: Iterable[str] | None = None) -> pl.DataFrame:
        """`entries` as a line for each variant: `id`, the FIELDS, `folded`, `spelling`, `freq` and `accepted`."""
        schema = {"id": pl.Int64, **dict.fromkeys((*FIELDS, "folded", "spelling"), pl.String), "freq": pl.Int64}
        test, values = ("", ()) if among is None else (f"AND {_AMONG}", (json.dumps(list(among)),))
        sql = f"""SELECT {", ".join(schema)} FROM entries JOIN variants ON entry = id
            WHERE ended IS NULL {test} ORDER BY id, variants.rowid"""
        table = pl.DataFrame(map(tuple, self.query(sql, *values)), schema, orient="row")
        return table.with_columns(accepted=pl.col("label").is_in(ACCEPTED))

    def decisions(self) -> pl.DataFrame:
        """The labelled entries, the latest last. `variants` are folded, and `spellings` as the corpus had them."""
        entries = self.variants().drop_nulls("label").group_by("id", maintain_order=True)
        return entries.agg(
            pl.first("term"),
            pl.col("folded").unique(maintain_order=True).alias("variants"),
            pl.first("accepted", "label", *TEXTS, "freq"),
            spellings="spelling",
        ).drop("id")

    def edit(self, edits: Sequence[Edit], *, token: str | None = None, listed: Listed = lambda _: ()) -> int:
        """Make the edits as one change, and give its number. A change whose `token` is known is not made again."""
        if made := self._change(token):
            return made
        # Working out a large import takes seconds, in which others may save.
        revision, lang = self.revision, self.lang
        keys, ended, new = self._plan(edits, listed, lang)
        with self.writing() as db:
            if made := self._change(token):
                return made
            if self.lang != lang or not keys.isdisjoint(self.touched(revision)):
                _, ended, new = self._plan(edits, listed, self.lang)
            change = db.execute("INSERT INTO changes (token) VALUES (?) RETURNING id", (token,)).fetchone()[0]
            db.executemany("UPDATE entries SET ended = ?1, touched = ?1 WHERE id = ?2", ((change, i) for i in ended))
            _insert(db, new, change)
            return change

    def _change(self, token: str | None) -> int | None:
        return next((row[0] for row in self.query("SELECT id FROM changes WHERE token = ?", token)), None)

    def _plan(self, edits: Sequence[Edit], listed: Listed, lang: str) -> tuple[set[str], list[int], list[Entry]]:
        """The folded variants that the edits name, the ids of the entries that they end, and those that they make."""
        spellings = [text for edit in edits for text in edit.variants]
        keys = dict(zip(spellings, folded(spellings, lang), strict=True))
        stored, places = self.entries(keys.values()), count()
        live, owners = dict[int, Entry](), defaultdict[str, list[int]](list)

        def hold(entries: Iterable[Entry]) -> None:
            for entry, place in zip(entries, places, strict=False):
                live[place] = entry
                for key in entry.variants:
                    owners[key].append(place)

        hold(stored)
        for edit in edits:
            row = Entry(edit.term, {keys[text]: text for text in edit.variants}, freq=edit.freq)
            earlier = sorted({place for key in row.variants for place in owners[key] if place in live})
            if edit.adds and len(earlier) > 1:
                # Merging them would replace a decision.
                row, earlier = live[earlier[0]], earlier[:1]
            elif edit.adds and earlier:
                spelt = live[earlier[0]].variants
                row = replace(row, variants={key: spelt.get(key, text) for key, text in row.variants.items()})
            entry, rest = combine(row, [live[place] for place in earlier], listed, lang) if earlier else (row, [])
            entry = edit.applied_to(entry)
            if not (edit.adds and earlier and entry == live[earlier[0]]):
                for place in earlier:
                    del live[place]
                hold([*rest, entry])
        ended = [entry.id for place, entry in enumerate(stored) if place not in live]
        return set(keys.values()), ended, [entry for place, entry in live.items() if place >= len(stored)]

    def undo(self, token: str) -> None:
        """Take back the change that was made with this token, unless its entries have changed since."""
        with self.writing() as db:
            found = db.execute("SELECT id FROM changes WHERE token = ? AND undone IS NULL", (token,)).fetchone()
            if not found:
                return
            [change] = found
            if later := self._entries("made = ?1 AND ended != ?1", change):
                raise ConflictError(f"{later[0].term!r}: was changed since, so this cannot be undone; decide it anew")
            undoing = db.execute("INSERT INTO changes DEFAULT VALUES RETURNING id").fetchone()[0]
            db.execute("UPDATE entries SET ended = ?1, touched = ?1 WHERE made = ?2", (undoing, change))
            db.execute("UPDATE entries SET ended = NULL, touched = ?1 WHERE ended = ?2", (undoing, change))
            db.execute("UPDATE changes SET undone = ? WHERE id = ?", (undoing, change))

    def recount(self, frequencies: Mapping[int, int]) -> None:
        """Note the frequencies that entries, by their ids, have in the corpus as it is now."""
        with self.writing() as db:
            db.executemany("UPDATE entries SET freq = ?2 WHERE id = ?1 AND freq IS NOT ?2", frequencies.items())


def combine(row: Entry, entries: Sequence[Entry], listed: Listed, lang: str) -> tuple[Entry, list[Entry]]:
    """The one entry that a row has from those that share its variants, and what is left of them for other rows.

    Nothing is dropped: texts of merged entries are joined, and the parts of a split one each keep theirs.
    """
    term, variants, rest = row.term, dict(row.variants), []
    for entry in entries:
        beyond = [key for key in entry.variants if key not in row.variants]
        others = set(listed(beyond)) if beyond else set()
        variants |= {key: entry.variants[key] for key in beyond if key not in others}
        if not others or folded([entry.term], lang)[0] in row.variants:
            term = entry.term
        if others:
            left = {key: spelling for key, spelling in entry.variants.items() if key in others}
            name = next(iter(left.values())) if term == entry.term else entry.term
            rest.append(replace(entry, term=name, variants=left, freq=None))
    texts = {name: "\n".join(dict.fromkeys(filter(None, (getattr(e, name) for e in entries)))) for name in TEXTS}
    label = next((entry.label for entry in reversed(entries) if entry.label), None)
    freq = entries[-1].freq if row.freq is None and entries else row.freq
    definition, note, example = (texts[name] or None for name in TEXTS)
    return Entry(term, variants, label, definition, note, example, freq), rest


def _insert(db: sqlite3.Connection, entries: Sequence[Entry], change: int) -> None:
    numbered = list(enumerate(entries, db.execute("SELECT coalesce(max(id), 0) + 1 FROM entries").fetchone()[0]))
    sql = f"INSERT INTO entries (id, made, touched, {', '.join(FIELDS)}, freq) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    db.executemany(sql, ((i, change, change, *(getattr(e, name) for name in FIELDS), e.freq) for i, e in numbered))
    variants = ((i, *pair) for i, entry in numbered for pair in entry.variants.items())
    db.executemany("INSERT INTO variants VALUES (?, ?, ?)", variants)
