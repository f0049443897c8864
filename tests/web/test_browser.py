"""The pages, as their users work them."""

import os
import re
import sqlite3
from contextlib import closing
from itertools import product
from queue import Queue

import pytest
from workbench_client import Client

from kolokat.tables.read import read_table

if not os.environ.get("CI"):
    pytest.importorskip("playwright")
from playwright.sync_api import expect

ADJECTIVES = ["green", "heavy", "narrow", "ancient", "digital", "wooden", "empty", "loud"]
NOUNS = ["engine", "bridge", "valley", "ladder", "kitchen", "signal", "basket", "tunnel", "garden", "window"]


def many_phrases():
    """Those with one of the first four nouns are the more frequent."""
    return " ".join(
        f"The {a} {n}." * (2 + k % 3 + 4 * (n in NOUNS[:4])) for k, (a, n) in enumerate(product(ADJECTIVES, NOUNS))
    ).replace(".T", ". T")


def reviewing(visit, link):
    page = visit(link)
    expect(page.locator(".row.current")).to_be_visible()
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator(".saving")).to_have_text("Saved")


def find(page, term):
    press(page, "/")
    page.keyboard.type(term)
    press(page, "Enter")
    expect(page.get_by_label("Citation form")).to_have_value(re.compile(term, re.I))


def download(page, name):
    with page.expect_download() as arriving:
        page.get_by_role("button", name=name).click()
    return arriving.value.suggested_filename, arriving.value.path().read_bytes()


