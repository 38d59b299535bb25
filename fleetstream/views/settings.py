"""Where the web server listens, and who may ask it."""

from streams.settings import Settings


class WebSettings(Settings, frozen=True):
    bind: str = "127.0.0.1"
    """The address to listen on."""
    port: int = 6066
    """The port to listen on."""
    advertise: str | None = None
    """The host name or address at which other replicas reach this one."""

    @property
    def url(self) -> str:
        return f"http://{self.advertise or self.bind}:{self.port}"
