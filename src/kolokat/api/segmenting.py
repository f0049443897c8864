"""Check the options of `segment` and `join`, and choose what is joined."""

from collections.abc import Iterable, Iterator
from typing import Unpack

from kolokat.api.base import StrPath, word_list
from kolokat.candidates.phrases import Phrases
from kolokat.candidates.settings import PoolingOptions, Settings
from kolokat.corpus.view import CorpusView
from kolokat.errors import UsageError, check_choice
from kolokat.messages import warn
from kolokat.segmentation.joining import Joiner, Part, Writer, check_delimiter
from kolokat.segmentation.units import DEFAULT_THRESHOLD, Units, check_threshold
from kolokat.tables.frames import Frame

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
        raise UsageError("segmentation.unused-option", option=unused[0].replace("_", "-"))


def units_of(view: CorpusView, **options: Unpack[UnitOptions]) -> Units:
    units = Units(view, *unit_settings(**options))
    if not len(units.spellings.lengths):
        warn("segmentation.no-units", cause=units.why_empty())
    return units


def joined(
    view: CorpusView, writer: Writer[Part], terms: Terms | None, delimiter: str, options: UnitOptions
) -> Iterator[tuple[int, Part]]:
    check_joining(terms, delimiter, **options)
    if terms is None:
        joiner = Joiner.of_forms(view, units_of(view, **options).forms)
    else:
        joiner = Joiner.of_terms(typed_terms(view, terms), options.get("match", Settings.match))
    return joiner.write(view, writer, delimiter)


def typed_terms(view: CorpusView, terms: Terms) -> Phrases:
    return Phrases(view, word_list(terms, view.vocabulary.profile))
