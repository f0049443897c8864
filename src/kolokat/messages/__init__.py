"""Word the errors, warnings and notes that users see, from a code and its values.

The code `runtime.not-a-folder` names the table `[not-a-folder]` of `runtime.toml` in this folder, which holds a
template for each of LANGUAGES. Templates are those of `str.format`, with three additions:

- `{count:row|rows}` gives the number and the right form of its noun. Croatian has three: `redak|retka|redaka`.
- A list is joined with commas. `{names:or}` and `{names:and}` put that word before its last item.
- A value that is a `Message` is worded in the same language.
"""

import logging
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

LANGUAGES = ("en", "hr")
_CODE = re.compile(r"([a-z_]+)\.([a-z0-9-]+)")
_CONJUNCTIONS = {"en": {"and": " and ", "or": " or "}, "hr": {"and": " i ", "or": " ili "}}
_SWAPPED_MARKS = str.maketrans(",.", ".,")

log = logging.getLogger("kolokat")
_warnings: ContextVar["list[Message] | None"] = ContextVar("warnings", default=None)


class Message:
    """A code and its values. Text that is no code, as from a user's own reader, stands for itself."""

    def __init__(self, code: str, /, **values: Any) -> None:
        self.code, self.values = code, values

    def text(self, language: str = "en") -> str:
        return Wording(language).word(self)

    __str__ = text

    def __repr__(self) -> str:
        return f"Message({self.code!r}, **{self.values!r})"


def warn(code: str, /, **values: Any) -> None:
    """Log a warning. The record's `msg` is the `Message`."""
    log.warning(Message(code, **values))


def inform(code: str, /, **values: Any) -> None:
    log.info(Message(code, **values))


def _divert(record: logging.LogRecord) -> bool:
    if (warnings := _warnings.get()) is not None and record.levelno >= logging.WARNING:
        warnings.append(record.msg if isinstance(record.msg, Message) else Message(record.getMessage()))
    return warnings is None


@contextmanager
def noting() -> Iterator[list[Message]]:
    """Collect the library's warnings in a list. They reach neither the terminal nor an enclosing block."""
    log.addFilter(_divert)
    warnings: list[Message] = []
    token = _warnings.set(warnings)
    try:
        yield warnings
    finally:
        _warnings.reset(token)


@cache
def _catalogue(area: str) -> dict[str, dict[str, str]]:
    path = Path(__file__).with_name(f"{area}.toml")
    return tomllib.loads(path.read_text("utf-8")) if path.is_file() else {}


class Wording(Formatter):
    """Words messages in one language. A front end adapts them by overriding `template` and `value`."""

    def __init__(self, language: str) -> None:
        self.language = language

    def word(self, message: Message) -> str:
        found = _CODE.fullmatch(message.code)
        if not (found and found[2] in _catalogue(found[1])):
            return self.value("", message.code)
        values = {name: self.value(name, value) for name, value in message.values.items()}
        return self.vformat(self.template(message), (), values)

    def template(self, message: Message) -> str:
        area, name = message.code.split(".")
        return _catalogue(area)[name][self.language]

    def value(self, name: str, value: Any) -> Any:
        return value

    def format_field(self, value: Any, spec: str) -> str:
        if isinstance(value, Message):
            return self.word(value)
        if isinstance(value, list | tuple):
            items = [self.format_field(item, "") for item in value]
            return _CONJUNCTIONS[self.language].get(spec, ", ").join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
        if "|" in spec:
            return f"{self.format_field(value, ',')} {spec.split('|')[self._plural_form(value)]}"
        text = format(value, spec)
        return text.translate(_SWAPPED_MARKS) if self.language == "hr" and spec.endswith((",", "f", "%")) else text

    def _plural_form(self, count: int) -> int:
        if self.language == "en":
            return int(count != 1)
        return 2 if 11 <= count % 100 <= 14 else {1: 0, 2: 1, 3: 1, 4: 1}.get(count % 10, 2)
