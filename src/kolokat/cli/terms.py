"""The command that makes a glossary."""

from pathlib import Path
from typing import Any

import click

from kolokat.cli.options import Source, corpus_options, output_options, translation_options
from kolokat.cli.output import Output
from kolokat.cli.translating import read_both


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
@translation_options
@click.option("--glossary", metavar="FILE", help="Pairs that you have accepted, which guide the other translations.")
@output_options
def terms(
    source: Source,
    whole: bool,
    kind: str | None,
    known: tuple[str, ...],
    min_freq: int | None,
    columns: str | None,
    explain: bool,
    translated: dict[str, Any],
    glossary: str | None,
    output: Output,
) -> None:
    """Make a glossary: the terms and names in documents, with examples and definitions.

    INPUT is files, folders, - for standard input, or one stored index. The likeliest entries come first, and the list
    ends where more would do more harm than good. From a translation memory, or with --translations, each term
    gets its translation.
    """
    from kolokat.api.terms import glossary_table, job_of
    from kolokat.glossary.job import DEFAULT_COLUMNS

    # A terminal has no room for sentences.
    shown = ("term,confidence" if explain else "term,kind,freq,variants,confidence") if output.on_terminal else None
    names = columns or shown or DEFAULT_COLUMNS
    job_of(0, kind=kind, columns=names)
    corpus, arguments = read_both(source, translated)
    parallel = corpus._default_alignment(**arguments, glossary=glossary)
    names = "term,freq" if parallel and output.on_terminal and not columns else names
    job = job_of(
        corpus.words, whole=whole, kind=kind, min_freq=min_freq, columns=names, explain=explain, top=output.wanted
    )
    table = glossary_table(corpus._view, job, list(map(Path, known)) or None, parallel)
    target_lang = parallel.target_lang if parallel else None
    settings = corpus.signature(**corpus.term_options(min_freq)) | {"all": whole, "kind": kind}
    settings["known"] = [Path(each).name for each in known]
    settings |= {"target_lang": target_lang} if parallel else {}
    output.write(table, settings=settings, lang=corpus.lang, target_lang=target_lang)


COMMANDS = [terms]
