"""One step of the rules: what it may read, and the writes and outputs it leaves behind."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from heapq import merge
from itertools import islice
from typing import Any, TypeVar

import msgspec
from sortedcontainers import SortedList

from streams.envelope import Event
from streams.errors import BadInput
from streams.findings import Severity
from streams.records import Record, decode
from tables.labelling import Labelling
from tables.shelf import SEPARATOR, Key, Shelf, encode_value, key_of, past
from tables.table import Table

__all__ = ["Step"]

V = TypeVar("V")
R = TypeVar("R", bound=Record)

# By a resource's kind and a finding's reason.
Severities = Mapping[tuple[str, str], Severity]

ALARMS = Shelf("alarm", float)


class Step:
    """One source's state at one moment. Nothing here changes the table: the runner applies a
    step that returned, and forgets one that raised.

    A value is decoded afresh for each step, so rules may change it in place; they must `put` it
    for the change to last. A key is a string or a tuple of strings.
    """

    def __init__(
        self,
        table: Table,
        source: str,
        now_s: float,
        reasons: Collection[str] = (),
        severities: Severities | None = None,
        labelling: Labelling | None = None,
    ) -> None:
        self.source = source
        """The record's Kafka key: a hub, a cluster, or `cluster/node`."""
        self.now_s = now_s
        """The source's own clock. Once its own records have set it, it never goes back."""
        self.reasons = reasons
        """The names of the findings that the agent may raise."""
        self.severities = severities or {}
        self.labelling = labelling or Labelling()
        self.outputs: list[Record] = []
        self.refusals: list[tuple[str, bytes]] = []
        self.counts: Counter[str] = Counter()
        self._table = table
        self._values: dict[str, Any] = {}
        self._stored: dict[str, bytes | None] = {}
        self._written: dict[str, None] = {}
        self._created: SortedList[str] | None = None

    def read(self, event: Event, record_type: type[R]) -> R:
        """The event's data, refused if a wrong Kafka key has sent it to another source's state."""
        record = decode(event.data, record_type)
        if record.subject != self.source:
            raise BadInput(f"the key is {self.source!r}, but must be {record.subject!r}")
        return record

    def get(self, shelf: Shelf[V], key: str | Key = ()) -> V | None:
        path = self._path(shelf, key)
        if path not in self._values:
            stored = self._stored[path] = self._table.get(path)
            self._values[path] = None if stored is None else shelf.decode(stored)
        value: V | None = self._values[path]
        return value

    def put(self, shelf: Shelf[V], key: str | Key, value: V) -> None:
        path = shelf.path(self.source, *((key,) if isinstance(key, str) else key))
        if path not in self._table:
            if self._created is None:
                self._created = SortedList()
            if path not in self._created:
                self._created.add(path)
        self._values[path] = value
        self._written[path] = None

    def delete(self, shelf: Shelf[Any], key: str | Key = ()) -> None:
        path = self._path(shelf, key)
        self._values[path] = None
        if path in self._table:
            self._written[path] = None

    def keep(self, shelf: Shelf[V], key: str | Key, value: V | None) -> None:
        """Puts a value or, if it is empty, deletes its key."""
        if value:
            self.put(shelf, key, value)
        else:
            self.delete(shelf, key)

    def clear(self, shelf: Shelf[Any], prefix: str | Key = ()) -> None:
        """Deletes all that `keys` would list."""
        for key in self.keys(shelf, prefix):
            self.delete(shelf, key)

    def clear_all(self, keeping: Collection[Shelf[Any]]) -> None:
        """Clears the source's part of every other shelf in the table."""
        kept, start = {shelf.name for shelf in keeping}, ""
        while path := next(self._table.keys(start, "\U0010ffff"), None):
            name = path.partition(SEPARATOR)[0]
            if name not in kept:
                self.clear(Shelf(name, object))
            start = past(name + SEPARATOR)

    def keys(
        self, shelf: Shelf[Any], prefix: str | Key = (), *, limit: int | None = None
    ) -> list[Key]:
        """The source's keys that begin with the parts in `prefix`, in order. No value is read."""
        start = self._path(shelf, prefix)
        stop = past(start)
        paths = self._table.keys(start, stop)
        if self._created:
            paths = merge(paths, self._created.irange(start, stop, inclusive=(True, False)))
        present = (path for path in paths if self._values.get(path, ...) is not None)
        return [key_of(path)[1:] for path in islice(present, limit)]

    def scan(self, shelf: Shelf[V], prefix: str | Key = ()) -> Iterator[tuple[Key, V]]:
        for key in self.keys(shelf, prefix):
            if (value := self.get(shelf, key)) is not None:
                yield key, value

    def set_alarm(self, name: str | Key, at_s: float) -> None:
        """Asks for `Rules.alarm` once the clock reaches `at_s`, replacing any of that name."""
        self.put(ALARMS, name, float(at_s))

    def ensure_alarm(self, name: str | Key, at_s: float) -> None:
        """As `set_alarm`, but one that is already set keeps its time."""
        if self.alarm_time_s(name) is None:
            self.set_alarm(name, at_s)

    def cancel_alarm(self, name: str | Key) -> None:
        self.delete(ALARMS, name)

    def alarm_time_s(self, name: str | Key) -> float | None:
        return self.get(ALARMS, name)

    def emit(self, record: Record) -> None:
        """Publishes `record` as it is when the step ends, so it must not be changed afterwards."""
        self.outputs.append(record)

    def refuse(self, reason: str, entry: bytes | msgspec.Raw) -> None:
        """Dead-letters one entry of a batch, while the step goes on with the others."""
        self.refusals.append((reason, bytes(entry)))

    def count(self, outcome: str, events: int = 1) -> None:
        """Adds to a Prometheus counter. `outcome` is a fixed word, never text from a record."""
        self.counts[outcome] += events

    def changes(self) -> dict[str, bytes | None]:
        """What was put or deleted, encoded, less what was put back unchanged."""
        changes = {}
        for path in self._written:
            value = self._values[path]
            encoded = None if value is None else encode_value(value)
            if encoded != self._stored.get(path, ...):
                changes[path] = encoded
        return changes

    def _path(self, shelf: Shelf[Any], key: str | Key) -> str:
        """As `Shelf.path`, but unchecked: a key that could not be put is simply not there."""
        parts = (key,) if isinstance(key, str) else key
        return SEPARATOR.join((shelf.name, self.source, *parts, ""))
