"""Make lexemes of the stop words, auxiliaries and abbreviations that a language's closed.toml lists.

An entry is a word, `lemma=form,form`, or `lemma*` for all the forms that the source has for it.
"""

from collections import defaultdict

from lexemes import ANY_ADJECTIVE, ANY_NOUN, Lexeme

from kolokat.language.descriptions import description, read_toml
from kolokat.language.readings import CASES

# The slots and the kind of the lists that are not of plain stop words. `prep_Gen` is of prepositions with a genitive.
_LISTS = {
    "aux": ("V", "aux"),
    "adverb": ("R", None),
    "adjective": (ANY_ADJECTIVE, None),
    "noun": (ANY_NOUN, None),
} | {f"prep_{name}": (f"X{case}", "prep") for case, name in CASES.items()}


def close(code: str, lexemes: list[Lexeme]) -> tuple[list[Lexeme], list[Lexeme], set[str]]:
    """The lexemes that stay open, the closed ones, and the forms that are read only as closed ones."""
    lists = dict(read_toml(f"{code}/closed.toml"))
    also_open, dropped, ordinals = (set(lists.pop(name, "").split()) for name in ("also_open", "drop", "ordinal"))
    forms_of_lemma = defaultdict(set)
    for each in lexemes:
        forms_of_lemma[each.lemma] |= each.table.keys()
    listed = " ".join(lists.values()).split()
    abbreviations = f"{description(code)['abbreviations']} {description(code)['titles']}".split()
    lists["part"] += "".join(f" {word}" for word in abbreviations if word not in listed)
    closed = []
    for name, entries in lists.items():
        slots, kind = _LISTS.get(name, ("X", name))
        for entry in entries.split():
            lemma, *forms = entry.rstrip("*").replace("=", ",").split(",")
            forms = {lemma, *forms}
            if entry.endswith("*"):
                forms |= forms_of_lemma[lemma]
                dropped.add(lemma)
            groups = [sorted(forms - also_open), *([form] for form in sorted(forms & also_open))]
            closed += [Lexeme(lemma, dict.fromkeys(group, slots), kind) for group in groups if group]
    for each in lexemes:
        if each.lemma in ordinals and each.word_class == "A":
            each.kind = "ordinal"
    silenced = {form for each in closed for form in each.table} - also_open
    kept = [each for each in lexemes if each.lemma not in dropped and not each.table.keys() <= silenced]
    return kept, closed, silenced
