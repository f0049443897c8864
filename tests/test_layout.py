"""Data flows one way, and every public name loads."""

import ast
from pathlib import Path

import pytest

import kolokat

ROOT = Path(__file__).resolve().parents[1]
# Each may import only from those before it. Modules at the top level stand before all.
ORDER = "tables language readers corpus counting candidates measures evidence evaluation evolution termbase api web cli"


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_go_one_way():
    rank, source = {name: place for place, name in enumerate(ORDER.split())}, ROOT / "src" / "kolokat"
    assert {path.parent.name for path in source.glob("*/__init__.py")} == set(rank)
    wrong = [
        (str(path.relative_to(source)), name)
        for path in source.rglob("*.py")
        if path not in (source / "__init__.py", source / "__main__.py")
        for name in imported(path)
        if name.startswith("kolokat.")
        and rank.get(name.split(".")[1], -1) > rank.get(path.relative_to(source).parts[0], -1)
    ]
    assert not wrong


@pytest.mark.parametrize("name", kolokat.__all__)
def test_public_names_load(name):
    assert getattr(kolokat, name)
