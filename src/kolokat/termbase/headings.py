"""Tell from its heading what a glossary's column holds, and in which language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from kolokat.errors import UsageError
from kolokat.language import registry
from kolokat.tables.concepts import LANGUAGE_TAG, UNDETERMINED
from kolokat.tables.glossary import ROLES, Column
from kolokat.tables.layout import Wanted
from kolokat.termbase.languages import recognise, words_of

# What may head a column besides the name of its role, in the languages of the interface.
HEADINGS = {
    "term": "terms, source term, preferred term, naziv, nazivi, termin, termini, natuknica, pojam, pojmovi",
    "translation": "translation, target, target term, equivalent, prijevod, istovrijednica",
    "synonym": "synonyms, sinonim, sinonimi, istoznačnica, istoznačnice",
    "abbreviation": "abbreviations, acronym, acronyms, kratica, pokrata",
    "forbidden": "forbidden term, forbidden terms, deprecated, deprecated term, do not use, zabranjeno, ne rabiti",
    "concept": "id, concept id, entry id",
    "lang": "language, jezik",
    "label": "odluka",
    "variants": "oblici",
    "status": "term status, usage status, administrative status",
    "word_class": "pos, part of speech, vrsta riječi",
    "subject": "subject field, domain, entry subject, područje, struka",
    "definition": "definitions, def, definicija",
    "note": "notes, comment, comments, entry note, bilješka, napomena, komentar",
    "example": "examples, context, term example, primjer, kontekst",
}
MAX_UNHEADED = 40
# The names of the columns of a file without a header.
NUMBERED = [f"#{place}" for place in range(1, MAX_UNHEADED + 1)]

_ROLES = {" ".join(words_of(role)): role for role in ROLES if role not in ("other", "skip")}
_ROLES |= {heading: role for role, headings in HEADINGS.items() for heading in headings.split(", ")}
_LONGEST_HEADING = 80


@lru_cache(maxsize=4096)
def read_heading(heading: str, lang: str) -> Column:
    """Read a role, a language, or both in either order: `Definition`, `en-GB`, `German term`, `status [de] (2)`."""
    name = re.sub(r" \(\d+\)$", "", heading)
    if stated := re.fullmatch(rf"(.+) \[({LANGUAGE_TAG})\]", name):
        role = _ROLES.get(" ".join(words_of(stated[1])), "other")
        if stated[2][:2].islower() and len(stated[2].partition("-")[0]) <= 3:
            return Column(stated[1], role.replace("translation", "term"), stated[2])
    words = [word for word in words_of(name) if not re.fullmatch(r"\d\d?", word)]
    if len(name) > _LONGEST_HEADING or not words or re.search(r"[\t,;|]", name):
        return Column(name, "other")
    if whole := _ROLES.get(" ".join(words)):
        return Column(name, "term", UNDETERMINED) if whole == "translation" else Column(name, whole)
    for at in range(len(words)):
        for named, language in ((words[:at], words[at:]), (words[at:], words[:at])):
            role = _ROLES.get(" ".join(named), "") if named else "term"
            if role and language != ["id"] and (tag := recognise(language, lang)):
                return Column(name, role.replace("translation", "term"), tag)
    return Column(name, "other")


def parse_headings(given: Sequence[str]) -> dict[str, str]:
    """Map headings to those that they are to be read as, from texts of the form `HEADING=AS`."""
    if bare := [each for each in given if "=" not in each]:
        raise UsageError("glossaries.column-option", given=bare[0])
    return {heading.strip(): role.strip() for heading, _, role in (each.rpartition("=") for each in given)}


@dataclass(frozen=True)
class GlossaryHeadings(Wanted):
    """Finds the header of a glossary, whose entries may themselves be words such as `note`, `English` or `no`."""

    lang: str = "en"

    def found(self, cells: Sequence[str]) -> set[str]:
        filled = [cell for cell in cells if cell]
        known = {cell: column for cell in filled if (column := read_heading(cell, self.lang)).role != "other"}
        meanings = {f"{column.role} {column.lang}" for column in known.values()}
        codes = [cell for cell, column in known.items() if column.lang and max(map(len, words_of(cell))) <= 3]
        if len(meanings) == 1:
            (cell, column), *translations = known.items()
            is_entry = column.role != "term" and (cell == filled[0] or any(map(str.isdigit, cell)))
            is_word = codes and cell.lower() != self.lang and re.split("[-_]", cell)[0] not in registry.languages()
            return set() if translations or is_entry or is_word else meanings
        # One match counts only at the top of a file, which is where a row of short codes is a header.
        is_weak = len(codes) == len(known) or not any(column.role == "term" for column in known.values())
        # So it is with a row that begins with a heading and its translation, as `term` and `naziv`.
        first, *others = [known[cell][1:] if cell in known else None for cell in dict.fromkeys(filled)] or [None]
        return set(sorted(meanings)[:1]) if is_weak or (first and others[:1] == [first]) else meanings
