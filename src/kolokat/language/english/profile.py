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
_REFERENCES = """
figure figures fig. figs. fig table tables chapter chapters ch. section sections article articles art. paragraph page
pages p. pp. part volume vol. book act scene canto psalm note footnote equation eq. appendix annex number no. item step
example exhibit box file line lane panel day week year question rule letter lesson experiment case model method
study scheme directive regulation decision eur usd gbp
january february march april may june july august september october november december
jan. feb. apr. jun. jul. aug. sep. sept. oct. nov. dec."""
# Nouns that a number or letter divides into kinds, and the names of enzymes and other proteins.
_KINDS = "type|phase|stage|class|grade|level"
_PROTEINS = ".{3,}[^eh]ase|.{4,}[^aeiou]in|.{3,}agen"

ENGLISH = Profile(
    code="en",
    name="English",
    lexicon=EnglishLexicon,
    noun_phrase=(
        f"{_NOUNS} ({_LINK} {_ARTICLE}? {_NOUNS})*",
        f'({_NOUNS} {_LINK})? {_NOUNS} "and" {_NOUNS}',
        f'(A|F) "and" (A|F) {_NOUNS}',
        # type 2 diabetes, herpesvirus type 1, interleukin 2
        f"N:/{_KINDS}/ X:num {_NOUNS}",
        f"({_NOUNS} N:/type/ | N:/{_PROTEINS}/:!name) X:num:/[0-9][0-9]?/",
    ),
    stop_words=frozenset(closed_words().filter(tag="X")["form"]),
    abbreviations=frozenset(_ABBREVIATIONS.split()),
    titles=frozenset(_TITLES.split()),
    genitives=frozenset(["of"]),
    namesakes=frozenset(["will", "may"]),
    references=frozenset(_REFERENCES.split()),
    labelled=f"{_KINDS}|complex|factor|group|war|{_PROTEINS}",
    code_pages=("windows-1252", "iso-8859-1", "mac-roman"),
)
PROFILES = {ENGLISH.code: ENGLISH}
