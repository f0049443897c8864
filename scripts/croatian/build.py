"""Build the Croatian lexicon's data files. See docs/croatian.md for the packages that this needs.

usage: python scripts/croatian/build.py
"""

import gzip
import json
import re
from dataclasses import replace
from importlib.resources import files

import closed
import corrections
import guessing
import hr_core_news_md
import packing
import polars as pl
import wordfreq
from animacy import settle_animacy
from fitting import Fitter, adverb_of, ekavian
from grammar import Lexeme, prior
from weights import UNLISTED, UNSEEN, weigh

from kolokat.language.croatian.paradigms import CLOSED_WEIGHT, DATA
from kolokat.language.croatian.spelling import latin

WORD = re.compile("[a-zčćđšž]{2,}")


def lemma_table(code: str) -> dict[str, str]:
    table = json.loads(
        gzip.decompress((files("spacy_lookups_data") / f"data/{code}_lemma_lookup.json.gz").read_bytes())
    )
    pairs = pl.DataFrame({"form": list(table), "lemma": list(table.values())})
    return dict(pairs.select(latin(pl.all())).iter_rows())


def identity(lexeme: Lexeme) -> tuple[str, str, str | None]:
    return lexeme.lemma, lexeme.word_class, lexeme.degree


def fresh(candidates: list[Lexeme], lexemes: list[Lexeme]) -> list[Lexeme]:
    known = {identity(lexeme) for lexeme in lexemes}
    return [lexeme for lexeme in candidates if identity(lexeme) not in known]


def forms_of(lexemes: list[Lexeme], least_prior: float = 0) -> set[str]:
    return {form for lexeme in lexemes for form, slots in lexeme.table.items() if prior(slots) > least_prior}


def from_tables(frequency: dict[str, float], news: set[str], lower_case: set[str]) -> list[Lexeme]:
    ordinals = list(closed.ordinals())
    lexemes = ordinals + fresh(corrections.corrected(list(Fitter(lemma_table("hr"), frequency).lexemes())), ordinals)
    # The table files a common noun under a name that is spelt like it: gora under Gora.
    only_names = lower_case - forms_of([lexeme for lexeme in lexemes if not lexeme.proper], 0.01)
    twins = [
        replace(lexeme, lemma=lexeme.lemma.lower(), kind=None)
        for lexeme in lexemes
        if lexeme.kind == "name" and only_names.intersection(lexeme.table)
    ]
    lexemes += fresh(twins, lexemes)
    unexplained = frequency.keys() - forms_of(lexemes, 0.01)
    serbian = [
        twin
        for lexeme in lexemes
        if (twin := ekavian(lexeme)) and (re.search("[^ln]je", lexeme.lemma) or not unexplained.isdisjoint(twin.table))
    ]
    serbian += fresh(corrections.corrected(list(Fitter(lemma_table("sr"), frequency).lexemes())), serbian)
    covered = forms_of(lexemes, 0.01)
    for lexeme in fresh(serbian, lexemes):
        # The Serbian table also fills holes in the Croatian one.
        lexeme.serbian = lexeme.serbian or len(news.intersection(lexeme.table) - covered) < 2
        lexemes.append(lexeme)
    return lexemes


def induced(
    lexemes: list[Lexeme], guesses: guessing.Guesses, attested: set[str], capitals: set[str], lower_case: set[str]
) -> list[Lexeme]:
    """Names from the words that the news has with a capital, and common words from the others."""
    explained = forms_of([lexeme for lexeme in lexemes if not lexeme.serbian], 0.01) | forms_of(list(closed.lexemes()))
    common = list(guessing.induce(lower_case - explained, attested, guesses, names=False))
    explained |= forms_of(common)
    names = list(guessing.induce(capitals - explained, capitals, guessing.name_guesses(0.01), names=True))
    for name in names:
        name.lemma = name.lemma.capitalize() if name.kind else name.lemma
    rest = attested - explained - capitals - forms_of(names) - forms_of(lexemes)
    eastern = [replace(lexeme, serbian=True) for lexeme in guessing.induce(rest, attested, guesses, names=False)]
    return common + fresh(names + eastern, lexemes)


