"""Serve the list, and the evidence for a row."""

from typing import Annotated, Literal

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from kolokat.candidates.settings import Settings
from kolokat.evaluation.labelled import measures_for
from kolokat.ranking.kinds import KINDS
from kolokat.termbase.languages import common_languages
from kolokat.termbase.listing import Query
from kolokat.termbase.matching import folded
from kolokat.web.routes.base import Bench, Json, Line, Number

router = APIRouter(prefix="/api")

MAX_ROWS, RELATIVES = 5000, 20


@router.get("/choices")
def choices(bench: Bench) -> Json:
    """List what the controls above the list offer."""
    review = bench.current()
    lengths = Settings.of(**review.options).lengths
    names = dict.fromkeys(measure.name for n in lengths for measure in measures_for(n))
    own = [{"name": name, "formula": formula} for name, formula in bench.termbase.setting("measures", {}).items()]
    measures = own + [{"name": name, "formula": name} for name in names]
    return {
        "lengths": review.listing.table["n"].unique().sort().to_list(),
        "kinds": KINDS if review.is_glossary else [],
        "patterns": review.patterns,
        "measures": measures,
        "most": MAX_ROWS,
    }


class Paging(BaseModel):
    review: Line
    search: Line = ""
    n: Number | None = None
    phrases: bool = False
    kind: Line = ""
    min_freq: Number = 0
    pattern: Line = ""
    status: Literal["open", "accepted", "rejected", "all"] = "open"
    # A name or formula; without one, the learned order.
    measure: str | None = None
    # Whether to learn from the very latest decisions first.
    fresh: bool = False
    held: list[int] = []
    size: Annotated[int, Field(ge=1, le=MAX_ROWS)] = 40


@router.post("/rows")
def rows(bench: Bench, paging: Paging) -> JSONResponse:
    review = bench.current(paging.review)
    if paging.fresh and paging.measure is None:
        review.learn()
    order, scores = review.ranking(paging.measure)
    query = Query(**paging.model_dump(include=set(Query.__annotations__)))
    found, more = review.listing.page(query, order, held=paging.held, size=paging.size)
    described = review.listing.describe(found)
    if scores is not None:
        described = [row | {"score": scores[row["id"]] if row["id"] < len(scores) else None} for row in described]
    return JSONResponse({"rows": described, "more": more})


@router.get("/row")
def row_with(bench: Bench, variant: str, review: Line) -> Json:
    """Find the row that has a variant."""
    listing = bench.current(review).listing
    return {"rows": listing.describe(listing.rows_of(folded([variant], bench.termbase.lang))[:1])}


@router.get("/languages")
def languages(bench: Bench) -> Json:
    """List the project's language, the others that its termbase has, and those to choose from."""
    return {"own": bench.termbase.lang, "used": bench.termbase.languages(), "all": common_languages()}


@router.get("/rows/{row}/relatives")
def relatives(bench: Bench, row: Number, review: Line) -> Json:
    current = bench.current(review)
    current.row(row)
    return {kind: current.listing.describe(found) for kind, found in current.listing.relatives(row, RELATIVES).items()}


@router.get("/rows/{row}/{kind}")
def evidence(
    bench: Bench,
    row: Number,
    kind: Literal["pairs", "concordance", "examples", "collocates"],
    review: Line,
    sort: Literal["position", "left", "right"] = "position",
    offset: Number = 0,
) -> JSONResponse:
    lines = bench.current(review).evidence(row, kind, sort=sort, offset=offset).to_dicts()
    return JSONResponse(
        {
            "lines": [
                line | {"document": bench.shown(line["document"])} if "document" in line else line for line in lines
            ]
        }
    )
