"""Listen on a port, run the web application, and open the browser."""

import errno
import socket
import threading
import webbrowser
from html import escape

import uvicorn

from kolokat.errors import UsageError
from kolokat.messages import log
from kolokat.web.app import create_app
from kolokat.web.guard import EVERYWHERE
from kolokat.web.links import Links, url
from kolokat.web.workbench import Workbench

USUAL_PORT = 8642


class Server:
    """The HTTP server. It listens from its creation, so its link works as soon as it is printed."""

    def __init__(self, workbench: Workbench, *, host: str = "127.0.0.1", port: int | None = None) -> None:
        """Without a `port`, it takes the project's last, so that annotators' links keep working."""
        self._workbench, termbase = workbench, workbench.termbase
        self._socket = _listen(host, [termbase.setting("port", USUAL_PORT), 0] if port is None else [port])
        bound, self.port = self._socket.getsockname()[:2]
        links = Links(termbase, bound, self.port)
        if moved := links.current()[1]:
            log.warning(moved)
        self.link = f"{url('localhost' if host in EVERYWHERE else host, self.port)}/?key={workbench.project.secret}"
        termbase.remember("link", self.link)
        app = create_app(workbench, links, hosts=(host, bound))
        # Addresses hold secrets, so they are not logged.
        config = uvicorn.Config(
            app, log_level="error", access_log=False, ws="none", proxy_headers=False, timeout_graceful_shutdown=2
        )
        self._server = uvicorn.Server(config)

    def open_browser(self) -> None:
        """Open the link through a private file, as other users of the machine can read a browser's arguments."""
        page = self._workbench.project.private / "open.html"
        link = escape(self.link)
        page.write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Kolokat</a>',
            encoding="utf-8",
        )
        threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()

    def run(self) -> None:
        try:
            self._server.run([self._socket])
        finally:
            self._workbench.uploads.cancel()
            self._workbench.halt.set()

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(host: str, ports: list[int]) -> socket.socket:
    port, *others = ports
    try:
        family, both = socket.AF_INET6 if ":" in host else socket.AF_INET, host == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=both)
    except OSError as error:
        if others and error.errno in (errno.EADDRINUSE, errno.EACCES):
            return _listen(host, others)
        cause = (error.strerror or "").partition(" (")[0].lower()
        raise UsageError("web.cannot-listen", host=host, port=port, cause=cause) from None
    # Connections inherit it. Without it, each answer waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
