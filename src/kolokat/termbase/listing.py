"""The rows of an `extract` table beside what people have decided about them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import polars as pl

from kolokat.candidates.columns import DEFAULT_COLUMNS
from kolokat.grouping import Ints, Mask, end_to_end, ranges
from kolokat.termbase.database import ACCEPTED, FIELDS, Entry, Termbase, combine
from kolokat.termbase.keys import fold, match_keys, row_keys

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
        self._lock = threading.RLock()
        self._passing = lru_cache(maxsize=8)(self._filter)
        self.extracted, self.table = len(table), self._prepared(table)
        self.status = np.zeros(len(table), np.int8)
        self._index(row_keys(self.table, self._lang))
        self._adopted = pl.DataFrame(schema={"term": pl.String, "folded": pl.String})
        self.revision = termbase.revision
        entries = termbase.entries()
        self._adopt(entries)
        self._mark(termbase.decisions(), self._by_row)
        self._recount(entries)

    def _recount(self, entries: Sequence[Entry]) -> None:
        counted = _keys_of(entries).join(self._by_row, on="folded").select("id", "row").unique()
        sums = counted.with_columns(self.table["freq"].gather(counted["row"])).group_by("id").agg(pl.sum("freq"))
        self._termbase.recount(dict(sums.rows()))

    def _prepared(self, table: pl.DataFrame) -> pl.DataFrame:
        term, variants = pl.col("term"), pl.col("variants")
        return table.select(DEFAULT_COLUMNS).with_columns(
            variants=variants if self._pooled else pl.concat_list(term),
            text=_plain(pl.concat_list(term, variants).list.join("|"), self._lang),
            spaced=pl.format(" {} ", pl.col("lemmas").str.to_lowercase()),
        )

    def _index(self, keys: pl.DataFrame) -> None:
        self._by_row = keys.sort("row", maintain_order=True).rechunk()
        self._by_key = keys.select("folded", "row").sort("folded").rechunk()
        self._passing.cache_clear()

    def _keys_for(self, rows: Sequence[int] | Ints) -> pl.DataFrame:
        return _matching(self._by_row, pl.Series("row", rows, self._by_row["row"].dtype))

    def _rows_with(self, variants: Sequence[str]) -> pl.DataFrame:
        return _matching(self._by_key, pl.Series("folded", variants, pl.String))

    def listed(self, variants: list[str]) -> list[str]:
        """Those of some folded variants that rows have."""
        return self._rows_with(variants)["folded"].to_list()

    def rows_of(self, variants: Sequence[str]) -> list[int]:
        return self._rows_with(variants)["row"].unique().sort().to_list()

    def _adopt(self, entries: Sequence[Entry]) -> None:
        """An entry without a row may be an inflection of one that the corpus lacks. Otherwise it gets its own."""
        listed = set(self.listed([key for entry in entries for key in entry.variants]))
        lone = [
            e for e in entries if listed.isdisjoint(e.variants) and (e.label or e.definition or e.note or e.example)
        ]
        if not lone:
            return
        found = self._look_up([next(iter(entry.variants.values())) for entry in lone]).with_columns(
            term=pl.Series([entry.term for entry in lone]),
            variants=pl.col("variants").fill_null([]),
            freq=pl.col("freq").fill_null(0),
        )
        found = self._prepared(found).with_row_index("entry")
        attested = found.select("entry", spelling="variants").explode("spelling").drop_nulls()
        keys = pl.concat(
            [attested.with_columns(folded=fold(pl.col("spelling"), self._lang)), _keys_of(lone).drop("id")]
        )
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
        self._adopted = pl.concat([self._adopted, keys.select(term="spelling", folded="folded")])
        self.table = pl.concat([self.table, found[new].drop("entry")], how="vertical_relaxed")
        self.status = end_to_end(self.status, np.zeros(len(new), np.int8))
        self._index(pl.concat([self._by_row, keys.select(self._by_row.columns)]))

    def _mark(self, decisions: pl.DataFrame, keys: pl.DataFrame) -> None:
        matched = match_keys(decisions, keys)
        self.status[keys["row"].to_numpy()] = OPEN
        self.status[matched["row"].to_numpy()] = np.where(matched["accepted"].to_numpy(), YES, NO)

    def sync(self) -> None:
        """Take in the termbase's changes, whoever made them."""
        with self._lock:
            if (revision := self._termbase.revision) == self.revision:
                return
            touched = self._termbase.touched(self.revision)
            entries = self._termbase.entries(touched)
            self._adopt(entries)
            # Imported terms come without a frequency.
            if uncounted := [entry for entry in entries if entry.freq is None]:
                self._recount(uncounted)
            keys = self._keys_for(self.rows_of(touched))
            self._mark(self._termbase.decisions(keys["folded"]), keys)
            self.revision = revision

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
                named = pl.concat([self._termbase.named(), self._adopted])
                named = named.filter(self._holds(_plain(pl.col("term"), self._lang), query.search))
                renamed = self.rows_of(named["folded"].to_list())
                wanted[renamed] = self._passing("", query.n, query.min_freq, query.pattern)[renamed]
            if query.status != "all":
                wanted &= self.status == STATUSES.index(query.status)
        wanted[[row for row in held if 0 <= row < len(wanted)]] = False
        own = np.flatnonzero(wanted[self.extracted :])[::-1] + self.extracted
        found = np.concatenate([order.compress(wanted.take(order)), own])
        return found[:size].tolist(), max(len(found) - size, 0)

    def _holds(self, text: pl.Expr, search: str) -> pl.Expr:
        return text.str.contains(pl.select(_plain(pl.lit(search), self._lang)).item(), literal=True)

    def _filter(self, search: str, n: int | None, min_freq: int, pattern: str) -> Mask:
        tests = [pl.col("freq") >= min_freq]
        tests += [self._holds(pl.col("text"), search)] if search else []
        tests += [pl.col("n") == n] if n else []
        tests += [pl.col("pattern") == pattern] if pattern else []
        return self.table.select(pl.all_horizontal(tests).fill_null(False)).to_series().to_numpy()

    def relatives(self, row: int, most: int) -> dict[str, list[int]]:
        """The most frequent rows whose lemmas hold this one's, and those that its own hold."""
        table = self.table.lazy().select("spaced", "freq", "n").with_row_index("row")
        spaced, lemmas = self.table["spaced"][row] or "", pl.col("spaced")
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
            entries = sorted({by_key[k].id: by_key[k] for k in variants[row] if k in by_key}.values(), key=_id)
            entry = asdict(combine(Entry(cells["term"], variants[row]), entries, self.listed, self._lang)[0])
            conflict = len({each.label in ACCEPTED for each in entries if each.label}) > 1
            fields = {name: entry[name] for name in FIELDS} | ({"label": None} if conflict else {})
            own = {"id": row, "keys": list(variants[row].values()), "conflict": conflict, "revision": revision}
            described.append(cells | fields | own)
        return described


def _id(entry: Entry) -> int:
    return entry.id


def _plain(text: pl.Expr, lang: str) -> pl.Expr:
    """What a search compares: without case, and without the accents that a keyboard may lack."""
    return fold(text, lang).str.normalize("NFD").str.replace_all(r"[\u0300-\u036f]", "").str.replace_all("đ", "d")


def _keys_of(entries: Sequence[Entry]) -> pl.DataFrame:
    rows = [
        (at, spelling, key, entry.id) for at, entry in enumerate(entries) for key, spelling in entry.variants.items()
    ]
    schema = {"entry": pl.get_index_type(), "spelling": pl.String, "folded": pl.String, "id": pl.Int64}
    return pl.DataFrame(rows, schema, orient="row")


def _matching(table: pl.DataFrame, values: pl.Series) -> pl.DataFrame:
    """The lines with these values in the column of their name, by which the table is sorted."""
    column = table[values.name]
    start, stop = (column.search_sorted(values, side).to_numpy().astype(np.int64) for side in ("left", "right"))
    return table[ranges(start, stop - start)[1]]
