"""English."""

from kolokat.language.english.lexicon import EnglishLexicon, closed_words
from kolokat.language.profile import Profile

_NOUNS = "(A|N|F)* (N:!possessive|F)"
# The prepositions that tie nouns into one expression; the others, like "than" and "during", belong to the clause.
_PREPOSITIONS = "of in on for to with without by at against per from into under over upon between"
_LINK = "({})".format("|".join(f'"{word}"' for word in _PREPOSITIONS.split()))
_ARTICLE = '("the"|"a"|"an")'

_ABBREVIATIONS = """
etc. al. inc. ltd. co. corp. bros. jr. sr. esq. dept. univ. ave. rd. blvd. approx. ibid. ed. eds. a.m. p.m. ph.d.
jan. feb. apr. jun. jul. aug. sep. sept. oct. nov. dec. fig. figs. vol. vols. pp. eq. ref. ch. spp. viz. u.k. u.s.a.
"""
_TITLES = (
    "mr. mrs. ms. messrs. dr. prof. st. mt. rev. hon. gen. col. capt. lt. sgt. gov. sen. e.g. i.e. cf. vs. v. u.s. u.n."
)

ENGLISH = Profile(
    code="en",
    name="English",
    lexicon=EnglishLexicon,
    noun_phrase=(
        f"{_NOUNS} ({_LINK} {_ARTICLE}? {_NOUNS})*",
        f'({_NOUNS} {_LINK})? {_NOUNS} "and" {_NOUNS}',
        f'(A|F) "and" (A|F) {_NOUNS}',
        # type 2 diabetes
        f'("type"|"phase"|"stage"|"class"|"grade"|"level") X:num {_NOUNS}',
    ),
    stop_words=frozenset(closed_words().filter(tag="X")["form"]),
    abbreviations=frozenset(_ABBREVIATIONS.split()),
    titles=frozenset(_TITLES.split()),
    genitives=frozenset(["of"]),
    code_pages=("windows-1252", "iso-8859-1", "mac-roman"),
)
PROFILES = {ENGLISH.code: ENGLISH}
