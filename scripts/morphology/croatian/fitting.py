"""From a lemma and the forms that a lemma table lists for it, to whole lexemes.

The table gives each form just one lemma, so a lemma lacks the forms that it shares with another.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from croatian import grammar
from croatian.grammar import SOFT_ADJECTIVES, VOWELS
from lexemes import Lexeme, Table, prior

_SURELY_VERBAL = ("smo", "ste", "š", "vši", "la", "mo", "li")


class Fitter:
    def __init__(self, lemma_of: dict[str, str], frequency: dict[str, float]) -> None:
        self.lemma_of = lemma_of
        self.frequency = frequency
        # Only a noun has a form with a circumflex, which marks the genitive plural.
        self.noun_lemmas = {lemma for form, lemma in lemma_of.items() if form.endswith("â")}
        self.own: set[str] = set()

    def lexemes(self) -> Iterator[Lexeme]:
        forms = defaultdict(set)
        for form, lemma in self.lemma_of.items():
            if re.fullmatch("[a-zčćđšžâ]+", form) and re.fullmatch("(?i)[a-zčćđšž]+", lemma):
                forms[lemma].add(form.replace("â", "a"))
        for lemma in sorted(forms):
            self.own = forms[lemma]
            if len(lemma) > 1 and not lemma.isupper():
                yield from self._fit(lemma)

    def _pick(self, *spellings: str) -> list[str]:
        unique = list(dict.fromkeys(spellings))
        own = sorted((form for form in unique if form in self.own), key=lambda form: -self.frequency.get(form, 0))
        return own or [next((form for form in unique if form in self.lemma_of), unique[0])]

    def _stems(self, *endings: str, least: int = 1) -> list[str]:
        """The stems that the lemma's forms show before at least so many of the endings."""
        stems = [form[: -len(ending)] for ending in endings for form in self.own if form.endswith(ending)]
        return sorted(stem for stem in set(stems) if stem and stems.count(stem) >= least)

    def _fit(self, lemma: str) -> Iterator[Lexeme]:
        word = lemma.lower()
        if lemma == word and word.endswith(("ti", "ći")) and sum(f.endswith(_SURELY_VERBAL) for f in self.own) > 2:
            yield from self._verb(word)
            return
        adjectives = list(self._adjectives(lemma))
        yield from adjectives
        # A noun spelt like an adjective (opoziv) shares the forms that keep the whole lemma, but not divna or teška.
        shared = {form for form in self.own if form.startswith(word)} if lemma in self.noun_lemmas else set()
        self.own = self.own.difference(*(lexeme.table for lexeme in adjectives)) | shared
        if adjectives and len(self.own) < 2:
            return
        superlatives = {form for form in self.own if form.startswith("naj") and not word.startswith("naj")}
        comparatives = {form[3:] for form in superlatives if form.endswith("e")}
        if word.endswith("o"):
            comparatives |= self.own & {word[:-1] + "ije"}
        self.own = self.own - superlatives - comparatives
        nouns = list(self._nouns(word, proper=lemma != word))
        yield from (Lexeme(lemma, table, kind="name" if lemma != word else None) for table in nouns)
        if lemma == word and not adjectives and (comparatives or (not nouns and len(word) > 3)):
            yield Lexeme(lemma, {word: "R"})
            for form in sorted(comparatives):
                yield Lexeme(lemma, {form: "R"}, degree="c")
                yield Lexeme(lemma, {"naj" + form: "R"}, degree="s")

    def _verb(self, lemma: str) -> Iterator[Lexeme]:
        presents = [stem for stem in self._stems("š") if stem.endswith(("a", "e", "i"))]
        if re.search("[aeop]stati$", lemma):
            # The table conjugates some of them as it does listati.
            presents = [lemma[:-2] + "ne"]
        pasts = self._stems("la", "le", "li", "lo", least=2)
        pasts = [past for past in pasts if past + "li" not in presents and past + "la" not in presents]
        if not pasts and lemma.endswith("ti"):
            pasts = [lemma[:-2]]
        table = grammar.verb(lemma, presents, pasts)
        rest = self.own - set(table)
        for stem in self._stems("ih", "oj", "oga", "ima", "ome", least=2):
            if stem.endswith(("n", "t")):
                participle = grammar.adjective(stem, stem)
                rest -= set(participle)
                yield Lexeme(lemma, participle, kind="participle")
        yield Lexeme(lemma, table | {f: "R*.01" if f.endswith(("ći", "vši")) else "V*.0005" for f in sorted(rest)})

    def _adjectives(self, lemma: str) -> Iterator[Lexeme]:
        word = lemma.lower()
        stems = self._stems("ih", "oj", "oga", "ega", "omu", "emu", least=2)
        comparatives = [
            stem
            for stem in stems
            if stem.endswith(SOFT_ADJECTIVES) and "naj" + stem in stems and word not in (stem, stem + "i")
        ]
        positives = [s for s in stems if s not in comparatives and s.startswith("naj") == word.startswith("naj")]
        if not positives:
            positives = [s[:-2] for s in comparatives if s.endswith("ij") and s[:-2] + "ih" in self.lemma_of]
        for stem in positives:
            if stem == word and re.search("..(ov|ev|in)$", word) and not comparatives:
                yield Lexeme(lemma, grammar.possessive(stem), kind="possessive")
            else:
                yield Lexeme(word, grammar.adjective(stem, None if word.endswith("i") else word))
        for stem in comparatives:
            yield from grammar.compared(word, stem)

    def _nouns(self, word: str, *, proper: bool) -> Iterator[Table]:
        """The declensions that explain the lemma's forms and predict next to none that the table lacks."""
        unexplained = self.own - {word}
        if not unexplained and not proper and word.endswith(("o", "e", "i")):
            return
        tables = sorted(self._declensions(word, proper=proper), key=lambda table: -self._fitness(table))
        for rank, table in enumerate(tables):
            explained = unexplained & set(table)
            best = rank == 0 and self._fitness(table) > 0 and (explained or not unexplained)
            if best or (len(explained) > 1 and self._missing(table) == 0):
                yield table
                unexplained -= explained

    def _missing(self, table: Table) -> int:
        return sum(form not in self.lemma_of and prior(slots) > 0.03 for form, slots in table.items())

    def _fitness(self, table: Table) -> float:
        return len(self.own & set(table)) - 1.1 * self._missing(table)

    def _declensions(self, word: str, *, proper: bool) -> Iterator[Table]:
        pick, base = self._pick, word[:-1]
        plural = not proper or any(form.endswith(("ima", "ama")) for form in self.own)
        stems = list(dict.fromkeys([base if word.endswith(VOWELS) else word, *self._stems("om", "em", "u")]))
        if re.search("[^aeiou]a([^aeiou]|lj|nj)$", word):
            stems.append(re.sub("a([^a]+)$", r"\1", word))
        stems = [stem for stem in stems if stem[0] == word[0] and word not in (stem + "om", stem + "em")]
        if not word.endswith(VOWELS) or word.endswith("ao"):
            for stem in dict.fromkeys([word, *self._stems("ima")]):
                table = grammar.feminine_in_consonant(word, stem, pick)
                telling = self.own.intersection(table) - {word}
                if any(form.endswith("u") for form in telling) or (telling and not self._stems("om", "em", "ka", "ra")):
                    yield table
        if word.endswith("a"):
            # Banci is filed under banak.
            dative = grammar.sibilant(base) + "i"
            if not self.lemma_of.get(dative, "ti").endswith(("ti", "ći")):
                self.own.add(dative)
            yield (
                grammar.adjectival_noun(word)
                if base + "oj" in self.own
                else grammar.feminine(word, pick, plural=plural)
            )
        if re.search("([^ai]o|e)$", word) and (not proper or word.endswith(("vo", "je", "šte", "no", "lo"))):
            yield from (grammar.neuter(word, stem, pick, plural=plural) for stem in stems)
        if re.search("[knpr]t$", word) and (genitive := grammar.with_a(word) + "a") in self.lemma_of:
            # Projekata is filed under projekat.
            self.own.add(genitive)
        if not word.endswith("a"):
            yield from (grammar.masculine(word, stem, pick, plural=plural) for stem in stems)
        if word.endswith(("a", "e", "i")) and not self.own.isdisjoint({base + "ima", base + "ama"}):
            yield grammar.plural_only(word)


