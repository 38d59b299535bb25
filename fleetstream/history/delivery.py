"""Hands a feed's records to the history database, from an event loop."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from aiokafka import ConsumerRecord, TopicPartition

from fleetstream.history.database import Database, DatabaseUnavailable
from fleetstream.history.decoding import dated_tombstone
from fleetstream.history.writer import Position, Writer
from fleetstream.sinks.feed import Feed
from fleetstream.sinks.group import letter_of
from streams.backoff import Backoff
from streams.envelope import Message, read_event
from streams.errors import BadInput
from streams.kafka.clients import message_of
from streams.times import DAY_S, HOUR_S

log = logging.getLogger(__name__)

T = TypeVar("T")

BATCH_RECORDS = 1000
_FIRST_RETRY_S, _MAX_RETRY_S = 0.5, 30


class Delivery:
    """Each call waits for as long as the database is unavailable, unless it is not `is_patient`."""

    def __init__(self, url: str, retention_days: float, *, is_patient: bool = True) -> None:
        self.database = Database(url)
        self._writer = Writer(self.database)
        self._retention_s = retention_days * DAY_S
        self._is_patient = is_patient
        self._expire_at_s = 0.0

    async def begin(self) -> list[Position]:
        """Creates or upgrades the tables, and returns how far they have been written."""
        await self._call(self.database.migrate)
        return await self._call(self._writer.positions)

    async def write(
        self,
        feed: Feed,
        records: Sequence[ConsumerRecord],
        positions: Iterable[Position],
        after: Collection[Position] | None = None,
    ) -> None:
        """As `Writer.write`. What cannot be written becomes a dead letter."""
        messages, moved = [_message(feed, record) for record in records], list(positions)
        refused = await self._call(lambda: self._writer.write(messages, moved, after=after))
        for index, error in refused.items():
            await feed.refuse(letter_of(records[index], messages[index], error))
        if messages[-1].value is not None:
            with suppress(BadInput):
                await self._expire(read_event(messages[-1]).time_s or 0)

    def close(self) -> None:
        self.database.close()

    async def _expire(self, time_s: float) -> None:
        """By the records' time, or an old recording would be removed as it is replayed."""
        if (now_s := min(time_s, time.time())) >= self._expire_at_s:
            self._expire_at_s = now_s + HOUR_S
            await self._call(lambda: self._writer.expire(now_s - self._retention_s))

    async def _call(self, function: Callable[[], T]) -> T:
        backoff, has_failed = Backoff(_MAX_RETRY_S, _FIRST_RETRY_S), False
        while True:
            try:
                result = await asyncio.to_thread(function)
                break
            except DatabaseUnavailable as error:
                if not self._is_patient:
                    raise
                log.warning("%s; its records wait", error)
                has_failed = True
            await backoff.wait()
        if has_failed:
            log.info("The history database %s answers again", self.database.name)
        return result


def _message(feed: Feed, record: ConsumerRecord) -> Message:
    message = message_of(record, feed.topics[TopicPartition(record.topic, record.partition)])
    if message.value is None and record.timestamp > 0:
        return dated_tombstone(message, record.timestamp / 1000)
    return message
