"""Who may ask: whoever has the token or, where there is none, whoever is on this host."""

import hmac
import re
import time

from aiohttp.web import Request

from fleetstream.views.problems import ForeignHost, TokenNeeded
from fleetstream.views.settings import WebSettings, is_loopback
from fleetstream.views.sign_outs import SESSION_S as SESSION_S
from streams.errors import BadSetting
from streams.settings import read_secret

TOKEN_VARIABLE = "FLEETSTREAM_WEB_TOKEN"
SESSION_COOKIE = "fleetstream-session"

_FITS_A_HEADER = re.compile(r"[!-~]{1,4096}")
_SESSION = re.compile(r"(?P<end_s>[0-9]{1,12})\.[0-9a-f]{64}")
_HOST_HEADER = re.compile(r"(?:\[(?P<v6>[^]]+)\]|(?P<name>[^:]+))(?::[0-9]+)?")


class Access:
    def __init__(self, web: WebSettings) -> None:
        self._allows_anonymous = web.allow_anonymous
        self._own_names = {web.bind, web.advertise}
        token = read_secret(web.token_file, TOKEN_VARIABLE)
        self._token = None if token is None else token.strip()
        if self._token is not None and not _FITS_A_HEADER.fullmatch(self._token):
            place = web.token_file or TOKEN_VARIABLE
            raise BadSetting(f"the token in {place} must be one word of printable ASCII")

    @property
    def has_token(self) -> bool:
        return self._token is not None

    @property
    def peer_headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._token}"} if self._token else {}

    def check_bind(self, address: str) -> None:
        if not (self.has_token or self._allows_anonymous or is_loopback(address)):
            raise BadSetting(
                f"listening on {address} needs a token: set web.tokenFile or {TOKEN_VARIABLE}, "
                "or set web.allowAnonymous to let anyone read the fleet's state"
            )

    def admit(self, request: Request) -> None:
        if not self.has_token:
            self._check_host(request)
        elif self.session_of(request) is None:
            self.check_token(request)

    def check_token(self, request: Request) -> None:
        scheme, _, shown = request.headers.get("Authorization", "").partition(" ")
        is_right = shown.isascii() and hmac.compare_digest(shown.strip(), self._token or "")
        if not (self.has_token and scheme.lower() == "bearer" and is_right):
            raise TokenNeeded("a valid token is needed, as `Authorization: Bearer TOKEN`")

    def session(self, end_s: int) -> str:
        """A cookie that any replica can check, and that is of no use after `end_s`."""
        signature = hmac.digest((self._token or "").encode(), b"session %d" % end_s, "sha256")
        return f"{end_s}.{signature.hex()}"

    def session_of(self, request: Request) -> int | None:
        """The `end_s` of its cookie, if that is genuine and its time has not passed."""
        cookie = _SESSION.fullmatch(request.cookies.get(SESSION_COOKIE, ""))
        if cookie is None or not self.has_token or (end_s := int(cookie["end_s"])) < time.time():
            return None
        return end_s if hmac.compare_digest(cookie[0], self.session(end_s)) else None

    def _check_host(self, request: Request) -> None:
        """Any web page can point its own name at 127.0.0.1, but it cannot hide that name."""
        named = _HOST_HEADER.fullmatch(request.host)
        host = (named["v6"] or named["name"]).lower() if named else ""
        if not (self._allows_anonymous or is_loopback(host) or host in self._own_names):
            raise ForeignHost("without a token, this server answers only to localhost")
