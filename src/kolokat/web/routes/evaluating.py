"""Serve what comes of a study's labels: agreement, the gold set, measures compared, and measures evolved."""

from typing import Annotated, Any, Literal

import polars as pl
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from xxhash import xxh3_64_hexdigest

from kolokat.api.corpus import Corpus
from kolokat.api.evaluating import agree
from kolokat.errors import InputError, UsageError
from kolokat.evaluation.agreement import MIN_POSITIVES, Agreement
from kolokat.evaluation.annotators import MIN_KAPPA
from kolokat.evaluation.labels import COLLOCATIONS
from kolokat.evaluation.scoring import BELOW_BEST, Evaluation, Scored
from kolokat.messages import Message, noting
from kolokat.tables.write import write_table
from kolokat.web.routes.base import Bench, Json, Line, Number, Words, download
from kolokat.web.workbench import Workbench

router = APIRouter(prefix="/api/studies/{study}")

MOST_LISTED = 500


class Rules(BaseModel):
    """The options of `agree`, which turn labels into a gold set."""

    classes: Line = ",".join(COLLOCATIONS)
    others: Literal["drop", "negative"] = "drop"
    min_kappa: float = MIN_KAPPA
    min_positives: Number = MIN_POSITIVES

    @property
    def target(self) -> dict[str, Any]:
        return {"classes": self.classes, "others": self.others}


InAddress = Annotated[Rules, Query()]


def _agreement(bench: Workbench, study: int, rules: Rules) -> Agreement:
    labels = bench.studies.labels(study, left_out=False)
    if len(labels) < 2:
        raise UsageError("studies.one-annotator")
    # Its warnings are of unlabelled items, which the page counts for each annotator.
    with noting():
        return agree(labels, **rules.model_dump(include=set(Rules.model_fields)))


def _gold(bench: Workbench, study: int, rules: Rules) -> tuple[pl.DataFrame, str]:
    """Return the gold set, and its digest."""
    agreement = _agreement(bench, study, rules)
    if agreement.gold is None:
        raise InputError(agreement.message)
    return agreement.gold, _digest(agreement.gold, rules)


def _digest(gold: pl.DataFrame, rules: Rules) -> str:
    return xxh3_64_hexdigest(f"{rules.target}{gold.write_csv()}".encode())


def _corpus(bench: Workbench) -> tuple[Corpus, str]:
    """Return the corpus, and the id of its review."""
    if (review := bench.review) is None:
        raise InputError("studies.no-documents")
    return review.corpus, review.id


def _table(frame: pl.DataFrame) -> Json:
    rows = [[None if cell != cell else cell for cell in row] for row in frame[:MOST_LISTED].rows()]
    return {"columns": frame.columns, "rows": rows, "total": len(frame)}


def _download(bench: Workbench, study: int, what: str, table: pl.DataFrame) -> Response:
    return download(bench, f"{bench.studies.get(study)['name']}-{what}", "xlsx", lambda path: write_table(table, path))


@router.get("/agreement")
def agreement(bench: Bench, study: Number, rules: InAddress, words: Words) -> Json:
    found = _agreement(bench, study, rules)
    tables = {name: _table(getattr(found, name)) for name in ("counts", "kappa", "disagreements")}
    gold = None if found.gold is None else _digest(found.gold, rules)
    return tables | {"chosen": found.chosen, "gold": gold, "verdict": words.word(found.message)}


@router.get("/agreement/{table}")
def agreement_table(
    bench: Bench, study: Number, table: Literal["counts", "kappa", "disagreements"], rules: InAddress
) -> Response:
    return _download(bench, study, table, getattr(_agreement(bench, study, rules), table))


@router.get("/gold")
def gold(bench: Bench, study: Number, rules: InAddress) -> Response:
    return _download(bench, study, "gold", _gold(bench, study, rules)[0])


