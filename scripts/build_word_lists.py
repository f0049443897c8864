"""Build the stop words of the languages that have no closed-class file, and the common words that tell languages apart.

usage: python scripts/build_word_lists.py

Needs spaCy, stopwordsiso and wordfreq. Public stop lists hold content words, which would destroy terms. So a word
is kept only if it is also among the language's most frequent, and the nouns and adjectives left then are named below.
"""

import math
import textwrap
from importlib import import_module
from importlib.util import find_spec

import polars as pl
import stopwordsiso
import wordfreq

from kolokat.language.descriptions import DATA, closed_lists, description
from kolokat.language.reading_tables import closed_class
from kolokat.language.registry import languages

STOP_RANKS = 220
COMMON_WORDS = 3000
# A few words should be enough for these. Slovene is here so as not to be taken for Croatian.
BEST_KNOWN = {"en", "hr", "sl"}
WORDFREQ_CODES = {"tl": "fil", "hr": "sh"}
CONTENT_WORDS = {
    "ar": "اليوم يوم ابن علي",
    "bg": "време години година ден живот дни часа добро добър нова",
    "ca": "estat poder primer bé",
    "cs": "den první nové",
    "da": "god lille ny lige",
    "el": "μέσα πρώτη πρώτο τελευταία καλά",
    "eo": "bonan doktor' doktoro dua deka feliĉan fraŭlino kvara kvina naŭa oka sepa sesa sinjor' sinjorino sinjoro "
    "tria unua",
    "fa": "خوب راه اول فکر نظر حال بار باز بزرگ داده بخش جدید دور دوم بالا مهم بهترین افراد",
    "fi": "hyvä hyvää vuoden vuotta aika aikaa ajan aikaan uusi uuden asia suurin ilman",
    "he": "מקום דרך",
    "hi": "घर",
    "hu": "jó nagy új teljes utolsó egész",
    "id": "baik tahun hari hal baru besar waktu tempat cara bagian pertama masa lama kata luar masalah bulan kecil "
    "tinggi biasa ibu rasa depan",
    "is": "dag gott fólk",
    "lb": "deel",
    "mk": "време дел страна место начин различни",
    "ms": "baik hari rasa tempat baru tahun kata masa besar lama ibu pertama luar kecil masalah",
    "nb": "år folk dag første god godt gang tid nye store del siste stor beste ny tidligere viktig ønsker",
    "pl": "roku sposób",
    "ro": "mare timp zi prima primul nou fel nevoie bună dată drept",
    "sq": "gje lloj madhe mire keq vend perbashket drejt",
    "sv": "bra rätt första bättre del dag stor mindre",
    "sw": "juma muda mdogo mkubwa kubwa sauti watu wakati",
    "tl": "panahon sarili",
    "tr": "iyi ilk doğru iş tam neden",
    "uk": "року час років день рік році роки дня перший часу",
}


def listed_stop_words(code: str) -> set[str]:
    if find_spec(f"spacy.lang.{code}") and find_spec(f"spacy.lang.{code}.stop_words"):
        return set(import_module(f"spacy.lang.{code}.stop_words").STOP_WORDS)
    return stopwordsiso.stopwords(code)


def frequent_words(code: str, count: int) -> list[str]:
    code = WORDFREQ_CODES.get(code, code)
    return wordfreq.top_n_list(code, count) if code in wordfreq.available_languages() else []


def build_stop_words() -> None:
    for code in languages():
        if "lexicon" not in description(code) and not (DATA / code / "closed.toml").exists():
            words = listed_stop_words(code) - set(CONTENT_WORDS.get(code, "").split())
            frequent = frequent_words(code, STOP_RANKS)
            # wordfreq spells a final sigma as σ.
            kept = sorted(word for word in words if not frequent or word.replace("ς", "σ") in frequent)
            if text := textwrap.fill(" ".join(kept), 117, break_on_hyphens=False):
                (DATA / code / "stop_words.txt").write_text(text + "\n", encoding="utf-8")


def stop_words(code: str) -> set[str]:
    """Unfolded but for the final sigma, as detection sees words."""
    return set(closed_class(closed_lists(code))["form"].str.replace_all("ς", "σ"))


def cyrillic(word: str) -> str:
    word = word.replace("lj", "љ").replace("nj", "њ").replace("dž", "џ")
    return word.translate(str.maketrans("abcčćdđefghijklmnoprsštuvzž", "абцчћдђефгхијклмнопрсштувзж"))


def build_common_words() -> None:
    """`zipf` is the logarithm of a word's count in 10⁹ words; null for a stop word whose frequency is not known."""
    rows = []
    for code in languages().keys() - {"sr", "bs"}:
        frequencies = {}
        if words := frequent_words(code, COMMON_WORDS * (5 if code in BEST_KNOWN else 1)):
            known = wordfreq.get_frequency_dict(WORDFREQ_CODES.get(code, code))
            frequencies = {word: round(9 + math.log10(known[word]), 1) for word in words if word.isprintable()}
        rows += [(word, code, frequencies.get(word)) for word in frequencies or stop_words(code)]
    rows += [(cyrillic(word), "sr", zipf) for word, code, zipf in rows if code == "hr" and zipf > 4.4]
    table = pl.DataFrame(rows, schema={"word": pl.String, "code": pl.String, "zipf": pl.Float32}, orient="row")
    table = table.filter(pl.col("word").str.contains(r"^[\p{L}\p{M}]+$")).sort("word", "code")
    table.write_parquet(DATA / "common_words.parquet", compression_level=19, statistics=False)


if __name__ == "__main__":
    build_stop_words()
    build_common_words()
