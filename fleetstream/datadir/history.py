"""Writes the outputs to the history database, as one more reader of them."""

import asyncio
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar

from aiokafka import ConsumerRecord

from fleetstream.datadir.directory import HISTORY_FILE, create_private
from fleetstream.history.database import Database, DatabaseUnavailable, sqlite_url
from fleetstream.history.settings import HistorySettings
from fleetstream.history.writer import TOPICS, Position, Writer
from fleetstream.sinks.feed import Feed, Job
from fleetstream.sinks.group import letter_of
from streams.backoff import Backoff
from streams.envelope import read_event
from streams.errors import Unavailable
from streams.kafka.clients import message_of
from streams.times import DAY_S, HOUR_S

log = logging.getLogger(__name__)

T = TypeVar("T")

_TOPICS = {topic.name: topic for topic in TOPICS}
_BATCH_RECORDS = 1000
_FIRST_RETRY_S, _MAX_RETRY_S = 0.5, 30


def own_database(directory: Path) -> str:
    """Creates or migrates it, and returns its URL."""
    create_private(file := directory.absolute() / HISTORY_FILE)
    database = Database(url := sqlite_url(file))
    try:
        database.migrate()
    except DatabaseUnavailable as error:
        raise _with_advice(error) from None
    finally:
        database.close()
    return url


class HistoryJob:
    """The database holds how far it has got, in the same transaction as its rows."""

    def __init__(
        self, url: str, settings: HistorySettings, log_id: str, log_end: int, *, is_own: bool
    ) -> None:
        self._database = Database(url)
        self._writer = Writer(self._database)
        self._retention_s = settings.retention_days * DAY_S
        self._log_id = log_id
        self._log_end = log_end
        self._is_own = is_own
        self._written_to: dict[str, int] = {}
        self._expire_at_s = 0.0

    def job(self) -> Job:
        return Job("history", "file" if self._is_own else "url", TOPICS, self._work)

    def close(self) -> None:
        self._database.close()

    async def _work(self, feed: Feed) -> NoReturn:
        await self._call(self._database.migrate)
        self._written_to = {
            each.topic: each.next_offset
            for each in await self._call(self._writer.positions)
            # One past the end is from before the state was restored from a copy.
            if each.log == self._log_id and each.next_offset <= self._log_end
        }
        # From the start, so that a new database gets the present.
        records = []
        async for past in feed.history():
            records.append(past.record)
            if len(records) == _BATCH_RECORDS:
                await self._write(feed, records)
                records = []
        while True:
            await self._write(feed, records)
            for partition, offset in feed.read_to.items():
                feed.delivered(partition, offset)
            records = await feed.read()

    async def _write(self, feed: Feed, records: list[ConsumerRecord]) -> None:
        records = [r for r in records if r.offset >= self._written_to.get(self._name(r.topic), 0)]
        if not records:
            return
        messages = [message_of(record, _TOPICS[record.topic]) for record in records]
        ends = {self._name(record.topic): record.offset + 1 for record in records}
        positions = [Position(name, 0, self._log_id, end) for name, end in ends.items()]
        refused = await self._call(lambda: self._writer.write(messages, positions))
        for index, error in refused.items():
            await feed.refuse(letter_of(records[index], messages[index], error))
        if messages[-1].value is not None:
            await self._expire(read_event(messages[-1]).time_s or 0)

    async def _expire(self, time_s: float) -> None:
        """By the records' time, or an old recording would be removed as it is replayed."""
        if (now_s := min(time_s, time.time())) >= self._expire_at_s:
            self._expire_at_s = now_s + HOUR_S
            await self._call(lambda: self._writer.expire(now_s - self._retention_s))

    def _name(self, topic: str) -> str:
        """Other processes may write to the same database."""
        return f"{self._log_id}.{topic}"

    async def _call(self, function: Callable[[], T]) -> T:
        """A server may come back, but our own disk needs a person."""
        backoff = Backoff(_MAX_RETRY_S, _FIRST_RETRY_S)
        while True:
            try:
                return await asyncio.to_thread(function)
            except DatabaseUnavailable as error:
                if self._is_own:
                    raise _with_advice(error) from None
                log.warning("%s; its records wait in the data directory", error)
            await backoff.wait()


def _with_advice(error: DatabaseUnavailable) -> Unavailable:
    if any(words in str(error) for words in ("malformed", "not a database")):
        advice = "It is damaged: restore it from a copy, or move it away to begin a new history"
    else:
        advice = "Nothing is lost: if the disk is full, make room, and start again"
    return Unavailable(f"{error}. {advice}")
