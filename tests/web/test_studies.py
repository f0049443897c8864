"""Studies, as their owner and their annotators work them."""

import json
import os
import socket
from itertools import product
from urllib.parse import urlsplit

import pytest
from workbench_client import Client

import kolokat
from kolokat.tables.read import read_table
from kolokat.web.server import Server

if not os.environ.get("CI"):
    pytest.importorskip("playwright")
from playwright.sync_api import expect

ADJECTIVES = ["green", "heavy", "narrow", "ancient", "digital", "wooden"]
GOOD, BAD = ["engine", "bridge", "valley", "ladder"], ["kitchen", "signal", "basket", "tunnel"]
PHONE = {"viewport": {"width": 360, "height": 560}, "is_mobile": True, "has_touch": True}


class Study:
    """Of 48 items, those with a GOOD noun are the more frequent. The last adjective has a document of its own."""

    def __init__(self, server, *annotators, name="Pilot"):
        self.client, self.studies = Client(server.link), server.workbench.studies
        for file, adjectives in {"a.txt": ADJECTIVES[:-1], "b.txt": ADJECTIVES[-1:]}.items():
            pairs = enumerate(product(adjectives, GOOD + BAD))
            self.client.upload(file, "".join(f"The {a} {n}. " * (2 + k % 3 + 2 * (n in GOOD)) for k, (a, n) in pairs))
        self.id = self.client.call("POST", "/api/studies", {"name": name, "size": 50, "annotators": annotators})["id"]
        self.path = f"/api/studies/{self.id}"

    def link(self, name):
        return next(each["link"] for each in self.client.call("GET", self.path)["annotators"] if each["name"] == name)

    def items(self, name):
        return self.client.call("GET", f"{urlsplit(self.link(name)).path}/items")["items"]

    def given(self, name):
        return [item["label"] for item in self.items(name) if item["label"]]

    def label(self, *names, first=None, good="term", bad="none"):
        for name in names:
            annotator = self.studies.annotator(self.link(name).rpartition("/")[2])
            for item in self.items(name)[:first]:
                self.studies.label(annotator, item["id"], good if item["term"].split()[1] in GOOD else bad)

    def table(self, part):
        return read_table(("a.xlsx", self.client.send("GET", f"{self.path}/{part}").content))


def download(page, button):
    with page.expect_download() as arriving:
        button.click()
    return arriving.value.suggested_filename, arriving.value.path().read_bytes()


def test_annotators_are_left_out_renamed_and_removed(server, visit):
    study = Study(server, "^A.*$", "*", "Ivo")
    study.label("^A.*$", "*")
    study.label("Ivo", first=6, good="name")
    page = visit(f"{server.link}#study")
    expect(page.locator(".gold")).to_contain_text("Gold set from ^A.*$, *: 24 positives and 24 negatives")
    expect(page.locator(".gold")).to_contain_text("too few shared items: Ivo")
    for part in ("labels", "agreement/disagreements"):
        assert study.table(part).columns[:4] == ["term", "^A.*$", "*", "Ivo"]
    assert len(read_table(download(page, page.get_by_role("button", name="Download the table").first))) == 9

    page.get_by_role("button", name="Leave out: Ivo").click()
    expect(page.locator(".agreement")).not_to_contain_text("Ivo")
    page.get_by_role("button", name="Rename: Ivo").click()
    page.get_by_role("textbox", name="New name").fill("Horvat, Ivo")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Count in: Horvat, Ivo")).to_be_visible()
    assert len(study.given("Horvat, Ivo")) == study.table("labels")["Horvat, Ivo"].count() == 6
    page.get_by_role("button", name="Remove: Horvat, Ivo").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Horvat")).to_have_count(0)
    study.client.call("POST", f"{study.path}/annotators", {"name": "Eva"})
    assert [(each["done"], each["left_out"]) for each in study.client.call("GET", study.path)["annotators"][2:]] == [
        (0, False)
    ]

    page.get_by_role("combobox", name="Study").select_option("")
    page.get_by_label("Name of the study").fill("Second")
    page.get_by_role("textbox", name="Annotators").fill("Horvat, Ana; PhD\nIvo")
    page.get_by_role("button", name="Draw a sample").click()
    expect(page.get_by_label("Private link: Horvat, Ana; PhD")).to_be_visible()


def test_no_comparison_without_a_negative(server):
    study = Study(server, "Ana", "Ivo")
    study.label("Ana", "Ivo", bad="frequent")
    assert b"agree on no negative" in study.client.send("POST", f"{study.path}/evaluation", {}).content
    assert study.client.call("POST", f"{study.path}/evaluation", {"others": "negative"})["lengths"][0]["items"] == 48


