"""Profiles made from the descriptions in languages.toml."""

import tomllib
from functools import cache, partial
from pathlib import Path
from typing import Any

import polars as pl

from kolokat.language.folding import lower
from kolokat.language.general.lexicon import GeneralLexicon, NoLexicon
from kolokat.language.general.tables import closed_class
from kolokat.language.profile import Profile

_HERE = Path(__file__).parent

NO_LANGUAGE = Profile(code="none", name="no language", lexicon=NoLexicon, noun_phrase=("(N|A|F)+ (X+ (N|A|F)+)*",))


def _fold_turkish(text: pl.Expr) -> pl.Expr:
    return lower(text.str.replace_many({"I": "ı", "İ": "i"}))


def _fold_greek(text: pl.Expr) -> pl.Expr:
    """Words in capitals are written without accents."""
    bare = lower(text).str.normalize("NFD").str.replace_all("[\u0300\u0301\u0342]", "")
    return bare.str.normalize("NFC").str.replace_all("ς", "σ", literal=True)


def _fold_german(text: pl.Expr) -> pl.Expr:
    """Capitals and Swiss spelling have ss for ß."""
    return lower(text).str.replace_all("ß", "ss", literal=True)


def _fold_romanian(text: pl.Expr) -> pl.Expr:
    """Legacy code pages have only the letters with a cedilla."""
    return lower(text).str.replace_many({"ş": "ș", "ţ": "ț"})


_FOLDS = {"tr": _fold_turkish, "el": _fold_greek, "grc": _fold_greek, "de": _fold_german, "ro": _fold_romanian}


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads((_HERE / "languages.toml").read_text(encoding="utf-8"))


def descriptions() -> dict[str, Any]:
    """What languages.toml says of each language, by its code."""
    return _file()["languages"]


def closed_lists(code: str) -> dict[str, str]:
    """A language's closed-class words by kind, with the generated stop words under `other`."""
    written = _HERE / "closed" / f"{code}.toml"
    if written.exists():
        return tomllib.loads(written.read_text(encoding="utf-8"))
    generated = tomllib.loads((_HERE / "stop_words.toml").read_text(encoding="utf-8"))
    lists = {kind: descriptions()[code].get(kind, "") for kind in ("prep", "conj", "det", "other")}
    listed = " ".join(lists.values()).split()
    more = [*generated.get(code, "").split(), *descriptions()[code].get("elisions", "").split()]
    lists["other"] += "".join(f" {word}" for word in more if word not in listed)
    return lists


def _noun_phrases(description: dict[str, Any]) -> tuple[str, ...]:
    """`X:prep` also matches stop words of no known kind, as the generated ones are, so the links are spelled out."""
    patterns = _file()["grammars"][description.get("grammar", "general")]
    if links := description.get("prep", description.get("conj", "")).split():
        choice = "|".join(f'"{link}"' for link in links)
        patterns = [pattern.replace("X:prep", f"({choice})") for pattern in patterns]
    return tuple(patterns)


def general_profile(code: str) -> Profile:
    description = descriptions()[code]
    fold = _FOLDS.get(code, lower)
    closed = closed_class(closed_lists(code)).with_columns(form=fold(pl.col("form")))
    closed = closed.unique(["form", "tag", "kind"], keep="first", maintain_order=True)

    def words(field: str) -> frozenset[str]:
        listed = pl.Series("word", description.get(field, "").split(), dtype=pl.String)
        return frozenset(listed.to_frame().select(fold(pl.col("word"))).to_series())

    return Profile(
        code=code,
        name=description["name"],
        lexicon=partial(
            GeneralLexicon,
            code=code,
            closed=closed,
            fold=fold,
            verbs=description.get("verbs"),
            adverbs=description.get("adverbs"),
            capitalises_nouns=description.get("capitalises_nouns", False),
        ),
        noun_phrase=_noun_phrases(description),
        stop_words=frozenset(closed.filter(tag="X")["form"]),
        abbreviations=words("abbreviations"),
        titles=words("titles"),
        elisions=words("elisions"),
        genitives=words("genitives"),
        namesakes=words("namesakes"),
        dotted_ordinals=description.get("dotted_ordinals", False),
        fold=fold,
        code_pages=tuple(description.get("code_pages", "").split()),
    )
