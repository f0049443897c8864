"""The errors that users can put right. Each message is one line with the cause and the remedy."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from kolokat.messages import Message

_LARGEST = 2**63 - 1


class KolokatError(Exception):
    """Something that the user can put right. `message` holds its `code` and `values`."""

    status = 1

    def __init__(self, code: str | Message = "", /, **values: Any) -> None:
        self.message = code if isinstance(code, Message) else Message(str(code), **values)
        super().__init__(self.message.text())


class InputError(KolokatError):
    """A file or other data cannot be used."""


class UsageError(KolokatError, ValueError):
    """An argument has a value that is not allowed."""

    status = 2


def check_choice(argument: str, value: str, allowed: Collection[str]) -> None:
    """Refuse a value outside `allowed`, naming the nearest one."""
    if value not in allowed:
        if near := get_close_matches(str(value).lower(), allowed, n=1):
            raise UsageError(
                "options.misspelt-choice", argument=argument, value=value, nearest=near[0], allowed=[*allowed]
            )
        raise UsageError("options.unknown-choice", argument=argument, value=value, allowed=[*allowed])


def check_range(argument: str, value: float, least: float, most: float = _LARGEST, *, whole: bool = True) -> None:
    if not isinstance(value, Integral if whole else Real) or not least <= value <= most:
        argument, kind = argument.replace("_", "-"), Message("options.whole-number" if whole else "options.number")
        if most < _LARGEST:
            raise UsageError("options.out-of-range", argument=argument, value=value, kind=kind, least=least, most=most)
        raise UsageError("options.too-small", argument=argument, value=value, kind=kind, least=least)
