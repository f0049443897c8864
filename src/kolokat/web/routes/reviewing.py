"""The list, the evidence for a row, and decisions."""

from typing import Annotated, Literal

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from kolokat.candidates.settings import Settings
from kolokat.errors import UsageError
from kolokat.evaluation.labelled import measures_for
from kolokat.evaluation.labels import YES
from kolokat.termbase.database import Edit
from kolokat.termbase.keys import folded
from kolokat.termbase.listing import Query
from kolokat.web.routes.base import Bench, Json, Line, Number
from kolokat.web.workbench import Workbench

router = APIRouter(prefix="/api")

MAX_ROWS, RELATIVES = 5000, 20


@router.get("/choices")
def choices(bench: Bench) -> Json:
    """What the list's controls offer."""
    review = bench.current()
    lengths = list(Settings.of(**review.options).lengths)
    names = dict.fromkeys(measure.name for n in lengths for measure in measures_for(n))
    own = [{"name": name, "formula": formula} for name, formula in bench.termbase.setting("measures", {}).items()]
    measures = own + [{"name": name, "formula": name} for name in names]
    return {"lengths": lengths, "patterns": review.patterns, "measures": measures, "most": MAX_ROWS}


class Paging(BaseModel):
    review: Line
    search: Line = ""
    n: Number | None = None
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


@router.get("/rows/{row}/relatives")
def relatives(bench: Bench, row: Number, review: Line) -> Json:
    current = bench.current(review)
    current.row(row)
    return {kind: current.listing.describe(found) for kind, found in current.listing.relatives(row, RELATIVES).items()}


@router.get("/rows/{row}/{kind}")
def evidence(
    bench: Bench,
    row: Number,
    kind: Literal["concordance", "examples", "collocates"],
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


class Edited(BaseModel):
    """A row is named by its variants, so a decision means the same after the list is made anew."""

    term: str
    keys: list[str]
    freq: Number | None = None
    values: dict[str, str | None]
    seen: dict[str, str | None] = {}


class Change(BaseModel):
    # Made up by the page, so that sending a change twice does no harm. It also names the change to undo.
    token: Line


class Edits(Change):
    edits: Annotated[list[Edited], Field(max_length=MAX_ROWS)]


class Added(Change):
    term: Line


@router.post("/edits")
def edit(bench: Bench, change: Edits) -> JSONResponse:
    edits = [Edit(each.term, each.keys, each.values, each.freq, each.seen) for each in change.edits]
    return JSONResponse(_changes(bench, _save(bench, edits, change.token) - 1))


@router.post("/undo")
def undo(bench: Bench, change: Change) -> JSONResponse:
    before = bench.termbase.revision
    bench.termbase.undo(change.token)
    return JSONResponse(_changes(bench, before))


@router.post("/terms")
def add(bench: Bench, added: Added) -> Json:
    """Accept a term that the list may lack, in any inflection. A class that it has already stays."""
    review, term = bench.current(), " ".join(added.term.split())
    if not any(map(str.isalnum, term)):
        raise UsageError("term: has no letter or digit; type a word or phrase")
    listing, lang = review.listing, bench.termbase.lang
    keys, freq = [term], None
    if not listing.rows_of(folded(keys, lang)):
        [found] = review.look_up(keys).to_dicts()
        keys, freq = [*(found["variants"] or ()), term], found["freq"]
    for row in listing.describe(listing.rows_of(folded(keys, lang))[:1]):
        term, keys, freq = row["term"], row["keys"], row["freq"]
    accepted = bench.termbase.variants(folded(keys, lang))["accepted"]
    _save(bench, [Edit(term, keys, {"label": YES}, freq, adds=accepted.all())], added.token)
    listing.sync()
    return {"review": review.id, "rows": listing.describe(listing.rows_of(folded(keys, lang))[:1])}


class Held(BaseModel):
    since: Number
    held: set[int]


@router.post("/changes")
def changes(bench: Bench, page: Held) -> JSONResponse:
    """Those of a page's rows that changed after a revision, as in another tab."""
    return JSONResponse(_changes(bench, page.since, page.held))


def _save(bench: Workbench, edits: list[Edit], token: str) -> int:
    """While no list is ready, an entry's further variants may be another row's, and so keep their decision."""
    review = bench.review
    return bench.termbase.edit(edits, token=token, listed=review.listing.listed if review else list)


def _changes(bench: Workbench, since: int, among: set[int] | None = None) -> Json:
    if bench.review is None:
        return {"review": None, "rows": []}
    review = bench.current()
    listing, revision = review.listing, review.listing.revision
    review.learn_soon()
    found = [row for row in listing.rows_of(bench.termbase.touched(since)) if among is None or row in among]
    # An import may touch far more rows than a page can have decided.
    found = found[:MAX_ROWS] if among is None else found
    return {"review": review.id, "revision": revision, "counts": listing.counts(), "rows": listing.describe(found)}
