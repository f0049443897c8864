"""A workbench of our own in another process, and a client for it. The tests and the benchmark share them."""

import json
import secrets
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlencode, urlsplit


class Served:
    """`kolokat serve` on loopback."""

    def __init__(self, *arguments, cwd, port=0):
        command = [sys.executable, "-m", "kolokat", "serve", *map(str, arguments), "--no-browser", "--port", str(port)]
        self.process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, text=True)
        self.link = self.process.stdout.readline().strip()
        self.port = urlsplit(self.link).port

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


class Client:
    """Does what the page does."""

    def __init__(self, link):
        self.link = urlsplit(link)
        [self.secret] = parse_qs(self.link.query).get("key", [""])
        self.connection = HTTPConnection(self.link.hostname, self.link.port, timeout=600)

    def send(self, method, path, body=None, headers=None, **query):
        """The response, with its `content`."""
        headers = {"Authorization": f"Bearer {self.secret}", "Content-Type": "application/json"} | (headers or {})
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        # The server drops a connection that has been idle.
        self.connection.close()
        self.connection.request(method, f"{path}?{urlencode(query)}" if query else path, data, headers)
        response = self.connection.getresponse()
        response.content = response.read()
        self.connection.close()
        return response

    def call(self, method, path, body=None, **query):
        response = self.send(method, path, body, **query)
        assert response.status == 200, (response.status, response.content)
        return json.loads(response.content)

    def ready(self, seconds=120):
        deadline = time.monotonic() + seconds
        while (state := self.call("GET", "/api/state"))["loading"]["busy"]:
            assert time.monotonic() < deadline, state
            time.sleep(0.05)
        assert not state["loading"]["error"], state["loading"]["error"]
        self.review = state["review"]
        return state

    def upload(self, name, content):
        self.call("PUT", "/api/documents", content.encode() if isinstance(content, str) else content, name=name)
        self.call("POST", "/api/reload")
        return self.ready()

    def settings(self, **chosen):
        """The usual settings that are not named go back to their defaults."""
        usual = {"lang": "", "n": [2, 4], "min_freq": 2, "match": "lemma", "filter": "noun-phrase", "pattern": []}
        self.call("PUT", "/api/settings", usual | {"min_docs": 1, "keep_nested": False} | chosen)
        return self.ready()

    def files(self, **query):
        return {each["name"]: each for each in self.call("GET", "/api/documents", **query)["files"]}

    def rows(self, **query):
        return self.call("POST", "/api/rows", {"review": self.review, "status": "all"} | query)["rows"]

    def row(self, term):
        [row] = [row for row in self.rows(search=term) if row["term"].lower() == term.lower()]
        return row

    def labels(self):
        return {row["term"].lower(): row["label"] for row in self.rows(size=1000) if row["label"]}

    def edit(self, row, **values):
        edit = {"term": row["term"], "keys": row["keys"], "freq": row["freq"], "values": values}
        return self.call("POST", "/api/edits", {"token": secrets.token_hex(8), "edits": [edit]})
