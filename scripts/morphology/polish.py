"""Read the Polish lexemes of common words from Morfeusz, whose dictionary is the SGJP."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product

import morfeusz2
from lexemes import Lexeme, scaled, table_of

# The lexemes of this many commonest words are taken, and the names among the second number.
WORDS, NAMES = 300_000, 120_000
CASES = {"nom": "n", "gen": "g", "dat": "d", "acc": "a", "voc": "v", "loc": "l", "inst": "i"}
# Only persons have plurals of their own, so animals count as things.
GENDERS = {"m1": "ma", "m2": "mi", "m3": "mi", "f": "f", "n": "n"}
VERBS = {"inf", "fin", "praet", "impt", "imps", "pcon", "pant", "bedzie", "winien", "cond"}
OTHERS = {"adv": ("R", None), "pred": ("R", None), "num": ("X", "num"), "prep": ("X", "prep"), "part": ("X", "part")}
OTHERS |= {"conj": ("X", "conj"), "comp": ("X", "sub"), "ppron3": ("X", "pron"), "ppron12": ("X", "pron")}
DEGREES = {"com": "c", "sup": "s"}


def slots(word_class: str, numbers: str, cases: str, genders: str) -> str:
    cells = product(cases.split("."), numbers.split("."), sorted({GENDERS[each] for each in genders.split(".")}))
    found = " ".join(f"{word_class}{CASES[case]}{number[0]}{gender}" for case, number, gender in cells)
    return found.replace("Aasmi", "Aasmi*.05") if genders == "m1.m2" else found


def split(lemma: str, forms: list[tuple], known: set[str], attested: dict[str, float]) -> Iterator[Lexeme]:
    """A verb's participles and verbal nouns, and an adjective's degrees, are lexemes of their own."""
    groups: dict[tuple, list[tuple[str, str]]] = defaultdict(list)
    for form, _, tag, _, labels in forms:
        part, *values = tag.split(":")
        degree = DEGREES.get(values[-1]) if values else None
        if part in ("subst", "ger", "adj", "ppas", "pact"):
            word_class = "N" if part in ("subst", "ger") else "A"
            kind = "participle" if part in ("ppas", "pact") else "name" if lemma[0].isupper() else None
            found = slots(word_class, *values[:3])
            # Those of a verb are told apart by their part of speech and their negation.
            key = (word_class, kind, degree, part + values[-1] if part in ("ger", "ppas", "pact") else "")
            groups[key].append((form.lower(), scaled(found, 0.05) if any("arch" in each for each in labels) else found))
        elif part in VERBS and (part not in ("praet", "cond") or "ter" in values or form in attested):
            groups["V", None, None, ""].append((form, "V*.3" if part == "inf" or "ter" in values else "V*.03"))
        elif part in OTHERS:
            groups[*OTHERS[part], degree, ""].append((form, OTHERS[part][0]))
    for (word_class, kind, degree, derived), cells in groups.items():
        table = table_of(cells)
        own = next((form for form in table if f"{word_class}ns{'n' if word_class == 'N' else 'm'}" in table[form]), "")
        if attested.keys() & table.keys() and not (derived and (not own or own in known)):
            yield Lexeme(own if derived else lemma, table, kind, degree)


def lexemes(code: str, frequency: dict[str, float]) -> Iterator[Lexeme]:
    morfeusz = morfeusz2.Morfeusz(praet="composite", case_handling=morfeusz2.IGNORE_CASE)
    found: set[str] = set()
    for rank, word in enumerate(islice(filter(str.isalpha, frequency), WORDS)):
        readings = [each for _, _, each in morfeusz.analyse(word) if each[0] == word and each[2] != "ign"]
        common = {lemma for _, lemma, *_ in readings if lemma[0].islower()}
        found |= common
        # Nearly every word is somebody's surname, or some hamlet's name.
        for _, lemma, _, kinds, _ in readings if rank < NAMES else ():
            if not common or "imię" in kinds or (lemma.partition(":")[0].lower() == word and kinds != ["nazwisko"]):
                found.add(lemma)
    known = {lemma.partition(":")[0] for lemma in found}
    for lemma in sorted(found):
        spelt = lemma.partition(":")[0]
        if spelt.isalpha() and spelt[1:].islower():
            yield from split(spelt, [each for each in morfeusz.generate(lemma) if each[1] == lemma], known, frequency)
