"""A sink's feed from the state file, which also keeps its offsets and what it stores."""

import asyncio
from collections.abc import AsyncIterator, Mapping

from aiokafka import ConsumerRecord, TopicPartition

from fleetstream.datadir.database import Database
from fleetstream.datadir.outputs import Outputs
from fleetstream.sinks import local
from fleetstream.sinks.feed import POLL_MS, Job, Past
from streams.envelope import Message
from streams.topics import Topic
from streams.waiting import within


def reader_name(job: Job) -> str:
    return f"{job.sink}/{job.name}"


class StoredFeed(local.EmbeddedFeed):
    """It gives only committed records, and commits each delivery at once."""

    def __init__(self, database: Database, outputs: Outputs, job: Job, *, is_live: bool) -> None:
        super().__init__(job, is_live=is_live)
        self._database = database
        self._outputs = outputs
        self._name = reader_name(job)
        self._reader = outputs.readers[self._name]
        self._next = dict(self._reader.delivered_to)
        # What it stored may oblige it to send, though there is no record to read.
        self._has_begun = False
        outputs.listeners.append(self._arrived.set)

    def offer(self, message: Message) -> None:
        """It is read from the file once it is committed."""

    @property
    def is_full(self) -> bool:
        waiting = (self._outputs.bytes_after(*place) for place in self._next.items())
        return not self._is_gone and max(waiting) > local.MAX_WAITING_BYTES

    @property
    def is_done(self) -> bool:
        is_idle = self._has_begun and not self.unsent
        return self._is_gone or (is_idle and self._is_at_end(self._reader.delivered_to))

    @property
    def has_ended(self) -> bool:
        return self.is_closed and self._is_at_end(self._next)

    @property
    def read_to(self) -> dict[TopicPartition, int]:
        return {TopicPartition(topic, 0): offset for topic, offset in self._next.items()}

    async def history(self) -> AsyncIterator[Past]:
        self._next = dict.fromkeys(self._next, 0)
        while records := self._take(self._next, None):
            for record in records:
                is_delivered = record.offset < self._reader.delivered_to[record.topic]
                is_news = not is_delivered and record.offset >= self._reader.joined_at
                yield Past(record, is_delivered, is_news)
        for topic, offset in self._reader.delivered_to.items():
            self._next[topic] = max(self._next[topic], offset)

    async def read(
        self, *partitions: TopicPartition, max_records: int | None = None
    ) -> list[ConsumerRecord]:
        self._has_begun = True
        starts = {topic: self._next[topic] for topic, _ in partitions or self.topics}
        await asyncio.sleep(0)
        if self._is_at_end(starts):
            self._arrived.clear()
            await within(POLL_MS / 1000, self._arrived.wait())
        return self._take(starts, max_records)

    def delivered(self, partition: TopicPartition, next_offset: int) -> None:
        if next_offset > self._reader.delivered_to[partition.topic]:
            self._outputs.deliver(self._name, partition.topic, next_offset)
            self._outputs.commit()

    async def store(self, topic: Topic, values: Mapping[str, bytes | None]) -> None:
        for key, value in values.items():
            self._database.note(f"{topic.name}/{self._name}", key, value)
        self._outputs.commit()

    async def stored(self, topic: Topic) -> list[bytes]:
        return list(self._database.notes(f"{topic.name}/{self._name}").values())

    def _is_at_end(self, offsets: Mapping[str, int]) -> bool:
        return all(offset >= self._outputs.ends[topic] for topic, offset in offsets.items())

    def _take(self, starts: Mapping[str, int], limit: int | None) -> list[ConsumerRecord]:
        records = self._outputs.read(starts, limit)
        self._next |= {record.topic: record.offset + 1 for record in records}
        return records