def adverbs(lexemes: list[Lexeme]) -> list[Lexeme]:
    adjectives = [lexeme for lexeme in lexemes if lexeme.word_class == "A" and lexeme.kind is None]
    positives = {lexeme.lemma: lexeme for lexeme in reversed(adjectives) if lexeme.degree is None}
    return fresh([adverb_of(each, positives[each.lemma]) for each in adjectives if each.lemma in positives], lexemes)


def closed_classes(frequency: dict[str, float]) -> list[Lexeme]:
    """A form that is also an open-class word weighs what its frequency allows; any other outweighs all homographs."""
    shared = set(closed.ALSO_OPEN.split())
    lexemes = []
    for lexeme in (*closed.lexemes(), *closed.placeholders()):
        if alone := {form: slots for form, slots in lexeme.table.items() if form not in shared}:
            lexemes.append(replace(lexeme, table=alone, weight=CLOSED_WEIGHT))
        for form in sorted(shared.intersection(lexeme.table)):
            lexemes.append(replace(lexeme, table={form: lexeme.table[form]}, weight=frequency.get(form, 1) / 2))
    return lexemes


def word_lists() -> dict[str, object]:
    words = {form for lexeme in closed.lexemes() if lexeme.word_class in "XV" for form in lexeme.table}
    # The prepositions that are nouns or verbs at least as often stay out.
    words = {word for word in words if word.isalpha()} - (set(closed.ALSO_OPEN.split()) - {"oko", "pod", "tijekom"})
    foreign = {"hr": (closed.EASTERN, closed.EKAVIAN), "bs": (closed.CROATIAN, closed.EKAVIAN)}
    foreign["sr"] = (closed.CROATIAN, closed.IJEKAVIAN)
    return {
        "stop_words": {code: " ".join(sorted(words - set(" ".join(lists).split()))) for code, lists in foreign.items()},
        "abbreviations": " ".join(sorted(" ".join(closed.ABBREVIATIONS.values()).split())),
        "titles": " ".join(sorted(" ".join(closed.TITLES.values()).split())),
    }


def main() -> None:
    vocabulary = hr_core_news_md.load(exclude=["tok2vec", "tagger", "morphologizer", "parser", "ner"]).vocab
    spellings = set(vocabulary.strings)
    # The vocabulary holds every word in lower case too, so only the lack of a capitalised twin tells anything.
    news = {word.lower() for word in spellings if WORD.fullmatch(word.lower())}
    capitals = {word for word in news if word.capitalize() in spellings}
    lower_case = {word for word in news - capitals if word.upper() not in spellings and len(word) > 3}
    listed = {word: share * 1e6 for word, share in wordfreq.get_frequency_dict("sh").items() if WORD.fullmatch(word)}
    frequency = dict.fromkeys(sorted(capitals | lower_case), UNLISTED) | listed
    attested = set(frequency)

    lexemes = from_tables(frequency, news, lower_case)
    # The table has a possessive for nearly every noun. Those that nobody uses can be guessed.
    lexemes = [each for each in lexemes if each.kind != "possessive" or not attested.isdisjoint(each.table)]
    settle_animacy(lexemes, vocabulary.vectors.get_batch)
    guesses = guessing.learn(
        each
        for each in lexemes
        if not (each.proper or each.serbian) and (each.degree is None or not attested.isdisjoint(each.table))
    )
    found = induced(lexemes, guesses, attested, capitals, lower_case)
    lexemes += found
    lexemes += adverbs(lexemes)

    fixed = forms_of(list(closed.lexemes())) - set(closed.ALSO_OPEN.split())
    weigh(lexemes, frequency, fixed)
    rare = set(corrections.RARE.split())
    for lexeme in lexemes:
        if f"{lexeme.lemma}/{lexeme.word_class}" in rare:
            lexeme.weight = UNSEEN / 100
    lexemes += closed_classes(frequency)
    packing.write(DATA, lexemes, guesses, guessing.name_guesses())
    (DATA / "words.json").write_text(json.dumps(word_lists(), ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
