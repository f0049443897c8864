"""The rows of an `extract` table beside what people have decided about them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import polars as pl

from kolokat.candidates.columns import DEFAULT_COLUMNS
from kolokat.runtime.arrays import Ints, Mask, concat, expand_ranges
from kolokat.termbase.database import ACCEPTED, FIELDS, TEXTS, Entry, Termbase, combine
from kolokat.termbase.keys import fold, row_keys, row_verdicts

STATUSES = ("open", "accepted", "rejected")
OPEN, YES, NO = range(3)

# Gives phrases a line each, with the describing columns of `extract`.
LookUp = Callable[[list[str]], pl.DataFrame]


@dataclass(frozen=True, kw_only=True)
class Query:
    """Which rows to show."""

    search: str = ""
    n: int | None = None
    min_freq: int = 0
    pattern: str = ""
    status: Literal["open", "accepted", "rejected", "all"] = "open"


class Listing:
    """A row's number is its place in the table. Entries that have no row there get one at the end."""

    def __init__(self, table: pl.DataFrame, termbase: Termbase, look_up: LookUp, *, pooled: bool = True) -> None:
        """Unless variants are `pooled`, rows share them, and so each row stands for its term alone."""
        self._termbase, self._look_up, self._pooled, self._lang = termbase, look_up, pooled, termbase.lang
        # One guards the rows and their status. The other is held through a sync, which may read the whole corpus.
        self._lock, self._syncing = threading.RLock(), threading.Lock()
        self._spelling, self._texts = threading.Lock(), pl.DataFrame(schema={"text": pl.String, "spaced": pl.String})
        self._passing = lru_cache(maxsize=8)(self._filter)
        self.extracted, self.table = len(table), self._prepared(table)
        self.status = np.zeros(len(table), np.int8)
        self._by_row, self._by_key = _indexes(row_keys(self.table, self._lang))
        # What a search finds a row by beside its own `text`: corrected terms, and inflections that the corpus lacks.
        self._renamed = self._adopted = pl.DataFrame(schema={"text": pl.String, "folded": pl.String})
        self.revision = termbase.revision
        entries = termbase.variants()
        self._take_in(entries, [], self.revision)
        self._recount(entries)

    def sync(self) -> None:
        """Take in the termbase's changes, whoever made them."""
        with self._syncing:
            if (revision := self._termbase.revision) != self.revision:
                touched = self._termbase.touched(self.revision)
                entries = self._termbase.variants(touched)
                self._take_in(entries, touched, revision)
                # Imported terms come without a frequency.
                self._recount(entries.filter(pl.col("freq").is_null()))

    def _take_in(self, entries: pl.DataFrame, touched: list[str], revision: int) -> None:
        """`entries` are as `Termbase.variants` gives them, and are all that have one of the `touched` variants."""
        self._adopt(entries)
        keys = self._keys_for(self.rows_of([*touched, *entries["folded"]]))
        # A row that has merged has entries by its other variants too.
        others = self._termbase.variants(keys.join(entries, on="folded", how="anti")["folded"] if touched else [])
        matched = row_verdicts(keys.join(pl.concat([entries, others]), on="folded"))
        renamed = entries.filter((pl.col("term") != pl.col("spelling")).all().over("id"))
        renamed = renamed.select(text=_plain(pl.col("term"), self._lang), folded="folded")
        with self._lock:
            self._renamed = pl.concat([self._renamed.filter(~pl.col("folded").is_in(touched)), renamed])
            self.status[keys["row"].to_numpy()] = OPEN
            self.status[matched["row"].to_numpy()] = np.where(matched["accepted"].to_numpy(), YES, NO)
            self.revision = revision

    def _recount(self, entries: pl.DataFrame) -> None:
        if entries.is_empty():
            return
        counted = entries.join(self._by_row, on="folded").select("id", "row", noted="freq").unique()
        counted = counted.with_columns(self.table["freq"].gather(counted["row"]))
        sums = counted.group_by("id", "noted").agg(pl.sum("freq")).filter(pl.col("freq").ne_missing(pl.col("noted")))
        self._termbase.recount(dict(sums["id", "freq"].sort("id").rows()))

    def _prepared(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.select(DEFAULT_COLUMNS).with_columns(
            variants="variants" if self._pooled else pl.concat_list("term")
        )

    def searchable(self) -> pl.DataFrame:
        """The table with the `text` to search and the `spaced` lemmas, made on first use."""
        with self._spelling:
            table = self.table
            if len(new := table[len(self._texts) :]):
                text = _plain(pl.concat_list("term", "variants").list.join("|"), self._lang)
                made = new.select(text=text, spaced=pl.format(" {} ", pl.col("lemmas").str.to_lowercase()))
                self._texts = pl.concat([self._texts, made])
            return table.hstack(self._texts)

    def _keys_for(self, rows: Sequence[int] | Ints) -> pl.DataFrame:
        return _matching(self._by_row, pl.Series("row", rows, self._by_row["row"].dtype))

    def _rows_with(self, variants: Sequence[str]) -> pl.DataFrame:
        return _matching(self._by_key, pl.Series("folded", variants, pl.String))

    def listed(self, variants: list[str]) -> list[str]:
        """Those of some folded variants that rows have."""
        return self._rows_with(variants)["folded"].to_list()

    def rows_of(self, variants: Sequence[str]) -> list[int]:
        return self._rows_with(variants)["row"].unique().sort().to_list()

    def _adopt(self, entries: pl.DataFrame) -> None:
        """An entry without a row may be an inflection of one that the corpus lacks. Otherwise it gets its own."""
        listed = pl.col("folded").is_in(self.listed(entries["folded"].to_list()))
        lone = entries.filter(~listed.any().over("id"), pl.any_horizontal(pl.col("label", *TEXTS).is_not_null()))
        if lone.is_empty():
            return
        firsts = lone.unique("id", keep="first", maintain_order=True)
        found = self._look_up(firsts["spelling"].to_list()).with_columns(
            firsts["term"], variants=pl.col("variants").fill_null([]), freq=pl.col("freq").fill_null(0)
        )
        found = self._prepared(found).with_row_index("entry")
        attested = found.select("entry", spelling="variants").explode("spelling").drop_nulls()
        own = lone.select(pl.col("id").rle_id().alias("entry"), "spelling", "folded")
        keys = pl.concat([attested.with_columns(folded=fold(pl.col("spelling"), self._lang)), own])
        # Entries that are inflections of each other share a row.
        homes = (
            keys.join(self._by_key, on="folded", how="left")
            .with_columns(first=pl.min("entry").over("folded"))
            .group_by("entry")
            .agg(pl.min("row", "first"))
            .sort("entry")
        )
        new = homes.filter(pl.col("row").is_null())["first"].unique().sort()
        places = pl.lit(new).search_sorted(pl.col("first")) + len(self.table)
        keys = keys.join(homes.select("entry", pl.coalesce("row", places)), on="entry", maintain_order="left")
        keys = keys.unique("folded", keep="first", maintain_order=True).join(self._by_key, on="folded", how="anti")
        adopted = keys.select(text=_plain(pl.col("spelling"), self._lang), folded="folded")
        indexes = _indexes(pl.concat([self._by_row, keys.select(self._by_row.columns)]))
        with self._lock:
            self.table = pl.concat([self.table, found[new].drop("entry")], how="vertical_relaxed")
            self.status = concat(self.status, np.zeros(len(new), np.int8))
            self._adopted, (self._by_row, self._by_key) = pl.concat([self._adopted, adopted]), indexes
            self._passing.cache_clear()

    def counts(self) -> dict[str, int]:
        with self._lock:
            return {name: int(np.count_nonzero(self.status == code)) for code, name in enumerate(STATUSES)}

    def decided(self) -> tuple[Ints, Mask]:
        """The extracted rows that have a decision, and which of them are accepted."""
        with self._lock:
            rows = np.flatnonzero(self.status[: self.extracted])
            return rows, self.status.take(rows) == YES

    def patterns(self, most: int) -> list[str]:
        """The commonest."""
        counts = self.table["pattern"].drop_nulls().value_counts().sort("count", "pattern", descending=[True, False])
        return counts["pattern"][:most].to_list()

    def page(self, query: Query, order: Ints, *, held: Sequence[int], size: int) -> tuple[list[int], int]:
        """The first rows in `order` that fit the query and are not `held` yet, and how many more there are.

        As a page never counts places, nothing is skipped or repeated when the order changes between two.
        """
        with self._lock:
            wanted = self._passing(query.search.strip(), query.n, query.min_freq, query.pattern).copy()
            if query.search.strip():
                named = pl.concat([self._renamed, self._adopted]).filter(self._holds(query.search.strip()))
                renamed = self.rows_of(named["folded"].to_list())
                wanted[renamed] = self._passing("", query.n, query.min_freq, query.pattern)[renamed]
            if query.status != "all":
                wanted &= self.status == STATUSES.index(query.status)
        wanted[[row for row in held if 0 <= row < len(wanted)]] = False
        own = np.flatnonzero(wanted[self.extracted :])[::-1] + self.extracted
        found = np.concatenate([order.compress(wanted.take(order)), own])
        return found[:size].tolist(), max(len(found) - size, 0)

    def _holds(self, search: str) -> pl.Expr:
        return pl.col("text").str.contains(pl.select(_plain(pl.lit(search), self._lang)).item(), literal=True)

    def _filter(self, search: str, n: int | None, min_freq: int, pattern: str) -> Mask:
        tests = [pl.col("freq") >= min_freq]
        tests += [self._holds(search)] if search else []
        tests += [pl.col("n") == n] if n else []
        tests += [pl.col("pattern") == pattern] if pattern else []
        table = self.searchable() if search else self.table
        return table.select(pl.all_horizontal(tests).fill_null(False)).to_series().to_numpy()

    def relatives(self, row: int, most: int) -> dict[str, list[int]]:
        """The most frequent rows whose lemmas hold this one's, and those that its own hold."""
        searchable = self.searchable()
        table = searchable.lazy().select("spaced", "freq", "n").with_row_index("row")
        spaced, lemmas = searchable["spaced"][row] or "", pl.col("spaced")
        words = spaced.split()
        parts = [f" {' '.join(words[start:stop])} " for stop in range(len(words) + 1) for start in range(stop)]
        tests = {
            "longer": (pl.col("n") > len(words)) & lemmas.str.contains(spaced, literal=True),
            "shorter": (pl.col("n") < len(words)) & lemmas.is_in(parts),
        }
        return {
            name: table.filter(test).sort("freq", "row", descending=[True, False]).head(most).collect()["row"].to_list()
            if words
            else []
            for name, test in tests.items()
        }

    def describe(self, rows: Sequence[int]) -> list[dict[str, Any]]:
        """Each row's columns, the `keys` to decide it by, and its entry's fields.

        A row has a `conflict` where it has merged from an accepted and a rejected one.
        """
        with self._lock:
            keys, table, revision = self._keys_for(rows), self.table, self.revision
        variants: dict[int, dict[str, str]] = {row: {} for row in rows}
        for row, spelling, key in keys.rows():
            variants[row].setdefault(key, spelling)
        by_key = {key: entry for entry in self._termbase.entries(keys["folded"]) for key in entry.variants}
        described = []
        for row, cells in zip(rows, table.select(pl.col(DEFAULT_COLUMNS).gather(rows)).to_dicts(), strict=True):
            found = {by_key[key].id: by_key[key] for key in variants[row] if key in by_key}
            entries = [found[id_] for id_ in sorted(found)]
            entry = combine(Entry(cells["term"], variants[row]), entries, self.listed, self._lang)[0]
            conflict = len({each.label in ACCEPTED for each in entries if each.label}) > 1
            fields = {name: getattr(entry, name) for name in FIELDS} | ({"label": None} if conflict else {})
            own = {"id": row, "keys": list(variants[row].values()), "conflict": conflict, "revision": revision}
            described.append(cells | fields | own)
        return described


def _plain(text: pl.Expr, lang: str) -> pl.Expr:
    """What a search compares: without case, and without the accents that a keyboard may lack."""
    return fold(text, lang).str.normalize("NFD").str.replace_all(r"[\u0300-\u036f]", "").str.replace_all("đ", "d")


def _indexes(keys: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    return keys.sort("row", maintain_order=True).rechunk(), keys.select("folded", "row").sort("folded").rechunk()


def _matching(table: pl.DataFrame, values: pl.Series) -> pl.DataFrame:
    """The lines with these values in the column of their name, by which the table is sorted."""
    column = table[values.name]
    start, stop = (column.search_sorted(values, side).to_numpy().astype(np.int64) for side in ("left", "right"))
    return table[expand_ranges(start, stop - start)[1]]
