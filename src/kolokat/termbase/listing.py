"""Show the rows of a ranked list with what people have decided about them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import polars as pl

from kolokat.candidates.columns import DEFAULT_COLUMNS
from kolokat.runtime.arrays import Ints, Mask, concat, expand_ranges
from kolokat.tables.concepts import FORBIDDEN, Concept
from kolokat.termbase.database import ACCEPTED, Termbase
from kolokat.termbase.draft import Draft
from kolokat.termbase.editing import FIELDS, Edit, edit_row, places_of, term_at, values_at
from kolokat.termbase.languages import is_own
from kolokat.termbase.matching import LookUp, fold, match_rows, row_variants, row_verdicts

COLUMNS = (*DEFAULT_COLUMNS, "key")
# What a glossary's rows have besides.
_JUDGED = {"kind": pl.String, "confidence": pl.Float64}
# The model's confidence counts as much as this many accepted terms when the remaining ones are estimated.
_PRIOR_TERMS = 20
STATUSES = ("open", "accepted", "rejected")
# A row is gone if it was there for a term that the termbase no longer has.
OPEN, YES, NO, GONE = range(4)


@dataclass(frozen=True, kw_only=True)
class Query:
    """Which rows to show."""

    search: str = ""
    n: int | None = None
    # Only rows of several words.
    phrases: bool = False
    # A kind, or `any`. Without one, people are left out of the open rows unless they are searched for.
    kind: str = ""
    min_freq: int = 0
    pattern: str = ""
    status: Literal["open", "accepted", "rejected", "all"] = "open"


class Listing:
    """A row's number is its index in the table. Terms that have no row there get one at the end."""

    def __init__(self, table: pl.DataFrame, termbase: Termbase, look_up: LookUp, *, pooled: bool = True) -> None:
        """Unless variants are `pooled`, rows share them, and so each row stands for its term alone."""
        self._termbase, self._look_up, self._pooled, self._lang = termbase, look_up, pooled, termbase.lang
        # One guards the rows and their status. The other is held through a sync, which may read the whole corpus.
        self._lock, self._syncing = threading.RLock(), threading.Lock()
        self._spelling, self._texts = threading.Lock(), pl.DataFrame(schema={"text": pl.String, "spaced": pl.String})
        self._passing = lru_cache(maxsize=8)(self._filter)
        self.extracted, self.table = len(table), self._prepared(table)
        # Gives further cells for a row's number.
        self.further: Callable[[int], dict[str, Any]] = lambda _: {}
        # By row.
        self.status = np.zeros(len(table), np.int8)
        self._by_row, self._by_variant = _indexes(row_variants(self.table.with_row_index("row"), self._lang))
        # What a search finds a row by beside its own `text`: corrected terms, and inflections that the corpus lacks.
        self._renamed = self._adopted = pl.DataFrame(schema={"text": pl.String, "folded": pl.String})
        self.revision = termbase.revision
        terms = termbase.variants()
        self._update(terms, [], self.revision)
        self._recount(terms)

    def sync(self) -> None:
        """Apply the termbase's changes, whoever made them."""
        with self._syncing:
            if (revision := self._termbase.revision) != self.revision:
                touched = self._termbase.touched(self.revision)
                terms = self._termbase.variants(touched)
                self._update(terms, touched, revision)
                # Imported terms come without a frequency.
                self._recount(terms.filter(pl.col("freq").is_null()))

    def _update(self, terms: pl.DataFrame, touched: list[str], revision: int) -> None:
        """Set the status of rows. `terms`, from `Termbase.variants`, are all that have a `touched` variant."""
        self._place(terms)
        variants = self._variants_of(self.rows_of([*touched, *terms["folded"]]))
        # A row that has merged has terms by its other variants too.
        others = self._termbase.variants(variants.join(terms, on="folded", how="anti")["folded"] if touched else [])
        matched = variants.join(pl.concat([terms, others]), on="folded")
        rows, verdicts = variants["row"].to_numpy(), row_verdicts(matched)
        renamed = terms.filter((pl.col("term") != pl.col("spelling")).all().over("number"))
        renamed = renamed.select(text=_plain(pl.col("term"), self._lang), folded="folded")
        with self._lock:
            self._renamed = pl.concat([self._renamed.filter(~pl.col("folded").is_in(touched)), renamed])
            self.status[rows] = np.where(rows < self.extracted, OPEN, GONE)
            self.status[matched["row"].to_numpy()] = OPEN
            self.status[verdicts["row"].to_numpy()] = np.where(verdicts["accepted"].to_numpy(), YES, NO)
            self.revision = revision

    def _recount(self, terms: pl.DataFrame) -> None:
        if terms.is_empty():
            return
        counted = terms.join(self._by_row, on="folded").select("number", "row", stored="freq").unique()
        counted = counted.with_columns(self.table["freq"].gather(counted["row"]))
        sums = counted.group_by("number", "stored").agg(pl.sum("freq"))
        sums = sums.filter(pl.col("freq").ne_missing(pl.col("stored")))
        self._termbase.recount(dict(sums["number", "freq"].sort("number").rows()))

    def _prepared(self, table: pl.DataFrame) -> pl.DataFrame:
        variants = pl.col("variants").fill_null([]) if self._pooled else pl.concat_list("term")
        judged = (pl.col(name) if name in table else pl.lit(None, kind).alias(name) for name, kind in _JUDGED.items())
        return table.select(*COLUMNS, *judged).with_columns(variants=variants, freq=pl.col("freq").fill_null(0))

    def searchable(self) -> pl.DataFrame:
        """Give the table with the `text` to search and the `spaced` lemmas, made on first use."""
        with self._spelling:
            table = self.table
            if len(new := table[len(self._texts) :]):
                text = _plain(pl.concat_list("term", "variants").list.join("|"), self._lang)
                made = new.select(text=text, spaced=pl.format(" {} ", pl.col("lemmas").str.to_lowercase()))
                self._texts = pl.concat([self._texts, made])
            return table.hstack(self._texts)

    def _variants_of(self, rows: Sequence[int] | Ints) -> pl.DataFrame:
        return _matching(self._by_row, pl.Series("row", rows, self._by_row["row"].dtype))

    def _rows_with(self, variants: Sequence[str] | pl.Series) -> pl.DataFrame:
        return _matching(self._by_variant, pl.Series("folded", variants, pl.String))

    def listed(self, variants: list[str]) -> list[str]:
        """Keep those of some folded variants that rows have."""
        return self._rows_with(variants)["folded"].to_list()

    def rows_of(self, variants: Sequence[str]) -> list[int]:
        return self._rows_with(variants)["row"].unique().sort().to_list()

    def _place(self, terms: pl.DataFrame) -> None:
        """Give each term that no row has a variant of the row of its inflections, or else a new one."""
        terms = terms.filter(pl.col("label").is_not_null() | pl.col("annotated"))
        matched, found = match_rows(
            terms, self._rows_with, lambda each: self._prepared(self._look_up(each)), self._lang
        )
        if found.is_empty():
            return
        found = found.drop("term").join(
            terms.select("number", "term").unique("number"), on="number", maintain_order="left"
        )
        matched = matched.join(found.select("number"), on="number", how="semi", maintain_order="left")
        # Terms that are inflections or homonyms of each other share the row of the first.
        homes = (
            matched.with_columns(first=pl.min("number").over("folded")).group_by("number").agg(pl.min("row", "first"))
        )
        new = found.join(homes.filter(pl.col("row").is_null()), left_on="number", right_on="first", how="semi").sort(
            "number"
        )
        places = pl.lit(new["number"]).search_sorted(pl.col("first")) + len(self.table)
        homes = homes.select("number", pl.coalesce("row", places).cast(self._by_row["row"].dtype))
        added = matched.filter(pl.col("row").is_null(), pl.col("folded").is_first_distinct()).drop("row")
        added = added.join(homes, on="number", maintain_order="left")
        adopted = added.select(text=_plain(pl.col("spelling"), self._lang), folded="folded")
        indexes = _indexes(pl.concat([self._by_row, added.select(self._by_row.columns)]))
        with self._lock:
            self.table = pl.concat([self.table, new.select(self.table.columns)], how="vertical_relaxed")
            self.status = concat(self.status, np.zeros(len(new), np.int8))
            self._adopted, (self._by_row, self._by_variant) = pl.concat([self._adopted, adopted]), indexes
            self._passing.cache_clear()

    def counts(self) -> dict[str, int]:
        with self._lock:
            return {name: int(np.count_nonzero(self.status == code)) for code, name in enumerate(STATUSES)}

    def remaining(self) -> int | None:
        """Estimate how many open rows of a glossary are terms: their confidence, scaled by how decided rows fared."""
        with self._lock:
            if self.table["confidence"].null_count() == len(self.table):
                return None
            chances = self.table.select(pl.col("confidence").fill_null(0) * pl.col("kind").ne_missing("person"))
            chance = chances.to_series().to_numpy()
            expected = np.bincount(self.status, chance, GONE)
            found = np.count_nonzero((self.status == YES) & (chance > 0))
        return round(expected[OPEN] * (found + _PRIOR_TERMS) / (expected[YES] + expected[NO] + _PRIOR_TERMS))

    def decided(self) -> tuple[Ints, Mask]:
        """Give the extracted rows that have a decision, and which of them are accepted."""
        with self._lock:
            rows = np.flatnonzero(self.status[: self.extracted])
            return rows, self.status.take(rows) == YES

    def patterns(self, most: int) -> list[str]:
        """List the commonest part-of-speech patterns."""
        counts = self.table["pattern"].drop_nulls().value_counts().sort("count", "pattern", descending=[True, False])
        return counts["pattern"][:most].to_list()

    def page(self, query: Query, order: Ints, *, held: Sequence[int], size: int) -> tuple[list[int], int]:
        """Give the first rows in `order` that fit the query and are not `held` yet, and how many more there are.

        As a page never counts places, nothing is skipped or repeated when the order changes between two.
        """
        with self._lock:
            wanted = self._passing(query).copy()
            if query.search.strip():
                named = pl.concat([self._renamed, self._adopted]).filter(self._holds(query.search.strip()))
                renamed = self.rows_of(named["folded"].to_list())
                wanted[renamed] = self._passing(replace(query, search="", kind=query.kind or "any"))[renamed]
            wanted &= self.status != GONE if query.status == "all" else self.status == STATUSES.index(query.status)
        wanted[[row for row in held if 0 <= row < len(wanted)]] = False
        own = np.flatnonzero(wanted[self.extracted :])[::-1] + self.extracted
        found = np.concatenate([order.compress(wanted.take(order)), own])
        return found[:size].tolist(), max(len(found) - size, 0)

    def _holds(self, search: str) -> pl.Expr:
        return pl.col("text").str.contains(pl.select(_plain(pl.lit(search), self._lang)).item(), literal=True)

    def _filter(self, query: Query) -> Mask:
        search, tests = query.search.strip(), [pl.col("freq") >= query.min_freq]
        tests += [self._holds(search)] if search else []
        tests += [pl.col("n") == query.n] if query.n else []
        tests += [pl.col("n") > 1] if query.phrases else []
        tests += [pl.col("pattern") == query.pattern] if query.pattern else []
        if query.kind not in ("", "any"):
            tests.append(pl.col("kind") == query.kind)
        elif not query.kind and not search and query.status == "open":
            tests.append(pl.col("kind").ne_missing("person"))
        table = self.searchable() if search else self.table
        return table.select(pl.all_horizontal(tests).fill_null(False)).to_series().to_numpy()

    def relatives(self, row: int, most: int) -> dict[str, list[int]]:
        """Find the most frequent rows whose lemmas contain this row's, and those whose lemmas it contains."""
        searchable = self.searchable()
        is_there = pl.Series(self.status[: len(searchable)] != GONE)
        table = searchable.lazy().select("spaced", "freq", "n").with_row_index("row").filter(is_there)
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
        """Give each row's columns, the `keys` to decide it by, the FIELDS of its term, and its `concepts`.

        A row has a `conflict` where it has merged from an accepted and a rejected one. `generated` is its
        citation form, if the corpus lacks that.
        """
        with self._lock:
            found, table, revision = self._variants_of(rows), self.table, self.revision
        variants: dict[int, dict[str, str]] = {row: {} for row in rows}
        draft = Draft(self._termbase)
        for row, spelling, key in found.rows():
            variants[row].setdefault(key, spelling)
            draft.keys[spelling] = key
        draft.load(found["folded"])
        described = table.select(pl.all().gather(rows)).to_dicts()
        draft.fold(cells["term"] for cells in described)
        for row, cells in zip(rows, described, strict=True):
            places = places_of(draft, variants[row])
            terms = [term_at(draft, place) for place in places]
            cells |= dict.fromkeys(FIELDS) | {"term": cells["term"], "id": row, "revision": revision}
            cells |= self.further(row)
            is_attested = cells["term"].lower() in map(str.lower, cells["variants"])
            cells["generated"] = None if is_attested or row >= self.extracted else cells["term"]
            cells["keys"] = list(variants[row].values())
            cells["gone"] = row >= self.extracted and not places
            cells["conflict"] = len({term.label in ACCEPTED for term in terms if term.label}) > 1
            cells["forbidden"] = bool(terms) and all(term.status in FORBIDDEN for term in terms)
            cells["concepts"] = [as_json(draft.concepts[id_], self._lang, places) for id_ in dict(places)]
        for cells in described:
            if cells["concepts"]:
                # What an edit would find, once the row's terms are split and merged as the row is.
                place = edit_row(draft, Edit(cells["term"], cells["keys"]), self.listed)
                cells |= values_at(draft, place) | ({"label": None} if cells["conflict"] else {})
        return described


