"""The two kinds of mistake a user can make. Their messages are shown as they are."""


class BadInput(Exception):
    """A record cannot be used. It becomes a dead letter, and the stream goes on."""


class BadSetting(Exception):
    """A flag or the configuration is wrong. The command exits with status 2."""
