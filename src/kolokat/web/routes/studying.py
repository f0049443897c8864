"""Create and delete studies, and manage their annotators and links."""

from ipaddress import ip_address
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from kolokat.errors import InputError, UsageError, check_choice
from kolokat.web.routes.base import Bench, Json, Line, Number, Words

router = APIRouter(prefix="/api/studies")

MAX_SAMPLE = 5000


class Drawn(BaseModel):
    name: Line
    size: Annotated[int, Field(ge=1, le=MAX_SAMPLE)]
    seed: Number = 0
    annotators: list[Line]


class Named(BaseModel):
    name: Line


class Changed(Named):
    new_name: Line | None = None
    left_out: bool | None = None


@router.get("")
def studies(bench: Bench) -> list[Json]:
    return bench.studies.names()


@router.post("")
def create(bench: Bench, drawn: Drawn, request: Request) -> Json:
    bench.studies.check_new(drawn.name, drawn.annotators)
    if bench.review is None:
        raise InputError("studies.no-rows")
    review = bench.current()
    with bench.studying():
        sample = review.corpus.sample(size=drawn.size, seed=drawn.seed, **bench.project.row_options())
    if sample.is_empty():
        raise InputError("studies.no-rows")
    # With no link in use yet, this records the address of the first ones.
    request.app.state.links.current()
    return {"id": bench.studies.create(drawn.name, sample, drawn.annotators, bench.project.row_options())}


@router.put("/host")
def choose_host(named: Named, request: Request) -> None:
    check_choice("host", named.name, request.app.state.links.hosts())
    request.app.state.links.settle(named.name)


@router.get("/{study}")
def progress(bench: Bench, study: Number, request: Request, words: Words) -> Json:
    found, links = bench.studies.get(study), request.app.state.links
    host, moved = links.current()
    for annotator in found["annotators"]:
        secret = annotator.pop("secret")
        annotator["link"] = secret and links.link(host, secret)
    address = {"host": host, "hosts": sorted(links.hosts()), "local": ip_address(host).is_loopback}
    return found | {
        "address": address | {"moved": moved and words.word(moved)},
        "evolving": bench.evolving.report(words) if bench.evolving_study == study else None,
        "evolved": [
            run | {"file": None, "warnings": run.get("warnings", {}).get(words.language, [])}
            for run in bench.studies.evolutions(study)
        ],
    }


@router.delete("/{study}")
def delete(bench: Bench, study: Number) -> None:
    """The measures that were evolved from it stay with the project."""
    if bench.evolving_study == study:
        if bench.evolving.busy:
            raise UsageError("studies.evolving", name=bench.studies.get(study)["name"])
        bench.evolving_study = None
    bench.studies.delete(study)


@router.post("/{study}/annotators")
def add_annotator(bench: Bench, study: Number, named: Named) -> None:
    bench.studies.add_annotator(study, named.name)


@router.patch("/{study}/annotators")
def change_annotator(bench: Bench, study: Number, changed: Changed) -> None:
    if changed.left_out is not None:
        bench.studies.leave_out(study, changed.name, changed.left_out)
    if changed.new_name is not None:
        bench.studies.rename_annotator(study, changed.name, changed.new_name)


@router.delete("/{study}/annotators")
def remove_annotator(bench: Bench, study: Number, named: Named) -> None:
    bench.studies.remove_annotator(study, named.name)


@router.post("/{study}/links")
def replace_link(bench: Bench, study: Number, named: Named) -> None:
    bench.studies.replace_link(study, named.name)


@router.delete("/{study}/links")
def withdraw_link(bench: Bench, study: Number, named: Named) -> None:
    bench.studies.replace_link(study, named.name, withdraw=True)
