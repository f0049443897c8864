"""Read XLIFF 1.2 and 2, also as Trados, memoQ and Phrase write it."""

from collections.abc import Iterator
from typing import Any

from kolokat.readers.document import Text
from kolokat.readers.format import File, Format
from kolokat.readers.units import SOURCE, TARGET, documents_of, inline_text, language_of, root_of

_UNTRANSLATED = ("new", "needs-translation")


def read(file: File) -> list[Text]:
    root, units, ids, sources = root_of(file, "xliff", "XLIFF"), [], [], []
    for part in root.iterfind("{*}file"):
        source = part.get("source-language") or root.get("srcLang") or SOURCE
        target = part.get("target-language") or root.get("trgLang") or TARGET
        sources.append(source)
        for unit in filter(_is_translatable, part.iter("{*}trans-unit", "{*}unit")):
            for id, original, translation in _segments(unit):
                texts = {source: inline_text(original)}
                if translation is not None and language_of(target) != language_of(source):
                    texts[target] = inline_text(translation)
                units.append(texts)
                ids.append(id or str(len(units)))
    return documents_of(file, units, sources[0] if sources else SOURCE, ids)


def _is_translatable(unit: Any) -> bool:
    """The nearest element that says so decides. A unit that holds a PO file's header is no text."""
    said = next(filter(None, (each.get("translate") for each in (unit, *unit.iterancestors()))), "yes")
    return said != "no" and unit.get("restype") != "x-gettext-domain-header"


def _segments(unit: Any) -> Iterator[tuple[str | None, Any, Any]]:
    """Yield each segment's id, source element and target element. Proposals and earlier versions lie deeper."""
    for holder in unit.findall("{*}segment") or [unit]:
        source, segmented, target = (holder.find(f"{{*}}{name}") for name in ("source", "seg-source", "target"))
        if target is not None and target.get("state") in _UNTRANSLATED:
            target = None
        originals, translations = _marked(segmented), _marked(target)
        if originals and (translations or target is None):
            for mid, original in originals.items():
                # Trados numbers segments through the file, as its editor shows them, and gives units random ids.
                id = mid if len(unit.get("id", "")) > 30 else f"{unit.get('id')}.{mid}"
                yield id, original, translations.get(mid)
        elif source is not None:
            yield unit.get("id"), source, target


def _marked(element: Any) -> dict[str, Any]:
    marks = () if element is None else element.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


FORMAT = Format(
    suffixes=(".xliff", ".xlf", ".sdlxliff", ".mqxliff", ".mxliff"),
    read=read,
    signature=rb"(?s)\s*(?:<[?!][^>]*>\s*)*<xliff[\s>]",
)
