"""Who gets in, and what a request can reach."""

import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from workbench_client import Client

from kolokat.web.guard import MAX_UPLOAD, Guard
from kolokat.web.routes import delivering, documents, evaluating, reviewing, settings, studying
from kolokat.web.routes.base import STATIC


def tasks(client, names, name="study"):
    study = client.call("POST", "/api/studies", {"name": name, "size": 10, "annotators": names})["id"]
    return [urlsplit(each["link"]).path for each in client.call("GET", f"/api/studies/{study}")["annotators"]]


def test_only_the_secret_link_lets_one_in(server, client):
    [task] = tasks(client, ["Ana"])
    stranger = Client(f"http://127.0.0.1:{server.port}")
    routes = [
        route
        for module in (delivering, documents, evaluating, reviewing, settings, studying)
        for route in module.router.routes
    ]
    for stranger.secret in ("", client.secret[:-1], task.rpartition("/")[2]):
        for route in routes:
            assert stranger.send(*route.methods, re.sub(r"\{\w+\}", "1", route.path)).status == 403
    for path in ("/", "/?key=", "/?key=%C4%8D", "/task/guess", "/task/guess/items"):
        assert stranger.send("GET", path).status == 403
    assert client.send("GET", "/docs").status == stranger.send("GET", "/static/../app.py").status == 404
    entry = stranger.send("GET", f"/?{client.link.query}")
    assert (entry.status, entry.getheader("set-cookie")) == (200, None)
    assert "default-src 'none'" in client.send("GET", "/").getheader("content-security-policy")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Host": "localhost.example.org"},
        {"Host": "["},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(server, headers):
    client = Client(server.link)
    assert client.send("GET", "/api/state").status == 200
    assert client.send("GET", "/api/state", headers=headers).status in (400, 403)


def test_a_secret_ends_with_its_server(serve):
    first = serve()
    first.kill()
    assert serve(port=first.port).link != first.link
    assert Client(first.link).send("GET", "/api/state").status == 403


def test_a_replaced_link_and_a_deleted_study_open_nothing(server, client):
    [kept], [old] = tasks(client, ["Ivo"], "kept"), tasks(client, ["Ana"])
    client.call(
        "POST", f"{old}/labels", {"item": client.call("GET", f"{old}/items")["items"][0]["id"], "label": "term"}
    )
    client.call("DELETE", "/api/studies/2/links", {"name": "Ana"})
    [[stored]] = server.workbench.termbase.query("SELECT secret FROM annotators WHERE study = 2")
    assert client.send("GET", f"{old}/items").status == client.send("GET", f"/task/{stored}/items").status == 403
    assert client.call("GET", "/api/studies/2")["annotators"] == [
        {"name": "Ana", "done": 1, "left_out": False, "link": None}
    ]
    client.call("POST", "/api/studies/2/links", {"name": "Ana"})
    new = urlsplit(client.call("GET", "/api/studies/2")["annotators"][0]["link"]).path
    assert client.send("GET", f"{old}/items").status == 403
    assert client.call("GET", f"{new}/items")["items"][0]["label"] == "term"
    server.workbench.termbase.remember("evolved 2", {"formula": "pmi"})
    client.call("DELETE", "/api/studies/2")
    assert client.send("GET", f"{new}/items").status == 403
    assert client.call("GET", f"{kept}/items")["items"]
    tasks(client, ["Ana"])
    later = client.call("GET", "/api/studies/2")
    assert (later["evolved"], later["annotators"][0]["done"]) == ([], 0)


@pytest.mark.skipif(os.name == "nt", reason="has no such modes")
def test_other_users_cannot_read_the_project(server):
    assert server.workbench.project.folder.stat().st_mode & 0o077 == 0


def test_no_request_names_a_path(server, client, tmp_path):
    (tmp_path / "own.txt").write_text("pmi")
    for name in ("../a.txt", str(tmp_path / "a.txt"), "..\\a.txt", "..", ".a.txt", "", "a\0.txt", "a" * 300, "a.exe"):
        assert client.send("PUT", "/api/documents", b"words", name=name).status == 400
    assert (
        client.send("POST", "/api/rows", {"review": client.review, "measure": str(tmp_path / "own.txt")}).status == 400
    )
    assert client.send("PUT", "/api/import", b"", name=tmp_path / "own.txt", token="a").status == 400
    client.settings(lexicon=str(tmp_path / "own.txt"))
    assert client.call("GET", "/api/settings")["files"] == {}
    client.call("DELETE", "/api/drops")  # refused names are listed as they were sent
    for path in ("/api/project", "/api/documents"):
        assert str(tmp_path).encode() not in client.send("GET", path).content
    assert [path.name for path in tmp_path.rglob("*.txt") if path.name != "own.txt"] == ["energy.txt"]


