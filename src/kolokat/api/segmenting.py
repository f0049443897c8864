"""Units of any length, and text with its units joined."""

import logging
import os
from collections.abc import Iterable, Iterator
from typing import BinaryIO, Unpack

import polars as pl

from kolokat.api.base import CorpusBase, StrPath, word_list
from kolokat.api.text_files import check_text_output, write_documents
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.settings import PoolingOptions, Settings, check_top
from kolokat.errors import UsageError, check_choice
from kolokat.segmentation.joining import Joiner, Part, Writer, as_texts, as_tokens, as_utf8, check_delimiter
from kolokat.segmentation.units import DEFAULT_THRESHOLD, Units, check_threshold
from kolokat.tables.frames import Frame

log = logging.getLogger("kolokat")

Terms = StrPath | Iterable[str] | Frame


class UnitOptions(PoolingOptions, total=False):
    """What decides which units there are."""

    threshold: float
    min_freq: int


def unit_settings(**options: Unpack[UnitOptions]) -> tuple[Settings, float]:
    for name in options:
        check_choice("option", name, list(UnitOptions.__annotations__))
    threshold = options.pop("threshold", DEFAULT_THRESHOLD)
    check_threshold(threshold)
    return Settings.of(**options), threshold  # type: ignore[misc]


def check_joining(terms: Terms | None, delimiter: str, **options: Unpack[UnitOptions]) -> None:
    unit_settings(**options)
    check_delimiter(delimiter)
    if terms is not None and (unused := sorted(options.keys() - {"match"})):
        raise UsageError(f"{unused[0].replace('_', '-')}: has no effect where terms are listed; leave it out")


class Segmenting(CorpusBase):
    def segment(self, *, top: int | None = None, **options: Unpack[UnitOptions]) -> pl.DataFrame:
        """Units of any length, the most frequent first: `term`, `n`, `freq`, `variants` and `dice`.

        Adjacent words are joined where their pair occurs `min_freq=2` times and its Dice is above `threshold`.
        A stretch of joined words is cut to its longest parts that pass `filter="noun-phrase"` or `pattern`,
        and `match="lemma"` pools their inflections.
        """
        check_top(top)
        return self._units(**options).table()[:top]

    def join(self, terms: Terms | None = None, *, delimiter: str = "_", **options: Unpack[UnitOptions]) -> list[str]:
        """Each document's text, with `delimiter` for the spaces inside the units that `segment` lists.

        `terms`, a list, file or frame, are joined in their place. Where phrases overlap, the longest wins.
        """
        return as_texts(self._joined(as_utf8, terms, delimiter, options), len(self._view.documents))

    def join_tokens(
        self, terms: Terms | None = None, *, delimiter: str = "_", **options: Unpack[UnitOptions]
    ) -> list[list[str]]:
        """As `join`, but each document is a list of its words, joined phrases and punctuation."""
        documents: list[list[str]] = [[] for _ in self._view.documents]
        for document, part in self._joined(as_tokens, terms, delimiter, options):
            if documents[document]:
                documents[document] += part
            else:
                documents[document] = part
        return documents

    def write_joined(
        self,
        target: StrPath | BinaryIO,
        terms: Terms | None = None,
        *,
        delimiter: str = "_",
        **options: Unpack[UnitOptions],
    ) -> None:
        """As `join`, but to a stream, a file, or a new or empty folder, which gets a file for each document."""
        check_text_output(target, [*self._view.documents, *([terms] if isinstance(terms, str | os.PathLike) else [])])
        write_documents(self._joined(as_utf8, terms, delimiter, options), self._view.documents, target)

    def _units(self, **options: Unpack[UnitOptions]) -> Units:
        settings, threshold = unit_settings(**options)
        units = Units(self._view, settings, threshold)
        if not len(units.spellings.lengths):
            log.warning("no units: %s", units.why_empty())
        return units

    def _joined(
        self, writer: Writer[Part], terms: Terms | None, delimiter: str, options: UnitOptions
    ) -> Iterator[tuple[int, Part]]:
        check_joining(terms, delimiter, **options)
        view = self._view
        if terms is None:
            joiner = Joiner.of_forms(view, self._units(**options).forms)
        else:
            joiner = Joiner.of_terms(self._terms(terms), options.get("match", Settings.match))
        return joiner.write(view, writer, delimiter)

    def _terms(self, terms: Terms) -> Phrases:
        return Phrases(self._view, word_list(terms, self._view.vocabulary.profile))
