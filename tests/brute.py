"""The definitions, written as slowly and plainly as they can be, for the engine to be tested against."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import product

import polars as pl
from hypothesis import strategies as st

import kolokat

FORMS = ["ka", "lo", "mi", "nu", "pe", "ro"]
PATTERNS = {
    None: ".*",
    "(N|A|R|X|F)+": "[NAXF]+",
    "A* N": "A*N",
    "(A|F)? N (X N)?": "[AF]?N(XN)?",
    "N{2,3} | V . N": "N{2,3}|V.N",
}


@dataclass
class World:
    documents: list[list[list[str]]]
    lexicon: dict[str, set[tuple[str, str]]]
    pattern: str | None

    def read(self, **options):
        texts = ["; ".join(" ".join(segment) for segment in document) for document in self.documents]
        rows = [(form, *reading) for form, readings in self.lexicon.items() for reading in sorted(readings)]
        lexicon = pl.DataFrame(rows, schema=["form", "lemma", "tag"], orient="row")
        return kolokat.read(texts=texts, lang="none", lexicon=lexicon, **options)

    @property
    def filter(self):
        return {"pattern": self.pattern} if self.pattern else {"filter": "none"}

    @property
    def total(self):
        return len(self.places(1))

    def places(self, n):
        """Every n-gram in the text, beside its document."""
        return [
            (number, tuple(word.lower() for word in segment[start : start + n]))
            for number, document in enumerate(self.documents)
            for segment in document
            for start in range(len(segment) - n + 1)
        ]

    def readings(self, form):
        return self.lexicon.get(form, {(form, "F")})

    def lemmas(self, form):
        return {lemma for lemma, _ in self.readings(form)}

    def passes(self, forms, lemmas=None):
        tags = [
            {tag for lemma, tag in self.readings(form) if lemmas is None or lemma == lemmas[position]}
            for position, form in enumerate(forms)
        ]
        return any(re.fullmatch(PATTERNS[self.pattern], "".join(choice)) for choice in product(*tags))

    def same(self, match, key, form):
        """Whether the form counts for one word of a row's key."""
        if match == "form":
            return key == form
        return bool(self.lemmas(form) & ({key} if match == "lemma" else self.lemmas(key)))

    def count(self, match, key, positions):
        return sum(
            all(self.same(match, key[position], words[position - positions[0]]) for position in positions)
            for _, words in self.places(positions[-1] - positions[0] + 1)
        )

    def rows(self, match, n, choose=min):
        """For each row's key, its occurrences. `choose` gets a variant's best lemma sequences, and picks one."""
        places, rows = self.places(n), {}
        for forms in Counter(words for _, words in places):
            if match != "lemma":
                if self.passes(forms):
                    rows[forms] = [place for place in places if all(map(self.same, [match] * n, forms, place[1]))]
                continue
            passing = [lemmas for lemmas in product(*map(self.lemmas, forms)) if self.passes(forms, lemmas)]
            counts = {lemmas: self.count(match, lemmas, range(n)) for lemmas in passing}
            if best := [lemmas for lemmas in passing if counts[lemmas] == max(counts.values())]:
                key = choose(forms, best)
                rows.setdefault(key, []).extend(place for place in places if place[1] == forms)
        return rows


words = st.sampled_from([*FORMS, *FORMS[:3], "Ka", "LO"])
readings = st.tuples(st.sampled_from(["aa", "bb", "cc", "dd", "ro"]), st.sampled_from("NNAVX"))
worlds = st.builds(
    World,
    documents=st.lists(st.lists(st.lists(words, min_size=1, max_size=8), max_size=6), min_size=1, max_size=4),
    lexicon=st.dictionaries(st.sampled_from(FORMS), st.sets(readings, min_size=1, max_size=3), min_size=1),
    pattern=st.sampled_from([None, *PATTERNS]),
)
matches = st.sampled_from(["form", "overlap", "lemma"])
