"""A sink's feed from Kafka: its share of the partitions, and what it has delivered."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, suppress
from typing import NoReturn

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError
from msgspec.structs import replace

from fleetstream.sinks.feed import POLL_MS, Past
from streams.backoff import Backoff
from streams.dead_letters import DeadLetter
from streams.envelope import Message
from streams.errors import Unavailable
from streams.kafka.admin import ensure_topics
from streams.kafka.clients import message_of
from streams.kafka.outbox import KafkaOutbox
from streams.kafka.reading import read_topic, read_up_to
from streams.kafka.settings import KafkaSettings
from streams.topics import WATCHDOG, Topic

log = logging.getLogger(__name__)

# After a crash, about this much of what was delivered is delivered again.
_COMMIT_INTERVAL_S = 0.5
# The marker that ends a transaction takes an offset, and is never read.
_MARKER_OFFSETS = 1
_FIRST_RETRY_S, _MAX_RETRY_S = 0.5, 30


class Share:
    """The partitions that a replica holds from one rebalance to the next. It is a `Feed`."""

    has_ended = False

    def __init__(
        self,
        sink: str,
        consumer: AIOKafkaConsumer,
        outbox: KafkaOutbox,
        topics: Mapping[TopicPartition, Topic],
        *,
        kafka: KafkaSettings | None = None,
        name: str = "default",
    ) -> None:
        self.consumer = consumer
        self.topics = topics
        self.unsent = 0
        self._sink = sink
        self._outbox = outbox
        self._kafka = kafka or KafkaSettings()
        self._key_prefix = f"{sink}/{name}/".encode()
        # None until the first record, for a sink that has never committed.
        self._next: dict[TopicPartition, int | None] = {}
        self._delivered: dict[TopicPartition, int] = {}
        self._committed: dict[TopicPartition, int] = {}

    @property
    def read_to(self) -> dict[TopicPartition, int]:
        return {partition: at for partition, at in self._next.items() if at is not None}

    async def history(self) -> AsyncIterator[Past]:
        consumer, partitions = self.consumer, list(self.topics)
        ends = await consumer.end_offsets(partitions)
        committed = {partition: await consumer.committed(partition) for partition in partitions}
        await consumer.seek_to_beginning(*partitions)
        async for partition, records in read_up_to(consumer, ends):
            delivered_to = committed[partition]
            for record in records:
                is_delivered = record.offset < (delivered_to or 0)
                yield Past(record, is_delivered, delivered_to is not None and not is_delivered)
        for partition, end in ends.items():
            consumer.seek(partition, end)
        self._next = dict(ends)

    async def read(
        self, *partitions: TopicPartition, max_records: int | None = None
    ) -> list[ConsumerRecord]:
        for partition in partitions or self.topics:
            if partition not in self._next:
                self._next[partition] = await self.consumer.committed(partition)
                await self._report_expired(partition)
        fetched = await self.consumer.getmany(
            *partitions, timeout_ms=POLL_MS, max_records=max_records
        )
        for partition, records in fetched.items():
            if records[0].offset > (self._next[partition] or 0) + _MARKER_OFFSETS:
                await self._report_expired(partition)
            self._next[partition] = records[-1].offset + 1
        return [record for records in fetched.values() for record in records]

    async def seek(self, partition: TopicPartition, offset: int | None) -> None:
        """For a sink that keeps its own offsets. None is the oldest record."""
        self._next[partition] = offset
        self._delivered.pop(partition, None)
        if offset is None:
            await self.consumer.seek_to_beginning(partition)
        else:
            self.consumer.seek(partition, offset)
            await self._report_expired(partition)

    async def _report_expired(self, partition: TopicPartition) -> None:
        """The consumer goes on from the oldest record without a word."""
        if (unread := self._next[partition]) is None or self.topics[partition].compacted:
            return
        with suppress(KafkaError):
            first = (await self.consumer.beginning_offsets([partition]))[partition]
            if first > unread + _MARKER_OFFSETS:
                text = "Offsets %d to %d of %s/%d expired before sink %s read them, and are lost"
                log.error(text, unread, first - 1, *partition, self._sink)
                self._next[partition] = first

    async def others(self, topic: Topic) -> AsyncIterator[Message]:
        count = len(self.consumer.partitions_for_topic(self._kafka.name(topic)) or ())
        if count != len(self.topics):
            async for message in self._follow(topic, True, "Stale findings may not be marked"):
                yield message

    def watchdogs(self) -> AsyncIterator[Message]:
        return self._follow(WATCHDOG, False, "No Watchdog alert is sent")

    async def _follow(self, topic: Topic, from_start: bool, effect: str) -> AsyncIterator[Message]:
        """Outside the group, and without raising, so that findings are delivered all the same."""
        backoff, is_reported = Backoff(_MAX_RETRY_S, _FIRST_RETRY_S), False
        while True:
            records = read_topic(self._kafka, topic, follow=True, from_start=from_start)
            try:
                async with aclosing(records):
                    async for record in records:
                        is_reported = False
                        yield message_of(record, topic)
            except (KafkaError, Unavailable, TimeoutError) as error:
                # To a user without rights on it, a topic does not exist.
                if not is_reported:
                    text = "%s until %s can be read (%s). If it exists, grant this sink Read on it"
                    log.warning(text, effect, self._kafka.name(topic), error)
                is_reported = True
            await backoff.wait()

    def delivered(self, partition: TopicPartition, next_offset: int) -> None:
        self._delivered[partition] = max(next_offset, self._delivered.get(partition, 0))

    async def refuse(self, letter: DeadLetter) -> None:
        letter = replace(letter, reason=f"sink {self._sink}: {letter.reason}")
        log.warning("%s is a dead letter: %s", letter.place, letter.reason)
        await self._outbox.send(letter.to_message(time.time()))

    async def store(self, topic: Topic, values: Mapping[str, bytes | None]) -> None:
        for key, value in values.items():
            await self._outbox.send(Message(topic, self._key_prefix + key.encode(), value))
        await self._outbox.drain()

    async def stored(self, topic: Topic) -> list[bytes]:
        await ensure_topics(self._kafka, [topic])
        latest = {
            record.key: record.value
            async for record in read_topic(self._kafka, topic)
            if (record.key or b"").startswith(self._key_prefix)
        }
        return [value for value in latest.values() if value is not None]

    async def commit_forever(self) -> NoReturn:
        while True:
            await asyncio.sleep(_COMMIT_INTERVAL_S)
            await self.commit()

    async def commit(self, timeout_s: float | None = None) -> None:
        if (offsets := dict(self._delivered)) == self._committed:
            return
        try:
            async with asyncio.timeout(timeout_s):
                # A refused record is done with only once Kafka has its dead letter.
                await self._outbox.drain()
                await self.consumer.commit(offsets)
            self._committed = offsets
        except (KafkaError, TimeoutError) as error:
            log.warning("Cannot commit (%s); records may be sent again", type(error).__name__)
