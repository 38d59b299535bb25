"""Keeps a replay from applying a record that the directory already has.

Records are known by their content, so it does not matter whether they come from a file or a pipe,
or whether their file has been renamed, packed or added to.
"""

import logging
from collections import Counter
from hashlib import blake2b

import msgspec

from fleetstream.datadir.database import Database
from fleetstream.replay.recordings import new_name
from streams import ticks
from streams.envelope import ORIGIN, RECORDING, Event, Message, read_event
from streams.records import decode, encode
from streams.topics import HUB_EVENTS, INPUTS, OBJECTS

log = logging.getLogger(__name__)

# Of older ones, only each source's latest time is kept.
MAX_REMEMBERED = 1_000_000


class _Batch(msgspec.Struct):
    items: msgspec.Raw


class Repeats:
    """Its notes are committed with the records that it lets through."""

    def __init__(self, database: Database) -> None:
        unfinished = database.notes("directory").get("replaying")
        self.recording: str = unfinished or new_name()
        """An interrupted replay goes on under its name, by which ticks find its sources."""
        self._count = 0
        self._database = database
        self._has_news = bool(unfinished)
        self._forgotten_to_s: dict[str, float] = database.notes("replayed-to")
        self._ticks: list[Message] = []
        self._occurrences: Counter[bytes] = Counter()

    def news(self, message: Message) -> list[Message]:
        """Ticks wait for their record, since a repeat must not move time either."""
        if message.topic not in INPUTS:
            return [message]
        event = read_event(message)
        if message.key is not None:
            if not self._remember(message, event):
                self._count += 1
                self._ticks.clear()
                return []
            if not self._has_news:
                self._has_news = True
                self._database.note("directory", "replaying", self.recording)
        elif event.type == ticks.TICK:
            self._ticks.append(message)
            self._occurrences.clear()
            return []
        elif message.topic == HUB_EVENTS:  # Its end is the last.
            self._finish()
        messages, self._ticks = [*self._ticks, message], []
        return messages if self._has_news else []

    def _finish(self) -> None:
        self._database.note("directory", "replaying", None)
        if self._count:
            log.info("Passed over %d records that the data directory already has", self._count)

    def _remember(self, message: Message, event: Event) -> bool:
        """Returns whether it is new."""
        source, time_s = f"{message.topic.name} {message.key!r}", event.time_s or 0
        if time_s <= self._forgotten_to_s.get(source, -1):
            return False
        content = blake2b(f"{source} {time_s} ".encode() + _content(message, event)).digest()
        # A state can come back within one second, and must then be applied again.
        self._occurrences[content] += 1
        digest = blake2b(b"%b %d" % (content, self._occurrences[content]), digest_size=16).digest()
        statement = "INSERT OR IGNORE INTO replayed VALUES (NULL, ?, ?, ?)"
        if not (number := self._database.insert(statement, digest, source, time_s)):
            return False
        if number > MAX_REMEMBERED:
            self._forget(number - MAX_REMEMBERED)
        return True

    def _forget(self, number: int) -> None:
        oldest = "FROM replayed WHERE number <= ?"
        for source, time_s in self._database.run(f"SELECT source, time_s {oldest}", number):
            if time_s > self._forgotten_to_s.get(source, -1):
                self._forgotten_to_s[source] = time_s
                self._database.note("replayed-to", source, time_s)
        self._database.run(f"DELETE {oldest}", number)


def _content(message: Message, event: Event) -> bytes:
    """Without what depends on the file's name and age, or on the files beside it."""
    if message.topic == OBJECTS:
        return bytes(decode(event.data, _Batch).items)
    if message.topic == HUB_EVENTS:
        own = sorted(
            each for each in event.extensions.items() if each[0] not in (ORIGIN, RECORDING)
        )
        return encode([event.type, own]) + event.data
    return b""  # A node has one poll at a time.
