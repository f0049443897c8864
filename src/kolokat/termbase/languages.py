"""Recognise languages by the codes and names that glossaries give them."""

import re
from contextlib import suppress
from functools import cache, lru_cache

from kolokat.errors import UsageError
from kolokat.language import registry
from kolokat.tables.concepts import LANGUAGE_TAG, UNDETERMINED

# Languages are known by their names in these, in the project's, and common ones in their own.
_NAMED_IN = ("en", "hr", "de", "fr")
_ALSO_COMMON = ("ar", "he", "ja", "ko", "th", "vi", "zh")


@lru_cache(maxsize=1024)
def code_of(tag: str) -> str:
    """Return the code that a language has as a project's: `en` for `en-GB`, and `nb` for `no`."""
    with suppress(UsageError):
        return registry.profile(tag).code
    return tag.partition("-")[0].lower()


def is_own(tag: str | None, lang: str) -> bool:
    """Tell whether a term is in `lang`, the project's language. In a project without one, every term is."""
    return tag is None or lang == "none" or code_of(tag) == lang


def common_languages() -> list[str]:
    return sorted({*registry.languages(), *_ALSO_COMMON})


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def tag_of(text: str, lang: str = "en") -> str:
    """Return the language tag for a user's code or name: `de-AT` for `de_at` and for `German (Austria)`."""
    if tag := recognise(words_of(text), lang):
        return tag
    if not re.fullmatch(r"[a-zA-Z]{2,3}(-.*)?", tag := text.strip().replace("_", "-")) or not re.fullmatch(
        LANGUAGE_TAG, tag
    ):
        raise UsageError("glossaries.no-language", lang=text[:60])
    return tag


def recognise(words: list[str], lang: str) -> str | None:
    """Return the tag that folded words spell: a language, and then any script, region or repetition of it."""
    languages, subtags = _names(lang)
    for stop in range(len(words), 0, -1):
        if code := languages.get(" ".join(words[:stop])):
            rest = words[stop:]
            if rest and languages.get(rest[0]) == code and (len(words[0]) > 3 or rest[0] not in subtags):
                rest = rest[1:]
            found = [subtags.get(" ".join(rest))] if " ".join(rest) in subtags else list(map(subtags.get, rest))
            if all(found):
                return "-".join([code, *filter(None, found)])
    return None


@cache
def _names(lang: str) -> tuple[dict[str, str], dict[str, str]]:
    """Map the folded codes and names of languages, and those of regions and scripts, to their subtags (CLDR)."""
    from babel import localedata
    from babel.core import get_global

    def names(locale: str, kind: str) -> dict[str, str]:
        return localedata.load(locale, merge_inherited=False).get(kind, {}) if localedata.exists(locale) else {}

    def by_name(kind: str, locales: list[str]) -> dict[str, str]:
        return {" ".join(words_of(name)): code for locale in locales for code, name in names(locale, kind).items()}

    locales = [lang, *reversed(_NAMED_IN)]
    # Three letters are a word more often than a code, and so are the names of rare languages.
    codes = {code for code in names("en", "languages") if len(code) == 2} | {"fil", "yue", UNDETERMINED}
    languages = {" ".join(words_of(names(c, "languages").get(c, c))): c for c in common_languages()}
    languages |= {name: code.replace("_", "-") for name, code in by_name("languages", locales).items()}
    languages |= {name.casefold(): code for code, name in registry.languages().items()}
    languages |= {old: new for old, new in get_global("language_aliases").items() if len(old) == 3}
    languages = {name: tag for name, tag in languages.items() if tag.partition("-")[0] in codes}
    subtags = by_name("territories", locales) | {code.lower(): code for code in names("en", "territories")}
    subtags |= {
        "uk": "GB",
        "usa": "US",
        "latin": "Latn",
        "cyrillic": "Cyrl",
        "simplified": "Hans",
        "traditional": "Hant",
    }
    return languages | {code: code for code in codes}, subtags | {
        c.lower(): c for c in ("Latn", "Cyrl", "Hans", "Hant")
    }
