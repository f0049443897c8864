"""Fit a language's declensions.toml to simplemma's lemmas, and to the attested words that those leave unexplained.

The file has lists of tables named `noun`, `adjective` and `verb`:

    lemma    the ending of the lemma; the rest is the stem
    after    a regular expression for the end of the stem, and `likely`, one that makes the declension likelier
    odds     what is added to its score
    s, d, p  a noun's endings in each number, one for each of the file's `cases`; with its `gender`
    endings  a verb's endings, or an adjective's with their slots; `adverb` is the ending of its adverb
    needs    an ending that must be attested for a lexeme to be induced
    stems    substitutions that give the other stems that a lemma may have (domek, domku), and `kind`

An ending is `=` for the lemma itself, `0` for none (with the file's `fill` substitutions: okno, oken), or `a/u` for
those of several that are attested. The file's `spelling` substitutions apply to `stem+ending`.

Its regular expressions find `infinitives` with a `past` form, `adverbs`, `participles`, the `verbal_nominals` among a
verb's forms, and the `degrees`. An induced lexeme needs the `least_score`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice

from lexemes import Lexeme, Table, forms_of, prior, table_of
from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY

from kolokat.language.descriptions import description, read_toml

# Lexemes are induced for this many commonest words.
WORDS = 300_000
# What a form adds to a declension's score if it is listed for the lemma, and if no lexeme has it so far.
LISTED, UNEXPLAINED = 2.0, 1.0
LIKELY = 1.5
# Against an attested form, the worth of a missing one at most, and of one that is listed for another lemma.
MISSING, BORROWED = 2.0, 0.3
# A form with under this share of its expected frequency is a slip, or another word.
NOISE = 0.03
# The frequency of a form that a declension `needs`, beside that of the word that it is to explain.
NEEDED = 0.005


@dataclass(frozen=True, eq=False)
class Declension:
    word_class: str
    cells: list[tuple[list[str], str]]
    lemma: str
    after: str = ""
    likely: str = "(?!)"
    odds: float = 0
    stems: Collection[list[str]] = ()
    adverb: str | None = None
    kind: str | None = None
    needs: str = ""


def read_declensions(grammar: dict) -> Iterator[Declension]:
    for table in map(dict, grammar.get("noun", [])):
        gender = table.pop("gender")
        rows = [(number, table.pop(number).split()) for number in "sdp" if number in table]
        cells = [
            (endings.split("/"), f"N{case}{number}{gender}")
            for number, row in rows
            for case, endings in zip(grammar["cases"].split(), row, strict=True)
        ]
        yield Declension("N", cells, **table)
    for table in map(dict, grammar["adjective"]):
        endings = grammar["endings"][table.pop("like")] | table.pop("endings", {})
        yield Declension("A", [(ending.split("/"), slots) for ending, slots in endings.items() if slots], **table)
    for table in map(dict, grammar["verb"]):
        yield Declension("V", [(ending.split("/"), "V*.08") for ending in table.pop("endings").split()], **table)


class Fitter:
    def __init__(
        self, grammar: dict, attested: set[str], frequency: dict[str, float], lemma_of: Mapping[str, str]
    ) -> None:
        self.lemma_of, self.frequency, self.floor = lemma_of, frequency, min(frequency.values())
        self.grammar, self.attested = grammar, attested
        self.declensions = list(read_declensions(grammar))
        self.joined = cache(self._joined)
        self.by_ending = defaultdict(list)
        for each in self.declensions:
            for ending in dict.fromkeys(ending for endings, _ in each.cells for ending in endings):
                self.by_ending[{"=": each.lemma, "0": ""}.get(ending, ending)].append(each)

    def _joined(self, end_of_stem: str, ending: str) -> str:
        text = f"{end_of_stem}+{ending}"
        for pattern, replacement in self.grammar.get("spelling", []):
            text = re.sub(pattern, replacement, text)
        return text.replace("+", "")

    def _spellings(self, lemma: str, stem: str, ending: str) -> list[str]:
        if ending == "0":
            filled = [re.sub(*each, stem) for each in self.grammar.get("fill", []) if re.search(each[0], stem)]
            return [form for form in filled if form in self.attested][:1] or [stem]
        return [lemma if ending == "=" else stem[:-3] + self.joined(stem[-3:], ending)]

    def table(self, declension: Declension, lemma: str, stem: str, listed: Collection[str]) -> Table:
        cells = []
        for endings, slots in declension.cells:
            forms = [form for ending in endings for form in self._spellings(lemma, stem, ending)]
            if len(forms) > 1:
                seen = [form for form in forms if form in listed] or [form for form in forms if form in self.attested]
                forms = seen or forms[:1]
            cells.append((forms, slots))
        return table_of(cells)

    def fits(
        self, declension: Declension, lemma: str, listed: Collection[str], new: set[str], bonus: float
    ) -> Iterator[tuple]:
        """A score, the declension, the lemma and a table, for each possible stem. `new` forms add `bonus`."""
        stem = lemma.removesuffix(declension.lemma)
        if not lemma.endswith(declension.lemma) or len(stem) < 2 or not re.search(f"({declension.after})$", stem):
            return
        odds = declension.odds + LIKELY * bool(re.search(f"({declension.likely})$", stem))
        for each in dict.fromkeys([*(re.sub(*change, stem) for change in declension.stems), stem]):
            table = self.table(declension, lemma, each, listed)
            total = sum(self.frequency.get(form, 0) for form in table)
            score = sum(self._evidence(form, prior(slots), total, lemma, listed) for form, slots in table.items())
            yield score + odds + bonus * len(new & table.keys()), declension, lemma, table

    def _evidence(self, form: str, share: float, total: float, lemma: str, listed: Collection[str]) -> float:
        """How much a form that should have this share of a lexeme's `total` frequency speaks for that lexeme."""
        frequency, worth = self.frequency.get(form, 0), min(1, 0.15 + 8 * share)
        if form not in listed:
            if form not in self.attested or 0 < frequency < NOISE * share * total:
                # It tells more, the further above the frequency list's floor it is to be expected.
                return -min(MISSING * worth, share * (total / self.floor / 4 + 0.5))
            if self.lemma_of.get(form, lemma).lower() != lemma:
                return worth * BORROWED
        # A rare case is not a word's commonest form.
        return -worth if share < 0.1 and frequency > 0.4 * total > 10 * self.floor else worth

    def of_lemma(self, lemma: str, listed: set[str]) -> Iterator[Lexeme]:
        """The best fit, and further ones while they explain several more of the listed forms."""
        spelt, lemma, left = lemma, lemma.lower(), listed
        verbal = re.search(self.grammar["infinitives"], spelt) and any(
            re.search(self.grammar["past"], form) for form in listed
        )
        options = [each for each in self.declensions if spelt.islower() or each.word_class != "V"]
        while len(left) > 1:
            fits = [fit for each in options for fit in self.fits(each, lemma, listed, left, LISTED)]
            score, declension, _, table = max(fits, key=lambda fit: fit[0], default=(0, None, lemma, {}))
            if score < 2 or len(left & table.keys()) < (4 if verbal and declension.word_class != "V" else 2):
                break
            left = left - table.keys()
            if declension.word_class == "V":
                table, verbal = table | self._verb_forms(left), False
                left -= table.keys()
            yield from self._lexemes(declension, spelt, table)
        if verbal:
            yield Lexeme(spelt, self._verb_forms(left) | {lemma: "V*.08"})
        elif left is listed and re.search(self.grammar["adverbs"], spelt) and lemma in self.attested:
            yield Lexeme(spelt, {lemma: "R"})

    def _verb_forms(self, forms: set[str]) -> Table:
        return {form: "V*.03" for form in sorted(forms) if not re.search(self.grammar["verbal_nominals"], form)}

    def of_word(self, word: str, unexplained: set[str]) -> Iterator[Lexeme]:
        """The lexeme that explains the word and most other unexplained ones, if it is well attested."""
        fits = []
        for size in range(min(7, len(word) - 2)):
            stem = word[: len(word) - size]
            for each in self.by_ending.get(word[len(stem) :], ()):
                headed = stem + each.lemma in self.attested or (each.word_class == "A" and size > 0)
                if headed and (
                    not each.needs or self.frequency.get(stem + each.needs, 0) > NEEDED * self.frequency.get(word, 0)
                ):
                    fits += [
                        fit
                        for fit in self.fits(each, stem + each.lemma, (), unexplained, UNEXPLAINED)
                        if word in fit[3]
                    ]
        if fits:
            score, declension, lemma, table = max(fits, key=lambda fit: fit[0])
            new = len(unexplained & table.keys())
            if score > self.grammar["least_score"] and new >= max(3, len(self.attested & table.keys()) / 2):
                yield from self._lexemes(declension, lemma, table)

    def _lexemes(self, declension: Declension, lemma: str, table: Table) -> Iterator[Lexeme]:
        kind = declension.kind
        if declension.word_class == "N" and not lemma.islower():
            kind = "name"
        elif declension.word_class == "A":
            lemma = lemma if kind else lemma.lower()
            kind = kind or ("participle" if re.search(self.grammar["participles"], lemma) else None)
            if declension.adverb is not None:
                (adverb,) = self._spellings(lemma, lemma.removesuffix(declension.lemma), declension.adverb)
                if adverb in self.attested:
                    yield Lexeme(adverb, {adverb: "R"})
        elif declension.word_class == "N" and self.grammar.get("animate_accusative"):
            # The forms do not tell a living being, whose accusative is its genitive.
            table = {form: slots + " Nasm*.2" * ("Ngsm" in slots) for form, slots in table.items()}
        yield Lexeme(lemma, table, kind)


