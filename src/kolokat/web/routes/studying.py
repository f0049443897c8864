"""Studies: a sample, agreement, the gold set, measures compared, and a measure evolved."""

from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from kolokat.api.evaluating import agree
from kolokat.errors import InputError, UsageError
from kolokat.evaluation.agreement import MIN_KAPPA, MIN_POSITIVES, Agreement
from kolokat.evaluation.labels import COLLOCATIONS, NONE
from kolokat.evaluation.scoring import BELOW_BEST, Scored
from kolokat.tables.write import write_table
from kolokat.termbase.studies import evolved_setting
from kolokat.web.routes.base import Bench, Json, Line, Number, Words, download
from kolokat.web.wording import noting
from kolokat.web.workbench import Workbench

router = APIRouter(prefix="/api/studies")

MAX_SAMPLE, MOST_LISTED = 5000, 500


class Drawn(BaseModel):
    name: Line
    size: Annotated[int, Field(ge=1, le=MAX_SAMPLE)]
    seed: Number = 0
    annotators: list[Line]


class Rules(BaseModel):
    """How labels become a gold set."""

    classes: Line = ",".join(COLLOCATIONS)
    min_kappa: float = MIN_KAPPA
    min_positives: Number = MIN_POSITIVES


InAddress = Annotated[Rules, Query()]


@router.get("")
def studies(bench: Bench) -> list[Json]:
    return bench.studies.names()


@router.post("")
def create(bench: Bench, drawn: Drawn) -> Json:
    bench.studies.check_new(drawn.name, drawn.annotators)
    review = bench.current()
    with bench.studying():
        sample = review.corpus.sample(size=drawn.size, seed=drawn.seed, **review.options)
    if sample.is_empty():
        raise InputError("studies.no-rows")
    return {"id": bench.studies.create(drawn.name, sample, drawn.annotators, review.options)}


@router.get("/{study}")
def progress(bench: Bench, study: Number, request: Request, words: Words) -> Json:
    found = bench.studies.get(study)
    for annotator in found["annotators"]:
        secret = annotator.pop("secret")
        annotator["link"] = secret and f"{request.app.state.address}/task/{secret}"
    return found | {"evolving": bench.evolving.report(words), "evolved": bench.termbase.setting(evolved_setting(study))}


@router.delete("/{study}")
def delete(bench: Bench, study: Number) -> None:
    """A measure that was evolved from it stays with the project."""
    if bench.evolving.busy:
        raise UsageError("studies.evolving")
    bench.studies.delete(study)


class Named(BaseModel):
    name: Line


@router.post("/{study}/annotators")
def add_annotator(bench: Bench, study: Number, named: Named) -> None:
    bench.studies.add_annotator(study, named.name)


@router.post("/{study}/links")
def replace_link(bench: Bench, study: Number, named: Named) -> None:
    bench.studies.replace_link(study, named.name)


@router.delete("/{study}/links")
def withdraw_link(bench: Bench, study: Number, named: Named) -> None:
    bench.studies.replace_link(study, named.name, withdraw=True)


def _agreement(bench: Workbench, study: int, rules: Rules) -> Agreement:
    labels = bench.studies.labels(study)
    if len(labels) < 2:
        raise UsageError("studies.one-annotator")
    with noting():
        return agree(labels, **rules.model_dump())


def _gold(bench: Workbench, study: int, rules: Rules) -> pl.DataFrame:
    agreement = _agreement(bench, study, rules)
    if agreement.gold is None:
        raise InputError(agreement.message)
    return agreement.gold


def _table(frame: pl.DataFrame) -> Json:
    return {"columns": frame.columns, "rows": frame[:MOST_LISTED].fill_nan(None).rows(), "total": len(frame)}


