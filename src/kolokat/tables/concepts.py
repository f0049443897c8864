"""Concepts and their terms, as glossaries hold them (ISO 30042)."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# The values of TBX-Basic.
STATUSES = ("preferred", "admitted", "deprecated", "superseded")
FORBIDDEN = STATUSES[2:]
WORD_CLASSES = ("noun", "verb", "adjective", "adverb", "properNoun", "other")
TERM_TYPES = ("fullForm", "acronym", "abbreviation", "shortForm", "variant", "phrase")
CHOICES = {"status": STATUSES, "word_class": WORD_CLASSES, "term_type": TERM_TYPES}
# The language tag of terms whose file does not name their language.
UNDETERMINED = "und"
LANGUAGE_TAG = r"[a-zA-Z]{2,8}(?:-[a-zA-Z0-9]{1,8})*"
# Kinds of field that describe a concept, wherever a file puts them.
OF_CONCEPT = ("subject", "definition")
# Kinds of field that only TBX has a place for: a term's id, and the people that an entry refers to.
TERM_ID, BACK_MATTER = "termId", "refObject"

_SPELLINGS = {
    "status": {
        "preferred": "preferredterm preporučen preporučeni preporučeno",
        "admitted": "admittedterm allowed permitted dopušten dopušteni dopušteno",
        "deprecated": "deprecatedterm forbidden prohibited banned notrecommended donotuse nonterm zabranjen zabranjeni "
        "zabranjeno nepreporučen nepreporučeni nepreporučeno rejected odbijen odbijeni odbijeno",
        "superseded": "supersededterm obsolete outdated zastario zastarjeli zastarjelo",
    },
    "word_class": {
        "noun": "n imenica",
        "verb": "v glagol",
        "adjective": "adj pridjev",
        "adverb": "adv prilog",
        "properNoun": "propn vlastitoime",
    },
    "term_type": {"acronym": "pokrata", "abbreviation": "kratica"},
}
_VALUES = {
    (name, spelling): value
    for name, values in CHOICES.items()
    for value in values
    for spelling in (value.lower(), *_SPELLINGS[name].get(value, "").split())
}


class Field(NamedTuple):
    """A `subject`, `definition`, `note` or `example`, or a field of any other `kind` that a glossary had."""

    kind: str
    text: str
    lang: str | None = None
    source: str | None = None
    # The TBX element that it was read from, where that holds more than the above.
    xml: str | None = None


class Term(NamedTuple):
    """One name of a concept. A `lang` of None is the project's language, and a `label` of None is no decision."""

    text: str
    lang: str | None = None
    label: str | None = None
    # preferred, admitted, deprecated or superseded
    status: str | None = None
    word_class: str | None = None
    # Such as acronym or fullForm.
    term_type: str | None = None
    freq: int | None = None
    # Its inflections and other spellings.
    variants: tuple[str, ...] = ()
    fields: tuple[Field, ...] = ()


class Concept(NamedTuple):
    """Terms that mean the same, in any number of languages. Its subject, definitions and notes are `fields`."""

    id: str
    terms: tuple[Term, ...]
    fields: tuple[Field, ...] = ()


def all_fields(concept: Concept) -> list[Field]:
    """List the fields of a concept and of its terms."""
    return [*concept.fields, *(field for term in concept.terms for field in term.fields)]


def choice(name: str, text: str) -> str | None:
    """Return the value of CHOICES[name] that a file's text stands for, if any."""
    return _VALUES.get((name, re.sub(r"-admn-sts$|[\W_]", "", text.lower())))


def primary(tag: str | None) -> str | None:
    """Return a language tag without its script and region."""
    return tag and tag.partition("-")[0].lower()


def text_of(fields: Iterable[Field], kind: str) -> str | None:
    """Join the texts of one kind, one a line."""
    return "\n".join(dict.fromkeys(field.text for field in fields if field.kind == kind)) or None


def one_line(text: str) -> str:
    """Collapse white space and control characters, which file formats keep differently."""
    return " ".join((text if text.isprintable() else re.sub("[\x00-\x1f\ufffe\uffff]", " ", text)).split())
