"""The workbench, and the commands that work on its projects."""

from pathlib import Path
from typing import Any

import click

from kolokat.cli.options import Source, corpus_options, row_options
from kolokat.cli.output import Output
from kolokat.cli.terminal import say
from kolokat.errors import several


@click.command()
@corpus_options
@row_options
@click.option("--project", "folder", metavar="FOLDER", help="Where the work is kept. Default: found or made here.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="P", help="Default: the project's last, or a free one.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="0.0.0.0 lets in others who have a link.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def serve(
    source: Source, rows: dict[str, Any], folder: str | None, port: int | None, host: str, no_browser: bool
) -> None:
    """Review terms in the browser, export them, and run annotation studies.

    The work is kept in a project folder, with the options that you give. The same command finds it again, and
    'kolokat serve' alone opens the latest project here, or a new one to drop documents into. INPUT may be a project.
    """
    from kolokat.web.opening import opened

    with opened(source.inputs, folder, source.options, rows, host=host, port=port) as server:
        print(server.link, flush=True)
        if not no_browser:
            server.open_browser()
        try:
            server.run()
        except KeyboardInterrupt:
            say("stopped; every decision that the page showed as saved is kept")


def _project(folder: str | None) -> Path:
    from kolokat.web.project import projects_here

    found = [Path(folder)] if folder else projects_here()
    if len(found) != 1:
        here = f"there are {', '.join(map(str, found))}" if found else "there is none here"
        raise click.UsageError(f"Name the project's folder; {here}.")
    return found[0]


@click.command()
@click.argument("folder", required=False, metavar="[PROJECT]")
@click.option("-o", "--output", metavar="FILE", help="Write to a .tbx, .xlsx, .csv, .tsv, .jsonl or .parquet.")
@click.option(
    "--which",
    type=click.Choice(["accepted", "with-frequent", "all"], case_sensitive=False),
    default="accepted",
    help="Also the class 'frequent', or also the rejected rows. Default: accepted.",
)
@click.option("--tbx-version", type=click.IntRange(2, 3), default=2, metavar="2|3", help="Default: 2.")
def export(folder: str | None, output: str | None, which: str, tbx_version: int) -> None:
    """Write the terms that were accepted in the workbench. PROJECT is needed only if there are several here."""
    from kolokat.api.termbase import export_terms

    path = None if output == "-" else output
    table = export_terms(_project(folder), path, which=which, tbx_version=tbx_version)
    if path is None:
        Output().write(table)
    else:
        say(f"wrote {several(len(table), 'term')} to {path}")


@click.command("import")
@click.argument("file", metavar="FILE")
@click.argument("folder", required=False, metavar="[PROJECT]")
@click.option("--rejected", is_flag=True, help="Take terms without a label as rejected, not as accepted.")
def import_(file: str, folder: str | None, rejected: bool) -> None:
    """Take a term list into a project as already reviewed. Decisions that the project has stay.

    FILE is TBX, a table with a 'term' column, or a list with one term a line.
    """
    from kolokat.api.termbase import import_terms

    found = import_terms(_project(folder), file, rejected=rejected)
    blank = f"; left out for an empty label: {found.blank:,}" * bool(found.blank)
    say(f"{file}: new terms: {found.new:,}; decided before: {found.known:,}{blank}")
    if found.unread:
        say(f"{file}: these columns were not taken: {', '.join(found.unread)}; to keep one, head it 'note'")


COMMANDS = [serve, export, import_]
