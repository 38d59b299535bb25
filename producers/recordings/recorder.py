"""An outbox that appends to a recording, one JSON record a line."""

import base64
import gzip
import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import msgspec

from streams.dead_letters import DeadLetter
from streams.envelope import Event, Message, read_event
from streams.errors import BadSetting
from streams.records import decode, encode
from streams.topics import DEAD_LETTERS, KUBELET, OBJECTS

log = logging.getLogger(__name__)


class _Batch(msgspec.Struct):
    items: list[msgspec.Raw]


class Recorder:
    def __init__(self, stream: IO[bytes] | gzip.GzipFile) -> None:
        self._stream = stream

    async def send(self, message: Message) -> None:
        self._stream.writelines(line + b"\n" for line in _lines(message))
        # So that a producer that is killed leaves a whole recording.
        self._stream.flush()


@contextmanager
def recorder(file: str) -> Iterator[Recorder]:
    with ExitStack() as stack:
        try:
            stream = (
                sys.stdout.buffer if file == "-" else stack.enter_context(Path(file).open("ab"))
            )
        except OSError as error:
            raise BadSetting(f"cannot write to {file}: {error.strerror}") from None
        if file.endswith(".gz"):
            yield Recorder(stack.enter_context(gzip.GzipFile(fileobj=stream, mode="wb")))
        else:
            yield Recorder(stream)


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
    if "extsize" not in event.extensions:
        return event.to_json()
    # A chunk is cut at any byte, so it is not JSON.
    return encode(event.attributes() | {"data_base64": base64.b64encode(event.data).decode()})
