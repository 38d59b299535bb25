"""A sink's place in its consumer group: its share of the partitions, and what it has delivered."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Coroutine, Mapping
from typing import Any, NoReturn

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError
from msgspec.structs import replace

from fleetstream.sinks.endpoint import Refused
from streams.dead_letters import DeadLetter
from streams.envelope import Message
from streams.errors import BadInput
from streams.kafka import clients
from streams.kafka.admin import ensure_topics
from streams.kafka.outbox import KafkaOutbox, kafka_outbox
from streams.kafka.settings import KafkaSettings
from streams.topics import DEAD_LETTERS, Topic

log = logging.getLogger(__name__)

POLL_MS = 200
# After a crash, about this much of what was delivered is delivered again.
_COMMIT_INTERVAL_S = 0.5
# Inside the ten seconds that a rebalance waits for a member.
_LAST_COMMIT_TIMEOUT_S = 5
# A sink reads nothing while its target is down, for however long. Heartbeats show that it lives.
_NO_POLL_DEADLINE_MS = 2**31 - 1


class Share:
    """The partitions that a replica holds from one rebalance to the next."""

    def __init__(
        self,
        sink: str,
        consumer: AIOKafkaConsumer,
        outbox: KafkaOutbox,
        topics: Mapping[TopicPartition, Topic],
    ) -> None:
        self.consumer = consumer
        self.topics = topics
        self._sink = sink
        self._outbox = outbox
        self._delivered: dict[TopicPartition, int] = {}
        self._committed: dict[TopicPartition, int] = {}

    def delivered(self, partition: TopicPartition, next_offset: int) -> None:
        """Every record before `next_offset` has reached the target or `refuse`."""
        self._delivered[partition] = max(next_offset, self._delivered.get(partition, 0))

    async def refuse(self, letter: DeadLetter) -> None:
        letter = replace(letter, reason=f"sink {self._sink}: {letter.reason}")
        log.warning("%s is a dead letter: %s", letter.place, letter.reason)
        await self._outbox.send(letter.to_message(time.time()))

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


Work = Callable[[Share], Coroutine[Any, Any, None]]


async def work_in_group(
    kafka: KafkaSettings, sink: str, name: str, topics: Collection[Topic], work: Work
) -> NoReturn:
    """Runs `work` afresh on each share, and cancels it before the share passes to another."""
    await ensure_topics(kafka, [*topics, DEAD_LETTERS])
    by_name = {kafka.name(topic): topic for topic in topics}
    group = group_id(kafka, sink, name)
    options = {"group_id": group, "max_poll_interval_ms": _NO_POLL_DEADLINE_MS}
    async with kafka_outbox(kafka) as outbox, clients.consumer(kafka, **options) as reader:
        membership = _Membership(reader)
        reader.subscribe(list(by_name), listener=membership)
        while True:
            partitions = await membership.next_share()
            log.info("Delivering %d partitions as a member of %s", len(partitions), group)
            share = Share(sink, reader, outbox, {p: by_name[p.topic] for p in partitions})
            await membership.hold(share, work)


def group_id(kafka: KafkaSettings, sink: str, name: str) -> str:
    return f"{kafka.prefix}.sink.{sink}.{name}"


def letter_of(record: ConsumerRecord, message: Message, cause: Exception) -> DeadLetter:
    """A fault of ours is a dead letter too: raised, it would recur at every restart."""
    expected = isinstance(cause, BadInput | Refused)
    reason = str(cause) if expected else f"cannot use the record: {type(cause).__name__}: {cause}"
    return DeadLetter.of_message(reason, clients.place_of(record), message)


class _Membership(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, consumer: AIOKafkaConsumer) -> None:
        self._consumer = consumer
        self._assigned: list[TopicPartition] = []
        self._revoked = asyncio.Event()
        self._working = asyncio.Lock()

    async def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        self._assigned = sorted(assigned)
        self._revoked.clear()

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._assigned = []
        self._revoked.set()
        async with self._working:
            log.debug("Gave up %d partitions", len(revoked))

    async def next_share(self) -> list[TopicPartition]:
        while not self._assigned:
            # Paused, this reads nothing, but it raises whatever keeps us out of the group.
            await self._consumer.getmany(timeout_ms=POLL_MS)
        return self._assigned

    async def hold(self, share: Share, work: Work) -> None:
        async with self._working:
            self._consumer.resume(*share.topics)
            try:
                async with asyncio.TaskGroup() as tasks:
                    running = [tasks.create_task(c) for c in (work(share), share.commit_forever())]
                    await self._revoked.wait()
                    for task in running:
                        task.cancel()
            finally:
                await share.commit(_LAST_COMMIT_TIMEOUT_S)
