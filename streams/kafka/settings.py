"""How to reach Kafka, and what our topics are called there."""

import re
from typing import Annotated, Literal

import msgspec

from streams.errors import BadSetting
from streams.settings import Settings
from streams.topics import Topic

_Count = Annotated[int, msgspec.Meta(ge=1, le=1000)]
_ADDRESS = re.compile(r"[^\s/,]+:\d{1,5}")


class TlsSettings(Settings, frozen=True):
    enabled: bool = False
    """Connect over TLS. Naming any file below turns it on too."""
    ca_file: str | None = None
    """The certificate authority that signed the brokers; by default the system's."""
    cert_file: str | None = None
    """Our own certificate, for mutual TLS."""
    key_file: str | None = None
    """The private key of `certFile`."""

    def __post_init__(self) -> None:
        if self.key_file and not self.cert_file:
            raise ValueError("`keyFile` needs `certFile`")

    @property
    def is_on(self) -> bool:
        return bool(self.enabled or self.ca_file or self.cert_file)


class SaslSettings(Settings, frozen=True):
    mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = None
    """Log in with SASL."""
    username: str | None = None
    """The SASL user."""
    password_file: str | None = None
    """A file holding the password; without it, `FLEETSTREAM_KAFKA_PASSWORD` is read."""

    def __post_init__(self) -> None:
        if bool(self.mechanism) != bool(self.username):
            raise ValueError("`mechanism` and `username` go together")


class KafkaSettings(Settings, frozen=True):
    servers: str | None = None
    """Bootstrap brokers, as `HOST:PORT`, separated by commas."""
    prefix: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9._-]{1,128}\Z")] = "fleetstream"
    """Begins the name of every topic, consumer group and transactional id."""
    partitions: _Count = 8
    """Partitions of the topics we create, and so the most workers that can share the load."""
    replication_factor: _Count | None = None
    """Copies of the topics we create; by default three, or as many as there are brokers."""
    tls: TlsSettings = TlsSettings()
    sasl: SaslSettings = SaslSettings()

    def __post_init__(self) -> None:
        for address in self.addresses if self.servers else ():
            if not _ADDRESS.fullmatch(address):
                raise ValueError(f"a broker's address is HOST:PORT, not {address!r}")

    @property
    def addresses(self) -> list[str]:
        if not self.servers:
            raise BadSetting("no broker is named: give --kafka HOST:PORT")
        return [address.strip() for address in self.servers.split(",")]

    def name(self, topic: Topic) -> str:
        return topic.name if topic.foreign else f"{self.prefix}.{topic.name}"
