"""Where the web server listens, and who may ask it."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Annotated

import msgspec
from yarl import URL

from streams.settings import Settings

_Host = Annotated[str, msgspec.Meta(pattern=r"^([\w.-]+|[0-9A-Fa-f.]*:[0-9A-Fa-f.]*:[\w:.%]*)\Z")]


class WebSettings(Settings, frozen=True):
    bind: _Host = "127.0.0.1"
    """The address to listen on. Any but a loopback address needs a token or `allowAnonymous`."""
    port: Annotated[int, msgspec.Meta(gt=0, le=65535)] = 6066
    """The port to listen on."""
    advertise: _Host | None = None
    """Where other replicas reach this one; by default `bind` or, for 0.0.0.0, this host."""
    token_file: str | None = None
    """Holds the token that every client must show; `FLEETSTREAM_WEB_TOKEN` is the other way."""
    allow_anonymous: bool = False
    """Serves anyone who can reach the port, when no token is set."""
    banner: str | None = None
    """A line of text above every page of the console."""

    @property
    def host(self) -> str:
        address = _address(self.bind)
        is_everywhere = address is not None and address.is_unspecified
        return self.advertise or (_own_address() if is_everywhere else self.bind)

    @property
    def url(self) -> str:
        return str(URL.build(scheme="http", host=self.host, port=self.port))


def is_loopback(host: str) -> bool:
    """Names are not looked up: what they resolve to is in someone else's hands."""
    address = _address(host)
    return host == "localhost" if address is None else address.is_loopback


def _address(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host)
    return None


def _own_address() -> str:
    """A pod's name resolves only inside the pod, and a Debian host's resolves to loopback."""
    name = socket.gethostname()
    with suppress(OSError):
        if not is_loopback(address := socket.gethostbyname(name)):
            return address
    return name
