"""Check the keywords of `Corpus.terms`."""

from collections.abc import Sequence

from kolokat.candidates.settings import Settings
from kolokat.glossary.job import DEFAULT_COLUMNS, GlossaryJob, term_options
from kolokat.ranking.job import split_names
from kolokat.ranking.kinds import KINDS

_OTHER_SPELLINGS = {"organization": "organisation"}


def job_of(
    words: int,
    *,
    whole: bool = False,
    kind: str | Sequence[str] | None = None,
    min_freq: int | None = None,
    columns: str | Sequence[str] = DEFAULT_COLUMNS,
    explain: bool = False,
    top: int | None = None,
) -> GlossaryJob:
    kinds = [each for each in KINDS if whole or each != "person"] if kind is None else split_names(kind)
    return GlossaryJob(
        settings=Settings.of(**term_options(words, min_freq)),
        columns=list(dict.fromkeys([*split_names(columns), *["why"] * explain])),
        kinds=[_OTHER_SPELLINGS.get(each, each) for each in kinds],
        whole=whole,
        top=top,
    )
