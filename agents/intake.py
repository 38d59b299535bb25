"""Copies hubs' topics into the fleet agent's, keyed by hub, and ticks it while caught up.

Faust cannot follow a topic pattern, so this is a plain consumer. It only moves bytes, and runs
in one worker at a time: only a reader of every hub topic can know that none has a backlog.
"""

import asyncio
import logging
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient

from agents import monitoring
from agents.settings import WorkerSettings
from streams.envelope import Message
from streams.intake import admit_message
from streams.kafka import clients, writing
from streams.kafka.admin import partition_counts
from streams.kafka.settings import KafkaSettings
from streams.ticks import live_tick
from streams.topics import HUB_EVENTS, Topic

log = logging.getLogger(__name__)

_POLL_MS = 200


class Intake:
    def __init__(
        self,
        kafka: KafkaSettings,
        settings: WorkerSettings,
        producer: AIOKafkaProducer,
        consumer: AIOKafkaConsumer,
        admin: AIOKafkaAdminClient,
    ) -> None:
        self._kafka = kafka
        self._pattern = re.compile(settings.hub_topics)
        self._tick_s = settings.tick_seconds
        self._producer = producer
        self._consumer = consumer
        self._admin = admin
        self._positions: dict[TopicPartition, int] = {}
        self._refresh_due_s = self._tick_due_s = 0.0
        # The next tick waits until everything that was in the hubs' topics when it fell due is
        # copied. However long a backlog takes, it counts as one tick of waiting.
        self._tick_after: dict[TopicPartition, int] | None = None

    async def advance(self) -> None:
        """Copies what has arrived, in one transaction. Takes a fraction of a second."""
        if time.monotonic() >= self._refresh_due_s:
            await self._follow_new_topics()
            self._refresh_due_s = time.monotonic() + self._tick_s
        if not self._positions:
            await asyncio.sleep(_POLL_MS / 1000)
            return
        batches = await self._consumer.getmany(timeout_ms=_POLL_MS)
        messages = [_admitted(record) for records in batches.values() for record in records]
        self._positions = {p: await self._consumer.position(p) for p in self._positions}
        # A tick renews every offset, which Kafka would otherwise expire for a quiet topic.
        offsets = {partition: self._positions[partition] for partition in batches}
        if await self._may_tick():
            messages.append(live_tick(HUB_EVENTS, self._tick_s, time.time()))
            offsets = self._positions
        if messages:
            async with asyncio.timeout(clients.TRANSACTION_TIMEOUT_S):
                routed = await writing.route(self._producer, self._kafka, messages)
                await writing.transact(self._producer, routed, offsets, group=_group(self._kafka))
            monitoring.count_published(messages)

    async def _may_tick(self) -> bool:
        if time.monotonic() < self._tick_due_s:
            return False
        if self._tick_after is None:
            self._tick_after = await self._consumer.end_offsets(list(self._positions))
        if any(self._positions[partition] < end for partition, end in self._tick_after.items()):
            return False
        self._tick_after = None
        self._tick_due_s = time.monotonic() + self._tick_s
        return True

    async def _follow_new_topics(self) -> None:
        partitions = {
            TopicPartition(name, number)
            for name, count in (await partition_counts(self._admin)).items()
            if self._pattern.fullmatch(name) and not name.startswith(f"{self._kafka.prefix}.")
            for number in range(count)
        }
        if partitions == self._positions.keys():
            return
        for name in sorted({topic for topic, _ in partitions - self._positions.keys()}):
            log.info("Reading hub topic %s", name)
        self._consumer.assign(list(partitions))
        # Our own last commit may not be visible in the group yet.
        for partition in partitions & self._positions.keys():
            self._consumer.seek(partition, self._positions[partition])
        self._positions = {p: await self._consumer.position(p) for p in partitions}
        self._tick_after = None


@asynccontextmanager
async def open_intake(kafka: KafkaSettings, settings: WorkerSettings) -> AsyncIterator[Intake]:
    async with (
        # First: the group's offsets are final only once the former intake is fenced.
        clients.producer(kafka, transactional_id=_group(kafka)) as producer,
        clients.consumer(kafka, group_id=_group(kafka)) as consumer,
        clients.admin(kafka) as admin,
    ):
        yield Intake(kafka, settings, producer, consumer, admin)


def _group(kafka: KafkaSettings) -> str:
    return f"{kafka.prefix}-intake"


def _admitted(record: ConsumerRecord) -> Message:
    place = clients.place_of(record)
    message = clients.message_of(record, Topic(record.topic, foreign=True))
    return admit_message(message, place, record.timestamp / 1000)
