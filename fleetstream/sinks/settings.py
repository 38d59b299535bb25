"""Where the sinks deliver."""

from streams.settings import Settings


class SinkSettings(Settings, frozen=True):
    pass
