"""Lists that are ranked by what a reviewer has decided so far."""

import logging
import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from kolokat.candidates.phrases import Phrases
from kolokat.candidates.settings import Settings
from kolokat.corpus.store import Store
from kolokat.evaluation.labels import YES, as_source, read_labels
from kolokat.language.profile import Profile
from kolokat.measures.measure import Measure
from kolokat.measures.phrase_scores import score_phrases
from kolokat.measures.ranking import extract, headers, resolve_all
from kolokat.tables.read import Source, source_name
from kolokat.termbase.database import ACCEPTED, Termbase
from kolokat.termbase.keys import fold, match_keys, row_keys
from kolokat.termbase.learning import MEASURES, Learner

log = logging.getLogger("kolokat")

LEARNED = "learned"


def extract_learned(
    store: Store,
    settings: Settings,
    measures: Sequence[Measure],
    columns: Sequence[str],
    top: int | None,
    learn_from: Source | Sequence[str],
) -> pl.DataFrame:
    """The rows that have no decision, in the order of the column `learned`."""
    name, decisions = source_name(as_source(learn_from)), read_decisions(learn_from, store.vocabulary.profile)
    needed = list(dict.fromkeys([*columns, "term", "lemmas", "pattern", "variants"]))
    scored = {measure.name: measure for measure in (*resolve_all(MEASURES), *measures)}
    table = pl.concat(extract(store, settings, list(scored.values()), needed, None))
    matched = _matched(store, settings, decisions, table)
    rows, accepted = matched["row"].to_numpy(), matched["accepted"].to_numpy()
    if len(rows):
        counts = f"{accepted.sum():,} accepted and {(~accepted).sum():,} rejected"
        log.info("%s: learned from %s rows, which are left out of the list", name, counts)
    else:
        cause = f"none of its {len(decisions):,} terms is a row here" if len(decisions) else "holds no decision yet"
        log.warning("%s: %s, so the order is the default one", name, cause)
    undecided = np.ones(len(table), np.bool_)
    undecided[rows] = False
    learned = pl.Series(LEARNED, Learner(table).scores(rows, accepted))
    shown = table.select(
        *dict.fromkeys(columns), learned, *(h for h in headers(measures, ()) if h not in (*columns, LEARNED))
    )
    return shown.filter(undecided).sort(LEARNED, descending=True, maintain_order=True)[:top]


def read_decisions(source: Source | Sequence[str], profile: Profile) -> pl.DataFrame:
    """`term`, `label`, `accepted` and `variants`, from a project, its termbase, a table of labels or a bare list."""
    if isinstance(source, str | os.PathLike) and (Path(source).is_dir() or Path(source).suffix.lower() == ".sqlite"):
        with closing(Termbase(source)) as termbase:
            return termbase.decisions().select("term", "label", "accepted", variants="spellings")
    table = read_labels(source, profile)
    if "label" not in table.columns or source_name(as_source(source)).lower().endswith((".tbx", ".xml")):
        # A termbase holds accepted terms, with a class or without.
        table = table.with_columns(label=pl.coalesce(pl.col("^label$"), pl.lit(YES)))
    label = pl.col("label")
    return table.drop_nulls("label").select(
        "term", label, accepted=label.is_in(ACCEPTED), variants=pl.concat_list("term")
    )


def _matched(store: Store, settings: Settings, decisions: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
    """`row` and `accepted`. As in the workbench, an inflection that the corpus lacks finds its row too."""
    lang, variants = store.vocabulary.profile.code, pl.col("variants")
    if settings.match == "overlap":
        # Such rows share their variants, so each stands for its term alone.
        table = table.select("term", variants=pl.concat_list("term"))
    keys, folded = row_keys(table, lang), variants.list.eval(fold(pl.element(), lang))
    listed = decisions.select(folded.list.eval(pl.element().is_in(keys["folded"].implode())).list.any()).to_series()
    if settings.match == "lemma" and not listed.all():
        lone = decisions.filter(~listed)
        phrases = Phrases(store, lone["variants"].list.first().to_list())
        found = score_phrases(phrases, settings, resolve_all("freq"), ["variants"])
        decisions = pl.concat([lone.with_columns(found["variants"].fill_null([])), decisions.filter(listed)])
    return match_keys(decisions.with_columns(folded), keys)
