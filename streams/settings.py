"""The base of every section of the configuration file."""

import os
from pathlib import Path
from typing import Annotated

import msgspec

from streams.errors import BadSetting

Positive = Annotated[int, msgspec.Meta(gt=0, le=10**9)]
Seconds = Annotated[float, msgspec.Meta(gt=0, le=10**9)]


class Settings(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """Keys are the fields in camelCase. `__post_init__` may refuse a value with `ValueError`.

    The string under a field describes it in `docs/configuration.md`.
    """


def read_secret(file: str | None, variable: str) -> str | None:
    """A credential, from its file or else the environment. It is never a flag or a setting."""
    if file is None:
        return os.environ.get(variable) or None
    try:
        return Path(file).read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise BadSetting(f"cannot read {file}: {error.strerror}") from None
    except UnicodeError:
        raise BadSetting(f"{file} is not UTF-8 text") from None
