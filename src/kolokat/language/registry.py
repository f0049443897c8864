"""Which languages there are, and how a user's name for one finds its profile."""

import re
from difflib import get_close_matches
from functools import cache
from importlib import import_module

from kolokat.errors import UsageError
from kolokat.language.general.profiles import NO_LANGUAGE, descriptions, general_profile
from kolokat.language.profile import Profile

# Languages with a lexicon of their own: the name, and the package whose `profile.PROFILES` holds the code.
_OWN = {
    "en": ("English", "english"),
    "hr": ("Croatian", "croatian"),
    "sr": ("Serbian", "croatian"),
    "bs": ("Bosnian", "croatian"),
}
_OTHER_NAMES = {
    "bs": "bos bosanski",
    "de": "deu ger deutsch",
    "en": "eng",
    "es": "spa español",
    "fr": "fra fre français",
    "hr": "hrv hrvatski hbs sh serbo-croatian",
    "it": "ita italiano",
    "nb": "no nob norwegian",
    "nl": "nld dut nederlands flemish",
    "pt": "por português",
    "sl": "slv slovenian slovenščina",
    "sr": "srp srpski српски",
    "tl": "fil filipino",
}


def languages() -> dict[str, str]:
    """The English name of each language, by its code."""
    names = {code: name for code, (name, _) in _OWN.items()}
    names |= {code: description["name"] for code, description in descriptions().items()}
    return dict(sorted(names.items()))


def profile(code: str) -> Profile:
    """The profile for a code (`en`, `en-GB`) or a name (`English`), in any letter case; `none` is no language."""
    typed = str(code).strip().lower()
    codes = _codes()
    found = codes.get(typed) or codes.get(re.split("[-_]", typed)[0])
    if found is None:
        near = [codes[name] for name in get_close_matches(typed, codes, n=1)]
        hint = f"did you mean {near[0]!r} ({languages().get(near[0], 'no language')})? " if near else ""
        raise UsageError(f"language: {code!r} is not known; {hint}choose from {', '.join(languages())}, or none")
    return _load(found)


@cache
def _codes() -> dict[str, str]:
    codes = {NO_LANGUAGE.code: NO_LANGUAGE.code}
    for code, name in languages().items():
        codes |= dict.fromkeys([code, name.lower(), *_OTHER_NAMES.get(code, "").split()], code)
    return codes


@cache
def _load(code: str) -> Profile:
    if code in _OWN:
        return import_module(f"kolokat.language.{_OWN[code][1]}.profile").PROFILES[code]
    return NO_LANGUAGE if code == NO_LANGUAGE.code else general_profile(code)
