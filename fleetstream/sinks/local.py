"""Runs sinks inside `run` and `replay`, on records that wait in memory instead of in Kafka."""

import asyncio
import logging
import time
from abc import abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from importlib import import_module

from aiokafka import ConsumerRecord, TopicPartition

from fleetstream.sinks.endpoint import Gone
from fleetstream.sinks.feed import POLL_MS, Feed, Job, Past
from fleetstream.sinks.settings import SinkSettings
from streams.dead_letters import DeadLetter
from streams.envelope import Message
from streams.times import moment
from streams.topics import Topic
from streams.waiting import within
from streams.watchdog import Watchdog

log = logging.getLogger(__name__)

# For each destination and topic. Past it, `run` drops the oldest and `replay` waits.
MAX_WAITING_BYTES = 32 * 2**20
_WATCHDOG_PERIOD_S = 30
_CHECK_S = 0.02


def jobs_of(settings: SinkSettings, names: Iterable[str]) -> list[Job]:
    """Raises `BadSetting`. Only the sinks that are named are imported."""
    return [
        job
        for name in dict.fromkeys(names)
        for job in import_module(f"fleetstream.sinks.{name}").jobs(getattr(settings, name))
    ]


class _Backlog:
    """The unread records of one topic."""

    def __init__(self, partition: TopicPartition) -> None:
        self.partition = partition
        self.records: deque[ConsumerRecord] = deque()
        self.size_bytes = self.end = self.read_to = self.delivered_to = 0

    def add(self, message: Message) -> None:
        size = len(message.value or b"")
        key, value, headers = message.key, message.value, message.headers
        self.records.append(
            ConsumerRecord(*self.partition, self.end, 0, 0, key, value, None, 0, size, headers)
        )
        self.size_bytes += size
        self.end += 1

    def pop(self) -> ConsumerRecord:
        record = self.records.popleft()
        self.size_bytes -= record.serialized_value_size
        return record


class EmbeddedFeed(Feed):
    """A feed from this process, with one partition for each topic."""

    def __init__(self, job: Job, *, is_live: bool) -> None:
        self.unsent = self.failures = 0
        self.is_closed = False
        self._job = job
        self._is_live = is_live
        self._is_gone = False
        self._topics = {TopicPartition(topic.name, 0): topic for topic in job.topics}
        self._arrived = asyncio.Event()

    @property
    def topics(self) -> Mapping[TopicPartition, Topic]:
        return self._topics

    @property
    @abstractmethod
    def is_full(self) -> bool:
        """A replay should wait."""

    @property
    @abstractmethod
    def is_done(self) -> bool:
        """The sink has dealt with every record so far."""

    @abstractmethod
    def offer(self, message: Message) -> None: ...

    async def work(self) -> None:
        try:
            await self._job.work(self)
        except* Gone as errors:
            log.error("%s", Gone.among(errors))
            self.failures += 1
            self.unsent = 0
            self._is_gone = True

    async def others(self, topic: Topic) -> AsyncIterator[Message]:
        nothing: tuple[Message, ...] = ()
        for message in nothing:
            yield message

    async def watchdogs(self) -> AsyncIterator[Message]:
        """The pipeline shares this event loop, so it lives if this does. A replay has none."""
        while self._is_live:
            now_s = time.time()
            yield Watchdog(
                partition=0, partitions=1, time=moment(now_s), period_seconds=_WATCHDOG_PERIOD_S
            ).to_message(now_s)
            await asyncio.sleep(_WATCHDOG_PERIOD_S)

    async def refuse(self, letter: DeadLetter) -> None:
        self.failures += 1
        log.warning("Sink %s cannot deliver %s: %s", self._job.sink, letter.place, letter.reason)


class LocalFeed(EmbeddedFeed):
    """Keeps nothing once the process ends."""

    def __init__(self, job: Job, *, is_live: bool) -> None:
        super().__init__(job, is_live=is_live)
        self._backlogs = {partition: _Backlog(partition) for partition in self.topics}

    async def work(self) -> None:
        await super().work()
        if self._is_gone:
            self._backlogs.clear()

    def offer(self, message: Message) -> None:
        if (backlog := self._backlogs.get(TopicPartition(message.topic.name, 0))) is None:
            return
        backlog.add(message)
        self._arrived.set()
        if self._is_live and backlog.size_bytes > MAX_WAITING_BYTES:
            # A tenth at a time, so that the log is not flooded.
            count = len(backlog.records)
            while backlog.size_bytes > MAX_WAITING_BYTES * 0.9:
                backlog.pop()
            text = "Sink %s is too far behind: its oldest %d %s records are lost"
            log.error(text, self._job.sink, count - len(backlog.records), message.topic.name)

    @property
    def is_full(self) -> bool:
        return any(each.size_bytes > MAX_WAITING_BYTES for each in self._backlogs.values())

    @property
    def is_done(self) -> bool:
        return not self.unsent and all(b.delivered_to == b.end for b in self._backlogs.values())

    @property
    def has_ended(self) -> bool:
        return self.is_closed and not any(each.records for each in self._backlogs.values())

    @property
    def read_to(self) -> dict[TopicPartition, int]:
        return {partition: backlog.read_to for partition, backlog in self._backlogs.items()}

    async def history(self) -> AsyncIterator[Past]:
        nothing: tuple[Past, ...] = ()
        for past in nothing:
            yield past

    async def read(
        self, *partitions: TopicPartition, max_records: int | None = None
    ) -> list[ConsumerRecord]:
        backlogs = [self._backlogs[partition] for partition in partitions or self.topics]
        await asyncio.sleep(0)
        if not any(backlog.records for backlog in backlogs):
            self._arrived.clear()
            await within(POLL_MS / 1000, self._arrived.wait())
        records: list[ConsumerRecord] = []
        for backlog in backlogs:
            while backlog.records and len(records) != max_records:
                records.append(backlog.pop())
                backlog.read_to = records[-1].offset + 1
        return records

    def delivered(self, partition: TopicPartition, next_offset: int) -> None:
        backlog = self._backlogs[partition]
        backlog.delivered_to = max(backlog.delivered_to, next_offset)

    async def store(self, topic: Topic, values: Mapping[str, bytes | None]) -> None:
        """There is no later run that could read them."""

    async def stored(self, topic: Topic) -> list[bytes]:
        return []


class LocalSinks:
    def __init__(
        self, jobs: Iterable[Job], *, is_live: bool, feed: Callable[..., EmbeddedFeed] = LocalFeed
    ) -> None:
        self._feeds = [feed(job, is_live=is_live) for job in jobs]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as tasks:
            working = [tasks.create_task(feed.work()) for feed in self._feeds]
            yield
            for task in working:
                task.cancel()

    def offer(self, message: Message) -> None:
        for feed in self._feeds:
            feed.offer(message)

    async def wait_for_room(self) -> None:
        await asyncio.sleep(0)
        while any(feed.is_full for feed in self._feeds):  # noqa: ASYNC110
            await asyncio.sleep(_CHECK_S)

    async def finish(self) -> bool:
        """Waits until all that was offered is dealt with, and returns whether all was accepted."""
        for feed in self._feeds:
            feed.is_closed = True
        while not all(feed.is_done for feed in self._feeds):  # noqa: ASYNC110
            await asyncio.sleep(_CHECK_S)
        return not any(feed.failures for feed in self._feeds)
