"""The noun phrases of Croatian, Serbian and Bosnian, as patterns. Ekavian spellings stand beside the others."""


def _any(words: str) -> str:
    return "|".join(words.split())


# Most dotted numbers are dates, list labels and references to articles.
_NUMBERED = r"/[0-9].*\.|[ivx]+\.?/"
_COUNTED = _any("stoljeće vijek vek brigada bojna pukovnija korpus armija kolo razred liga gimnazija kongres sabor")
# Lemmas that say when, and so belong to the sentence: u utorak u Sofiji.
_DATES = _any("""siječanj veljača ožujak travanj svibanj lipanj srpanj kolovoz rujan listopad studeni prosinac
    januar februar mart april maj juni? juli? a[uv]gust septembar oktobar novembar decembar
    ponedj?eljak utorak sr(ij)?eda četvrtak petak""")
# Lemmas that count, and take only a genitive: dan stupanja, but not (osam) dana od dana.
_UNITS = _any("dan tjedan mj?esec godina sat minuta put kuna euro evro dolar dinar forinta?")
# Forms that are no part of a term: they need a number (iz stavka 1.), or are mostly another word.
_NEVER = _any(r"""stavk[au] stavkom stavaka podstav(ka|aka) člank[au] člankom člancima točaka
    mili(ju|o)na? milijard[aeiu] tisuć[aeu] hiljad[aeu] njega obzirom [^.]+\. sl nn""")
# Forms that open a compound preposition or are mostly a verb, and so head nothing: u skladu s odredbama, oko vrata.
_BOUND = _any("""skladu temelju temeljem osnovi osnovu vezi svezi odnosu obzira okviru sklopu smislu svrhu cilju
    ciljem pogledu slučaju strane razliku usporedbi putem puta krajem početkom sredinom tijeku toku roku snagu godine
    oko kraj niz stupa upita odnosi izdaje teža""")
# After a bare preposition these wait for their own complement: kazna u iznosu, odgovornost u slučaju.
_WAITING = _any("""skladu temelju osnovi vezi svezi odnosu okviru sklopu smislu svrhu cilju pogledu slučaju strane roku
    iznosu visini trajanju obliku svojstvu tijeku toku dijelu točk[ei]""")
_PREPOSITIONS = _any("o za na u sa? od iz protiv bez po prema nad pod među pri uz kod")
# Nouns that a name follows in their own case.
_PLACES = _any("republika kraljevina grad općina opština rijeka reka otok selo planina jezero")
_TITLES = _any(r"""(pot|do)?predsj?edni(k|ca) premijer(ka)? ministar ministrica kancelar(ka)? tajni(k|ca) gradonačelnik
    general pukovnik kapetan kralj kraljica car carica knez kneginja princ princeza grof grofica barun barunica ban
    papa kardinal (nad)?biskup pop fra don otac majka brat sestra kum kuma teta stric gospodin gospođa gospođica
    gospoja gospar doktor profesor majstor""")
# Nouns that a name follows unchanged: u hotelu Esplanade.
_LABELS = _any("""tvrtka kompanija banka hotel agencija list dnevnik tjednik časopis radio televizija klub stranka park
    nagrada udruga udruženje zaklada škola knjižnica galerija bolnica dvorac stadion općina naklada luka zajednica
    komora zavod postaja društvo teatar kazalište dvorana fondacija magazin kbc h?nk [kr]k kud dvd oš tv""")
# Nouns in apposition to each other: država članica.
_BODIES = _any("država zemlja stranka banka žena")
_ROLES = _any("""članica kandidatkinja potpisnica ugovornica pristupnica osnivačica primateljica moliteljica
    izdavateljica poduzetnica""")
# They end a title before a person's name, with which they make no phrase: predsjednik Srbije Boris Tadić.
_LANDS = _any(""".{3,}([^dr]|[^ad]r)ija srbija rusija sirija indija .*[sčš]ka kosov[oa] hercegovina gora bosna
    e[uv]ropa zagreb beograd""")
_LIKE_LANDS = _any("antonija ksenija natalija silvija lucija julija viktorija valerija patricija")
# Nouns that take an instrumental or a dative: upravljanje otpadom, pristup informacijama.
_WITH_INSTRUMENTAL = _any("""upravljanje gospodarenje trgovanje trgovina raspolaganje rukovanje rukovođenje bavljenje
    opskrba snabd(ij)?evanje ovladavanje manipulacija liječenje lečenje zaraza štrajk""")
