"""Grow, cross and mutate formula trees. A node's `place` is its index in prefix order."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from kolokat.evolution.examples import Condition
from kolokat.measures.tree import Node, number

Choice = TypeVar("Choice")
Path = list[tuple[Node, int]]  # from the root down: each node, and which of its arguments comes next

_ARITY = {"+": 2, "-": 2, "*": 2, "/": 2, "ln": 1, "if": 2}
_CONSTANT_SHARE = 0.1
_EARLY_LEAF_SHARE = 0.2


def locate(tree: Node, place: int) -> tuple[Path, Node]:
    path = []
    while place:
        place, branch = place - 1, 0
        if place >= tree.args[0].size:
            place, branch = place - tree.args[0].size, 1
        path.append((tree, branch))
        tree = tree.args[branch]
    return path, tree


def graft(path: Path, subtree: Node) -> Node:
    """Put `subtree` at the end of the path. Nodes off the path are shared with the old tree, as are their values."""
    for node, branch in reversed(path):
        args = node.args
        args = (args[0], subtree) if branch else (subtree, args[1]) if len(args) == 2 else (subtree,)
        subtree = Node(node.op, args, node.value)
    return subtree


class Breeder:
    """The operators of the classic strategy."""

    def __init__(self, leaves: Sequence[Node], conditions: Sequence[Condition], random: Random) -> None:
        self._leaves, self._conditions, self._random = leaves, conditions, random.random
        self._ops = [op for op in _ARITY if op != "if" or conditions]

    def pick(self, choices: Sequence[Choice]) -> Choice:
        return choices[int(self._random() * len(choices))]

    def draw(self, choices: Sequence[Choice], wanted: int) -> dict[Choice, None]:
        """Sample without replacement, at a third of the cost of `Random.sample`."""
        drawn: dict[Choice, None] = {}
        while len(drawn) < wanted:
            drawn[choices[int(self._random() * len(choices))]] = None
        return drawn

    def grow(self, depth: int, *, root: bool = True) -> Node:
        if depth > 1 and (root or self._random() >= _EARLY_LEAF_SHARE):
            op = self.pick(self._ops)
            return self._inner(op, [self.grow(depth - 1, root=False) for _ in range(_ARITY[op])])
        if self._random() < _CONSTANT_SHARE:
            return number(round(0.1 + 9.9 * self._random(), 1))
        return self.pick(self._leaves)

    def cross(self, mother: Node, father: Node) -> Node:
        """Replace a child of a random inner node of `mother` by a child of one of `father`."""
        return graft(self._below_inner_node(mother)[0], self._below_inner_node(father)[1])

    def mutate(self, tree: Node, rate: float, deletion: float) -> Node:
        """Mutate each node with probability `rate`."""
        spared = (1 - rate) ** tree.size
        if self._random() < spared:
            return tree
        # Given that some node mutates, the first to do so has a truncated geometric distribution.
        first, left = 0, self._random() * (1 - spared)
        while first < tree.size - 1 and (left := left - rate * (1 - rate) ** first) > 0:
            first += 1
        places = [first, *(place for place in range(first + 1, tree.size) if self._random() < rate)]
        for place in reversed(places):  # from the end, so that earlier places stay valid
            path, node = locate(tree, place)
            if self._random() >= deletion:
                op = self.pick(self._ops)
                args = [self.grow(2, root=False) for _ in range(_ARITY[op] - 1)]
                args.insert(self.pick(range(_ARITY[op])), node)
                tree = graft(path, self._inner(op, args))
            elif node.args and node.op in _ARITY:
                tree = graft(path, self.pick(node.args))
        return tree

    def _inner(self, op: str, args: list[Node]) -> Node:
        return Node(op, tuple(args), self.pick(self._conditions) if op == "if" else None)

    def _below_inner_node(self, node: Node) -> tuple[Path, Node]:
        path: Path = []
        place = int(self._random() * node.inner)  # among the inner nodes
        while args := node.args:
            if not place:
                branch = int(self._random() * len(args))
                path.append((node, branch))
                return path, args[branch]
            branch = place > args[0].inner
            path.append((node, branch))
            node, place = args[branch], place - 1 - branch * args[0].inner
        return path, node
