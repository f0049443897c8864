"""Print a tree as text, which parses back to the same tree, or as LaTeX."""

from kolokat.measures.parser import ATOM, BINARY, CONDITIONAL, POWER, PRODUCT, SIGN, SUM
from kolokat.measures.tree import FUNCTIONS, PATTERNS, POSITIONS, Node

_LATEX_FUNCTIONS = {
    "sqrt": r"\sqrt{%s}",
    "abs": r"\left|%s\right|",
    "log2": r"\log_{2}\left(%s\right)",
    "log10": r"\log_{10}\left(%s\right)",
}


def to_text(tree: Node) -> str:
    """The formula, with no more brackets than it needs."""
    op, args = tree.op, tree.args
    if op == "lengths":
        return "\n".join(f"n = {n}: {to_text(arg)}" for n, arg in zip(tree.value, args, strict=True))
    if op in BINARY:
        left, right = (ATOM, SIGN) if op == "**" else (BINARY[op], BINARY[op] + 1)
        return (op if op == "**" else f" {op} ").join((_text(args[0], left), _text(args[1], right)))
    if op == "neg":
        # Without its brackets, the negation of 2 would read back as the number -2.
        return f"-({to_text(args[0])})" if args[0].op == "number" else f"-{_text(args[0], SIGN)}"
    if op == "if":
        position, tag = tree.value
        return f'{_text(args[0], SUM)} if tag({POSITIONS[position]}, "{tag}") else {to_text(args[1])}'
    return _name(tree) + (f"({', '.join(map(to_text, args))})" if args else "")


def to_latex(tree: Node) -> str:
    """The formula for math mode; conditions need amsmath."""
    op, args = tree.op, tree.args
    if op == "lengths":
        cases = r" \\ ".join(f"{to_latex(arg)} & n = {n}" for n, arg in zip(tree.value, args, strict=True))
        return rf"\begin{{cases}} {cases} \end{{cases}}"
    if op == "/":
        return rf"\frac{{{to_latex(args[0])}}}{{{to_latex(args[1])}}}"
    if op == "**":
        return f"{{{_latex(args[0], ATOM)}}}^{{{to_latex(args[1])}}}"
    if op in BINARY:
        symbol = r"\cdot" if op == "*" else op
        right = ATOM if _binding(args[1]) == SIGN else BINARY[op] + (op == "-")
        return f"{_latex(args[0], BINARY[op])} {symbol} {_latex(args[1], right)}"
    if op == "neg":
        return f"-{_latex(args[0], POWER)}"
    if op == "if":
        condition = rf"\text{{if }} {POSITIONS[tree.value[0]]} \text{{ is {tree.value[1]}}}"
        cases = rf"{to_latex(args[0])} & {condition} \\ {to_latex(args[1])} & \text{{otherwise}}"
        return rf"\begin{{cases}} {cases} \end{{cases}}"
    if op == "number":
        digits, _, exponent = _name(tree).partition("e")
        return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
    inner = ", ".join(map(to_latex, args))
    if op in _LATEX_FUNCTIONS:
        return _LATEX_FUNCTIONS[op] % inner
    name = _name(tree)
    if op in FUNCTIONS:
        name = "\\" + op
    elif op in PATTERNS:
        name = f"g_{op[1]}"
    elif op == "measure":
        name = r"\text{%s}" % name.replace("_", r"\_")  # noqa: UP031
    return rf"{name}\left({inner}\right)" if args else name


def _name(node: Node) -> str:
    if node.op == "number":
        return repr(node.value).removesuffix(".0")
    if node.op in ("f", "P"):
        return f"{node.op}({''.join(POSITIONS[i] for i in node.value)})" if node.value else "N"
    if node.op in ("measure", "feature"):
        return node.value
    if node.op in ("n", *FUNCTIONS, *PATTERNS):
        return node.op
    raise ValueError(f"a {node.op!r} node has no formula; print the tree as it was before expansion")


def _binding(node: Node) -> int:
    if node.op == "neg" or (node.op == "number" and node.value < 0):
        return SIGN
    return CONDITIONAL if node.op == "if" else BINARY.get(node.op, ATOM)


def _text(node: Node, weakest: int) -> str:
    return to_text(node) if _binding(node) >= weakest else f"({to_text(node)})"


def _latex(node: Node, weakest: int) -> str:
    binding = _binding(node)
    if node.op == "number" and "e" in _name(node) and binding == ATOM:
        binding = PRODUCT
    return to_latex(node) if binding >= weakest else rf"\left({to_latex(node)}\right)"
