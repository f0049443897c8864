"""Run this file as a script to bring the table in docs/measures.md up to date."""

import re
from pathlib import Path

from kolokat.measures.registry import catalogue

PAGE = Path(__file__).resolve().parents[2] / "docs" / "measures.md"


def with_current_table(page):
    rows = [f"| `{name}` | {n} | `{formula}` | {helps} |" for name, n, formula, helps in catalogue().rows()]
    lines = ["| Name | n | Formula | When it helps |", "|---|---|---|---|", *rows]
    table = "".join(re.sub(r"`[^`]*`", lambda code: code[0].replace("|", r"\|"), line) + "\n" for line in lines)
    page, found = re.subn(r"^\| Name \| n \|.*\n(\|.*\n)*", lambda _: table, page, flags=re.MULTILINE)
    assert found == 1
    return page


def test_the_table_of_measures_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == with_current_table(page), "run: python tests/measures/test_docs.py"


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
