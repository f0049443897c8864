"""Refusing a number that an option cannot take."""

from numbers import Integral, Real

from kolokat.errors import UsageError

_LARGEST = 2**63 - 1


def check_range(name: str, value: float, least: float, most: float = _LARGEST, *, whole: bool = True) -> None:
    kind: type = Integral if whole else Real
    if not isinstance(value, kind) or not least <= value <= most:
        wanted = "a whole number" if whole else "a number"
        span = f"from {least:,} to {most:,}" if most < _LARGEST else f"of {least:,} or more"
        raise UsageError(f"{name.replace('_', '-')}: got {value!r}; give {wanted} {span}")
