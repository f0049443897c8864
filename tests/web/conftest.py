import os
import shutil
import threading
from pathlib import Path

import pytest
from workbench_client import Client, Served

from kolokat.web.project import Project
from kolokat.web.server import Server
from kolokat.web.workbench import Workbench

TEXT = (
    "Solar panels. Solar panels. The solar panel. A wind turbine. The wind turbines. An offshore wind turbine. "
    "An offshore wind turbine. Red wine. Red wine. A power grid. The power grid. A heat pump."
)


@pytest.fixture
def server(tmp_path):
    """An empty project that lists phrases, served on loopback by a thread."""
    project = Project(tmp_path / "test-project")
    project.termbase.remember("reading", {"lang": "en"})
    project.termbase.remember("rows", {"n": [2, 4]})
    workbench = Workbench(project, {"workers": 1})
    server = Server(workbench, port=0)
    server.workbench, thread = workbench, threading.Thread(target=server.run)
    thread.start()
    yield server
    server.stop()
    thread.join()
    workbench.loading.wait()
    workbench.evolving.wait()
    project.close()


@pytest.fixture
def client(server):
    client = Client(server.link)
    client.upload("energy.txt", TEXT)
    return client


@pytest.fixture
def serve(tmp_path):
    """Runs the command in the test's folder."""
    started = []
    yield lambda *arguments, **options: started.append(Served(*arguments, cwd=tmp_path, **options)) or started[-1]
    for each in started:
        each.kill()


@pytest.fixture
def samples():
    return Path(__file__).parents[2] / "samples"


@pytest.fixture(scope="module")
def browser():
    missing = pytest.fail if os.environ.get("CI") else pytest.skip
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        missing("needs Playwright")
    if not (chromium := shutil.which("chromium")):
        missing("needs Chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a link in a browser of its own. A script's error, or a breach of the page's policy, fails the test."""
    contexts, errors = [], []

    def visit(link, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 720}, "locale": "en"} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.goto(link)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors
