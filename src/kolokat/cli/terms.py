"""The command that makes a glossary."""

from pathlib import Path

import click

from kolokat.cli.options import Source, corpus_options, output_options
from kolokat.cli.output import Output


@click.command()
@corpus_options
@click.option("--all", "whole", is_flag=True, help="Go on past the point where the list would end, with people too.")
@click.option("--kind", metavar="KIND,...", help="Any of term,person,place,organisation,name. Default: all but person.")
@click.option(
    "--known", multiple=True, metavar="GLOSSARY", help="Leave out this file's or project's terms. Repeatable."
)
@click.option("--min-freq", type=click.IntRange(1), metavar="F", help="The least frequency. Default: by the size.")
@click.option("--columns", metavar="NAMES", help="The default ones, or any of n,lemmas,pattern,acronym,key,why.")
@click.option("--explain", is_flag=True, help="Add why each entry ranks there.")
@output_options
def terms(
    source: Source,
    whole: bool,
    kind: str | None,
    known: tuple[str, ...],
    min_freq: int | None,
    columns: str | None,
    explain: bool,
    output: Output,
) -> None:
    """Make a glossary: the terms and names in documents, with examples and definitions.

    INPUT is files, folders, - for standard input, or one stored index. The likeliest entries come first, and the list
    ends where more would do more harm than good.
    """
    from kolokat.api.terms import job_of
    from kolokat.glossary.job import DEFAULT_COLUMNS

    # A terminal has no room for sentences.
    shown = ("term,confidence" if explain else "term,kind,freq,variants,confidence") if output.on_terminal else None
    names = columns or shown or DEFAULT_COLUMNS
    job_of(0, kind=kind, columns=names)
    corpus = source.read()
    table = corpus.terms(
        all=whole,
        kind=kind,
        known=list(map(Path, known)) or None,
        min_freq=min_freq,
        columns=names,
        explain=explain,
        top=output.wanted,
    )
    settings = corpus.signature(**corpus.term_options(min_freq)) | {
        "all": whole,
        "kind": kind,
        "known": [Path(each).name for each in known],
    }
    output.write(table, settings=settings, lang=corpus.lang)


COMMANDS = [terms]