def adverb_of(adjective: Lexeme, positive: Lexeme) -> Lexeme:
    """The adverb is the neuter form (brzo, brže), or for adjectives in -ski the masculine one."""

    def form(lexeme: Lexeme) -> str:
        slot = "Ansm*.6" if lexeme.degree is None and lexeme.lemma.endswith("ki") else "Ansn"
        return next(form for form, slots in lexeme.table.items() if slot in slots)

    return Lexeme(form(positive), {form(adjective): "R"}, degree=adjective.degree, regional=adjective.regional)


def ekavian(lexeme: Lexeme) -> Lexeme | None:
    """The lexeme with e for each ije and je of its stem, if it has any."""
    end = len(lexeme.lemma) - (1 if lexeme.lemma.endswith(VOWELS) else 0)
    endings = {"A": "g|ga|m|mu", "V": "m|mo|te|š"}.get(lexeme.word_class, "m")
    yat = f"(?<=[^aeiou])i?je(?=[^aeiou])(?!({endings})$)"

    def respell(form: str) -> str:
        if lexeme.lemma.endswith("jeti") and lexeme.word_class == "V":
            form = re.sub("io$", "eo", form)
        if lexeme.word_class == "A":
            form = re.sub("ijel$", "eo", form)
        return re.sub(yat, lambda match: "e" if match.start() < end else match[0], form)

    lemma = respell(lexeme.lemma)
    if lemma == lexeme.lemma:
        return None
    table = {respell(form): slots for form, slots in lexeme.table.items()}
    return Lexeme(lemma, table, lexeme.kind, lexeme.degree, regional=True)
