import pytest
from hypothesis import given
from hypothesis import strategies as st

from kolokat.language.detection import detect
from kolokat.language.registry import languages

TEXTS = {
    "en": "Solar panels are cheap now. Many houses have them on the roof.",
    "hr": "Vlada je jučer donijela novi zakon. Ugovor o radu sklapa se na neodređeno vrijeme.",
    "sr": "Predsednik je posle sednice rekao da je vreme za promene. Deca su uvek na prvom mestu.",
    "bs": "Hiljade ljudi došlo je prije sedmicu dana. Tačno je da su uslovi uvijek bili teški.",
    "sl": "Vlada je včeraj sprejela nov zakon. Pogodba o zaposlitvi se lahko sklene tudi za določen čas.",
    "de": "Die Regierung hat ein neues Gesetz beschlossen. Es gilt ab dem nächsten Jahr.",
    "fr": "Le gouvernement a adopté une nouvelle loi. Elle entre en vigueur dans un an.",
    "nl": "De regering heeft een nieuwe wet aangenomen. Die geldt vanaf volgend jaar.",
    "es": "El gobierno aprobó una nueva ley. Los trabajadores tienen ahora más derechos y mejores salarios.",
    "pt": "O governo aprovou uma nova lei. Os trabalhadores têm agora mais direitos e não pagam impostos.",
    "gl": "O goberno aprobou unha nova lei coa oposición. Non é moi boa, pero tamén xa foi votada polo pobo.",
    "it": "Il governo ha approvato una nuova legge. I lavoratori hanno ora più diritti.",
    "cs": "Vláda včera schválila nový zákon. Lidé, kteří pracují, budou mít více peněz.",
    "pl": "Rząd przyjął wczoraj nową ustawę. Pracownicy będą mieli więcej praw.",
    "ru": "Правительство вчера приняло новый закон. Он начнёт действовать в следующем году.",
    "el": "Η κυβέρνηση ψήφισε έναν νέο νόμο. Θα ισχύει από τις αρχές της επόμενης χρονιάς.",
    "ka": "მთავრობამ ახალი კანონი მიიღო. ის ძალაში მომავალ წელს შევა.",
    "et": "Valitsus võttis vastu uue seaduse, mis on nüüd jõus. See ei ole aga kõik, kui seda vaadata.",
}


@pytest.mark.parametrize("code", TEXTS)
def test_two_sentences(code):
    assert detect(TEXTS[code]) == code
    assert detect(f"{TEXTS[code]} " * 2000) == code


def test_serbian_in_cyrillic():
    assert detect("Влада је јуче донела нови закон. Он ће важити од следеће године.") == "sr"


def test_croatian_where_nothing_speaks_against_it():
    assert detect("Vlada je danas na sjednici rekla da će novi zakon biti dobar za sve građane.") == "hr"


@pytest.mark.parametrize("code", ["hr", "sl", "sr", "cs"])
def test_a_wrong_code_page(code):
    assert detect(TEXTS[code].encode("cp1250").decode("latin-1")) == code


@pytest.mark.parametrize(
    "text",
    [
        "",
        "?! 123",
        "word",
        "qwfp zxcv arst neio luyj",
        "東京は日本の首都です。人口が多いです。",
        "Chính phủ đã thông qua một đạo luật mới. Người lao động sẽ có nhiều quyền hơn trong năm tới.",
        f"{TEXTS['en']} " * 20 + f"{TEXTS['de']} " * 20,
    ],
)
def test_unsure(text):
    assert detect(text) is None


@given(st.text())
def test_any_text_gives_a_known_code_or_none(text):
    assert detect(text) in {None, *languages()}
