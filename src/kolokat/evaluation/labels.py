"""The labels that annotators give, and files of them."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from kolokat.errors import InputError, UsageError, check_choice, several
from kolokat.language.folding import lower, normalise
from kolokat.language.profile import Profile
from kolokat.tables.frames import Frame, as_strings
from kolokat.tables.read import ROW, Source, read_table, source_name

log = logging.getLogger("kolokat")

CLASSES = ("idiom", "name", "term", "phrase", "frequent")
COLLOCATIONS = CLASSES[:4]
# A collocation of no stated class, and no collocation.
YES, NONE = "yes", "none"
LABELS = (*CLASSES, YES, NONE)

_SPELLINGS = (
    {label: label for label in LABELS}
    | dict.fromkeys(("y", "1", "true"), YES)
    | dict.fromkeys(("no", "n", "0", "false"), NONE)
)


@dataclass(frozen=True)
class Target:
    """Which labels are positive, and whether the other classes are dropped or negative."""

    classes: tuple[str, ...] = COLLOCATIONS
    others: str = "drop"

    @classmethod
    def of(cls, classes: str | Iterable[str] = COLLOCATIONS, others: str = "drop") -> "Target":
        """`classes` is a list, or a string with commas."""
        names = [name.strip().lower() for name in (classes.split(",") if isinstance(classes, str) else classes)]
        if not names:
            raise UsageError(f"classes: none is given; choose from {', '.join(CLASSES)}")
        for name in names:
            check_choice("classes", name, CLASSES)
        check_choice("others", others, ("drop", "negative"))
        return cls(tuple(name for name in CLASSES if name in names), others)

    @property
    def positives(self) -> tuple[str, ...]:
        """A plain yes names no class, so it counts only where every kind of collocation does."""
        return (*self.classes, YES) if set(COLLOCATIONS) <= set(self.classes) else self.classes

    @property
    def name(self) -> str:
        return "collocation" if self.classes == COLLOCATIONS else "+".join(self.classes)

    def verdict(self, label: pl.Expr) -> pl.Expr:
        """True, false, or null for an item that is dropped or unlabelled."""
        positive = label.is_in(self.positives)
        if self.others == "drop":
            return pl.when(positive | (label == NONE)).then(positive)
        return pl.when(positive | (label != YES)).then(positive)


def read_labels(source: Source | Sequence[str], profile: Profile | None = None) -> pl.DataFrame:
    """`term`, `key`, `label` and ROW, a line a term. A bare list has no `label`; an unlabelled item has a null one."""
    source = as_source(source)
    table = read_table(
        source,
        columns=["term"],
        optional=["label"],
        headerless=["term", "label"],
        lang=profile.code if profile else None,
        code_pages=profile.code_pages if profile else (),
    )
    name = source_name(source)
    if "label" in table.columns:
        nameless = table.filter(pl.col("term").is_null() & pl.col("label").is_not_null())
        if len(nameless):
            raise InputError(f"{name}: row {nameless[ROW][0]}: a label without a term; fill it in or delete the row")
    else:
        refuse_stray_labels(table.drop("term"), name)
    return checked(
        table[[c for c in ("term", "label", ROW) if c in table.columns]].drop_nulls("term"),
        name,
        key_of(pl.col("term")),
    )


def refuse_stray_labels(table: pl.DataFrame, name: str) -> None:
    """Labels under another heading must not pass for a list of positives."""
    for column in table.drop(ROW):
        if (_spelt(column) == NONE).any() and _spelt(column).count() * 2 > column.count():
            raise InputError(
                f"{name}: the column {column.name[:40]!r} seems to hold labels; head it 'label', or delete it"
            )


def as_source(source: Source | Sequence[str]) -> Source:
    """A list of terms becomes a frame."""
    named_bytes = isinstance(source, tuple) and len(source) == 2 and isinstance(source[1], bytes)
    if named_bytes or isinstance(source, str | os.PathLike | Frame):
        return source  # type: ignore[return-value]
    return as_strings(source, "labels").to_frame("term")


def _spelt(cells: pl.Series) -> pl.Series:
    text = (
        cells.cast(pl.String).str.strip_chars().str.to_lowercase().str.replace(r"^([01])(?:[.,]0+)?(?:e\+0+)?$", "$1")
    )
    return text.replace_strict(_SPELLINGS, default=None, return_dtype=pl.String)


def key_of(term: pl.Expr) -> pl.Expr:
    """What two spellings of one term share."""
    return lower(normalise(term)).str.replace_all(r"\s+", " ").str.strip_chars()


def checked(table: pl.DataFrame, name: str, key: pl.Expr) -> pl.DataFrame:
    """The table with its labels in one spelling, and each `key` once."""
    table = table.with_columns(key=key)
    if "label" not in table.columns:
        return table.unique("key", keep="first", maintain_order=True)
    labels = _spelt(table["label"])
    unknown = table.filter(labels.is_null() & (table["label"].cast(pl.String).str.strip_chars() != ""))
    if len(unknown):
        more = f" (nor are those of {len(unknown) - 1:,} later rows)" * (len(unknown) > 1)
        raise InputError(
            f"{name}: row {unknown[ROW][0]}: the label {str(unknown['label'][0])[:40]!r} is not known{more}; "
            f"use {', '.join(CLASSES)} or {NONE}, or yes and no, or 1 and 0"
            + "; if that column holds no labels, begin the file with headings, such as 'term' and 'definition'"
            * (not labels.count())
        )
    label = pl.col("label")
    table = table.with_columns(label=labels)
    if table["key"].is_unique().all():
        return table
    given = table.drop_nulls("label").with_columns(earlier=label.first().over("key"), at=pl.first(ROW).over("key"))
    if len(conflicts := given.filter(label != pl.col("earlier"))):
        row = conflicts.row(0, named=True)
        raise InputError(
            f"{name}: row {row[ROW]}: {row['term'][:60]!r} is labelled {row['label']}, "
            f"but {row['earlier']} in row {row['at']}; delete one of the conflicting duplicates"
        )
    once = table.sort(label.is_null(), maintain_order=True).unique("key", keep="first").sort(ROW)
    log.info("%s: %s repeat an earlier term, and count once", name, some_rows(table.join(once, on=ROW, how="anti")))
    return once


def some_rows(table: pl.DataFrame) -> str:
    """As in `4 rows (2, 5, 9, …)`."""
    numbers = ", ".join(map(str, table[ROW].sort()[:3])) + ", …" * (len(table) > 3)
    return f"{several(len(table), 'row')} ({numbers})"
