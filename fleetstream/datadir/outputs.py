"""The output topics, in the state file: each record until every reader has delivered it.

A compacted topic also keeps each key's last delivered record, from which a sink rebuilds its
state. Offsets run across all topics, so one topic's have gaps.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

import msgspec
from aiokafka import ConsumerRecord

from fleetstream.datadir.database import Database
from streams.envelope import Message
from streams.times import DAY_S
from streams.topics import ALL_OUTPUTS, Topic

log = logging.getLogger(__name__)

# For each topic. Past it, the oldest are dropped, as by Kafka's retention.
MAX_UNDELIVERED_BYTES = 256 * 2**20
# As long as Kafka keeps the offsets of a group that has no member.
ABSENCE_S = 7 * DAY_S
_BATCH_RECORDS = 1000
_BATCH_BYTES = 2**20
_TOPICS = {topic.name: topic for topic in ALL_OUTPUTS}
_read_headers = msgspec.msgpack.Decoder(tuple[tuple[str, bytes | None], ...]).decode


class Reader(msgspec.Struct):
    delivered_to: dict[str, int]
    """By topic."""
    joined_at: int
    """The first offset that came after it first ran."""
    absent_since_s: float | None = None


class Outputs:
    def __init__(self, database: Database) -> None:
        self.listeners: list[Callable[[], None]] = []
        """Called when there is more to read."""
        self.readers = {
            name: msgspec.json.decode(stored, type=Reader)
            for name, stored in database.notes("readers").items()
        }
        self.ends: dict[str, int] = defaultdict(int)
        """By topic, the offset after its last committed record."""
        self._database = database
        self.next_offset = (database.one("SELECT seq FROM sqlite_sequence") or 0) + 1
        self._new_ends: dict[str, int] = {}
        self._end_bytes: dict[str, int] = defaultdict(int)
        self._trimmed_to: dict[str, int] = defaultdict(int, database.notes("trimmed"))
        last = "SELECT offset + 1, end_bytes FROM outputs WHERE topic = ? ORDER BY offset DESC"
        for topic in _TOPICS:
            for row in database.run(f"{last} LIMIT 1", topic):
                self.ends[topic], self._end_bytes[topic] = row

    def admit(self, readers: Mapping[str, Collection[Topic]], now_s: float) -> None:
        """Names this run's readers. Records go on waiting for one that is left out for a while."""
        for name, topics in readers.items():
            reader = self.readers.setdefault(name, Reader({}, joined_at=self.next_offset))
            reader.delivered_to = {t.name: reader.delivered_to.get(t.name, 0) for t in topics}
        for name, reader in list(self.readers.items()):
            reader.absent_since_s = None if name in readers else reader.absent_since_s or now_s
            if reader.absent_since_s and now_s > reader.absent_since_s + ABSENCE_S:
                log.warning("Sink %s has not run for a week, so nothing waits for it now", name)
                del self.readers[name]
            self._save(name)

    def append(self, messages: Iterable[Message]) -> None:
        wanted = {topic for reader in self.readers.values() for topic in reader.delivered_to}
        rows = []
        for message in messages:
            name = message.topic.name
            if name in wanted or (name in _TOPICS and message.topic.compacted):
                headers = msgspec.msgpack.encode(message.headers)
                self._end_bytes[name] += sum(map(len, filter(None, (message.value, headers))))
                end_bytes = self._end_bytes[name]
                rows.append(
                    (self.next_offset, name, message.key, message.value, headers, end_bytes)
                )
                self.next_offset = self._new_ends[name] = self.next_offset + 1
        if rows:
            self._database.run_many("INSERT INTO outputs VALUES (?, ?, ?, ?, ?, ?)", rows)

    def commit(self) -> None:
        """Commits the whole database. Only then can anybody read what was appended."""
        for topic, end in self.ends.items():
            if self._trimmed_to[topic] < end:
                self._trim(_TOPICS[topic])
        self._database.commit()
        if self._new_ends:
            self.ends |= self._new_ends
            self._new_ends = {}
            for listener in self.listeners:
                listener()

    def read(self, starts: Mapping[str, int], limit: int | None = None) -> list[ConsumerRecord]:
        """The next records of these topics, in the order in which they were published."""
        limit = limit or _BATCH_RECORDS
        places = "SELECT offset, length(value) FROM outputs WHERE topic = ? AND offset >= ?"
        places += " AND offset < ? ORDER BY offset LIMIT ?"
        found = [
            row
            for topic, start in starts.items()
            if start < self.ends[topic]
            for row in self._database.run(places, topic, start, self.ends[topic], limit)
        ]
        records, room_bytes = [], _BATCH_BYTES
        for offset, size in sorted(found)[:limit]:
            records.append(self._record(offset))
            if (room_bytes := room_bytes - (size or 0)) < 0:
                break
        return records

    def deliver(self, reader: str, topic: str, next_offset: int) -> None:
        self.readers[reader].delivered_to[topic] = next_offset
        self._save(reader)

    def bytes_after(self, topic: str, offset: int) -> int:
        """Of the records that follow the first one from `offset` on."""
        first = "SELECT end_bytes FROM outputs WHERE topic = ? AND offset >= ? ORDER BY offset"
        found = self._database.one(f"{first} LIMIT 1", topic, max(offset, self._trimmed_to[topic]))
        return self._end_bytes[topic] - found if found else 0

    def _record(self, offset: int) -> ConsumerRecord:
        statement = "SELECT topic, key, value, headers FROM outputs WHERE offset = ?"
        [(topic, key, value, headers)] = self._database.run(statement, offset)
        size = len(value or b"")
        return ConsumerRecord(
            topic, 0, offset, 0, 0, key, value, None, 0, size, _read_headers(headers)
        )

    def _save(self, name: str) -> None:
        reader = self.readers.get(name)
        self._database.note("readers", name, msgspec.json.encode(reader) if reader else None)

    def _trim(self, topic: Topic) -> None:
        start, stop = self._trimmed_to[topic.name], self._unneeded_to(topic.name)
        if stop <= start:
            return
        if topic.compacted:
            # With `max`, SQLite takes the other columns from that same row.
            latest = "SELECT key, max(offset), value IS NULL FROM outputs"
            latest += " INDEXED BY outputs_in_order WHERE topic = ? AND offset >= ? AND offset < ?"
            rows = self._database.run(f"{latest} GROUP BY key", topic.name, start, stop)
            self._database.run_many(
                "DELETE FROM outputs INDEXED BY outputs_by_key"
                " WHERE topic = ? AND key = ? AND offset < ?",
                [(topic.name, key, offset + is_tombstone) for key, offset, is_tombstone in rows],
            )
        else:
            statement = "DELETE FROM outputs WHERE topic = ? AND offset < ?"
            self._database.run(statement, topic.name, stop)
        self._trimmed_to[topic.name] = stop
        self._database.note("trimmed", topic.name, stop)

    def _unneeded_to(self, topic: str) -> int:
        places = [
            (reader.delivered_to[topic], name)
            for name, reader in self.readers.items()
            if topic in reader.delivered_to
        ]
        offset, slowest = min(places, default=(self.ends[topic], ""))
        if self.bytes_after(topic, offset) <= MAX_UNDELIVERED_BYTES:
            return offset
        # A tenth at a time, so that the log is not flooded.
        kept_from_bytes = self._end_bytes[topic] - MAX_UNDELIVERED_BYTES * 0.9
        statement = "SELECT count(*), max(offset) + 1 FROM outputs WHERE topic = ?"
        statement += " AND offset >= ? AND offset < ? AND end_bytes <= ?"
        start = max(offset, self._trimmed_to[topic])
        [(count, stop)] = self._database.run(
            statement, topic, start, self.ends[topic], kept_from_bytes
        )
        if count:
            text = "Sink %s is too far behind: its oldest %d %s records are dropped"
            log.error(text, slowest, count, topic)
        return int(stop or offset)
