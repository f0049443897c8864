"""The commands that export a project's terms and import glossaries."""

from pathlib import Path

import click

from kolokat.cli.output import Output
from kolokat.errors import UsageError
from kolokat.messages import inform


def _project(folder: str | None, *, new_for: str | None = None) -> Path:
    """Find the only project here. If there is none, name one after the file `new_for`."""
    from kolokat.web.project import default_folder, projects_here

    found = [Path(folder)] if folder else projects_here() or ([default_folder([new_for])] if new_for else [])
    if len(found) != 1:
        raise UsageError("termbase.several-projects" if found else "termbase.no-project-here", projects=found)
    return found[0]


@click.command()
@click.argument("folder", required=False, metavar="[PROJECT]")
@click.option(
    "-o", "--output", metavar="FILE", help="Write to a .tbx, .xlsx, .csv, .tsv, .jsonl, .parquet, or .txt for OmegaT."
)
@click.option(
    "--which",
    type=click.Choice(["accepted", "with-frequent", "all"], case_sensitive=False),
    default="accepted",
    help="Also the class 'frequent', or also the rejected and annotated rows. Default: accepted.",
)
@click.option("--by-language", is_flag=True, help="A row for each concept, and a column for each language.")
@click.option("--target-lang", metavar="CODE", help="Keep only this language beside the project's.")
@click.option("--tbx-version", type=click.IntRange(2, 3), default=2, metavar="2|3", help="Default: 2.")
def export(
    folder: str | None, output: str | None, which: str, by_language: bool, target_lang: str | None, tbx_version: int
) -> None:
    """Write the terms that were accepted in the workbench. PROJECT is needed only if there are several here."""
    from kolokat.api.termbase import export_terms

    path = None if output == "-" else output
    table = export_terms(
        _project(folder), path, which=which, tbx_version=tbx_version, by_language=by_language, target_lang=target_lang
    )
    if path is None:
        Output().write(table)
    else:
        inform("termbase.wrote-terms" if "term" in table.columns else "cli.wrote-rows", count=len(table), path=path)


@click.command("import")
@click.argument("file", metavar="FILE")
@click.argument("folder", required=False, metavar="[PROJECT]")
@click.option("--lang", metavar="CODE", help="The language of a new project, and of terms for which FILE names none.")
@click.option("--target-lang", metavar="CODE", help="The language of translations for which FILE names none.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="HEADING=AS",
    help="Read a column as if it were headed AS, such as term, de, note or skip. Repeatable.",
)
@click.option("--rejected", is_flag=True, help="Take terms without a label as rejected, not as accepted.")
def import_(
    file: str, folder: str | None, lang: str | None, target_lang: str | None, columns: tuple[str, ...], rejected: bool
) -> None:
    """Take a glossary into a project as already reviewed. Decisions that the project has stay.

    FILE is TBX, a table with a 'term' column or a column for each language, an OmegaT or Wordfast glossary, or a
    list with one term a line. With --lang, PROJECT is made if there is none.
    """
    from kolokat.api.termbase import import_terms
    from kolokat.termbase.headings import parse_headings

    project, headings = _project(folder, new_for=lang and file), parse_headings(columns)
    found = import_terms(project, file, rejected=rejected, lang=lang, target_lang=target_lang, columns=headings)
    inform("glossaries.imported", name=file, new=found.new, known=found.known)
    if found.blank:
        inform("glossaries.blank-labels", name=file, count=found.blank)
    if found.unread:
        inform("glossaries.unknown-fields", name=file, fields=found.unread)
