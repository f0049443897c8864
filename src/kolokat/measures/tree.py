"""Formula trees: the one kind of object behind built-in, typed and evolved measures.

| `op`                  | `args`             | `value`                                    |
|-----------------------|--------------------|--------------------------------------------|
| `number`              |                    | a finite float                             |
| `f`, `P`              |                    | ascending positions; `f` of none is N      |
| `feature`             |                    | a name for `Counts.feature`                |
| a key of OPERATORS    | its operands       |                                            |
| `if`                  | then, otherwise    | position, tag                              |
| `n`                   |                    |                                            |
| `measure`             | its weights if set | its name                                   |
| a pattern, `g1`-`g5`  | a formula of pairs |                                            |
| `kernel`, `custom`    | its inputs         | a function of arrays: ours, or a user's    |

`n`, `measure` and the patterns depend on the row's length; `expansion.expand` rewrites them into the rest.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, NoReturn
from weakref import WeakValueDictionary

import numpy as np

POSITIONS = "abcdefgh"
MAX_LENGTH = len(POSITIONS)
PATTERNS = ("g1", "g2", "g3", "g4", "g5")
FUNCTIONS: dict[str, np.ufunc] = {
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.absolute,
    "min": np.minimum,
    "max": np.maximum,
}
OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "neg": np.negative,
    **FUNCTIONS,
}

_UNEXPANDED = frozenset({"n", "measure", *PATTERNS})
_NEVER = 2**30
_nodes: WeakValueDictionary[tuple[str, tuple[Node, ...], Any], Node] = WeakValueDictionary()


class Node:
    """An immutable tree. Equal trees are one object, so they hash and compare in constant time."""

    __slots__ = ("__weakref__", "args", "depth", "op", "reach", "size", "value")

    op: str
    args: tuple[Node, ...]
    value: Any
    size: int  # nodes, counting a repeated subtree each time
    depth: int
    reach: int  # the shortest row on which it can be evaluated without expansion

    def __new__(cls, op: str, args: tuple[Node, ...] = (), value: Any = None) -> Node:
        key = (op, args, value)
        node = _nodes.get(key)
        if node is not None:
            return node
        size = depth = reach = 0
        if op in _UNEXPANDED:
            reach = _NEVER
        elif op == "if":
            reach = value[0] + 1
        elif op in ("f", "P") and value:
            reach = value[-1] + 1
        for arg in args:
            size += arg.size
            if arg.depth > depth:
                depth = arg.depth
            if arg.reach > reach:
                reach = arg.reach
        node, put = object.__new__(cls), object.__setattr__
        put(node, "op", op)
        put(node, "args", args)
        put(node, "value", value)
        put(node, "size", size + 1)
        put(node, "depth", depth + 1)
        put(node, "reach", reach)
        return _nodes.setdefault(key, node)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Node cannot be changed; build a new one")

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        return f"Node({self.op!r}, {self.args!r}, {self.value!r})"

    def __add__(self, other: Node | float) -> Node:
        return apply("+", self, other)

    def __sub__(self, other: Node | float) -> Node:
        return apply("-", self, other)

    def __mul__(self, other: Node | float) -> Node:
        return apply("*", self, other)

    def __truediv__(self, other: Node | float) -> Node:
        return apply("/", self, other)


def number(value: float) -> Node:
    return Node("number", (), float(value) + 0.0)  # adding 0.0 turns -0.0, which would share its key, into 0.0


def count(*positions: int) -> Node:
    return Node("f", (), positions)


def probability(*positions: int) -> Node:
    return Node("P", (), positions)


def feature(name: str) -> Node:
    return Node("feature", (), name)


def named(name: str) -> Node:
    return Node("measure", (), name)


def apply(op: str, *args: Node | float) -> Node:
    return Node(op, tuple([arg if isinstance(arg, Node) else number(arg) for arg in args]))


def if_tag(position: int, tag: str, then: Node, otherwise: Node) -> Node:
    return Node("if", (then, otherwise), (position, tag))


def kernel(function: Callable[..., Any], *args: Node) -> Node:
    """A special function, which treats each row on its own."""
    return Node("kernel", args, function)


def total(terms: Iterable[Node]) -> Node:
    return reduce(Node.__add__, terms)


def product(factors: Iterable[Node]) -> Node:
    return reduce(Node.__mul__, factors)


def subtrees(trees: Iterable[Node]) -> list[Node]:
    """Each distinct subtree once, every node after its arguments."""
    seen: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in seen:
            for arg in node.args:
                visit(arg)
            seen[node] = None

    for tree in trees:
        visit(tree)
    return list(seen)


N = count()
T = feature("T")