def lexemes(code: str, frequency: dict[str, float]) -> Iterator[Lexeme]:
    grammar = read_toml(f"{code}/declensions.toml")
    native = re.compile(f"[{description(code)['morphology']['letters']}]+").fullmatch
    lemma_of = dict(DEFAULT_DICTIONARY_FACTORY.get_dictionary(code).items())
    listed: dict[str, set[str]] = defaultdict(set)
    for form, lemma in lemma_of.items():
        if (
            native(form.lower())
            and native(lemma.lower())
            and lemma[1:].islower()
            and (lemma.islower() or "noun" in grammar)
        ):
            listed[lemma] |= {form.lower(), lemma.lower()}
    words = [word for word in islice(frequency, WORDS) if native(word)]
    listed = {
        lemma: forms
        for lemma, forms in listed.items()
        if not frequency.keys().isdisjoint(map(str.casefold, forms)) or len(frequency) < WORDS
    }
    attested = {*frequency, *words, *(form for forms in listed.values() for form in forms)}
    fitter = Fitter(grammar, attested, frequency, lemma_of)
    found = [lexeme for lemma in sorted(listed) for lexeme in fitter.of_lemma(lemma, listed[lemma])]
    for line in grammar.get("irregular", "").strip().splitlines():
        lemma, gender, *forms = line.split()
        slots = [f"N{case}{gender}" for case in grammar["cases"].split()]
        found = [each for each in found if each.lemma != lemma or each.unread == ""]
        found.append(Lexeme(lemma, table_of(zip((form.split("/") for form in forms), slots, strict=True)), unread=""))

    # A word that is only a rare form of some lexeme may well be another word too.
    words += sorted({form for forms in listed.values() for form in forms} - set(words))
    unexplained = set(words) - forms_of(found, 0.004)
    for word in words:
        if word in unexplained:
            new = list(fitter.of_word(word, unexplained))
            unexplained -= forms_of(new)
            found += new
    adjectives = {each.lemma for each in found if each.word_class == "A"}
    seen = set()
    for each in found:
        plain = next(filter(None, map(lemma_of.get, each.table)), None)
        if each.word_class == "A" and plain != each.lemma and plain in adjectives:
            for degree, pattern in grammar["degrees"].items():
                if not each.degree and re.search(pattern, each.lemma):
                    each.lemma, each.degree = plain, degree
        if (identity := (each.lemma, *each.table.items())) not in seen:
            seen.add(identity)
            yield each
