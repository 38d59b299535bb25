"""Text as both databases take it: PostgreSQL stores no NUL, and indexes no long key."""

from hashlib import blake2b
from typing import Any

# Four of them fit the 2,704 bytes of an entry in PostgreSQL's indexes.
MAX_NAME_BYTES = 600
_DIGEST_BYTES = 8


def storable(value: Any) -> Any:
    """A string or JSON value, with U+FFFD for each NUL."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    if isinstance(value, dict):
        return {storable(key): storable(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item) for item in value]
    return value


def stored_name(name: str) -> str:
    """One that is too long is cut, and ends in a digest so that it stays distinct."""
    name = name.replace("\0", "\ufffd")
    if len(encoded := name.encode()) <= MAX_NAME_BYTES:
        return name
    digest = blake2b(encoded, digest_size=_DIGEST_BYTES).hexdigest()
    return f"{encoded[: MAX_NAME_BYTES - len(digest) - 1].decode(errors='ignore')}~{digest}"
