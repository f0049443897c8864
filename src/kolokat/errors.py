"""The two ways in which a request can be wrong. Each message is one line with the cause and the remedy."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral, Real

_LARGEST = 2**63 - 1


class KolokatError(Exception):
    """Something that the user can put right."""

    status = 1


class InputError(KolokatError):
    """A file or other data cannot be used."""


class UsageError(KolokatError, ValueError):
    """An argument has a value that is not allowed."""

    status = 2


def check_choice(argument: str, value: str, allowed: Collection[str]) -> None:
    """Refuse a value outside `allowed`, naming the nearest one."""
    if value not in allowed:
        near = get_close_matches(str(value).lower(), allowed, n=1)
        hint = f"did you mean {near[0]!r}? " if near else ""
        raise UsageError(f"{argument}: {value!r} is not known; {hint}choose from {', '.join(allowed)}")


def check_range(argument: str, value: float, least: float, most: float = _LARGEST, *, whole: bool = True) -> None:
    kind: type = Integral if whole else Real
    if not isinstance(value, kind) or not least <= value <= most:
        wanted = "a whole number" if whole else "a number"
        span = f"from {least:,} to {most:,}" if most < _LARGEST else f"of {least:,} or more"
        raise UsageError(f"{argument.replace('_', '-')}: got {value!r}; give {wanted} {span}")


def several(count: int, noun: str) -> str:
    """For messages: "1 row", "1,200 rows"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
