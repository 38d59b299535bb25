"""Joins a message that its agent cut into pieces. Each piece is stored under its own key."""

import re
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from streams.envelope import Event
from streams.errors import BadInput
from streams.hub import CHUNK_END, CHUNKED_SIZE, VERSION
from streams.times import MINUTE_S
from tables.shelf import Shelf
from tables.step import Step

# A snapshot of 3,500 large ManagedClusters is about 50 MiB.
MAX_JOINED_BYTES = 128 * 2**20
# Agents cut at 10 MiB at most, and a stored piece must fit into a changelog record.
MAX_PIECE_BYTES = 12 * 2**20
MAX_PIECES = 4096
# An agent sends one message of a type at a time, and there are nine types.
MAX_UNFINISHED = 9
# Pieces are sent back to back, so by now their sender has given up.
MAX_IDLE_S = 10 * MINUTE_S

ABANDONED = "chunks-abandoned"


class _Unfinished(msgspec.Struct):
    event_type: str
    size_bytes: int
    starts: dict[int, int]
    """Where each piece starts, by where it ends."""

    @property
    def held_bytes(self) -> int:
        return sum(end - start for end, start in self.starts.items())


_UNFINISHED = Shelf("chunks", _Unfinished)
_PIECES = Shelf("chunk", bytes)


def is_piece(event: Event) -> bool:
    return CHUNKED_SIZE in event.extensions or CHUNK_END in event.extensions


def join(step: Step, piece: Event) -> Event | None:
    """The whole message, once its last missing piece has come."""
    size_bytes, start, end = _span(piece)
    # An agent gives each piece an id of its own, so the id serves only where there is no version.
    identity = f"{piece.type} {size_bytes} {piece.extensions.get(VERSION, piece.id)}"
    name = blake2b(identity.encode(), digest_size=16).hexdigest()
    message = step.get(_UNFINISHED, name)
    if message is None:
        _make_room(step)
        message = _Unfinished(piece.type, size_bytes, {})
    message.starts[end] = start
    step.put(_PIECES, (name, str(end)), piece.data)
    step.put(_UNFINISHED, name, message)
    step.set_alarm((ABANDONED, name), step.now_s + MAX_IDLE_S)

    if message.held_bytes < size_bytes:
        if len(message.starts) >= MAX_PIECES:
            abandon(step, name, f"it has more than {MAX_PIECES} pieces")
        return None
    if sorted(message.starts.values()) != [0, *sorted(message.starts)[:-1]]:
        abandon(step, name, "its pieces overlap")
        return None
    return replace(piece, data=_take(step, name, message))


def abandon(step: Step, name: str, why: str) -> None:
    if message := step.get(_UNFINISHED, name):
        step.refuse(
            f"a chunked {message.event_type} was dropped with {message.held_bytes} of "
            f"{message.size_bytes} bytes: {why}",
            _take(step, name, message),
        )


def _span(piece: Event) -> tuple[int, int, int]:
    size_bytes, end = _number(piece, CHUNKED_SIZE), _number(piece, CHUNK_END)
    length = len(piece.data)
    if size_bytes > MAX_JOINED_BYTES:
        raise BadInput(f"`{CHUNKED_SIZE}` is {size_bytes}; the limit is {MAX_JOINED_BYTES}")
    if length > MAX_PIECE_BYTES:
        raise BadInput(f"the piece has {length} bytes; the limit is {MAX_PIECE_BYTES}")
    if not 0 < length <= end <= size_bytes:
        raise BadInput(f"a piece of {length} bytes cannot end at byte {end} of {size_bytes}")
    return size_bytes, end - length, end


def _number(piece: Event, extension: str) -> int:
    text = piece.extensions.get(extension, "")
    if not re.fullmatch("[0-9]{1,18}", text):
        raise BadInput(f"`{extension}` is {text[:50]!r}, which is not a count of bytes")
    return int(text)


def _make_room(step: Step) -> None:
    names = [name for (name,) in step.keys(_UNFINISHED)]
    if len(names) >= MAX_UNFINISHED:
        stalest = min(names, key=lambda name: step.alarm_time_s((ABANDONED, name)) or 0)
        abandon(step, stalest, f"more than {MAX_UNFINISHED} messages were unfinished")


def _take(step: Step, name: str, message: _Unfinished) -> bytes:
    keys = [(name, str(end)) for end in sorted(message.starts)]
    data = b"".join(step.get(_PIECES, key) or b"" for key in keys)
    for key in keys:
        step.delete(_PIECES, key)
    step.delete(_UNFINISHED, name)
    step.cancel_alarm((ABANDONED, name))
    return data
