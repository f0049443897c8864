"""Export a project's terms, and import glossaries into it."""

from collections.abc import Mapping
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import polars as pl

from kolokat.api.base import StrPath
from kolokat.api.reading import read
from kolokat.corpus.manifest import is_index
from kolokat.errors import InputError
from kolokat.evaluation.labels import NONE, YES
from kolokat.language import registry
from kolokat.messages import inform, noting
from kolokat.tables.read import Source
from kolokat.termbase.database import Termbase
from kolokat.termbase.exporting import Export
from kolokat.termbase.glossaries import Glossary
from kolokat.termbase.importing import Imported, import_glossary, importable
from kolokat.termbase.languages import code_of, tag_of
from kolokat.termbase.matching import LookUp
from kolokat.termbase.storage import FILE_NAME, INDEX_NAME, make_folder


def export_terms(
    project: StrPath,
    output: StrPath | None = None,
    *,
    which: str = "accepted",
    tbx_version: int = 2,
    by_language: bool = False,
    target_lang: str | None = None,
) -> pl.DataFrame:
    """The accepted terms of a project, in alphabetical order; also written to `output`, such as a TBX or XLSX file.

    `which` may instead be `with-frequent`, which adds the class `frequent`, or `all`, which adds the other rows.
    `by_language` gives a row for each concept and a column for each language. `target_lang` keeps one language
    beside the project's. An `output` that ends in `.txt` is a glossary for OmegaT.
    """
    with closing(Termbase(project)) as termbase:
        export = Export(termbase, which, by_language=by_language, target_lang=target_lang)
    table = None if output is None else export.write(Path(output), tbx_version)
    return export.table() if table is None else table


def import_terms(
    project: StrPath,
    terms: Source,
    *,
    rejected: bool = False,
    lang: str | None = None,
    target_lang: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Imported:
    """Take a glossary as already reviewed: as accepted, as `rejected`, or as its `label` column says.

    Decisions that the project has stay as they are. Synonyms, translations and texts are added to its own.
    `lang` and `target_lang` are the languages of terms and translations for which the file names none. With `lang`,
    a project is made where there is none. `columns` maps the file's headings to ones that Kolokat knows.
    """
    folder, tag, target = (
        Path(project),
        lang and (lang if lang == "none" else tag_of(lang)),
        target_lang and tag_of(target_lang),
    )
    is_new = not folder.is_file() and not (folder / FILE_NAME).exists()
    if is_new and not tag:
        raise InputError("termbase.no-project-to-import", path=project)

    def glossary_for(code: str) -> Glossary:
        return Glossary(terms, code, NONE if rejected else YES, None if tag == "none" else tag, target, columns)

    glossary = None
    if is_new:
        # A slip should make no project.
        importable(glossary := glossary_for(registry.profile(tag or "").code))
        make_folder(folder)
    with closing(Termbase(folder, create=is_new)) as termbase:
        if tag and not termbase.setting("lang") and code_of(tag) in (*registry.languages(), "none"):
            importable(glossary := glossary or glossary_for(code_of(tag)))
            termbase.set_lang(glossary.lang)
            termbase.remember("reading", {"lang": glossary.lang} | termbase.setting("reading", {}))
        if is_new:
            inform("termbase.made", path=project)
        return import_glossary(termbase, glossary or glossary_for(termbase.lang), _look_up(termbase))


def _look_up(termbase: Termbase) -> LookUp | None:
    """Open the corpus that the workbench last read, if it is still there."""
    folder = termbase.path.parent
    for path in (*(folder / source for source in termbase.setting("sources", [])), folder / INDEX_NAME):
        with suppress(InputError), noting():
            if is_index(path):
                options = {"measure": "freq", "columns": "citation,variants", **termbase.setting("rows", {})}
                return partial(read(path).score, **options)
    return None
