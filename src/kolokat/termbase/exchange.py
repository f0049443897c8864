"""Term lists into a termbase, and out of it."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kolokat.errors import InputError, UsageError, check_choice
from kolokat.evaluation.labels import LABELS, NONE, YES, checked, key_of, refuse_stray_labels
from kolokat.language import registry
from kolokat.language.folding import alphabetical
from kolokat.tables.read import ROW, Source, read_table, source_name
from kolokat.tables.write import LIST_SEPARATOR
from kolokat.termbase.database import ACCEPTED, TEXTS, Edit, Termbase
from kolokat.termbase.keys import fold, folded

MAX_TERMS = 200_000
SELECTIONS = {"accepted": ACCEPTED, "with-frequent": (*ACCEPTED, "frequent"), "all": LABELS}
# What may head each column of a list, in the languages of the interface. The first that a list has is taken.
HEADINGS = {
    "term": ("term", "terms", "naziv", "nazivi", "termin", "termini", "natuknica", "pojam", "pojmovi"),
    "label": ("label", "odluka"),
    "variants": ("variants", "oblici"),
    "definition": ("definition", "definicija"),
    "note": ("note", "notes", "bilješka", "napomena"),
    "example": ("example", "examples", "primjer"),
}


@dataclass(frozen=True)
class Imported:
    """How many of a list's terms were `new`, were `known` and keep their decision, or had a `blank` label.

    `unread` names its columns that a termbase has no place for.
    """

    new: int
    known: int
    blank: int
    unread: tuple[str, ...] = ()


def import_list(termbase: Termbase, source: Source, *, rejected: bool, token: str | None = None) -> Imported:
    name, lang = source_name(source), termbase.lang
    table, unread = read_list(source, lang, unlabelled=NONE if rejected else YES)
    if not 0 < len(table) <= MAX_TERMS:
        raise InputError(f"{name}: holds {len(table):,} terms; give a list of 1 to {MAX_TERMS:,}, one a row")
    labelled = table.drop_nulls("label")
    if labelled.is_empty():
        raise InputError(f"{name}: its 'label' column is empty; fill it in, or delete it to take all the terms")
    edits = [
        Edit(row["term"], row["variants"], {field: row[field] for field in ("label", *TEXTS)}, adds=True)
        for row in labelled.to_dicts()
    ]
    keys, decided = set(folded(labelled["term"].to_list(), lang)), termbase.variants().drop_nulls("label")
    known = keys & {*decided["folded"], *folded(decided["term"].to_list(), lang)}
    termbase.edit(edits, token=token)
    return Imported(len(keys - known), len(known), len(table) - len(labelled), unread)


def read_list(source: Source, lang: str, *, unlabelled: str = YES) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """The columns of HEADINGS, and the names of the others.

    `variants` is a list that ends with the term. A bare list is all `unlabelled`.
    """
    name, term, (table, unread) = source_name(source), pl.col("term"), _read(source, lang)
    # A cell may be broken into lines to fit its column.
    table = table.filter(key_of(term) != "").with_columns(term.str.replace_all(r"\s+", " "))
    # A termbase holds accepted terms, with a class or without.
    bare = "label" not in table.columns or Path(name).suffix.lower() in (".tbx", ".xml")
    table = table.with_columns(pl.lit(None, pl.String).alias(each) for each in HEADINGS if each not in table.columns)
    # The first call refuses contradictions. The second keeps a repeated term, which may have another definition.
    checked(table, name, key_of(term))
    table = checked(table, name, pl.col(ROW))
    listed = pl.col("variants").fill_null("").str.split(LIST_SEPARATOR).list.eval(pl.element().str.strip_chars())
    return table.with_columns(
        label=pl.col("label").fill_null(unlabelled) if bare else "label",
        variants=pl.concat_list(listed.list.filter(pl.element() != ""), term),
    ), unread


def _read(source: Source, lang: str) -> tuple[pl.DataFrame, tuple[str, ...]]:
    table = read_table(
        source,
        optional=[heading for headings in HEADINGS.values() for heading in headings],
        headerless=["term", "label"],
        lang=None if lang == "none" else lang,
        code_pages=registry.profile(lang).code_pages,
    )
    found = {column: [each for each in headings if each in table.columns] for column, headings in HEADINGS.items()}
    if not found["term"]:
        if table.is_empty():
            return pl.DataFrame(schema={ROW: pl.Int64, "term": pl.String}), ()
        shown = ", ".join(repr(column[:30]) for column in table.drop(ROW).columns[:8])
        raise InputError(f"{source_name(source)}: no 'term' column, only {shown}; head the terms 'term' or 'naziv'")
    chosen = {column: headings[0] for column, headings in found.items() if headings}
    # An export's frequencies are counted anew, and may all be 0 or 1. TBX names each term's language.
    others = table.drop(*chosen.values(), "freq", "lang", strict=False)
    if "label" not in chosen:
        refuse_stray_labels(others, source_name(source))
    return table.select(ROW, **chosen), tuple(column.name for column in others.drop(ROW) if column.count())


def export_list(termbase: Termbase, which: str, *, tbx: bool) -> pl.DataFrame:
    check_choice("which", which, SELECTIONS)
    if tbx and which == "all":
        raise UsageError("which: translation tools would take rejected rows for terms; write them as XLSX or CSV")
    table = termbase.decisions().filter(pl.col("label").is_in(SELECTIONS[which]))
    table = table.sort(alphabetical(fold(pl.col("term"), termbase.lang)), "term")
    label = pl.col("label").replace(YES, None) if tbx else pl.col("label")
    return table.select("term", label, *TEXTS, "freq", variants="spellings")
