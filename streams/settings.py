"""The base of every section of the configuration file."""

from typing import Annotated

import msgspec

Positive = Annotated[int, msgspec.Meta(gt=0)]
Seconds = Annotated[float, msgspec.Meta(gt=0)]


class Settings(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """Keys are the fields in camelCase. `__post_init__` may refuse a value with `ValueError`.

    The string under a field describes it in `docs/configuration.md`.
    """
