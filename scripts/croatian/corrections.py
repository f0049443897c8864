"""What the sources lack or get wrong: irregular words, plural-only nouns, and homographs too rare to keep."""

from collections.abc import Iterator

import grammar
from grammar import Lexeme

# Nominative, genitive, dative and locative, accusative, vocative, instrumental. A slash parts alternatives.
_IRREGULAR = """
čovjek  sm čovjek čovjeka čovjeku čovjeka čovječe čovjekom
čovjek  pm ljudi ljudi ljudima ljude ljudi ljudima
dijete  sn dijete djeteta djetetu dijete dijete djetetom
dijete  sf djeca djece djeci djecu djeco djecom
brat    sm brat brata bratu brata brate bratom
brat    sf braća braće braći braću braćo braćom
otac    sm otac oca ocu oca oče ocem
otac    pm očevi/oci očeva/otaca očevima/ocima očeve očevi očevima/ocima
gospodin sm gospodin gospodina gospodinu gospodina gospodine gospodinom
gospodin sf gospoda gospode gospodi gospodu gospodo gospodom
oko     sn oko oka oku oko oko okom
oko     pf oči očiju očima oči oči očima
uho     sn uho uha uhu uho uho uhom
uho     pf uši ušiju ušima uši uši ušima
kći     sf kći/kćer kćeri kćeri kćer kćeri kćeri/kćerju
kći     pf kćeri kćeri kćerima kćeri kćeri kćerima
mati    sf mati/mater matere materi mater/mati mati materom
doba    sn doba doba dobu doba doba dobom
tlo     sn tlo tla tlu tlo tlo tlom
tlo     pn tla tala tlima tla tla tlima
"""
# Further genitives of the plural.
_GENITIVES = {
    "sat": "sati",
    "mjesec": "mjeseci",
    "gost": "gostiju",
    "prst": "prstiju",
    "ruka": "ruku",
    "noga": "nogu",
    "kost": "kostiju",
    "zub": "zubi",
    "par": "pari",
}
_PLURAL_ONLY = """vrata leđa usta pluća prsa kola jetra novine hlače škare naočale financije ljestve gusle toplice
    orgulje jaslice karmine zaruke ospice Vinkovci Križevci Alpe Karpati Filipini Ploče Plitvice"""
_MASCULINE_IN_A = """kolega vođa papa sluga gazda tata vojvoda vladika starješina poslovođa računovođa strojovođa
    vojskovođa knjigovođa ubojica ubica sudija paša aga hodža komšija zanatlija izdajica"""
# As lemma/class. They are read only where a form has no other reading.
RARE = """imam/N mora/N"""
_REPLACED = "mali malen"


def _irregular() -> Iterator[Lexeme]:
    for line in _IRREGULAR.strip().splitlines():
        lemma, marks, *forms = line.split()
        slots = (" ".join(f"N{case}{marks}" for case in cases) for cases in ("n", "g", "dl", "a", "v", "i"))
        yield Lexeme(lemma, grammar.table_of(zip((form.split("/") for form in forms), slots, strict=True)))


def _additions() -> Iterator[Lexeme]:
    yield from _irregular()
    for lemma in _PLURAL_ONLY.split():
        yield Lexeme(lemma, grammar.plural_only(lemma.lower()), "name" if lemma.istitle() else None)
    for lemma, stem, comparative in (("malen", "mal", "manj"), ("malen", "malen", None)):
        yield Lexeme(lemma, grammar.adjective(stem, lemma if stem == lemma else None))
        if comparative:
            yield Lexeme(lemma, grammar.adjective(comparative), degree="c")
            yield Lexeme(lemma, grammar.adjective("naj" + comparative), degree="s")
    yield Lexeme("moći", grammar.verb("moći", ["može"], ["mog"]) | {"mogu": "V*.25"})
    yield Lexeme("nemati", grammar.verb("nemati", ["nema"], []))


def corrected(lexemes: list[Lexeme]) -> list[Lexeme]:
    additions = list(_additions())
    replaced = {lexeme.lemma for lexeme in additions} | set(_REPLACED.split())
    masculine = set(_MASCULINE_IN_A.split())
    kept = [lexeme for lexeme in lexemes if lexeme.lemma not in replaced]
    for lexeme in kept:
        if lexeme.word_class != "N":
            continue
        table = lexeme.table
        if form := _GENITIVES.get(lexeme.lemma):
            table[form] = f"{table.get(form, '')} Ngp{next(iter(table.values()))[3]}*1.1".strip()
        if lexeme.lemma in masculine:
            # In the plural they take adjectives of either gender.
            lexeme.table = {form: slots.replace("sf", "sm").replace("pf", "p-") for form, slots in table.items()}
    return kept + additions
