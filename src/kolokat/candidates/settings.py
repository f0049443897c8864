"""What decides which rows there are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, Unpack

from kolokat.corpus.matching import MATCHES
from kolokat.errors import UsageError, check_choice
from kolokat.patterns.filters import FILTERS
from kolokat.patterns.parser import compile_patterns

MAX_LENGTH = 8
PREFERENCES = ("terms", "names", "phrases")


class PoolingOptions(TypedDict, total=False):
    """How occurrences gather into rows."""

    match: Literal["lemma", "form", "overlap"]
    filter: Literal["noun-phrase", "no-verbs", "none"]
    # In place of the filter.
    pattern: str | Sequence[str] | None


class RowOptions(PoolingOptions, total=False):
    """Also which of the rows are listed, and which come first."""

    # One length, or the shortest and the longest.
    n: int | tuple[int, int]
    min_freq: int
    min_docs: int
    keep_nested: bool
    # The kind of row that `auto` puts first; by default, terms and names alike.
    prefer: Literal["terms", "names", "phrases"] | None


@dataclass(frozen=True, kw_only=True)
class Settings:
    n: tuple[int, int] = (2, 4)
    min_freq: int = 2
    min_docs: int = 1
    match: str = "lemma"
    filter: str = "noun-phrase"
    pattern: tuple[str, ...] = ()
    keep_nested: bool = False
    prefer: str | None = None

    @classmethod
    def of(cls, **options: Unpack[RowOptions]) -> "Settings":
        for name in options:
            check_choice("option", name, list(RowOptions.__annotations__))
        n, pattern = options.get("n", cls.n), options.get("pattern") or ()
        given = {
            "n": tuple(n) if isinstance(n, Sequence) else (n, n),
            "pattern": (pattern,) if isinstance(pattern, str) else tuple(pattern),
        }
        return cls(**{**options, **given})  # type: ignore[arg-type]

    def __post_init__(self) -> None:
        whole = len(self.n) == 2 and all(hasattr(length, "__index__") for length in self.n)
        if not whole or not 1 <= self.n[0] <= self.n[1] <= MAX_LENGTH:
            got = "-".join(map(str, dict.fromkeys(self.n)))
            raise UsageError(f"n: got {got}; give one length or a rising range, from 1 to {MAX_LENGTH}")
        for name, value in (("min-freq", self.min_freq), ("min-docs", self.min_docs)):
            if not hasattr(value, "__index__") or value < 1:
                raise UsageError(f"{name}: got {value!r}; give a whole number, 1 or more")
        check_choice("match", self.match, MATCHES)
        check_choice("filter", self.filter, FILTERS)
        if self.prefer is not None:
            check_choice("prefer", self.prefer, PREFERENCES)
        compile_patterns(self.pattern)

    @property
    def noun_phrases(self) -> bool:
        """Whether the filter is the default one, which also heeds capitals and contexts."""
        return self.filter == "noun-phrase" and not self.pattern

    @property
    def lengths(self) -> range:
        return range(self.n[0], self.n[1] + 1)


def check_top(top: int | None) -> None:
    if top is not None and top < 0:
        raise UsageError(f"top: got {top}; give 0 or more")
