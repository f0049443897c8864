"""Messages reach a page in its language, with its settings, and without the server's folders."""

import json

import pytest
from workbench_client import Client

from kolokat.messages import LANGUAGES, Message, warn
from kolokat.web.routes.base import STATIC
from kolokat.web.wording import CONTROLS


def test_a_refusal_is_in_the_pages_language(server):
    response = Client(server.link).send("PUT", "/api/documents", b"a", headers={"Accept-Language": "hr"}, name=".a")
    assert json.loads(response.content) == {"error": "'.a': to ne može biti ime dokumenta; preimenujte datoteku"}


def test_options_become_controls_and_folders_go(server, tmp_path):
    word, uploads = server.workbench.wording("hr").word, server.workbench.project.uploads
    assert word(Message("studies.no-rows")).endswith("snizite „Najmanja čestota”")
    assert word(Message("web.bad-name", name=uploads / "--lang")).startswith("'--lang': ")
    assert word(Message(f"my reader cannot read {uploads / 'a.txt'}")) == "my reader cannot read a.txt"
    assert word(Message("web.bad-name", name=f"a{tmp_path}/b")).startswith(repr(f"a{tmp_path}/b"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_control_is_on_a_page(language):
    texts = "".join(path.read_text(encoding="utf-8") for path in (STATIC / "text" / language).glob("*.js"))
    for code in CONTROLS.values():
        assert all(f'"{label}"' in texts for label in Message(code).text(language)[1:-1].split(": "))


def test_any_warning_during_a_request_is_shown(server, visit, monkeypatch):
    monkeypatch.setattr(server.workbench.studies, "names", lambda: warn("studies.no-labels") or [])
    visit(f"{server.link}#study", locale="hr").get_by_text("Još nitko ništa nije označio").wait_for()
