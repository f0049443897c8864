"""Annotators' links work from another device. Two network namespaces, joined by a veth pair, are the two devices."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

OWNER, GUEST, BRIDGE = "10.77.0.2", "10.77.0.3", "10.1.0.1"
# Each script runs in a namespace, where it can reach nothing but the other one.
DRAW = """
import json, sys
from workbench_client import Client
client = Client(sys.argv[1])
client.ready()
client.call("POST", "/api/studies", {"name": "Pilot", "size": 5, "annotators": ["Ana"]})
print(json.dumps(client.call("GET", "/api/studies/1")))
"""
TRAFFIC = """
import socket, sys
socket.socket(type=socket.SOCK_DGRAM).sendto(bytes(50_000), (sys.argv[1], 9))
"""
LABEL = """
import sys
from workbench_client import Client
client = Client(sys.argv[1])
task = client.link.path
item = client.call("GET", f"{task}/items")["items"][0]
client.call("POST", f"{task}/labels", {"item": item["id"], "label": "term"})
statuses = [client.send("GET", path).status for path in (task, "/static/task.js", "/api/state")]
print(*statuses, client.call("GET", f"{task}/items")["items"][0]["label"])
"""


def ip(command):
    subprocess.run(["ip", *command.split()], check=True, capture_output=True)


def python_in(namespace, script, argument):
    command = ["ip", "netns", "exec", namespace, sys.executable, "-c", script, argument]
    return subprocess.run(command, cwd=Path(__file__).parents[1], check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def devices():
    """The owner's namespace, which also has an idle interface as a container bridge would be, and the guest's."""
    missing = pytest.fail if os.environ.get("CI") else pytest.skip
    if not shutil.which("ip") or os.geteuid():
        missing("needs root, and the command ip from iproute2")
    owner, guest = (f"kolokat-{role}-{secrets.token_hex(4)}" for role in ("owner", "guest"))
    with ExitStack() as stack:
        for namespace in (owner, guest):
            try:
                ip(f"netns add {namespace}")
            except subprocess.CalledProcessError as error:
                missing(f"cannot make a network namespace: {error.stderr.decode()}")
            stack.callback(ip, f"netns delete {namespace}")
        ip(f"-n {owner} link add idle type veth peer name idle-peer")
        ip(f"-n {owner} link add lan type veth peer name lan netns {guest}")
        for namespace, device, address in ((owner, "idle", BRIDGE), (owner, "lan", OWNER), (guest, "lan", GUEST)):
            ip(f"-n {namespace} address add {address}/24 dev {device}")
            ip(f"-n {namespace} link set {device} up")
        for device in ("lo", "idle-peer"):
            ip(f"-n {owner} link set {device} up")
        python_in(guest, TRAFFIC, OWNER)
        yield owner, guest


@pytest.mark.parametrize("host", ["0.0.0.0", OWNER])
def test_a_link_opens_from_another_device(devices, tmp_path, host):
    owner, guest = devices
    (tmp_path / "a.txt").write_text("Red wine. Red wine. Green tea. Green tea.")
    serve = [sys.executable, "-m", "kolokat", "serve", "a.txt", "--lang", "en", "--no-browser", "--host", host]
    with subprocess.Popen(
        ["ip", "netns", "exec", owner, *serve], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            study = json.loads(python_in(owner, DRAW, server.stdout.readline().strip()))
            hosts = [OWNER] if host == OWNER else [BRIDGE, OWNER]
            assert study["address"] == {"host": OWNER, "hosts": hosts, "local": False, "moved": None}
            assert python_in(guest, LABEL, study["annotators"][0]["link"]).split() == ["200", "200", "403", "term"]
        finally:
            server.kill()