def test_from_upload_to_export(server, visit, samples):
    page = visit(server.link)
    expect(page.get_by_text("up to 500 MB")).to_be_visible()
    files = [(path.name, path.read_text(encoding="utf-8")) for path in (samples / "en").iterdir()]
    drop = """files => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
        document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, [*files, ("broken.pdf", "%PDF-1.4 and no more")])
    expect(page.get_by_role("row", name="broken.pdf")).to_contain_text("Cannot be read")
    page.get_by_role("link", name="Review them").click()
    expect(page.locator(".line .source").first).to_have_text(re.compile(r"^\w+\.txt$"))

    first, second, third = page.locator(".rows .term").all_inner_texts()[:3]
    press(page, "3", "r", "a", "u", "2", "Home", "d")
    page.keyboard.type("=a definition")
    press(page, "Enter", "e", "End")
    page.keyboard.type(" (edited)")
    press(page, "Enter", "c")
    page.get_by_role("button", name="Use as example").first.click()
    example = page.get_by_role("textbox", name="Example").input_value()
    page.get_by_role("button", name="Add a term").click()
    page.keyboard.type("tidal lagoon")
    press(page, "Enter")
    expect(page.get_by_label("Citation form")).to_have_value("tidal lagoon")
    saved(page)

    page.get_by_role("link", name="Termbase").click()
    page.set_input_files("input[name=list]", {"name": "old.txt", "mimeType": "text/plain", "buffer": b"peat bog\n"})
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    expected = {f"{first} (edited)": "term", third: "name", "tidal lagoon": "yes", "peat bog": "yes"}
    for name in ("Excel A row", "CSV A row", "For translation tools", "TBX 3"):
        table = read_table(download(page, name))
        assert dict(table.select("term", table["label"].fill_null("yes")).rows()) == expected
        assert table.drop_nulls("definition")["definition", "example"].rows() == [("=a definition", example)]
    page.reload()
    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_role("radiogroup", name="Which rows").get_by_text("Rejected").click()
    expect(page.locator(".rows .term")).to_have_text([second])


def test_the_list_learns_and_never_jumps(server, visit):
    client = Client(server.link)
    client.upload("many.txt", many_phrases())
    unlearned = [row["term"] for row in client.rows(size=100)]
    page, shown = reviewing(visit, server.link), []
    for _ in range(40):
        now, current = page.locator(".rows .term").all_inner_texts(), page.locator(".current .term").inner_text()
        assert now[: len(shown)] == shown
        press(page, "r" if current.split()[1] in NOUNS[:4] else "a")
        saved(page)
        expect(page.locator(".current .term")).not_to_have_text(current)
        shown = now
    assert len(set(shown)) == len(shown) > 40
    press(page, "l")
    expect(page.locator(".rows .badge")).to_have_count(0)
    expect(page.locator(".foot")).to_contain_text("40 rows")
    learned = page.locator(".rows .term").all_inner_texts()
    assert learned != [term for term in unlearned if term not in shown[:40]][: len(learned)]


def test_bulk_decisions_and_their_undo(server, visit):
    client = Client(server.link)
    client.upload("many.txt", many_phrases())
    page = reviewing(visit, server.link)
    press(page, "Space", "Shift+ArrowDown", "4")
    expect(page.locator(".rows .badge")).to_have_text(["Phrase"] * 3)
    press(page, "Control+a", "r")
    expect(page.get_by_role("radiogroup", name="Which rows")).to_contain_text("Rejected80")
    press(page, "Control+z")
    saved(page)
    assert list(client.labels().values()) == ["phrase"] * 3


def test_a_failed_save_is_shown_and_made_good(serve, visit, samples):
    served = serve(samples / "en")
    page = reviewing(visit, served.link)
    press(page, "a")
    saved(page)
    served.kill()
    press(page, "3", "r")
    expect(page.locator(".saving")).to_have_text("Not saved")
    expect(page.get_by_text("2 changes are not saved yet")).to_be_visible()
    expect(page.locator("[data-pending=true]")).to_have_count(2)
    again = serve(port=served.port)
    client = Client(again.link)
    client.ready()
    page.context.new_page().goto(again.link)
    page.bring_to_front()
    saved(page)
    assert sorted(client.labels().values()) == ["none", "term", "yes"]
    expect(page.locator(".rows .badge")).to_have_text(["Accepted", "Term", "Rejected"])
    page.get_by_role("button", name="Show the new list").click()
    expect(page.locator(".rows .badge")).to_have_count(0)
    expect(page.locator(".row.current")).to_be_visible()


def test_nothing_shows_as_saved_before_the_disk_has_it(server, client, visit):
    page = reviewing(visit, server.link)
    server.workbench.termbase.query("PRAGMA busy_timeout = 50")
    with closing(sqlite3.connect(server.workbench.termbase.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        press(page, "a")
        expect(page.locator(".saving")).to_have_text("Not saved")
        assert client.labels() == {}
    saved(page)
    assert list(client.labels().values()) == ["yes"]


def test_two_tabs(server, client, visit):
    one, two = reviewing(visit, server.link), reviewing(visit, server.link)
    press(one, "3", "ArrowUp")
    expect(two.locator(".rows .badge")).to_have_text(["Term"])
    # The second tab hears nothing more, and so writes over a text that it has not seen.
    two.route("**/api/state*", lambda route: route.abort())
    one.get_by_role("textbox", name="Note").fill("first")
    saved(one)
    two.get_by_role("textbox", name="Note").fill("second")
    expect(two.get_by_text("Your text: second")).to_be_visible()
    assert client.rows(status="accepted")[0]["note"] == "first"
    two.get_by_role("button", name="Use my text").click()
    press(one, "Enter")
    expect(one.get_by_role("textbox", name="Note")).to_have_value("second")


def test_users_text_stays_text(server, visit):
    markup = "<img src=x onerror=alert(1)>"
    client = Client(server.link)
    client.upload("a&amp;b.txt", f"Some red wine {markup} and red wine.")
    client.edit(client.row("red wine"), term=markup, definition=markup)
    page = reviewing(visit, server.link)
    find(page, "<img")
    expect(page.locator(".line").first).to_contain_text(markup)
    expect(page.locator(".line .source").first).to_have_text("a&amp;b.txt")
    press(page, "a")
    page.get_by_role("link", name="Termbase").click()
    expect(page.get_by_role("cell", name=markup)).to_have_count(2)
    expect(page.locator("main img")).to_have_count(0)


def test_croatian(server, visit, samples):
    Client(server.link).settings(lang="hr")
    page = visit(server.link, locale="hr", color_scheme="dark", viewport={"width": 768, "height": 1024})
    page.set_input_files("input[name=documents]", list((samples / "hr").iterdir()))
    page.get_by_role("link", name="Na pregled").click()
    page.get_by_role("button", name="Prihvati").click()
    expect(page.locator(".saving")).to_have_text("Spremljeno")
    assert page.evaluate("document.querySelector('main').scrollWidth <= innerWidth")
    page.get_by_label("Jezik sučelja").select_option("English")
    expect(page.get_by_role("button", name="Accept")).to_be_visible()


def test_a_study_with_two_annotators(server, visit):
    Client(server.link).upload("many.txt", many_phrases())
    page = visit(server.link)
    page.get_by_role("link", name="Study").click()
    page.get_by_label("Name of the study").fill("Pilot")
    page.get_by_label("Items of each length").fill("50")
    page.get_by_role("textbox", name="Annotators").fill("Ana\nIvo")
    page.get_by_role("button", name="Draw a sample").click()

    for name in ("Ana", "Ivo"):
        task = visit(page.get_by_label(f"Private link: {name}").input_value())
        expect(task.locator(".item mark").first).to_be_visible()
        expect(task.locator("[aria-pressed=true]")).to_have_count(0)
        for place in range(50):
            if place == 25:
                saved(task)
                task.reload()
            expect(task.get_by_text(f"Item {place + 1}", exact=True)).to_be_visible()
            positive = task.locator("h1").inner_text().split()[1] in NOUNS[:4]
            press(task, "3" if positive != (name == "Ivo" and place < 2) else "0")
        expect(task.get_by_text("All done")).to_be_visible()

    expect(page.get_by_text("50 of 50")).to_have_count(2)
    expect(page.get_by_role("row", name="Ana – Ivo")).to_contain_text(re.compile(r"50.*high 0\.9"))
    expect(page.get_by_text("Disagreements: 2")).to_be_visible()
    assert len(read_table(download(page, "Download the gold set"))) == 48
    assert read_table(download(page, "Download all labels")).columns[:3] == ["term", "Ana", "Ivo"]
    page.get_by_role("button", name="Compare measures").click()
    expect(page.locator("figure img")).to_have_count(3)
    page.locator("figure img").last.evaluate("image => image.decode()")
    page.get_by_label("Minutes at most").fill("0.03")
    page.get_by_role("button", name="Evolve a measure").click()
    page.get_by_role("button", name="Rank the list by it").click()
    expect(page.get_by_label("Measure", exact=True)).to_have_value("evolved: Pilot")
    expect(page.locator(".rows .pattern.number").first).to_be_visible()
    assert page.locator(".current .term").inner_text().split()[1] in NOUNS[:4]

    page.get_by_role("link", name="Study").click()
    page.get_by_role("button", name="Withdraw").last.click()
    page.get_by_role("dialog").get_by_role("button", name="Withdraw").click()
    page.get_by_role("button", name="New link").click()
    expect(page.get_by_label("Private link: Ivo")).not_to_have_value(task.url)
    page.get_by_role("button", name="Delete the study").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete the study").click()
    expect(page.get_by_label("Name of the study")).to_be_visible()


def test_a_browser_remembers_the_link_and_keeps_no_cookie(server, client, visit):
    bare = server.link.partition("?")[0]
    expect(visit(bare).get_by_text("not let in")).to_be_visible()
    page = reviewing(visit, server.link)
    assert (page.url, page.context.cookies()) == (bare, [])
    other = page.context.new_page()
    other.goto(f"{bare}?key=č")
    expect(other.get_by_text("not let in")).to_be_visible()
    other.goto(bare)
    expect(other.locator(".row.current")).to_be_visible()


def test_the_browser_is_opened_without_the_secret_in_its_arguments(server, visit, monkeypatch):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    server.open_browser()
    address = opened.get(timeout=30)
    page = visit(address)
    expect(page.get_by_text("Drop documents")).to_be_visible()
    assert server.workbench.project.secret not in address + page.url