def test_an_upload_over_the_limit_is_refused_before_it_is_read(server):
    too_much = {"Content-Length": str(MAX_UPLOAD + 1)}
    assert Client(server.link).send("PUT", "/api/documents", headers=too_much, name="a.txt").status == 413


def test_malformed_requests_get_a_cause(client):
    edit = {"term": "a b", "keys": ["a b"], "values": {"note": "\ud800"}}
    for method, path, body in [
        ("POST", "/api/edits", {"token": "a", "edits": [edit]}),
        ("POST", "/api/edits", b"{"),
        ("POST", "/api/terms", {"token": "a", "term": "?!"}),
        ("PUT", "/api/settings", {"n": [4, 2]}),
        ("PUT", "/api/settings", {"pattern": ["(N"]}),
        ("GET", f"/api/rows/999/concordance?review={client.review}", None),
        ("GET", "/api/studies/9", None),
        ("POST", "/api/studies", {"name": "a", "size": 5, "annotators": ["Ana", "Ana"]}),
    ]:
        response = client.send(method, path, body)
        assert (response.status, response.content[:9]) == (400, b'{"error":')


def test_ten_annotators_at_once_lose_nothing_and_see_only_their_own(server, client):
    [elsewhere] = tasks(client, ["Ana"], "other")
    foreign = client.call("GET", f"{elsewhere}/items")["items"][0]["id"]

    def work(task):
        own, labels = Client(f"http://127.0.0.1:{server.port}"), ["term", "none", "name"]
        items = own.call("GET", f"{task}/items")["items"]
        assert all(item.keys() == {"id", "term", "examples", "label"} and not item["label"] for item in items)
        given = [labels[hash((task, item["id"])) % 3] for item in items]
        for item, label in zip(items, given, strict=True):
            own.call("POST", f"{task}/labels", {"item": item["id"], "label": label})
        assert own.send("POST", f"{task}/labels", {"item": foreign, "label": "term"}).status == 400
        return given

    ten = tasks(client, list("ABCDEFGHIJ"))
    with ThreadPoolExecutor(10) as pool:
        given = list(pool.map(work, ten))
    assert all(given)
    assert [[item["label"] for item in client.call("GET", f"{task}/items")["items"]] for task in ten] == given


def test_pages_load_nothing_from_elsewhere_and_parse_no_html():
    for path in STATIC.rglob("*.*"):
        assert not re.search(
            r"https?://(?!www\.w3\.org)|innerHTML|insertAdjacentHTML", path.read_text(encoding="utf-8")
        )


def test_both_languages_have_every_text():
    def entries(language):
        texts = "".join(path.read_text(encoding="utf-8") for path in sorted((STATIC / "text" / language).glob("*.js")))
        parts = re.split(r'^  "?(\w[\w. -]*)"?:', texts, flags=re.M)
        return {name: set(re.findall(r"\{\w+\}", text)) for name, text in zip(parts[1::2], parts[2::2], strict=True)}

    scripts = "".join(path.read_text(encoding="utf-8") for path in STATIC.rglob("*.js"))
    assert entries("en") == entries("hr")
    assert set(re.findall(r'\bt\("([^"]+)"', scripts)) <= entries("en").keys()


@pytest.mark.parametrize(
    ("host", "status"), [("192.0.2.7:8642", 403), (socket.gethostname(), 403), ("example.org", 400)]
)
def test_on_a_network_it_answers_to_addresses_and_its_own_name(host, status):
    """403 asks for the link, and 400 refuses the name. No socket is opened."""
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "path": "/api/state", "query_string": b"", "headers": [(b"host", host.encode())]}
    with pytest.raises(StopIteration):
        Guard(None, secret="secret", hosts=("0.0.0.0",), page=STATIC)(scope, None, send).send(None)
    assert sent[0]["status"] == status
