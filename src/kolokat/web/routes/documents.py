"""Serve the project's state, and change its documents and settings."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from kolokat.candidates.settings import Settings
from kolokat.errors import InputError
from kolokat.language import registry
from kolokat.readers.sources import printable
from kolokat.runtime.paths import disk_errors
from kolokat.web.guard import MAX_REQUEST, MAX_UPLOAD
from kolokat.web.routes.base import Bench, Json, Line, Number, Words
from kolokat.web.workbench import Workbench

router = APIRouter(prefix="/api")

# Options that name files. Only the command can set them, and a page can only drop them.
_FILES = ("lexicon", "stop_words")


def _notes(bench: Workbench, language: str) -> list[str]:
    return bench.termbase.setting("indexed", {}).get("warnings", {}).get(language, [])


@router.get("/state")
def state(bench: Bench, words: Words) -> Json:
    """What every page keeps asking for."""
    found = {
        "name": printable(bench.project.folder.name),
        "loading": bench.loading.report(words),
        "revision": bench.termbase.revision,
        "problems": len(_notes(bench, words.language)) + sum(not path.exists() for path in bench.project.sources),
        "review": None,
    }
    if bench.review is None:
        return found
    review = bench.current()
    corpus = {"words": review.corpus.words, "documents": len(review.corpus.documents), "lang": review.corpus.lang}
    return found | corpus | {"review": review.id, "counts": review.listing.counts()}


@router.get("/project")
def project(bench: Bench, words: Words) -> Json:
    reading = bench.project.options("reading")
    return {
        "documents": bench.project.documents(),
        "notes": _notes(bench, words.language),
        "limits": {"document": MAX_UPLOAD, "list": MAX_REQUEST},
        "languages": registry.languages(),
        "files": [Path(reading[name]).name for name in _FILES if name in reading],
        "settings": asdict(Settings.of(**bench.project.options("rows")))
        | {name: reading.get(name) for name in ("lang", "line_breaks", "column")},
    }


@router.put("/documents")
async def upload(bench: Bench, name: Line, request: Request) -> Json:
    """The body is the file. It is read with the others after `reload`."""
    bench.project.check_upload(name)
    draft = bench.project.draft()
    try:
        with disk_errors(name), draft.open("wb") as stream:
            async for block in request.stream():
                stream.write(block)
        return {"new": await run_in_threadpool(bench.project.keep, draft, name)}
    except ClientDisconnect:
        raise InputError("web.cut-upload", name=name) from None
    finally:
        draft.unlink(missing_ok=True)


@router.delete("/documents/{id_}")
def remove(bench: Bench, id_: str) -> None:
    bench.project.remove(id_)
    bench.reload()


@router.post("/reload")
def reload(bench: Bench) -> None:
    bench.reload()


class Chosen(BaseModel):
    lang: Line = ""
    line_breaks: bool = False
    column: Line = ""
    keep_files: bool = True
    n: tuple[Number, Number] = Settings.n
    min_freq: Number = Settings.min_freq
    min_docs: Number = Settings.min_docs
    match: Literal["lemma", "form", "overlap"] = "lemma"
    filter: Literal["noun-phrase", "no-verbs", "none"] = "noun-phrase"
    pattern: list[Line] = []
    keep_nested: bool = False


@router.put("/settings")
def settings(bench: Bench, chosen: Chosen) -> None:
    rows: Any = chosen.model_dump(include=set(Settings.__annotations__))
    Settings.of(**rows)
    reading = bench.project.options("reading") | chosen.model_dump(include={"line_breaks", "column"})
    reading["lang"] = chosen.lang and registry.profile(chosen.lang).code
    kept = {name: value for name, value in reading.items() if value and (chosen.keep_files or name not in _FILES)}
    bench.termbase.remember("reading", kept)
    bench.termbase.remember("rows", rows)
    bench.reload()
