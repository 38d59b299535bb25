"""Wraps data as a Global Hub agent does: versioned for each type, and chunked if it is large."""

from collections import Counter
from uuid import uuid4

from msgspec.structs import replace

from streams import hub
from streams.envelope import Event, Message
from streams.records import encode
from streams.topics import hub_status


class Sender:
    def __init__(self, hub_name: str, max_bytes: int) -> None:
        self._hub_name = hub_name
        self._max_bytes = max_bytes
        self._sent: Counter[str] = Counter()

    def last_version(self, event_type: str) -> str:
        """Each type's first message has generation 0, which tells a reader of the restart."""
        sent = self._sent[event_type]
        return str(hub.Version(sent - 1, 0 if event_type == hub.HEARTBEAT else sent))

    def wrap(
        self, event_type: str, data: object, now_s: float, extensions: dict[str, str] | None = None
    ) -> list[Message]:
        self._sent[event_type] += 1
        event = Event(
            type=event_type,
            source=self._hub_name,
            id=str(uuid4()),
            time_s=now_s,
            data=encode(data),
            extensions={hub.VERSION: self.last_version(event_type), **(extensions or {})},
        )
        topic = hub_status(self._hub_name)
        return [piece.to_message(topic, key=event_type) for piece in self._pieces(event)]

    def _pieces(self, event: Event) -> list[Event]:
        size = len(event.data)
        if size <= self._max_bytes:
            return [event]
        pieces = []
        for start in range(0, size, self._max_bytes):
            end = min(start + self._max_bytes, size)
            place = {hub.CHUNKED_SIZE: str(size), hub.CHUNK_END: str(end)}
            pieces.append(
                replace(event, data=event.data[start:end], extensions=event.extensions | place)
            )
        return pieces