_WITH_DATIVE = _any("pristup pristupanje pomoć potpora podrška prijetnja pretnja doprinos")
# Adverbs that narrow an adjective: genetski modificirani organizam.
_RESPECTS = _any(".*[sčš]ki .*(al|ar|iv|tven|ič)no visoko nisko javno")
_PARTICLES = _any("de del della di dal van von der den bin al el of the and for")

_A = rf"A:!{_NUMBERED}:!/jako/"
_MORE = f"(~X:/i|ili/? ~{_A})*"
_N = f"N:!/{_NEVER}/"
_MODIFIERS = f"((R:/{_RESPECTS}/ | A:{_NUMBERED})? ~{_A} {_MORE})"
_BARE = f"{_N}:!/{_BOUND}/:!<{_DATES}>:!rare"
_GENITIVE = f"(Ag:!{_NUMBERED} {_MORE} ~{_N} | Ng:!/{_NEVER}/)"
_GOVERNED = f"X:prep:/{_PREPOSITIONS}/ (~{_A} {_MORE} ~{_N} | ~{_N}:!/{_WAITING}/:!<{_DATES}>)"
_JOINED = f'="i" (={_A} ~{_N} | ={_N})'
_APPOSED = f"(~N:<{_PLACES}>:singular =N:name:!acronym | ~N:<{_BODIES}> ~N:<{_ROLES}>)"
_TAIL = f"({_GENITIVE} | {_JOINED} | {_GOVERNED} | X:prep:/{_PREPOSITIONS}/ {_APPOSED})"
_INITIAL = r"/.\./"
_NAME = f"N:name:!acronym:!<{_LANDS}>:!{_INITIAL}"
_FOREIGN = f"(Nn:name:!acronym:!<{_LANDS}> | F:capital:!acronym)"
# A woman's surname mostly keeps its nominative, and a man's name may decline as a woman's does: Đuke Begovića.
_SURNAME = f"""(~N:capital:!acronym:singular:!{_INITIAL} | Nn:capital:!acronym:!{_INITIAL}
    | =N:capital:singular:<.*(ić|[ae][ck]|ina|ica)> | ~A:capital:singular:<.*[sčšc]ki|velik>
    | =N:name:singular:<.*a>:!<{_LANDS}>:!acronym | A:capital:singular:<.*[oe]v(ski)?>)"""

NOUN_PHRASE = (
    "N",
    f"({_MODIFIERS} ~{_N}:!<{_UNITS}> | {_BARE}:!<{_UNITS}>:!name | {_A}? {_APPOSED}) {_TAIL}*",
    f"({_MODIFIERS} ~{_N} | {_BARE}:!name | N:acronym:!rare) ({_GENITIVE} {_TAIL}*)?",
    # A name before another one's genitive is a first name in that case: Iva Marića.
    f"N:name:!<.*[sčš]ka>:!<{_DATES}>:!rare (Ag:!{_NUMBERED} {_MORE} ~{_N} | Ng:!capital:!/{_NEVER}/) {_TAIL}*",
    f"({_MODIFIERS} ~{_N} | {_BARE} | N:name) {_JOINED} {_TAIL}*",
    f"{_A}? (~N:<{_WITH_INSTRUMENTAL}> (Ai ~A* ~N | Ni) | ~N:<{_WITH_DATIVE}> (Ad ~A* ~N | Nd))",
    f"A:{_NUMBERED} ~N:<{_COUNTED}>",
    f'{_BARE} "na" .:/crno|sivo|veliko|malo|sl(ij)?epo|živo/',
    f"{_BARE} ~A:<božji> | N:<republika> ~A:<srpski>",
    # IT sektor, vitamin C
    f"N:acronym:!/.*-.*/ {_N}:!name",
    "N:<vitamin|hepatitis|tip|serija|skupina|kategorija|klasa> F:/./",
    # People, and foreign names, of which only the last word inflects.
    f"({_A}? ~N:<{_TITLES}>:singular ~{_NAME} | {_NAME} | N:<{_LIKE_LANDS}>) {_SURNAME}*",
    f"{_FOREIGN}+ (N:capital:!acronym:!{_INITIAL} | F:capital:!/{_PARTICLES}/:!{_INITIAL})",
    f"Nn:capital:!acronym:!<{_LANDS}> (Nn:capital:!{_INITIAL}+ | {_NAME})",
    f"({_NAME} | F:capital:!acronym)+ .:/{_PARTICLES}/+ (N:capital | F:capital)+",
    f"({_A}? ~N:<{_LABELS}> | N:<{_TITLES}> | {_FOREIGN} N:capital:<{_LABELS}>)"
    f" Nn:capital:!/the/:!acronym:!{_INITIAL}+",
    rf"{_NAME}+ A:/[ivx]+\./",
)
