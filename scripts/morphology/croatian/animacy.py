"""Which masculine nouns name living beings, and so have the genitive's form in the accusative.

A linear model over word vectors learns it from telling suffixes and from the seeds below.
"""

import re
from collections.abc import Callable

import numpy as np
from croatian import grammar
from lexemes import Lexeme
from sklearn.linear_model import LogisticRegression

_ANIMATE = """ministar predsjednik radnik zastupnik korisnik vlasnik svjedok sudac kupac borac lovac pisac glumac
    stranac igrač vozač birač potrošač pjevač proizvođač kralj car knez grof ban biskup svećenik vojnik general kapetan
    direktor profesor doktor autor trener premijer sin muž djed stric ujak unuk susjed gost drug junak momak dječak
    mladić starac seljak đak student kandidat pacijent klijent agent član bog vrag anđeo pas konj vuk medvjed lav miš
    zec bik vol ovan orao golub pijetao majmun pauk crv ribar kuhar novinar zidar slikar stručnjak liječnik učenik
    putnik dužnik vjerovnik obveznik poslodavac tuženik okrivljenik bilježnik odvjetnik vještak ovršenik šef lider
    partner investitor turist policajac lopov rob heroj gazda pastir župan župnik fratar majstor inženjer arhitekt"""
_INANIMATE = """zakon rad grad sud stol zid put dan mjesec sat tjedan broj dio posao ugovor sustav program projekt plan
    problem proces razvoj slučaj odnos oblik način uvjet rok iznos porez prihod trošak novac lanac lonac konac vijenac
    pravilnik zapisnik rječnik udžbenik spomenik dnevnik cjenik upisnik očevidnik spremnik članak stavak odbor sabor
    savez pokret rat mir život svijet prostor motor faktor sektor monitor reaktor centar metar vjetar registar papir
    prekidač pokrivač ogrtač brod vlak most park krov prozor nož ključ kamen hrast bor cvijet list kruh sir čaj
    jezik glas zvuk film roman tekst dokument rezultat mandat kredit fond kapital klub tim narod zahtjev postupak
    propis prijedlog razlog nalog prilog zalog ured organ aparat uređaj stroj kompjuter server kalendar inventar
    radio studio restoran auto"""
_ANIMATE_SUFFIX = re.compile(".{3}(telj|ist|anin|olog|ičar|ović|kaš)$")
_INANIMATE_SUFFIX = re.compile(".{3}(izam|ment|itet|tak|ijum|gram|metar)$")
# Between these odds a noun keeps both accusatives.
UNSURE = (0.12, 0.93)


def settle_animacy(lexemes: list[Lexeme], vectors: Callable[[list[str]], np.ndarray]) -> None:
    nouns = [noun for noun in lexemes if not noun.proper and "Nasm*.7" in noun.table.get(noun.lemma, "")]
    seeds = dict.fromkeys(_ANIMATE.split(), True) | dict.fromkeys(_INANIMATE.split(), False)
    known = {noun.lemma: True for noun in nouns if _ANIMATE_SUFFIX.search(noun.lemma)}
    known |= {noun.lemma: False for noun in nouns if _INANIMATE_SUFFIX.search(noun.lemma)} | seeds

    def features(words: list[str]) -> np.ndarray:
        rows = vectors(words)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    emphasis = [10 if word in seeds else 1 for word in known]
    model = LogisticRegression(C=5, max_iter=500).fit(features(list(known)), list(known.values()), emphasis)
    for noun, odds in zip(nouns, model.predict_proba(features([noun.lemma for noun in nouns]))[:, 1], strict=True):
        if noun.lemma in known or not UNSURE[0] < odds < UNSURE[1]:
            noun.table = grammar.with_animacy(noun.table, animate=known.get(noun.lemma, odds > 0.5))
