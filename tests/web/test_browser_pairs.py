"""A memory is reviewed in pairs."""

import os

import pytest
from made_translations import units, write_memory
from workbench_client import Client

from kolokat import export_terms

if not os.environ.get("CI"):
    pytest.importorskip("playwright")
from playwright.sync_api import expect

SELECT = """(mark) => getSelection().selectAllChildren(mark)"""


def test_pairs_are_accepted_changed_and_exported(server, visit, tmp_path):
    other = [(a, b.replace("stil stranice", "predložak")) for a, b in units(60, seed=1) if "page style" in a]
    client = Client(server.link)
    client.upload("memory.tmx", write_memory(tmp_path / "memory.tmx", units() + other).read_bytes())
    client.edit(client.row("empty table"), label="yes")
    page = visit(server.link)
    row = page.locator(".row", has=page.get_by_text("page style", exact=True))
    row.click()
    expect(row.locator(".translation")).to_have_text("stil stranice")
    expect(page.locator(".pair").first).to_contain_text("page style")

    def exported():
        expect(page.locator(".saving")).to_have_text("Saved")
        return export_terms(tmp_path / "test-project", by_language=True)["en", "hr"].rows()

    page.keyboard.press("o")
    expect(row.locator(".translation")).to_have_text("predložak")
    assert exported() == [("empty table", "prazna tablica"), ("page style", "predložak")]

    page.locator(".target mark", has_text="stila stranice").first.evaluate(SELECT)
    page.keyboard.press("o")
    expect(row.locator(".translation")).to_have_text("stil stranice")
    assert exported()[1] == ("page style", "stil stranice")

    client.edit(client.row("empty table"), label="none")
    assert exported() == [("page style", "stil stranice")]
