"""Where the sinks deliver."""

import re
from typing import Annotated, Literal

import msgspec
from yarl import URL

from streams.settings import Seconds, Settings

Text = Annotated[str, msgspec.Meta(min_length=1)]
_LABEL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def _check_url(key: str, text: str | None) -> None:
    """The messages leave the address out, since it may hold a secret."""
    if text is None:
        return
    try:
        url = URL(text)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.raw_host:
        raise ValueError(f"`{key}` must look like http://HOST:PORT or https://HOST:PORT")
    if url.raw_user or url.raw_password:
        raise ValueError(f"`{key}` must hold no credentials: use `username` and `passwordFile`")


class TargetSettings(Settings, frozen=True):
    """What every sink has."""

    name: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9._-]{1,64}\Z")] = "default"
    """Sinks of one kind and name share the work; give each separate target a name of its own."""
    timeout_seconds: Seconds = 10
    """How long to wait for an answer before trying again."""
    ca_file: str | None = None
    """The certificate authority that signed the target; by default the system's."""
    token_file: str | None = None
    """A file holding a token; without it, `FLEETSTREAM_<SINK>_TOKEN` is read."""
    username: Annotated[str, msgspec.Meta(pattern=r"^[^:]+$")] | None = None
    """Log in with this user and a password, instead of a token."""
    password_file: str | None = None
    """A file holding the password; without it, `FLEETSTREAM_<SINK>_PASSWORD` is read."""

    def __post_init__(self) -> None:
        if self.username and self.token_file:
            raise ValueError("give `username` or `tokenFile`, not both")
        if self.password_file and not self.username:
            raise ValueError("`passwordFile` needs `username`")


class InfluxdbSettings(TargetSettings, frozen=True):
    url: str | None = None
    """InfluxDB's address, such as `http://influxdb:8086`."""
    database: Text = "fleetstream"
    """The database to write to with the 1.x API. It must exist."""
    retention_policy: Text | None = None
    """The retention policy to write to with the 1.x API; by default the database's own."""
    org: Text | None = None
    """The organisation that owns `bucket`."""
    bucket: Text | None = None
    """Write to this bucket with the 2.x API, instead of to `database`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_url("url", self.url)
        if bool(self.org) != bool(self.bucket):
            raise ValueError("`org` and `bucket` go together")


class AlertmanagerSettings(TargetSettings, frozen=True):
    urls: tuple[str, ...] = ()
    """Alertmanager's address, or that of every member of a highly available set."""
    console_url: str | None = None
    """Where people reach the console, so that each alert links to its finding's page."""
    labels: dict[str, str] = {}
    """Added to every alert, for routing. They never replace a finding's own."""
    repost_seconds: Seconds = 60
    """How often firing alerts are posted again. One lapses after four intervals without."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for url in self.urls:
            _check_url("urls", url)
        _check_url("consoleUrl", self.console_url)
        for name in self.labels:
            if not _LABEL_NAME.fullmatch(name):
                raise ValueError(f"{name!r} is not a label name: use letters, digits and _")


class WebhookSettings(TargetSettings, frozen=True):
    url: str | None = None
    """Where each event is posted. Its path and query are never logged."""
    topic: Literal["findings", "changes"] = "findings"
    """Which output to deliver."""
    mode: Literal["binary", "structured"] = "binary"
    """Whether an event's attributes travel as `ce-` headers, or in the body around its data."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_url("url", self.url)


class SinkSettings(Settings, frozen=True):
    influxdb: InfluxdbSettings = InfluxdbSettings()
    alertmanager: AlertmanagerSettings = AlertmanagerSettings()
    webhook: WebhookSettings = WebhookSettings()
