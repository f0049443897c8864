"""Read the Russian lexemes of common words from pymorphy3, whose dictionary is OpenCorpora's."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import pymorphy3
from lexemes import Lexeme, table_of

# The lexemes of this many commonest words are taken.
WORDS = 350_000
CASES = {"nomn": "n", "gent": "g", "datv": "d", "accs": "a", "loct": "l", "ablt": "i", "gen2": "g", "loc2": "l"}
NAMES = {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"}
# Forms that are misspelt, archaic or slang, and abbreviations, whose capitals the dictionary lacks.
LEFT_OUT = {"Erro", "Dist", "Arch", "Infr", "Abbr", "Init", "Cmp2"}
# Short adjectives are predicates, as verbs are.
CLASSES = dict.fromkeys(["VERB", "INFN", "GRND", "PRTS", "ADJS"], ("V", None))
CLASSES |= dict.fromkeys(["ADVB", "PRED", "COMP"], ("R", None))
CLASSES |= {
    "NUMR": ("X", "num"),
    "NPRO": ("X", "pron"),
    "PREP": ("X", "prep"),
    "CONJ": ("X", "sub"),
    "PRCL": ("X", "part"),
}


def split(forms: list[tuple[str, object]]) -> Iterator[Lexeme]:
    """Participles, superlatives, and the man's and the woman's form of a surname are lexemes of their own."""
    groups: dict[tuple, list[tuple[str, str]]] = defaultdict(list)
    lemma, gender_of_noun = forms[0][0], forms[0][1].gender
    for form, tag in forms:
        has = tag.grammemes
        if has & LEFT_OUT:
            continue
        if tag.POS in ("NOUN", "ADJF", "PRTF") and tag.case in CASES and tag.number:
            noun = tag.POS == "NOUN"
            gender = tag.gender or (gender_of_noun if noun else None) or "-"
            scale = (
                "*.1" if has & {"gen2", "V-oy", "V-ey", "V-be", "V-ie", "V-bi"} or (not noun and "anim" in has) else ""
            )
            slot = f"{'N' if noun else 'A'}{CASES[tag.case]}{tag.number[0]}{gender[0]}{scale}"
            kind = "name" if has & NAMES and noun else "participle" if tag.POS == "PRTF" else None
            own = (tag.tense, tag.voice) if kind == "participle" else form[:4] if "Supr" in has else None
            groups[slot[0], "ordinal" if "Anum" in has else kind, None, own or (noun and gender)].append((form, slot))
        elif tag.POS in CLASSES:
            rare = tag.POS == "ADJS" or has & {"1per", "2per", "impr", "GRND", "PRTS"}
            word_class, kind = CLASSES[tag.POS]
            slot = "V*.02" if rare else "V*.2" if word_class == "V" else word_class
            groups[word_class, kind, "c" if tag.POS == "COMP" else None, None].append((form, slot))
    for (word_class, kind, degree, _), cells in groups.items():
        own = cells[0][0] if word_class in "NA" else lemma
        yield Lexeme(own.capitalize() if kind == "name" else own, table_of(cells), kind, degree)


def lexemes(code: str, frequency: dict[str, float]) -> Iterator[Lexeme]:
    """With е for ё, as most text has it."""
    dictionary = pymorphy3.MorphAnalyzer().dictionary
    letters = dictionary.words.compile_replaces({"е": "ё"})
    found = set()
    for word in islice(filter(str.isalpha, frequency), WORDS):
        for spelt, readings in dictionary.words.similar_items(word, letters):
            found |= {(dictionary.build_stem(dictionary.paradigms[each], at, spelt), each) for each, at in readings}
    seen = set()
    for stem, paradigm in sorted(found):
        cells = dictionary.build_paradigm_info(paradigm)
        for each in split([((prefix + stem + ending).replace("ё", "е"), tag) for prefix, tag, ending in cells]):
            # The two aspects of a verb may be spelt alike.
            identity = each.lemma, *each.table.items()
            if identity not in seen and frequency.keys() & each.table.keys():
                seen.add(identity)
                yield each
