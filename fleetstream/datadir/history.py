"""Writes the outputs to the history database, as one more reader of them."""

from pathlib import Path
from typing import NoReturn

from aiokafka import ConsumerRecord

from fleetstream.datadir.directory import HISTORY_FILE, create_private
from fleetstream.history.database import Database, DatabaseUnavailable, sqlite_url
from fleetstream.history.delivery import BATCH_RECORDS, Delivery
from fleetstream.history.settings import HistorySettings
from fleetstream.history.writer import TOPICS, Position
from fleetstream.sinks.feed import Feed, Job
from streams.errors import Unavailable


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
        # A server may come back, but our own disk needs a person.
        self._delivery = Delivery(url, settings.retention_days, is_patient=not is_own)
        self._log_id = log_id
        self._log_end = log_end
        self._is_own = is_own
        self._written_to: dict[str, int] = {}

    def job(self) -> Job:
        return Job("history", "file" if self._is_own else "url", TOPICS, self._work)

    def close(self) -> None:
        self._delivery.close()

    async def _work(self, feed: Feed) -> NoReturn:
        try:
            await self._follow(feed)
        except DatabaseUnavailable as error:
            raise _with_advice(error) from None

    async def _follow(self, feed: Feed) -> NoReturn:
        self._written_to = {
            each.topic: each.next_offset
            for each in await self._delivery.begin()
            # One past the end is from before the state was restored from a copy.
            if each.log == self._log_id and each.next_offset <= self._log_end
        }
        # From the start, so that a new database gets the present.
        records = []
        async for past in feed.history():
            records.append(past.record)
            if len(records) == BATCH_RECORDS:
                await self._write(feed, records)
                records = []
        while True:
            await self._write(feed, records)
            for partition, offset in feed.read_to.items():
                feed.delivered(partition, offset)
            records = await feed.read()

    async def _write(self, feed: Feed, records: list[ConsumerRecord]) -> None:
        records = [r for r in records if r.offset >= self._written_to.get(self._name(r.topic), 0)]
        if records:
            ends = {self._name(record.topic): record.offset + 1 for record in records}
            positions = [Position(name, 0, self._log_id, end) for name, end in ends.items()]
            await self._delivery.write(feed, records, positions)

    def _name(self, topic: str) -> str:
        """Other processes may write to the same database."""
        return f"{self._log_id}.{topic}"


def _with_advice(error: DatabaseUnavailable) -> Unavailable:
    if any(words in str(error) for words in ("malformed", "not a database")):
        advice = "It is damaged: restore it from a copy, or move it away to begin a new history"
    else:
        advice = "Nothing is lost: if the disk is full, make room, and start again"
    return Unavailable(f"{error}. {advice}")
