from readers.made_office import eml
from readers.test_office import SAVED_AS


def test_the_formats_that_clients_send_can_be_dropped(client):
    files = {kind: SAVED_AS[kind] for kind in ("doc", "ppt", "pptx", "rtf")}
    files["srt"] = "1\n00:00:01,000 --> 00:00:02,000\nA rotor hub. Another rotor hub."
    files["eml"] = eml("A brake disc.", attached={"a.txt": b"The same brake disc."})
    for suffix, data in files.items():
        client.call("PUT", "/api/documents", data.encode() if isinstance(data, str) else data, name=f"a.{suffix}")
    client.call("POST", "/api/reload")
    client.ready()
    assert (client.row("rotor hub")["freq"], client.row("brake disc")["freq"]) == (2, 2)
    assert client.send("PUT", "/api/documents", b"<tmx/>", name="a.ttx").status >= 400