@router.get("/labels")
def labels(bench: Bench, study: Number) -> Response:
    """Everyone's labels side by side, also of those who are left out."""
    if not (tables := bench.studies.labels(study, left_out=True)):
        raise UsageError("studies.no-labels")
    columns = {"term": next(iter(tables.values()))["term"]} | {name: each["label"] for name, each in tables.items()}
    return _download(bench, study, "labels", pl.DataFrame(columns))


def _evaluation(bench: Workbench, study: int, rules: Rules) -> tuple[Evaluation, list[Message], str]:
    """Evaluate all measures, with the warnings and what they were based on. The last is kept, for its downloads."""
    (table, digest), (corpus, review) = _gold(bench, study, rules), _corpus(bench)
    basis = f"{digest} {review}"
    with bench.studying():
        if (study, basis) not in bench.evaluations:
            with noting() as warnings:
                found = corpus.evaluate(table, **rules.target, **bench.studies.get(study)["settings"])
            bench.evaluations = {(study, basis): (found, warnings)}
        return *bench.evaluations[study, basis], basis


@router.post("/evaluation")
def evaluate(bench: Bench, study: Number, rules: Rules, words: Words) -> Json:
    """For each length, the measures' figures and their plots; and the gold items that could not be scored."""
    found, warnings, basis = _evaluation(bench, study, rules)
    with bench.studying():
        lengths = [_length(scored, found.table.filter(n=scored.n), words.language) for scored in found.scored]
    left_out = _table(found.left_out["term", "label", "reason"])
    return {"basis": basis, "lengths": lengths, "left_out": left_out, "warnings": list(map(words.word, warnings))}


@router.get("/evaluation/{table}")
def evaluation_table(bench: Bench, study: Number, table: Literal["measures", "left-out"], rules: InAddress) -> Response:
    found = _evaluation(bench, study, rules)[0]
    return _download(bench, study, table, found.table if table == "measures" else found.left_out)


def _length(scored: Scored, table: pl.DataFrame, language: str) -> Json:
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
            "intervals": plots.intervals(main, language),
            "recall": plots.precision_recall(curves, scored.positive, len(scored.missed), language),
            "first": plots.precision_at_k(curves, scored.positive, language),
        },
    }


class TimedRules(Rules):
    seconds: Annotated[float, Field(gt=0, le=24 * 3600)] = 60


@router.post("/evolution")
def evolve(bench: Bench, study: Number, rules: TimedRules) -> None:
    """It runs in the background. The formula then stays with the project, as a measure to rank by."""
    if bench.evolving.busy and bench.evolving_study is not None:
        raise UsageError("studies.evolving", name=bench.studies.get(bench.evolving_study)["name"])
    (table, digest), (corpus, _) = _gold(bench, study, rules), _corpus(bench)
    options = bench.studies.get(study)["settings"] | rules.target | {"time_limit": rules.seconds}

    def work() -> None:
        with noting() as warnings:
            found = corpus.evolve(table, progress=bench.evolving.progress, stop=bench.halt.is_set, **options)
        run = {"formula": found.formula, "file": found.formula_file, "complete": found.complete, "gold": digest}
        bench.studies.add_evolution(study, run | {"table": _table(found.table), "warnings": bench.worded(warnings)})

    bench.halt.clear()
    bench.evolving.start(work)
    bench.evolving_study = study


@router.delete("/evolution")
def stop(bench: Bench, study: Number) -> None:
    if bench.evolving_study == study:
        bench.halt.set()


@router.get("/evolution/{place}/{part}")
def evolved(bench: Bench, study: Number, place: Number, part: Literal["formula", "table"]) -> Response:
    """The formula file that `--measure` reads, or the figures."""
    if place >= len(runs := bench.studies.evolutions(study)):
        raise UsageError("studies.no-formula")
    run, what = runs[place], f"evolved-{place + 1}"
    if part == "table":
        return _download(bench, study, what, pl.DataFrame(run["table"]["rows"], run["table"]["columns"], orient="row"))
    name, text = bench.studies.get(study)["name"], run.get("file", f"{run['formula']}\n")
    return download(bench, f"{name}-{what}", "txt", lambda path: path.write_bytes(text.encode()))
