"""Work out the address in annotators' links, and notice when the links that were given out no longer lead here."""

import socket
from ipaddress import ip_address

import psutil

from kolokat.messages import Message
from kolokat.termbase.storage import Storage
from kolokat.termbase.studies import Studies


def url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Links:
    """Links hold an IP address, as another device may not know this one's name.

    The settings `host` and `port` are those of the links that were given out. While any is in use, only the owner
    changes them, so the next start tries that port again.
    """

    def __init__(self, storage: Storage, bound: str, port: int) -> None:
        """`bound` is the IP address that the server listens on."""
        self._storage, self._bound, self._port = storage, ip_address(bound), port

    def hosts(self) -> list[str]:
        """List the addresses that reach the server. The busiest interface comes first, before bridges and tunnels."""
        if not self._bound.is_unspecified:
            return [str(self._bound)]
        families = (socket.AF_INET, socket.AF_INET6) if self._bound.version == 6 else (socket.AF_INET,)
        up = {name for name, status in psutil.net_if_stats().items() if status.isup}
        received = {name: counters.bytes_recv for name, counters in psutil.net_io_counters(pernic=True).items()}
        found = sorted(
            (address.is_link_local, address.version, -received.get(name, 0), address)
            for name, entries in psutil.net_if_addrs().items()
            for address in (ip_address(each.address) for each in entries if name in up and each.family in families)
            # Browsers take no link-local IPv6 address.
            if not address.is_loopback and not (address.is_link_local and address.version == 6)
        )
        return [str(each[-1]) for each in found] or ["127.0.0.1"]

    def current(self) -> tuple[str, Message | None]:
        """Return the host for links, and a warning if those that were given out lead elsewhere."""
        hosts, host, port = self.hosts(), self._storage.setting("host"), self._storage.setting("port", self._port)
        now = host if host in hosts else hosts[0]
        host_gone = host not in (None, now) and not ip_address(host).is_loopback
        if (host_gone or port != self._port) and Studies(self._storage).has_links():
            code = "studies.host-changed" if host_gone else "studies.port-changed"
            return now, Message(code, old=url(host or now, port), new=url(now, self._port), port=port)
        if (host, self._storage.setting("port")) != (now, self._port):
            self.settle(now)
        return now, None

    def settle(self, host: str) -> None:
        """Record that links are given out with this host, and the present port."""
        self._storage.remember("host", host)
        self._storage.remember("port", self._port)

    def link(self, host: str, secret: str) -> str:
        return f"{url(host, self._port)}/task/{secret}"