def test_a_comparison_tells_what_it_lacks_and_when_it_is_stale(server, visit):
    study = Study(server, "Ana", "Ivo")
    study.label("Ana", "Ivo")
    (server.workbench.project.uploads / "b.txt").unlink()
    server.workbench.reload()
    study.client.ready()
    page = visit(f"{server.link}#study", locale="hr")
    page.get_by_role("button", name="Usporedi mjere").click()
    expect(page.get_by_text("Nevrednovane stavke zlatnoga skupa: 8")).to_be_visible()
    assert set(read_table(download(page, page.get_by_role("button", name="sve rezultate")))["items"]) == {"40"}
    assert set(study.table("evaluation/left-out")["reason"]) == {"absent"}
    study.label("Ivo", first=1, good="none", bad="term")
    expect(page.locator(".comparison")).to_have_text(
        "Zlatni skup ili popis promijenio se od zadnje usporedbe. Usporedite ponovno."
    )


def test_each_formula_is_kept_with_its_own_study(server, tmp_path):
    other, study = Study(server, "Eva", name="Other"), Study(server, "Ana", "Ivo")
    study.label("Ana", "Ivo")
    # As an earlier release stored it.
    server.workbench.termbase.remember("measures", {"evolved: Pilot": "n = 2: pmi"})
    table = {"columns": ["n", "verdict", "ap", "builtin_ap", "builtin"], "rows": [[2, "better", 0.9, 0.5, "dice"]]}
    old = {"formula": "n = 2: pmi", "complete": True, "table": table}
    server.workbench.termbase.remember(f"evolved {study.id}", old)
    study.client.call("POST", f"{study.path}/evolution", {"seconds": 600})
    study.client.call("DELETE", f"{other.path}/evolution")
    assert study.client.call("GET", other.path)["evolving"] is None
    assert not server.workbench.halt.is_set()
    study.client.call("DELETE", f"{study.path}/evolution")
    server.workbench.evolving.wait()

    runs = study.client.call("GET", study.path)["evolved"]
    assert [run["name"] for run in runs] == ["evolved: Pilot", "evolved: Pilot (2)"]
    assert server.workbench.termbase.setting("measures") == {run["name"]: run["formula"] for run in runs}
    corpus = kolokat.read(texts=["Red wine. Red wine."], lang="en")
    for place in (0, 1):
        (tmp_path / "own.txt").write_bytes(study.client.send("GET", f"{study.path}/evolution/{place}/formula").content)
        assert len(corpus.extract(measure=tmp_path / "own.txt")) == 1
        assert study.table(f"evolution/{place}/table")["n"].to_list() == ["2"]


def test_on_a_phone(server, visit):
    study = Study(server, "Ana")
    page = visit(study.link("Ana"), locale="hr", **PHONE)
    for name in ("Natrag", "Preskoči"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    term, other = page.locator("[data-label=term]"), page.locator("[data-label=name]")
    # The taps carry their own times, so a slow machine makes them no less of a double tap.
    box, device = term.bounding_box(), page.context.new_cdp_session(page)
    now = page.evaluate("Date.now() / 1000")
    for at in (now, now + 0.15):
        for kind, points in (("touchStart", [{"x": box["x"] + 20, "y": box["y"] + 20}]), ("touchEnd", [])):
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": at})
    expect(page.locator(".saving")).to_have_text("Spremljeno")
    expect(page.get_by_text("Stavka 2", exact=True)).to_be_visible()
    assert study.given("Ana") == ["term"]
    expect(term).to_have_css("background-color", other.evaluate("each => getComputedStyle(each).backgroundColor"))


def test_offline_labels_outlast_the_page_and_a_withdrawn_link(server, visit):
    study = Study(server, "Ana")
    page = visit(study.link("Ana"))
    page.get_by_text("Item 1", exact=True).wait_for()
    page.context.set_offline(True)
    page.keyboard.type("30")
    expect(page.get_by_text("2 changes are not saved yet")).to_be_visible()
    study.client.call("DELETE", f"{study.path}/links", {"name": "Ana"})
    page.context.set_offline(False)
    expect(page.get_by_role("heading")).to_have_text("This link does not open a task")
    page.reload()
    expect(page.get_by_text("It was withdrawn")).to_be_visible()

    study.client.call("POST", f"{study.path}/links", {"name": "Ana"})
    page.goto(study.link("Ana"))
    expect(page.get_by_text("Item 3", exact=True)).to_be_visible()
    expect(page.locator(".saving")).to_have_text("Saved")
    assert study.given("Ana") == ["term", "none"]
    assert not any(key.startswith("unsent") for key in json.loads(page.evaluate("JSON.stringify(localStorage)")))


def test_a_taken_port_is_told_and_tried_again(server, visit, caplog):
    study = Study(server, "Ana")
    termbase = server.workbench.termbase
    with socket.create_server(("127.0.0.1", 0)) as taken:
        termbase.remember("port", port := taken.getsockname()[1])
        Server(server.workbench)._socket.close()
    assert f"links to http://127.0.0.1:{port} do not work" in caplog.text
    assert termbase.setting("port") == port

    page = visit(f"{server.link}#study")
    expect(page.get_by_role("alert").filter(has_text=f"free port {port}")).to_be_visible()
    page.get_by_role("button", name="I have sent the new links").click()
    expect(page.get_by_text("do not work")).to_have_count(0)
    assert termbase.setting("port") == urlsplit(study.link("Ana")).port == server.port
