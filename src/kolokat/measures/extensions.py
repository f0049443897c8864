"""Extension patterns: a formula of pairs becomes one of longer rows, with runs of words acting as words."""

import numpy as np

from kolokat.measures.tree import Node, if_tag, kernel, number, product, subtrees, total

Run = tuple[int, ...]

DESCRIPTIONS = {
    "g1": ("mean of M over the splits after the first word and before the last", "Finds a stray word at either edge."),
    "g2": ("mean of M over the splits after ⌊n/2⌋ and ⌊n/2⌋ + 1 words", "Finds phrases made of two halves."),
    "g3": ("mean of M over all adjacent word pairs", "For sparse data: it needs only the counts of words and pairs."),
    "g4": ("M(w1…wn−1, w2…wn)", "Favours phrases whose two longest parts seldom occur elsewhere."),
    "g5": ("mean of M over all n − 1 splits", "The even-handed choice, and the one that measures of pairs use."),
}


def extend(pattern: str, pair_tree: Node, n: int) -> Node:
    """The tree for rows of `n` words. `pair_tree` is already expanded for two."""
    if n == 2:
        return pair_tree
    terms = [_on_runs(pair_tree, runs) for runs in _run_pairs(pattern, n)]
    return terms[0] if len(terms) == 1 else total(terms) / len(terms)


def _run_pairs(pattern: str, n: int) -> list[tuple[Run, Run]]:
    words = tuple(range(n))
    if pattern == "g3":
        return [((i,), (i + 1,)) for i in range(n - 1)]
    if pattern == "g4":
        return [(words[:-1], words[1:])]
    cuts = {"g1": (1, n - 1), "g2": (n // 2, n // 2 + 1), "g5": words[1:]}[pattern]
    return [(words[:cut], words[cut:]) for cut in cuts]


def _on_runs(tree: Node, runs: tuple[Run, Run]) -> Node:
    done: dict[Node, Node] = {}
    for node in subtrees([tree]):
        args = tuple(done[arg] for arg in node.args)
        if node.op in ("f", "P"):
            done[node] = Node(node.op, (), tuple(sorted({word for run in node.value for word in runs[run]})))
        elif node.op == "if":
            # A run has a tag where each of its words has.
            run, tag = node.value
            done[node] = kernel(np.where, product(if_tag(word, tag, number(1), number(0)) for word in runs[run]), *args)
        else:
            done[node] = Node(node.op, args, node.value)
    return done[tree]
