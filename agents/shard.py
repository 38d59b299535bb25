"""One partition number, across all agents, from its recovery to its last checkpoint.

A checkpoint is one Kafka transaction holding the outputs, the changelog records and the input
offsets; the local store is written after it. So whatever stops a worker, a reader of committed
records sees all of a step or none of it, and the next owner resumes exactly where this one
committed. The transactional id is the partition's, not the worker's: taking a partition over
fences its former owner, even one that is frozen and will wake up later.
"""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition

from agents import monitoring
from agents.lane import Lane
from agents.progress import Progress
from agents.recovery import recover
from streams.errors import Unavailable
from streams.kafka import clients, writing
from streams.kafka.settings import KafkaSettings
from streams.ticks import live_tick
from streams.topics import HUB_EVENTS, changelog
from tables.rules import Rules
from tables.stores import Store

log = logging.getLogger(__name__)

StoreOpener = Callable[[Rules, int], Store]


class Shard:
    def __init__(
        self, kafka: KafkaSettings, number: int, producer: AIOKafkaProducer, lanes: list[Lane]
    ) -> None:
        self.number = number
        self.lanes = {lane.machine.rules.topic: lane for lane in lanes}
        self._kafka = kafka
        self._producer = producer
        self._ticks: writing.Routed = {}
        # Steps wait while a checkpoint is under way, which also bounds what can pile up.
        self._lock = asyncio.Lock()

    async def apply(self, lane: Lane, records: Sequence[ConsumerRecord]) -> None:
        async with self._lock:
            await lane.apply(records)

    def tick(self, waited_s: float) -> None:
        """Has the next checkpoint write a tick into each input, behind whatever waits there."""
        for topic, lane in self.lanes.items():
            # A hub's backlog waits upstream of its lane, so its ticks come from the intake.
            if topic != HUB_EVENTS and lane.machine.clocks.has_live_alarms:
                self._ticks[lane.source] = [live_tick(topic, waited_s, time.time())]

    async def checkpoint(self) -> None:
        """If this raises, the shard is of no further use."""
        async with self._lock:
            lanes = [lane for lane in self.lanes.values() if lane.needs_checkpoint]
            if not lanes and not self._ticks:
                return
            with monitoring.CHECKPOINT_SECONDS.time():
                async with asyncio.timeout(clients.TRANSACTION_TIMEOUT_S):
                    ends = await self._commit(lanes)
                for lane in lanes:
                    lane.committed(ends[self._changelog(lane)])

    async def _commit(self, lanes: list[Lane]) -> dict[TopicPartition, int]:
        outputs = (message for lane in lanes for message in lane.outputs)
        routed = await writing.route(self._producer, self._kafka, outputs)
        routed |= {self._changelog(lane): lane.changelog_records() for lane in lanes}
        while self._ticks:
            source, ticks = self._ticks.popitem()
            routed.setdefault(source, []).extend(ticks)
        # Recovery trusts the offset in the changelog; the group's is for tools that watch lag.
        offsets = {lane.source: lane.progress.next_offset for lane in lanes}
        return await writing.transact(self._producer, routed, offsets, group=self._kafka.prefix)

    def _changelog(self, lane: Lane) -> TopicPartition:
        return _changelog(self._kafka, lane.machine.rules, self.number)


@asynccontextmanager
async def open_shard(
    kafka: KafkaSettings,
    agents: Sequence[Rules],
    number: int,
    partitions: int,
    open_store: StoreOpener,
) -> AsyncIterator[Shard]:
    """Fences the former owner, then recovers. Leaving discards what was not checkpointed."""
    async with AsyncExitStack() as stack:
        producer = await stack.enter_async_context(
            clients.producer(kafka, transactional_id=f"{kafka.prefix}-{number}")
        )
        lanes = []
        async with clients.consumer(kafka, max_partition_fetch_bytes=2**21) as consumer:
            for rules in agents:
                store = stack.enter_context(closing(open_store(rules, number)))
                consumer.assign([log_partition := _changelog(kafka, rules, number)])
                progress = await recover(store, consumer, log_partition)
                progress = progress or Progress(lineage=uuid.uuid4().hex, partitions=partitions)
                source = TopicPartition(kafka.name(rules.topic), number)
                await _check_source(consumer, source, progress, partitions)
                lanes.append(Lane(rules, source, store, progress))
        yield Shard(kafka, number, producer, lanes)


async def _check_source(
    consumer: AIOKafkaConsumer, source: TopicPartition, progress: Progress, partitions: int
) -> None:
    if progress.partitions != partitions:
        raise Unavailable(
            f"{source.topic} has {partitions} partitions, but its state was built on "
            f"{progress.partitions}; to change the count, start afresh under a new prefix"
        )
    first = (await consumer.beginning_offsets([source]))[source]
    if 0 < progress.next_offset < first - 1:
        lost = (*source, progress.next_offset, first - 1)
        log.error("%s/%d: Kafka's retention removed offsets %d to %d before they were read", *lost)


def _changelog(kafka: KafkaSettings, rules: Rules, number: int) -> TopicPartition:
    return TopicPartition(kafka.name(changelog(rules.name)), number)
