"""The record that every checkpoint stores with a table: its format, and how far it has read."""

import msgspec

from streams.errors import Unavailable
from tables.shelf import Shelf

STATE_FORMAT = 1


class Progress(msgspec.Struct, kw_only=True):
    format: int = STATE_FORMAT
    lineage: str
    """Random, and the same for a changelog's whole life. It tells a recreated topic apart."""
    partitions: int
    next_offset: int = 0
    """The first input record that the table does not reflect."""
    saved_s: float = 0


PROGRESS = Shelf("progress", Progress)


def read_progress(stored: bytes | None) -> Progress | None:
    if stored is None:
        return None
    # Alone at first, because a later format may have changed the other fields.
    found = msgspec.msgpack.decode(stored)["format"]
    if found > STATE_FORMAT:
        raise Unavailable(
            f"the stored state has format {found}, and this release reads up to {STATE_FORMAT}: "
            "upgrade Fleetstream"
        )
    return PROGRESS.decode(stored)
