"""Lists that are ranked by what a reviewer has decided so far."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from kolokat import pipeline
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.settings import Settings
from kolokat.corpus.view import CorpusView
from kolokat.evaluation.labels import as_source
from kolokat.measures.measure import headers
from kolokat.ranking.job import Job
from kolokat.ranking.learning import MEASURES, Learner
from kolokat.ranking.resolve import resolve_all
from kolokat.runtime.paths import TempFolder, disk_errors
from kolokat.runtime.sorted_runs import merge_runs, save_run
from kolokat.tables.read import Source, source_name
from kolokat.termbase.database import ACCEPTED, Termbase
from kolokat.termbase.exchange import read_list
from kolokat.termbase.keys import fold, row_keys, row_verdicts

log = logging.getLogger("kolokat")

LEARNED = "learned"
# No column has this name.
_PLACE = " place"
_PIECE_ROWS = 1 << 17

Pieces = Callable[[], Iterable[pl.DataFrame]]


def learned_batches(view: CorpusView, job: Job, learn_from: Source | Sequence[str]) -> Iterator[pl.DataFrame]:
    """The rows that have no decision, in the order of the column `learned`, in pieces."""
    source, settings, measures, columns, top = as_source(learn_from), job.settings, job.measures, job.columns, job.top
    decisions = _read_decisions(source, view.vocabulary.profile.code)
    needed = list(dict.fromkeys([*columns, "term", "lemmas", "pattern", "variants"]))
    scored = {measure.name: measure for measure in (*resolve_all(MEASURES), *measures)}
    shown = list(dict.fromkeys([*columns, LEARNED, *headers(measures, ())]))

    def ranked() -> Iterator[pl.DataFrame]:
        with closing(TempFolder(view.executor.temp_dir)) as scratch:
            pieces = _set_aside(pipeline.extract(view, Job(settings, list(scored.values()), needed)), scratch.path)
            view.executor.progress("Learning", 0, 0)
            matched = _matched(view, settings, decisions, pieces)
            _account(source_name(source), len(decisions), matched["accepted"])
            rows = matched["row"].to_numpy()
            learned, runs = Learner(pieces).scores(rows, matched["accepted"].to_numpy()), []
            for piece in pieces():
                places = piece[_PLACE].to_numpy()
                piece = piece.with_columns(pl.Series(LEARNED, learned.take(places))).select(*shown, _PLACE)
                runs.append(save_run(_sorted(piece.filter(~np.isin(places, rows)))[:top], scratch.path))
            for piece in merge_runs(runs, _sorted, top):
                yield piece.drop(_PLACE)

    return ranked()


def _sorted(table: pl.DataFrame) -> pl.DataFrame:
    return table.sort(LEARNED, _PLACE, descending=[True, False])


def _set_aside(table: Iterable[pl.DataFrame], folder: Path) -> Pieces:
    """Learning goes through the rows several times, and they need not fit in memory."""
    paths, start = list[Path](), 0
    for whole in table:
        for at in range(0, len(whole) or not paths, _PIECE_ROWS):
            paths.append(folder / f"{len(paths)}.arrow")
            with disk_errors(folder), paths[-1].open("wb") as stream:
                whole[at : at + _PIECE_ROWS].with_row_index(_PLACE, start + at).write_ipc(stream)
        start += len(whole)
    return lambda: (pl.read_ipc(path.read_bytes()) for path in paths)


def _read_decisions(source: Source, lang: str) -> pl.DataFrame:
    """`accepted` and `variants`, from a project, its termbase, a table of labels or a bare list."""
    if isinstance(source, str | os.PathLike) and (Path(source).is_dir() or Path(source).suffix.lower() == ".sqlite"):
        with closing(Termbase(source)) as termbase:
            return termbase.decisions().select("accepted", variants="spellings")
    table = read_list(source, lang)[0].drop_nulls("label")
    return table.select(pl.col("label").is_in(ACCEPTED).alias("accepted"), "variants")


def _matched(view: CorpusView, settings: Settings, decisions: pl.DataFrame, pieces: Pieces) -> pl.DataFrame:
    """`row` and `accepted`. As in the workbench, an inflection that the corpus lacks finds its row too."""
    lang = view.vocabulary.profile.code
    # Rows under `overlap` share their variants, so each stands for its term alone.
    variants = pl.concat_list("term") if settings.match == "overlap" else pl.col("variants")

    def match(decisions: pl.DataFrame) -> pl.DataFrame:
        """A line for each variant of each decision, with its `row` if it has one."""
        key = fold(pl.element(), lang)
        decided = decisions.with_columns(folded=pl.col("variants").list.eval(key)).explode("folded")
        named = pl.concat_list("term", variants).list.eval(key.is_in(decided["folded"].implode()))
        rows = pl.concat(piece.filter(named.list.any()).select(_PLACE, "term", variants=variants) for piece in pieces())
        keys = row_keys(rows, lang)
        return decided.join(keys.select("folded", row=rows[_PLACE].gather(keys["row"])), on="folded", how="left")

    found = match(decisions.with_row_index("decision"))
    lone = found.filter(pl.col("row").is_null().all().over("decision")).unique("decision")
    if settings.match == "lemma" and len(lone):
        phrases = Phrases(view, lone["variants"].list.first().to_list())
        inflected = pipeline.score(phrases, Job(settings, resolve_all("freq"), ["variants"]))["variants"]
        found = pl.concat([found, match(lone.select("decision", "accepted", inflected).drop_nulls())])
    return row_verdicts(found)


def _account(name: str, decisions: int, accepted: pl.Series) -> None:
    if len(accepted):
        counts = f"{accepted.sum():,} accepted and {(~accepted).sum():,} rejected"
        log.info("%s: learned from %s rows, which are left out of the list", name, counts)
    else:
        cause = f"none of its {decisions:,} terms is a row here" if decisions else "holds no decision yet"
        log.warning("%s: %s, so the order is the default one", name, cause)
