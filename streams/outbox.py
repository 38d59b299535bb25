"""Where a producer's records go: Kafka, a recording or the embedded pipeline."""

from typing import Protocol

from streams.envelope import Message


class Outbox(Protocol):
    async def send(self, message: Message) -> None:
        """Accepts `message`, waiting while the destination is full or away.

        Messages arrive in the order they were accepted and none is dropped. After a broken
        connection the last few may arrive again, in their order.
        """


class Tee:
    def __init__(self, *outboxes: Outbox) -> None:
        self._outboxes = outboxes

    async def send(self, message: Message) -> None:
        for outbox in self._outboxes:
            await outbox.send(message)
