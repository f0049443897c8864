"""Write a weighted sum of terms as a formula tree with few nodes."""

from collections import Counter
from collections.abc import Sequence

from kolokat.evolution.terms import complement, factors, rounded
from kolokat.measures.simplify import ONE, ZERO, simplify
from kolokat.measures.tree import Node, number, product, subtrees, total

Weighted = tuple[float, list[Node]]  # a weight, and the factors of its term

_DIGITS = 3


def write_sum(terms: Sequence[Node], weights: Sequence[float], constant: float | None) -> Node:
    """Build the tree of a sum. Without a constant only the ranking matters, so one weight is scaled to 1."""
    weighted = sorted(zip(weights, map(factors, terms), strict=True), key=lambda pair: pair[0] < 0)
    if constant is not None:
        return simplify(_round(_nest([*weighted, (constant, [])])))
    tree = _nest(weighted)
    multipliers = [node.args[0].value for node in subtrees([tree]) if node.op == "*" and node.args[0].op == "number"]
    unit = abs(max(multipliers, default=0)) or 1
    return simplify(_round(_nest([(weight / unit, term) for weight, term in weighted])))


def added_nodes(term: Node, others: Sequence[Node]) -> int:
    """Estimate how many nodes a term adds to a sum of the others."""
    own = factors(term)
    costs = [2 if factor.op == "if" else factor.size + 1 for factor in own]
    theirs = {_either(factor) for other in others for factor in factors(other)}
    saved = max((cost for cost, factor in zip(costs, own, strict=True) if _either(factor) in theirs), default=0)
    return 2 + sum(costs) - saved - 2 * (saved > 0 and len(own) > 1 and any(factor.op == "if" for factor in own))


def _nest(weighted: list[Weighted]) -> Node:
    """Factor a sum by Horner's scheme, so that a shared factor or condition is written once."""
    parts, constant = [], sum(weight for weight, term in weighted if not term)
    while weighted := [pair for pair in weighted if pair[1]]:
        uses = Counter(factor for _, term in weighted for factor in dict.fromkeys(map(_either, term)))
        shared = max(uses, key=lambda factor: ((uses[factor] - 1) * (factor.size + 1), factor.op == "if"))
        if shared.op == "if":
            branches = _nest(_having(weighted, shared)), _nest(_having(weighted, complement(shared), unless=shared))
            parts.append(Node("if", branches, shared.value))
        elif uses[shared] > 1:
            parts.append(shared * _nest(_having(weighted, shared)))
        else:
            parts += [_times(weight, term) for weight, term in weighted]
            break
        weighted = [pair for pair in weighted if shared not in pair[1] and complement(shared) not in pair[1]]
    if not parts:
        return number(constant)
    for place, part in enumerate(parts if constant else ()):
        if (shifted := _shifted(part, constant)) is not None:
            return total([*parts[:place], shifted, *parts[place + 1 :]])
    return total([*parts, number(constant)] if constant else parts)


def _times(weight: float, term: list[Node]) -> Node:
    if len(term) == 2 and term[0] is term[1]:
        return number(weight) * product(term)  # which becomes a square
    tree = number(weight)
    for factor in term:
        tree = tree / factor.args[1] if factor.op == "/" and factor.args[0] is ONE else tree * factor
    return tree


def _either(factor: Node) -> Node:
    """Map an indicator and its complement to the same node."""
    return complement(factor) if factor.op == "if" and factor.args[0] is not ONE else factor


def _having(weighted: list[Weighted], factor: Node, *, unless: Node = ZERO) -> list[Weighted]:
    """Select the terms that have the factor, and divide it out."""
    found = [(weight, list(term)) for weight, term in weighted if factor in term and unless not in term]
    for _, term in found:
        term.remove(factor)
    return found


def _shifted(node: Node, constant: float) -> Node | None:
    """Add a constant to a tree if that takes no further node, or else return None."""
    if node.op == "number":
        return number(node.value + constant)
    if node.op in ("if", "+"):
        left, right = (_shifted(arg, constant) for arg in node.args)
        if node.op == "if":
            return left and right and Node("if", (left, right), node.value)
        return node.args[0] + right if right else left and left + node.args[1]
    return None


def _round(node: Node) -> Node:
    if node.op == "number":
        return rounded(node.value, _DIGITS)
    # The numbers inside other operators are a term's own.
    return Node(node.op, tuple(map(_round, node.args)), node.value) if node.op in ("+", "*", "/", "if") else node
