"""Simplify a formula. Every rule is exact in floating point, so a finite score stays as it is."""

import math

import numpy as np

from kolokat.measures.tree import OPERATORS, Node, apply, number, subtrees

ZERO, ONE = number(0), number(1)


def simplify(tree: Node) -> Node:
    """A tree that is no larger, and gives the same score wherever all parts of the original are finite."""
    done: dict[Node, Node] = {}
    for node in subtrees([tree]):
        done[node] = _rewrite(Node(node.op, tuple([done[arg] for arg in node.args]), node.value)) if node.args else node
    return done[tree]


def _rewrite(node: Node) -> Node:
    """The shortest form of a node whose arguments are already simplified."""
    op, args = node.op, node.args
    if op == "if":
        then, otherwise = (_assuming(arg, node.value, branch) for branch, arg in enumerate(args))
        return then if then is otherwise else Node("if", (then, otherwise), node.value)
    if op in OPERATORS and all(arg.op == "number" for arg in args):
        with np.errstate(all="ignore"):
            value = float(OPERATORS[op](*(arg.value for arg in args)))
        return number(value) if math.isfinite(value) else node
    if op in ("+", "-"):
        return _sum(node, *args)
    if op == "*":
        return _product(node, *args)
    if op == "/" and args[0] is args[1]:
        return ONE
    if (op in ("/", "**") and args[1] is ONE) or (op in ("min", "max") and args[0] is args[1]):
        return args[0]
    return args[0].args[0] if op == "neg" and args[0].op == "neg" else node


def _sum(node: Node, left: Node, right: Node) -> Node:
    if right is ZERO:
        return left
    if left is ZERO:
        return right if node.op == "+" else _rewrite(apply("neg", right))
    if left is right and node.op == "-":
        return ZERO
    if (positive := _without_sign(right)) is not None:
        return left - positive if node.op == "+" else left + positive
    if node.op == "+" and (positive := _without_sign(left)) is not None:
        return right - positive
    return node


def _product(node: Node, left: Node, right: Node) -> Node:
    for factor, other in ((left, right), (right, left)):
        if factor is ZERO:
            return ZERO
        if factor is ONE:
            return other
        if factor.op == "number" and factor.value == -1:
            return _rewrite(apply("neg", other))
        if factor.op == "if" and set(factor.args) == {ZERO, ONE}:
            return _rewrite(Node("if", tuple([other if arg is ONE else ZERO for arg in factor.args]), factor.value))
    return apply("**", left, 2) if left is right else node


def _without_sign(node: Node) -> Node | None:
    """The negation of a tree that is printed with a leading minus."""
    if node.op == "neg":
        return node.args[0]
    if node.op == "number" and node.value < 0:
        return number(-node.value)
    if node.op in ("*", "/") and (left := _without_sign(node.args[0])) is not None:
        return Node(node.op, (left, node.args[1]))
    return None


def _assuming(node: Node, condition: tuple[int, str], branch: int) -> Node:
    """The tree where a condition is known to take one branch."""
    if node.op == "if" and node.value == condition:
        return node.args[branch]
    if node.op != "if" and node.op not in OPERATORS:  # inside a pattern, positions mean other words
        return node
    args = tuple([_assuming(arg, condition, branch) for arg in node.args])
    return node if args == node.args else _rewrite(Node(node.op, args, node.value))
