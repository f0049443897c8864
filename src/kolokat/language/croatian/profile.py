"""Croatian, Serbian and Bosnian, which share one lexicon."""

import json
from functools import cache, partial

from kolokat.language.croatian.lexicon import CroatianLexicon
from kolokat.language.croatian.noun_phrase import NOUN_PHRASE
from kolokat.language.croatian.paradigms import DATA
from kolokat.language.croatian.spelling import fold
from kolokat.language.folding import lower
from kolokat.language.profile import Profile

_WORDS = json.loads((DATA / "words.json").read_text(encoding="utf-8"))
_REFERENCES = """članak članka članku člankom član člana članu članom stavak stavka točka točke tačka slika slike slici
sliku tablica tablice tablici tabela grafikon prilog priloga prilogu dodatak poglavlje poglavlja poglavlju glava dio deo
odjeljak odsjek pododjeljak strana stranica broj obrazac korak primjer napomena direktiva direktive uredba uredbe
novine novinama nn"""
# An adjective that classifies has no indefinite form (župni, but blijed), and is no participle.
# The listed ones only say which or when.
_DESCRIBING = """.*[^i] .*ti .*[ue]ći isti ostali prošli idući pr(ij)?ašnji prethodni zadnji posl(j)?ednji
(do|ta|sa|dosa)dašnji (sutra|jučera|dana)šnji pokojni c(ij)?eli nekadašnji
noćni jutarnji večernji l(ij)?evi desni"""
_PORTIONS = """čaša čašica šalica šolja šoljica kupica boca flaša vrč zd(j)?ela zd(j)?elica tanjur žlica kašika lula
litra kap kaplja kapljica komad komadić kriška gutljaj šaka hrpa gomila gromada oblak stotina desetak"""
_LATIN_PAGES = ("cp1250", "iso8859-2")


def _profile(code: str, name: str, *, cyrillic: bool) -> Profile:
    return Profile(
        code=code,
        name=name,
        lexicon=cache(partial(CroatianLexicon, serbian=code == "sr")),
        noun_phrase=NOUN_PHRASE,
        stop_words=frozenset(_WORDS["stop_words"][code].split()),
        abbreviations=frozenset(_WORDS["abbreviations"].split()),
        titles=frozenset(_WORDS["titles"].split()),
        namesakes=frozenset(["ali", "sad"]),
        references=frozenset(_REFERENCES.split()),
        describing="|".join(_DESCRIBING.split()),
        portions="|".join(_PORTIONS.split()),
        dotted_ordinals=True,
        fold=fold if cyrillic else lower,
        code_pages=(*_LATIN_PAGES, "cp1251", "iso8859-5") if cyrillic else _LATIN_PAGES,
    )


PROFILES = {
    "hr": _profile("hr", "Croatian", cyrillic=False),
    "sr": _profile("sr", "Serbian", cyrillic=True),
    "bs": _profile("bs", "Bosnian", cyrillic=True),
}
