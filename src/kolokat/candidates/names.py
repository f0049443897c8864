"""Find names that only their capitals give away: Will Smith, Novi Sad, The Hague, Formula 1, vitamin A.

A form has one set of readings however it is spelt, so these are found among the counted spellings instead.
"""

from itertools import zip_longest

import numpy as np

from kolokat.corpus.matching import Matching
from kolokat.corpus.view import CorpusView
from kolokat.counting.prefilter import ROLES, Prefilter
from kolokat.counting.trie import Trie
from kolokat.patterns.parser import compile_patterns
from kolokat.runtime.arrays import Ints, Mask, sum_by
from kolokat.runtime.caching import cached

# Each quoted word is one of the classes that `_spelling_classes` defines.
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
# A word that is an adverb by this much is no name.
_ADVERB = 0.95


class NameFinder:
    """Arrays have an entry for each of the vocabulary's spellings."""

    def __init__(self, view: CorpusView) -> None:
        spellings, classes = view.vocabulary.spellings, _spelling_classes(view)
        roles = np.zeros(len(spellings), np.uint32)
        for token_test, each in enumerate(_AUTOMATON.token_tests):
            roles |= classes[each.word or ""] * np.uint32(1 << token_test)
        first, last, *follow = (
            sum(1 << token_test for token_test in token_tests)
            for token_tests in (_AUTOMATON.first, _AUTOMATON.last, *_AUTOMATON.follow)
        )
        self._prefilter = Prefilter(roles.astype(np.uint64), first, last, follow)
        self._doubtful = spellings["opens"].to_numpy() & ~classes["name"] & ~classes["labelled"] & ~classes["modifier"]
        self._counts = spellings["count"].to_numpy() * ~classes["letter"]

    def widen(self, prefilter: Prefilter, matching: Matching) -> Prefilter:
        """A filter's prefilter that lets these phrases be counted too, in all their spellings."""
        own = self._prefilter
        # Where there are too few roles left, sharing some only lets more be counted.
        start = min(len(prefilter.follow), ROLES - len(own.follow))
        of_form = np.zeros(len(matching.group_of_form), np.uint64)
        np.bitwise_or.at(of_form, matching.vocabulary.form_of_spelling, own.roles << np.uint64(start))
        follow = zip_longest(prefilter.follow, [0] * start + [roles << start for roles in own.follow], fillvalue=0)
        return Prefilter(
            prefilter.roles | matching.counted_as(of_form.repeat(matching.choices.lengths)),
            prefilter.first | own.first << start,
            prefilter.last | own.last << start,
            [theirs | ours for theirs, ours in follow],
        )

    def among(self, spellings: Trie, variants: Trie, variant_of_spelling: dict[int, Ints]) -> dict[int, Mask]:
        """For each length, the variants that are mostly spelt as such a phrase, and not just where sentences open."""
        prefilter, named = self._prefilter, {}
        expected = np.array([prefilter.first], np.uint64)
        for n, level in spellings.items():
            taken = expected.take(level.prefix) & prefilter.roles.take(level.last)
            alive = np.flatnonzero(taken)
            expected = np.zeros(len(level), np.uint64)
            expected[alive] = prefilter.after(taken.take(alive), words_left=len(prefilter.follow))
            ids = alive.compress(taken.take(alive) & np.uint64(prefilter.last) != 0)
            words, new_ids, totals = spellings.symbols(n, ids), variant_of_spelling[n].take(ids), variants[n].count
            rarest = np.minimum.reduce([self._counts.take(column) for column in words])
            counts, sure = level.count.take(ids), ~self._doubtful.take(words[0])
            fitting, vouching = (sum_by(new_ids, each, len(totals)).take(new_ids) for each in (counts, counts * sure))
            sure &= (vouching > totals.take(new_ids) - fitting) & (fitting >= _SETTLED * rarest)
            named[n] = np.zeros(len(totals), np.bool_)
            named[n][new_ids.compress(sure)] = True
        return named


@cached
def name_finder(view: CorpusView) -> NameFinder:
    return NameFinder(view)


def _spelling_classes(view: CorpusView) -> dict[str, Mask]:
    vocabulary, table = view.vocabulary, view.words
    profile, forms, folded = vocabulary.profile, vocabulary.form_of_spelling, vocabulary.forms["folded"]
    opens, counts = (column.to_numpy() for column in vocabulary.spellings["opens", "count"])

    def mostly(name: str) -> Mask:
        return (table.share(name) > 0.5).take(forms)

    def listed(words: frozenset[str]) -> Mask:
        return folded.is_in(list(words)).to_numpy().take(forms)

    def spelt(pattern: str, among: Mask) -> Mask:
        found = among.copy()
        found[among] = vocabulary.spellings["spelling"].filter(among).str.contains(pattern).to_numpy()
        return found

    stop, titled = (table.share("stop") > 0).take(forms), spelt(r"^.\p{Ll}", vocabulary.has_capital)
    content = ~stop & (table.share("adverb") < _ADVERB).take(forms)
    sometimes = sum_by(forms, counts * (titled & ~opens), len(folded)) / vocabulary.forms["count"].to_numpy()
    name = spelt("^.[^.]", vocabulary.has_capital & table.capital.take(forms) & content)
    namesake = titled & ~name & (content & (sometimes >= _CAPITALISED).take(forms) | listed(profile.namesakes))
    # Only a language with `labelled` nouns spells a letter as a stop word.
    noun, letters = mostly("noun"), bool(profile.labelled)
    letter = spelt("^[AI]$", stop & letters)
    return {
        "name": name,
        "namesake": namesake,
        "article": titled & mostly("article") & (not profile.capitalises_nouns),
        "numbered": (name | namesake & noun) & ~listed(profile.references) & bool(profile.references),
        # Any but a likely year.
        "number": spelt(r"^\d{1,4}$", stop) & ~spelt(r"^(1[4-9]|20)\d\d$", stop),
        "modifier": (noun | mostly("adjective")) & letters,
        "labelled": spelt(f"(?i)^(?:{profile.labelled})$", noun & letters),
        "letter": letter,
        "noun": noun & ~titled & letters,
        "capital-a": spelt("A", letter),
    }
