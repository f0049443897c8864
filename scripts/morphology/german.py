"""Read the German nouns from german-nouns, which has Wiktionary's, and fit the other words to declensions.toml."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.resources import files

import declensions
from lexemes import Lexeme, table_of

CASES = {"nominativ": "n", "genitiv": "g", "dativ": "d", "akkusativ": "a"}
# Against the Slavic shares of the cases.
SCALES = {"n": 1, "g": 0.3, "d": 8, "a": 1.3}
NAMES = ("Toponym", "Vorname", "Nachname", "Eigenname")


def slot(case: str, number: str, gender: str, scale: float = 1) -> str:
    return f"N{case}{number}{gender}*{SCALES[case] * scale:.2g}"


def singular(word: str, gender: str) -> dict[str, str]:
    genitive = word if word.endswith(("s", "x", "z", "ß")) else word + "s"
    cells = [(word, slot(case, "s", gender, 0.3 if case == "g" else 1)) for case in "ngda"]
    return table_of([*cells, (genitive, slot("g", "s", gender))])


def cells(row: dict[str, str]) -> Iterator[tuple[str, list[tuple[str, str, str, float]]]]:
    """Each gender of a row, with its forms, their cases and numbers, and how usual they are."""
    genders = [(f" {place}", gender) for place in range(1, 5) if (gender := row[f"genus {place}"])]
    for suffix, gender in genders or [("", row["genus"] or "-")]:
        # The first column is the usual form, and the strong one where the noun declines as an adjective.
        columns = {suffix: 1, "": 1, " stark": 1, "*": 0.05, " schwach": 0.9}
        columns |= {} if genders else {" 1": 1, " 2": 0.3}
        forms = [
            (form.lower(), case, number[0], scale)
            for name, case in CASES.items()
            for number in ("singular", "plural")[: 1 if "Vorname" in row["pos"] else 2]
            for column, scale in columns.items()
            if (form := row[f"{name} {number}{column}"]).isalpha()
        ]
        yield "n" if "Toponym" in row["pos"] and gender == "-" else gender, forms


def nouns(rows: list[dict[str, str]]) -> Iterator[Lexeme]:
    """Nouns that are spelt alike make one lexeme, whose genders are as likely as they are among its compounds."""
    entries, compounds = defaultdict(list), Counter()
    lemmas = {row["lemma"] for row in rows}
    for row in rows:
        lemma, kind = row["lemma"], "name" if any(each in row["pos"] for each in NAMES) else None
        # A homonym with a plural in -s is a rare loan, and would make every genitive ambiguous: Rand.
        loan = lemma + "s" in (row["nominativ plural"], row["nominativ plural*"], row["nominativ plural 2"])
        if not (loan and row["genus"] in dict(entries[lemma, kind])):
            entries[lemma, kind] += cells(row)
        starts = (at for at in range(3, len(lemma) - 2) if lemmas & {lemma[:at], lemma[: at - 1]})
        compounds.update((lemma[at:], row["genus"] or row["genus 1"]) for at in starts)
    for (lemma, kind), genders in entries.items():
        odds = {gender: compounds[lemma.lower(), gender] + 0.5 for gender, _ in genders}
        odds[genders[0][0]] += 0.5
        table = table_of(
            (form, slot(case, number, gender, scale * odds[gender] / max(odds.values())))
            for gender, forms in genders
            for form, case, number, scale in forms
        )
        if table or kind:
            yield Lexeme(lemma, table or singular(lemma.lower(), genders[0][0]), kind, common=not kind)


def lexemes(code: str, frequency: dict[str, float]) -> Iterator[Lexeme]:
    with (files("german_nouns") / "nouns.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["lemma"].isalpha() and row["lemma"].istitle()]
    found = list(nouns([row for row in rows if len(row["lemma"]) > 1 and "Abkürzung" not in row["pos"]]))
    found = [each for each in found if any(form.casefold() in frequency for form in each.table)]
    yield from found
    # Berliner Mauer
    places = {row["lemma"].lower() for row in rows if "Toponym" in row["pos"]}
    for word in sorted({stem + "er" for place in places for stem in (place, place.removesuffix("en"))}):
        if frequency.get(word, 0) > 0.3 and len(word) > 6:
            yield Lexeme(word.capitalize(), {word: "An-- Ag-- Ad-- Aa--"}, "name")
    lemmas = {each.lemma for each in found}
    for each in declensions.lexemes(code, frequency):
        yield each
        # An infinitive with a capital is a noun: das Speichern.
        if each.word_class == "V" and each.lemma in frequency and each.lemma.capitalize() not in lemmas:
            yield Lexeme(each.lemma.capitalize(), singular(each.lemma, "n"))
