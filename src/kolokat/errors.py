"""The two ways in which a request can be wrong. Each message is one line with the cause and the remedy."""

from collections.abc import Collection
from difflib import get_close_matches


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
