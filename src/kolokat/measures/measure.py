"""Measures as users name them, what they need, and their scores."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kolokat.errors import InputError, UsageError
from kolokat.measures.builtin import NAMED
from kolokat.measures.contingency import Floats
from kolokat.measures.counts import Counts
from kolokat.measures.evaluator import evaluate
from kolokat.measures.expansion import UNDEFINED, expand
from kolokat.measures.parser import parse
from kolokat.measures.tree import Node, subtrees
from kolokat.tables.decoding import to_utf8

MAX_FILE_BYTES = 1_000_000

_FILE_NAME = re.compile(r"[^()*+#\n]*\.[A-Za-z]{2,}")


@dataclass(frozen=True)
class Measure:
    """A parsed measure. Calls take one wherever they take a name or a formula."""

    name: str  # the text that named it, which heads its column
    tree: Node

    def covers(self, n: int) -> bool:
        """Whether it scores rows of this length."""
        return expand(self.tree, n) is not UNDEFINED


@dataclass(frozen=True)
class Needs:
    """The arguments with which measures will call `Counts`, each once and in order."""

    subsets: tuple[tuple[int, ...], ...]  # for `f`; the empty one is N
    tags: tuple[tuple[int, str], ...]  # for `has_tag`
    features: tuple[str, ...]


Spec = str | os.PathLike[str] | Measure


def resolve(spec: Spec) -> Measure:
    """The measure that a name, a formula or a formula file stands for. Text that is a formula is never a file."""
    if isinstance(spec, Measure):
        return spec
    if isinstance(spec, os.PathLike):
        return _from_file(os.fspath(spec))
    if not isinstance(spec, str):
        raise UsageError(f"measure: got a {type(spec).__name__}; give a name, a formula or a formula file")
    try:
        return from_formula(spec)
    except UsageError:
        if not os.path.exists(spec) and not _FILE_NAME.fullmatch(spec):  # noqa: PTH110 (Path raises on long text)
            raise
    return _from_file(spec)


def from_formula(text: str) -> Measure:
    """The measure of a name or formula. It opens no file, so it suits text from a web page."""
    try:
        return Measure(text.strip(), parse(text, NAMED))
    except UsageError as error:
        raise UsageError(f"measure {text[:60] + '…' * (len(text) > 60)!r}: {error}") from None


def _from_file(name: str) -> Measure:
    try:
        with Path(name).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}; give a measure's name, a formula or a formula file") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name}: over {MAX_FILE_BYTES:,} bytes is too large for a formula file; check the name")
    try:
        return Measure(name, parse(to_utf8(data, name=name).decode(), NAMED))
    except UsageError as error:
        raise InputError(f"{name}: {error}") from None


def needs(measures: Iterable[Measure], n: int) -> Needs:
    """All that scoring rows of length `n` will ask for."""
    nodes = subtrees(expand(measure.tree, n) for measure in measures)
    subsets = {node.value for node in nodes if node.op in ("f", "P")} | {() for node in nodes if node.op == "P"}
    return Needs(
        tuple(sorted(subsets, key=lambda subset: (len(subset), subset))),
        tuple(sorted({node.value for node in nodes if node.op == "if"})),
        tuple(sorted({node.value for node in nodes if node.op == "feature"})),
    )


def score(measures: Sequence[Measure], counts: Counts) -> list[Floats]:
    """Each measure's scores: NaN where a score is not finite, or the measure does not cover these rows."""
    return evaluate([measure.tree for measure in measures], counts)