def as_json(concept: Concept, lang: str, current: Sequence[tuple[str, int]] = ()) -> dict[str, Any]:
    """Give a concept as pages show it. `current` holds the places of the terms that a row stands for."""

    def fields(owner: Any) -> list[dict[str, Any]]:
        return [field._asdict() | {"own": is_own(field.lang, lang), "xml": None} for field in owner.fields]

    terms = [
        term._asdict()
        | {"fields": fields(term), "own": is_own(term.lang, lang), "current": (concept.id, at) in current}
        for at, term in enumerate(concept.terms)
    ]
    return {"id": concept.id, "terms": terms, "fields": fields(concept)}


def _plain(text: pl.Expr, lang: str) -> pl.Expr:
    """Fold text for a search: without case, and without the accents that a keyboard may lack."""
    return fold(text, lang).str.normalize("NFD").str.replace_all(r"[\u0300-\u036f]", "").str.replace_all("đ", "d")


def _indexes(keys: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Sort the rows' variants by row, and by folded form."""
    return keys.sort("row", maintain_order=True).rechunk(), keys.select("folded", "row").sort("folded").rechunk()


def _matching(table: pl.DataFrame, values: pl.Series) -> pl.DataFrame:
    """Select the lines with these values by binary search. The table is sorted by the column of their name."""
    column = table[values.name]
    start, stop = (column.search_sorted(values, side).to_numpy().astype(np.int64) for side in ("left", "right"))
    return table[expand_ranges(start, stop - start)[1]]
