"""Parse a formula into a tree. It is never executed."""

import math
import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import NoReturn

from kolokat.errors import UsageError
from kolokat.language.readings import ALL_TAGS, TAGS
from kolokat.measures.definition import Definition
from kolokat.measures.tree import FUNCTIONS, PATTERNS, POSITIONS, N, Node, T, number
from kolokat.messages import Message

MAX_CHARACTERS = 10_000  # without comments and the spaces before them
MAX_DEPTH = 100
MAX_NAME = 60

# How tightly each operator binds. The printer shares these.
CONDITIONAL, SUM, PRODUCT, SIGN, POWER, ATOM = range(6)
BINARY = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT, "**": POWER}

SYMBOLS = {"N": N, "T": T, "n": Node("n")}  # the only names whose letter case matters
KEYWORDS = ("f", "p", "tag", "if", "else", *FUNCTIONS, *PATTERNS)
NAME = re.compile(r"[^\W\d]\w*(?:-\w+)*")

_SPACE = re.compile(r"\s*")
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_NEGATIVE_NUMBER = re.compile(rf"-\s*(?>{_NUMBER.pattern})(?!\s*\*\*)")
_OPERATOR = re.compile(r"\*\*|[-+*/]")
_LENGTH = re.compile(r"n\s*=\s*([0-9]{1,3})\s*:")
_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r"""(["'])(\w*)\1""")
# What word processors make of a formula. One character for one, so columns stay right.
_TYPOGRAPHY = str.maketrans("−–×·÷“”„‘’", '--**/"""\'\'')
_HINTS = {"^": "measures.hint-power", "log": "measures.hint-log", ",": "measures.hint-comma"}


def parse(text: str, known: Mapping[str, Definition]) -> Node:
    """Parse a formula that may name the `known` measures. A UsageError gives the line and column of a fault."""
    return _Parser(text, known).formula()


