"""Data flows one way, and the reference follows the command."""

import ast
import re
from pathlib import Path

import click
import pytest

import kolokat
from kolokat.cli.main import kolokat as command

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "docs" / "commands.md"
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


def test_links_in_the_docs_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def reference():
    """Options that are the same as `extract`'s are only named."""
    parts = ["# Commands\n\nGenerated from `--help` by `python tests/test_layout.py`."]
    top, known = click.Context(command, info_name="kolokat", terminal_width=110), set()
    for name, each in command.commands.items():
        context, formatter = click.Context(each, top, name), click.HelpFormatter(width=110)
        each.format_usage(context, formatter)
        each.format_help_text(context, formatter)
        options = [record for option in each.params if (record := option.get_help_record(context))]
        formatter.write_paragraph()
        if own := [record for record in options if record not in known]:
            formatter.write_dl(own)
        if same := [record[0].split()[0].rstrip(",") for record in options if record in known]:
            formatter.write_text(f"As for extract: {' '.join(same).replace('-', '‑')}")
        known = known or set(options)
        parts.append(f"## {name}\n\n```\n{formatter.getvalue().rstrip().replace('‑', '-')}\n```")
    return "\n\n".join(parts) + "\n"


def test_the_reference_is_current():
    assert REFERENCE.read_text(encoding="utf-8") == reference()


if __name__ == "__main__":
    REFERENCE.write_text(reference(), encoding="utf-8")
