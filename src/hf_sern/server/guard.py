"""Who may ask: the rules for the address, the Host and Origin headers, and the key."""

import hmac
import ipaddress
import re
from functools import lru_cache

from starlette.types import Scope

from .errors import Refusal

KEY_VARIABLE = "HF_SERN_API_KEY"
OPEN_PATHS = ("/", "/health")

_HOST = re.compile(rb"(?:\[([0-9a-f:.]+)\]|([a-z0-9.-]+))(?::\d+)?")


class Guard:
    """For a server on `host`. It cannot be made for an address that others can reach unless there is a key."""

    def __init__(self, host: str = "127.0.0.1", key: str | None = None) -> None:
        key = (key or "").strip()
        if not re.fullmatch("[!-~]*", key):
            raise ValueError(f"{KEY_VARIABLE} must be ASCII without spaces, so that it fits in a header.")
        self.key, self.is_local = key.encode(), is_loopback(host)
        if not self.key and not self.is_local:
            raise ValueError(
                f"Other machines could reach {host!r}, so the server needs a key. Set {KEY_VARIABLE} to a long random "
                "string, or leave out --host."
            )

    def check(self, scope: Scope) -> None:
        headers = dict(scope["headers"])
        if self.is_local:  # any web page can make its visitor's browser send a request here, even under its own name
            host = headers.get(b"host", b"").lower()
            if len(host) > 100 or not _is_local_host(host):
                raise Refusal(403, "The Host header is foreign. Call this server as localhost or 127.0.0.1.")
            if b"origin" in headers and headers[b"origin"].lower() not in (b"http://" + host, b"https://" + host):
                raise Refusal(403, "The Origin header is foreign. Only this server's own page may call it.")
        if self.key and scope["path"] not in OPEN_PATHS:
            scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(key.strip(), self.key):
                raise Refusal(401, "The key is missing or wrong. Send it as the header 'Authorization: Bearer KEY'.")


def is_loopback(host: str) -> bool:
    """No name is looked up: what it stands for may change."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@lru_cache(64)
def _is_local_host(header: bytes) -> bool:
    found = _HOST.fullmatch(header)
    return found is not None and is_loopback((found[1] or found[2]).decode())
