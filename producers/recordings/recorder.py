"""An outbox that appends to a recording, one JSON record a line."""

import base64
import gzip
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec

from streams.dead_letters import DeadLetter
from streams.envelope import Event, Message, read_event
from streams.errors import BadSetting
from streams.hub import CHUNKED_SIZE
from streams.records import decode, encode
from streams.topics import DEAD_LETTERS, KUBELET, OBJECTS

log = logging.getLogger(__name__)


class _Batch(msgspec.Struct):
    items: list[msgspec.Raw]


class Recorder:
    """Each message is written whole, so that a producer that is killed leaves a whole file."""

    def __init__(self, stream: IO[bytes], *, compressed: bool) -> None:
        self._stream = stream
        self._compressed = compressed

    async def send(self, message: Message) -> None:
        text = b"".join(line + b"\n" for line in _lines(message))
        # A gzip file may be any number of these, one after another.
        self._stream.write(gzip.compress(text, compresslevel=6) if self._compressed else text)
        self._stream.flush()


@contextmanager
def recorder(file: str) -> Iterator[Recorder]:
    if file == "-":
        yield Recorder(sys.stdout.buffer, compressed=False)
        return
    try:
        stream = Path(file).open("ab")  # noqa: SIM115 (so that only a failure to open is caught)
    except OSError as error:
        raise BadSetting(f"cannot write to {file}: {error.strerror}") from None
    with stream:
        yield Recorder(stream, compressed=file.endswith(".gz"))


def _lines(message: Message) -> list[bytes]:
    event = read_event(message)
    if message.topic == OBJECTS:
        return [bytes(item) for item in decode(event.data, _Batch).items]
    if message.topic == KUBELET:
        poll = decode(event.data, dict[str, msgspec.Raw])
        # The cluster is named when the recording is replayed.
        del poll["cluster"]
        return [encode(poll)]
    if message.topic == DEAD_LETTERS:
        log.warning("Not recorded: %s", decode(event.data, DeadLetter).reason)
        return []
    return [_hub_line(event)]


def _hub_line(event: Event) -> bytes:
    if CHUNKED_SIZE not in event.extensions:
        return event.to_json()
    # A chunk is cut at any byte, so it is not JSON.
    return encode(event.attributes() | {"data_base64": base64.b64encode(event.data).decode()})
