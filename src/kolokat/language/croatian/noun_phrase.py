"""The noun phrases of Croatian, Serbian and Bosnian, as patterns. Ekavian spellings stand beside the others."""


def _any(words: str) -> str:
    return "|".join(words.split())


# Most dotted numbers are dates, list labels and references to articles.
_NUMBERED = r"/[0-9].*\.|[ivx]+\.?/"
_COUNTED = _any("stoljeće vijek vek brigada bojna pukovnija korpus armija kolo razred liga gimnazija kongres sabor")
_MONTHS = _any("""siječanj veljača ožujak travanj svibanj lipanj srpanj kolovoz rujan listopad studeni prosinac
    januar februar mart april maj juni? juli? a[uv]gust septembar oktobar novembar decembar""")
_DAYS = _any("ponedj?eljak utorak sr(ij)?eda četvrtak petak")
# What follows these belongs to the sentence: u skladu s odredbama, 2010. godine u Zagrebu, u utorak u Sofiji.
_BOUND = _any(r"""skladu temelju temeljem osnovi osnovu vezi svezi odnosu obzirom obzira okviru sklopu smislu svrhu cilju
    ciljem pogledu slučaju strane razliku usporedbi putem puta krajem početkom sredinom tijeku toku roku snagu
    godine godina kuna kn eura evra dolara dinara milijuna? milijard[aeiu] miliona? tisuć[aeu] hiljad[aeu]
    stavk[aeu] stavkom člank[au] člankom točk[aeiu] točkom podstavka .*\.""")
# A number or a name of the statute must follow these: osoba iz stavka 1.
_REFERENCES = _any(r"""stavk[au] stavkom stavaka člank[au] člankom članaka točk[ei] točaka podstavka podstavaka
    milijuna milijard[aei] miliona tisuć[ae] skladu temelju vezi odnosu obzirom okviru sklopu smislu roku .*\.""")
_PREPOSITIONS = _any("o za na u sa? od iz protiv bez po prema nad pod među pri uz kod")
# Nouns that a name follows in their own case.
_PLACES = _any("republika kraljevina grad općina opština rijeka reka otok selo planina jezero")
_TITLES = _any(r"""(pot|do)?predsj?edni(k|ca) premijer(ka)? ministar ministrica kancelar(ka)? tajni(k|ca) gradonačelnik
    general pukovnik kapetan kralj kraljica car carica knez kneginja princ princeza grof grofica barun barunica ban
    papa kardinal (nad)?biskup pop fra don otac majka brat sestra kum kuma teta stric gospodin gospođa gospođica
    gospar doktor profesor majstor dr\. prof\. mr\.""")
# Nouns that a name follows unchanged: u hotelu Esplanade.
_LABELS = _any(
    "tvrtka kompanija hotel agencija list dnevnik tjednik časopis radio televizija klub stranka park nagrada"
)
# They end a title before a person's name, with which they make no phrase: predsjednik Srbije Boris Tadić.
_LANDS = _any(".{3,}[^dr]ija ...+[^a]rija bugarska .*[sčš]ka kosov[oa] hercegovina gora bosna europa zagreb beograd")
# Nouns that take an instrumental or a dative: upravljanje otpadom, pristup informacijama.
_WITH_INSTRUMENTAL = _any("""upravljanje gospodarenje trgovanje trgovina raspolaganje rukovanje rukovođenje bavljenje
    opskrba snabd(ij)?evanje ovladavanje manipulacija liječenje lečenje zaraza""")
_WITH_DATIVE = _any("pristup pristupanje pomoć potpora podrška prijetnja pretnja doprinos")
# Adverbs that narrow an adjective: genetski modificirani organizam.
_RESPECTS = _any(".*[sčš]ki .*(al|ar|iv|tven|ič)no visoko nisko javno")

_A = f"A:!{_NUMBERED}"
_MORE = f"(~X:/i|ili/? ~{_A})*"
_NOUN = f"N:!/{_REFERENCES}/"
_HEAD = f"((R:/{_RESPECTS}/ | A:{_NUMBERED})? ~{_A} {_MORE} ~{_NOUN} | N:!/{_BOUND}/:!<{_MONTHS}|{_DAYS}>)"
_GENITIVE = f"(Ag:!{_NUMBERED} {_MORE} ~{_NOUN} | Ng:!/{_REFERENCES}/)"
_GOVERNED = f"X:prep:/{_PREPOSITIONS}/ (~{_A} {_MORE})? ~{_NOUN}:!<{_MONTHS}|{_DAYS}>"
_JOINED = f'="i" (={_A} ~{_NOUN} | ={_NOUN})'
_PLACE = f"~N:<{_PLACES}>:singular =N:name:!acronym"
_NAME = f"N:name:!acronym:!<{_LANDS}>"
_SURNAME = "(~N:capital:!acronym:singular | Nn:name:!acronym)"

NOUN_PHRASE = (
    f"({_HEAD} | {_A}? {_PLACE}) ({_GENITIVE} | {_GOVERNED} | {_JOINED} | (X:prep {_PLACE}))*",
    f"{_A}? (N:<{_WITH_INSTRUMENTAL}> (Ai ~A* ~N | Ni) | N:<{_WITH_DATIVE}> (Ad ~A* ~N | Nd))",
    f"A:{_NUMBERED} ~N:<{_COUNTED}>",
    'N "na" .:/crno|sivo|veliko|malo|sl(ij)?epo|živo|neodređeno|određeno/',
    # People, and foreign names, of which only the last word inflects.
    f"({_A}? ~N:<{_TITLES}>:singular =N:name:!acronym:!<{_LANDS}> | {_NAME}) {_SURNAME}*",
    f"(Nn:name:!acronym:!<{_LANDS}> | F:capital)+ (.:/de|del|van|von|bin|al|of|the|and/)? (N:name:!acronym | F:capital)",
    f"N:<{_LABELS}> Nn:name+",
    rf"{_NAME}+ A:/[ivx]+\./",
)
