"""Noun phrases that only their capitals give away: Will Smith, Novi Sad, The Hague, Formula 1, vitamin A.

A form has one set of readings however it is spelt, so these are found among the counted spellings instead.
"""

import numpy as np
import polars as pl

from kolokat.candidates.matching import Matching
from kolokat.candidates.patterns import compile_patterns
from kolokat.candidates.traits import Traits
from kolokat.candidates.usage import Usage
from kolokat.corpus.store import Store
from kolokat.counting.guide import ROLES, Guide
from kolokat.counting.trie import Trie
from kolokat.grouping import Ints, Mask, sum_by

# Each quoted word is one of the sorts of spelling that `_sorts` defines.
_AUTOMATON = compile_patterns(
    [
        '("namesake" | "article") "name" | ("name" | "namesake") "namesake" | "numbered" "number"',
        '"modifier"{0,2} ("labelled" "letter" | "noun" "capital-a") "noun"?',
    ]
)
# An ordinary word may be a name if this share of its occurrences has a capital that its place does not explain.
_CAPITALISED = 0.02
# A name holds this share of the occurrences of its rarest spelling, unlike neighbours by chance: "The Wind (Atlas)".
_SETTLED = 0.25
_ADVERB = 0.95


class Names:
    """Arrays have an entry for each of the vocabulary's spellings."""

    def __init__(self, store: Store) -> None:
        spellings, sorts = store.vocabulary.spellings, _sorts(store)
        self._sorts = [sorts[atom.word or ""] for atom in _AUTOMATON.atoms]
        self._exact = self._placed(0)
        self._doubtful = spellings["opens"].to_numpy() & ~sorts["name"] & ~sorts["labelled"] & ~sorts["modifier"]
        self._counts = spellings["count"].to_numpy() * ~sorts["letter"]

    @classmethod
    def of(cls, store: Store) -> "Names":
        return store.kept(cls, lambda: cls(store))

    def _placed(self, start: int) -> Guide:
        """With its roles numbered from `start`."""

        def roles(atoms: set[int]) -> int:
            return sum(1 << start + atom for atom in atoms)

        taken = np.zeros(len(self._sorts[0]), np.uint64)
        for atom, fits in enumerate(self._sorts):
            taken[fits] |= np.uint64(roles({atom}))
        follow = [0] * start + [roles(atoms) for atoms in _AUTOMATON.follow]
        return Guide(taken, roles(_AUTOMATON.first), roles(_AUTOMATON.last), follow)

    def widen(self, guide: Guide, matching: Matching) -> Guide:
        """A filter's guide that lets these phrases be counted too, in all their spellings."""
        own = self._placed(min(len(guide.follow), ROLES - len(self._sorts)))
        of_group = np.zeros(len(matching.group_of_form), np.uint64)
        np.bitwise_or.at(of_group, matching.group_of_spelling, own.roles)
        follow = [*guide.follow, *[0] * (len(own.follow) - len(guide.follow))]
        return Guide(
            guide.roles | of_group.take(matching.group_of_spelling),
            guide.first | own.first,
            guide.last | own.last,
            [theirs | ours for theirs, ours in zip(follow, own.follow, strict=True)],
        )

    def among(self, spellings: Trie, variants: Trie, variant_of_spelling: dict[int, Ints]) -> dict[int, Mask]:
        """For each length, the variants that are mostly spelt as such a phrase, and not just where sentences open."""
        guide, named = self._exact, {}
        expected = np.array([guide.first], np.uint64)
        for n, level in spellings.items():
            taken = expected.take(level.prefix) & guide.roles.take(level.last)
            alive = np.flatnonzero(taken)
            expected = np.zeros(len(level), np.uint64)
            expected[alive] = guide.after(taken.take(alive), words_left=len(self._sorts))
            ids = alive.compress(taken.take(alive) & np.uint64(guide.last) != 0)
            words, went, totals = spellings.symbols(n, ids), variant_of_spelling[n].take(ids), variants[n].count
            rarest = np.minimum.reduce([self._counts.take(column) for column in words])
            counts, sure = level.count.take(ids), ~self._doubtful.take(words[0])
            fitting, vouching = (sum_by(went, each, len(totals)).take(went) for each in (counts, counts * sure))
            sure &= (vouching > totals.take(went) - fitting) & (fitting >= _SETTLED * rarest)
            named[n] = np.zeros(len(totals), np.bool_)
            named[n][went.compress(sure)] = True
        return named


def _sorts(store: Store) -> dict[str, Mask]:
    vocabulary, usage, spelling = store.vocabulary, Usage.of(store), pl.col("spelling")
    profile, forms, folded = vocabulary.profile, vocabulary.form_of_spelling, vocabulary.forms["folded"]
    tests = vocabulary.spellings.select(
        "opens",
        "count",
        titled=spelling.str.contains(r"^\p{Lu}\p{Ll}"),
        capital=spelling.str.contains(r"^\p{Lu}[^.]"),
        letter=spelling.is_in(["A", "I"]),
        capital_a=spelling == "A",
        # Four digits in this range are mostly a year.
        number=spelling.str.contains(r"^\d{1,4}$") & ~spelling.str.contains(r"^(1[4-9]|20)\d\d$"),
    )
    opens, counts, titled, capital, letter, capital_a, number = (column.to_numpy() for column in tests)

    def share(name: str) -> Mask:
        return (usage.share(name) > 0.5).take(forms)

    def listed(words: frozenset[str]) -> Mask:
        return folded.is_in(list(words)).to_numpy().take(forms)

    usually, content = Traits.of(store).capital.take(forms), (usage.share("stop") == 0).take(forms)
    content &= (usage.share("adverb") < _ADVERB).take(forms)
    sometimes = sum_by(forms, counts * (titled & ~opens), len(folded)) / vocabulary.forms["count"].to_numpy()
    name = capital & usually & content
    namesake = titled & ~name & (content & (sometimes >= _CAPITALISED).take(forms) | listed(profile.namesakes))
    labels = bool(profile.labelled)
    labelled = folded.str.contains(f"^(?:{profile.labelled})$").to_numpy().take(forms) if labels else content & False
    return {
        "name": name,
        "namesake": namesake,
        "article": titled & share("article"),
        "numbered": (name | namesake & share("noun")) & ~listed(profile.references) & bool(profile.references),
        "number": number,
        "modifier": (share("noun") | share("adjective")) & labels,
        "labelled": labelled,
        "letter": letter & labels,
        "noun": share("noun") & ~titled & labels,
        "capital-a": capital_a & labels,
    }