class _Parser:
    def __init__(self, text: str, known: Mapping[str, Definition]) -> None:
        self.text = "\n".join(line.partition("#")[0].rstrip() for line in text.splitlines()).translate(_TYPOGRAPHY)
        self.known = known
        self.at = 0
        self.nesting = 0
        self.open_patterns = 0

    def formula(self) -> Node:
        if not self.text.strip():
            raise UsageError("measures.empty-formula")
        if len(self.text) > MAX_CHARACTERS:
            raise UsageError("measures.long-formula", most=MAX_CHARACTERS)
        self.skip(0)
        tree = self.by_length() or self.expression(CONDITIONAL)
        if self.at < len(self.text):
            self.expected(Message("measures.operator"))
        return tree

    def by_length(self) -> Node | None:
        trees: dict[int, Node] = {}
        while head := _LENGTH.match(self.text, self.at):
            if (n := int(head[1])) in trees or not 1 <= n <= len(POSITIONS):
                self.fail(Message("measures.wrong-length", n=n, most=len(POSITIONS)))
            self.skip(len(head[0]))
            trees[n] = self.expression(CONDITIONAL)
        return Node("lengths", tuple(trees.values()), tuple(trees)) if trees else None

    def expression(self, weakest: int) -> Node:
        """Parse the longest expression whose operators bind at least as tightly as `weakest`."""
        self.nesting += 1
        self.check_depth(self.nesting // 2)  # a printed level can take an operator and a bracket
        tree = self.operand()
        while (operator := _OPERATOR.match(self.text, self.at)) and BINARY[operator[0]] >= weakest:
            self.skip(len(operator[0]))
            right = self.expression(SIGN if operator[0] == "**" else BINARY[operator[0]] + 1)
            tree = Node(operator[0], (tree, right))
            self.check_depth(tree.depth)
        if weakest == CONDITIONAL and self.accept_word("if"):
            condition = self.condition()
            if not self.accept_word("else"):
                self.expected("'else'")
            tree = Node("if", (tree, self.expression(CONDITIONAL)), condition)
        self.check_depth(tree.depth)
        self.nesting -= 1
        return tree

    def operand(self) -> Node:
        if digits := _NUMBER.match(self.text, self.at) or _NEGATIVE_NUMBER.match(self.text, self.at):
            value = float("".join(digits[0].split()))
            if not math.isfinite(value):
                self.fail(Message("measures.large-number"))
            self.skip(len(digits[0]))
            return number(value)
        if self.accept("-"):
            return Node("neg", (self.expression(SIGN),))
        if self.accept("+"):
            return self.expression(SIGN)
        if self.accept("("):
            tree = self.expression(CONDITIONAL)
            self.require(")")
            return tree

        start, name = self.at, self.name()
        if name in SYMBOLS:
            return SYMBOLS[name]
        if name in ("f", "p"):
            if not self.accept("("):
                self.expected(Message("measures.bracketed-positions"))
            positions = self.positions()
            self.require(")")
            return Node("f" if name == "f" else "P", (), positions)
        if name in FUNCTIONS:
            return Node(name, self.arguments(name, FUNCTIONS[name].nin))
        if name in PATTERNS:
            self.open_patterns += 1
            tree = Node(name, self.arguments(name, 1))
            self.open_patterns -= 1
            return tree
        if name not in self.known:
            self.fail(Message("measures.outside-condition", name=name), start)
        definition = self.known[name]
        if self.open_patterns and not definition.takes_pattern:
            self.fail(Message("measures.takes-no-pattern", name=name), start)
        weighted = definition.weights and self.text.startswith("(", self.at)
        return Node("measure", self.arguments(name, len(definition.weights)) if weighted else (), name)

    def name(self) -> str:
        """Read the longest known name: a hyphen may be part of it, or a minus sign."""
        run = NAME.match(self.text, self.at)
        if not run:
            self.expected(Message("measures.operand"))
        typed = run[0] if len(run[0]) <= MAX_NAME else run[0][: MAX_NAME + 1].rpartition("-")[0]
        while typed:
            name = typed if typed in SYMBOLS else typed.lower()
            if typed in SYMBOLS or name in self.known or (name in KEYWORDS and typed == run[0]):
                self.skip(len(typed))
                return name
            typed = typed.rpartition("-")[0]
        self.unknown_name(run[0])

    def unknown_name(self, run: str) -> NoReturn:
        word = run.partition("-")[0]
        # The start of a misspelt name may have been read as a name of its own, as the T of T-scor is.
        whole = next((m[0] for m in NAME.finditer(self.text) if m.start() <= self.at < m.end()), run)
        names = [*self.known, *FUNCTIONS, *PATTERNS]
        for typed, cutoff in ((whole, 0.85), (run, 0.85), (word, 0.6), (run, 0.6)):
            if near := get_close_matches(typed.lower()[:MAX_NAME], names, n=1, cutoff=cutoff):
                hint = Message(_HINTS.get(typed.lower(), "measures.hint-nearest"), nearest=near[0])
                break
        else:
            typed, hint = run, Message("measures.hint-list")
        if typed in POSITIONS:
            hint = Message("measures.hint-count", positions=typed)
        place = self.text.rfind(typed, 0, self.at + len(typed))
        self.fail(Message("measures.unknown-name", name=typed[:40], hint=hint), place)

    def arguments(self, name: str, wanted: int) -> tuple[Node, ...]:
        start = self.at
        self.require("(")
        args = [self.expression(CONDITIONAL)]
        while self.accept(","):
            args.append(self.expression(CONDITIONAL))
        self.require(")")
        if len(args) != wanted:
            self.fail(Message("measures.arguments", name=name, wanted=wanted, given=len(args)), start)
        return tuple(args)

    def positions(self) -> tuple[int, ...]:
        word = _WORD.match(self.text, self.at)
        letters = word[0].lower() if word else ""
        if not letters or not set(letters) <= set(POSITIONS):
            self.expected(Message("measures.positions", last=POSITIONS[-1]))
        if letters != (ordered := "".join(sorted(set(letters)))):
            self.fail(Message("measures.unordered-positions", ordered=ordered))
        self.skip(len(letters))
        return tuple(map(POSITIONS.index, letters))

    def condition(self) -> tuple[int, str]:
        if not self.accept_word("tag"):
            self.expected(Message("measures.condition"))
        self.require("(")
        start, positions = self.at, self.positions()
        if len(positions) > 1:
            self.fail(Message("measures.one-position"), start)
        self.require(",")
        quoted = _QUOTED.match(self.text, self.at)
        if not quoted:
            self.expected(Message("measures.quoted-tag"))
        if (tag := quoted[2].capitalize()) not in ALL_TAGS:
            self.fail(Message("measures.unknown-tag", tag=quoted[2][:40], allowed=TAGS))
        self.skip(len(quoted[0]))
        self.require(")")
        return positions[0], tag

    def skip(self, characters: int) -> None:
        space = _SPACE.match(self.text, self.at + characters)
        assert space
        self.at = space.end()

    def accept(self, symbol: str) -> bool:
        if found := self.text.startswith(symbol, self.at):
            self.skip(len(symbol))
        return found

    def accept_word(self, keyword: str) -> bool:
        word = _WORD.match(self.text, self.at)
        return word is not None and word[0].lower() == keyword and self.accept(word[0])

    def require(self, symbol: str) -> None:
        if not self.accept(symbol):
            self.expected(repr(symbol))

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            self.fail(Message("measures.deep-formula", most=MAX_DEPTH))

    def expected(self, what: Message | str) -> NoReturn:
        word = _WORD.match(self.text, self.at)
        found = word[0][:40] if word else self.text[self.at : self.at + 1]
        fault = Message("measures.unexpected" if found else "measures.early-end", expected=what, found=found)
        self.fail(Message("measures.hinted", fault=fault, hint=Message(_HINTS[found])) if found in _HINTS else fault)

    def fail(self, cause: Message, at: int | None = None) -> NoReturn:
        at = min(self.at if at is None else at, len(self.text.rstrip()))
        line, column = self.text.count("\n", 0, at) + 1, at - self.text.rfind("\n", 0, at)
        code = "measures.at-line" if "\n" in self.text else "measures.at-column"
        raise UsageError(code, line=line, column=column, cause=cause)
