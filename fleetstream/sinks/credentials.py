"""How a sink logs in to its target."""

from base64 import b64encode
from typing import NamedTuple

from fleetstream.sinks.settings import TargetSettings
from streams.errors import BadSetting
from streams.settings import read_secret


class Login(NamedTuple):
    headers: dict[str, str]
    secrets: tuple[str, ...]
    """What must not be quoted if the target echoes it."""


class Credentials:
    """Checked at once, and read again for each request, so that a rotated file takes effect."""

    def __init__(self, sink: str, settings: TargetSettings, token_scheme: str = "Bearer") -> None:
        self._sink = sink
        self._settings = settings
        self._token_scheme = token_scheme
        self.login()

    def login(self) -> Login:
        return self._with_password() if self._settings.username else self._with_token()

    def _with_password(self) -> Login:
        variable = f"FLEETSTREAM_{self._sink.upper()}_PASSWORD"
        password = read_secret(self._settings.password_file, variable)
        if not password:
            raise BadSetting(f"sinks.{self._sink}.username needs `passwordFile` or {variable}")
        pair = b64encode(f"{self._settings.username}:{password}".encode()).decode()
        return Login({"Authorization": f"Basic {pair}"}, (pair, password))

    def _with_token(self) -> Login:
        token = read_secret(self._settings.token_file, f"FLEETSTREAM_{self._sink.upper()}_TOKEN")
        if token is None:
            return Login({}, ())
        if not (token and token.isascii() and token.isprintable()):
            raise BadSetting(f"the token for sinks.{self._sink} must be one line of ASCII text")
        return Login({"Authorization": f"{self._token_scheme} {token}"}, (token,))