@router.get("/{study}/agreement")
def agreement(bench: Bench, study: Number, rules: InAddress) -> Json:
    found = _agreement(bench, study, rules)
    # With no floor, the gold set also tells how many positives there are when they are too few.
    anyway = (
        found if found.gold is not None else _agreement(bench, study, rules.model_copy(update={"min_positives": 0}))
    )
    positives = 0 if anyway.gold is None else int((anyway.gold["label"] != NONE).sum())
    return {
        **{name: _table(getattr(found, name)) for name in ("counts", "kappa", "disagreements")},
        "chosen": found.chosen,
        "positives": positives,
        "negatives": None if found.gold is None else len(found.gold) - positives,
    }


@router.get("/{study}/gold")
def gold(bench: Bench, study: Number, rules: InAddress) -> Response:
    table, name = _gold(bench, study, rules), bench.studies.get(study)["name"]
    return download(bench, f"{name}-gold", "xlsx", lambda path: write_table(table, path))


@router.get("/{study}/labels")
def labels(bench: Bench, study: Number) -> Response:
    """Everyone's labels side by side."""
    name, tables = bench.studies.get(study)["name"], bench.studies.labels(study)
    if not tables:
        raise UsageError("studies.no-labels")
    table = pl.DataFrame({"term": next(iter(tables.values()))["term"]} | {k: v["label"] for k, v in tables.items()})
    return download(bench, f"{name}-labels", "xlsx", lambda path: write_table(table, path))


@router.post("/{study}/evaluation")
def evaluate(bench: Bench, study: Number, rules: Rules) -> list[Json]:
    """For each length, the measures' figures and their plots."""
    table, options = _gold(bench, study, rules), bench.studies.get(study)["settings"]
    with bench.studying():
        evaluation = bench.current().corpus.evaluate(table, classes=rules.classes, **options)
        return [_length(scored, evaluation.table.filter(n=scored.n)) for scored in evaluation.scored]


def _length(scored: Scored, table: pl.DataFrame) -> Json:
    from kolokat.evaluation import plots
    from kolokat.evaluation.report import leading_measures

    main = table.filter(pl.col("class") == pl.first("class"))
    curves = {name: scored.scores[name] for name in leading_measures(main)}
    return {
        "n": scored.n,
        "items": main["items"][0],
        "positives": main["positives"][0],
        "rivals": int(main.select(~BELOW_BEST.fill_null(False)).to_series().sum()) - 1,
        "table": _table(main["measure", "ap", "ap_low", "ap_high", "max_f1", "p_value"]),
        "plots": {
            "intervals": plots.intervals(main),
            "recall": plots.precision_recall(curves, scored.positive, len(scored.missed)),
            "first": plots.precision_at_k(curves, scored.positive),
        },
    }


class Breeding(Rules):
    seconds: Annotated[float, Field(gt=0, le=24 * 3600)] = 60


@router.post("/{study}/evolution")
def evolve(bench: Bench, study: Number, breeding: Breeding) -> None:
    """It runs in the background. The formula then stays with the project, as a measure to rank by."""
    if bench.evolving.busy:
        raise UsageError("studies.evolving")
    table = _gold(bench, study, Rules(**breeding.model_dump()))
    found, corpus = bench.studies.get(study), bench.current().corpus
    options: dict[str, Any] = found["settings"] | {"classes": breeding.classes, "time_limit": breeding.seconds}

    def work() -> None:
        with noting():
            evolution = corpus.evolve(table, progress=bench.evolving.progress, stop=bench.halt.is_set, **options)
        name, shown = f"evolved: {found['name']}", evolution.table["n", "verdict", "ap", "builtin_ap", "builtin"]
        bench.termbase.remember("measures", bench.termbase.setting("measures", {}) | {name: evolution.formula})
        outcome = {"formula": evolution.formula, "complete": evolution.complete, "table": _table(shown)}
        bench.termbase.remember(evolved_setting(study), outcome)

    bench.halt.clear()
    bench.evolving.start(work)


@router.delete("/{study}/evolution")
def stop(bench: Bench, study: Number) -> None:
    bench.halt.set()
