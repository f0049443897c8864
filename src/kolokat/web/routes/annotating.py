"""Serve an annotator's own items and store their labels. Their link opens nothing else."""

import sqlite3
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel

from kolokat.web.routes.base import STATIC, Bench, Json, Number

router = APIRouter(prefix="/task/{secret}")


def _annotator(bench: Bench, secret: str) -> sqlite3.Row:
    if found := bench.studies.annotator(secret):
        return found
    raise HTTPException(403)


Annotator = Annotated[sqlite3.Row, Depends(_annotator)]


@router.get("")
def page(bench: Bench, secret: str) -> Response:
    """The page holds no data. With a link that opens nothing, it says so in the annotator's language."""
    return FileResponse(STATIC / "task.html", 200 if bench.studies.annotator(secret) else 403)


@router.get("/status")
def status(annotator: Annotator) -> None:
    """An open page asks, to learn that its link was withdrawn."""


@router.get("/items")
def items(bench: Bench, annotator: Annotator) -> Json:
    study = bench.studies.get(annotator["study"])["name"]
    return {
        "name": annotator["name"],
        "study": study,
        "project": bench.termbase.setting("id"),
        "lang": bench.termbase.lang,
        "items": bench.studies.task(annotator),
    }


class Labelled(BaseModel):
    item: Number
    label: str | None


@router.post("/labels")
def label(bench: Bench, annotator: Annotator, given: Labelled) -> None:
    bench.studies.label(annotator, given.item, given.label)
