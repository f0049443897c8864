"""Export and import."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from kolokat.api.termbase import export_terms
from kolokat.termbase.exchange import export_list, import_list
from kolokat.web.project import SUFFIX
from kolokat.web.routes.base import Bench, Format, Json, Line, download

router = APIRouter(prefix="/api")

PREVIEW = 200


@router.get("/termbase")
def preview(bench: Bench, which: Line = "accepted") -> Json:
    chosen = export_list(bench.termbase, which, tbx=False)
    return {"total": len(chosen), "rows": chosen[:PREVIEW].to_dicts()}


@router.get("/export")
def export(
    bench: Bench, format: Format, which: Line = "accepted", tbx_version: Annotated[int, Query(ge=2, le=3)] = 3
) -> Response:
    folder = bench.project.folder
    name = f"{folder.name.removesuffix(SUFFIX)}-terms"
    return download(bench, name, format, lambda to: export_terms(folder, to, which=which, tbx_version=tbx_version))


@router.put("/import")
async def import_(bench: Bench, name: Line, token: Line, request: Request, rejected: bool = False) -> Json:
    """The body is the file, and `name` only tells its format."""
    source = name, await request.body()
    found = await run_in_threadpool(import_list, bench.termbase, source, rejected=rejected, token=token)
    if bench.review:
        await run_in_threadpool(bench.review.listing.sync)
    return asdict(found)
