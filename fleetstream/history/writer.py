"""Writes output records to the history database, wherever they were read."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection

from fleetstream.history import decoding, occurrences, retention, schema
from fleetstream.history.cluster_lives import write_clusters
from fleetstream.history.database import Database, is_outage
from fleetstream.history.finding_lives import write_findings
from fleetstream.history.ordering import Dated
from fleetstream.history.pairs import write_compliance
from fleetstream.history.periods import write_hubs
from fleetstream.history.statements import upsert
from streams.envelope import Message
from streams.errors import BadInput
from streams.findings import Change, Finding
from streams.fleet import Cluster, Compliance, Hub
from streams.policy_events import PolicyEvents
from streams.records import Record
from streams.workload_usage import WorkloadUsage

_Write = Callable[[Connection, Sequence[Dated[Any]]], None]
_WRITES: dict[type[Record], _Write] = {
    Compliance: write_compliance,
    Cluster: write_clusters,
    Hub: write_hubs,
    Finding: write_findings,
    Change: occurrences.write_changes,
    PolicyEvents: occurrences.write_policy_events,
    WorkloadUsage: occurrences.write_usage,
}
_SHAPES = {shape.topic: shape for shape in _WRITES}
TOPICS = tuple(_SHAPES)


class Position(NamedTuple):
    """How far a log has been written. `log` is its identity, such as Kafka's id of the topic."""

    topic: str
    partition: int
    log: str
    next_offset: int


class Overtaken(Exception):
    """Another writer has moved a position. Nothing was written: read on from where that one is."""


class Writer:
    """Its calls block, and raise `DatabaseUnavailable` with nothing written. Migrate first.

    It keeps nothing between calls, so any number may share a database.
    """

    def __init__(self, database: Database) -> None:
        self.database = database

    def positions(self) -> list[Position]:
        with self.database.reading() as connection:
            return _positions(connection)

    def write(
        self,
        messages: Sequence[Message],
        positions: Iterable[Position] = (),
        *,
        after: Collection[Position] | None = None,
    ) -> dict[int, Exception]:
        """Commits the messages' rows and `positions` in one transaction.

        Messages may come in any order, and again. One that is not of `TOPICS` is passed over.
        Returns why each unusable message was left out, by its index. With `after`, the partitions
        of `positions` must be where that says, or have no position if it has none for them.
        """
        records, refused = _decode(messages)
        moved = {position[:2]: position for position in positions}
        with self.database.writing() as connection:
            self.database.is_current(connection)
            if after is not None:
                differences = set(_positions(connection)).symmetric_difference(after)
                if any(position[:2] in moved for position in differences):
                    raise Overtaken
            for shape, numbered in records.items():
                refused |= _write_usable(connection, _WRITES[shape], numbered)
            upsert(connection, schema.positions, [each._asdict() for each in moved.values()])
        return refused

    def expire(self, before_s: float) -> int:
        """Removes what had ended by then, in short transactions. Returns the number of rows."""
        return sum(iter(partial(retention.expire_some, self.database, int(before_s)), 0))


_Numbered = list[tuple[int, Dated[Any]]]


def _decode(
    messages: Sequence[Message],
) -> tuple[dict[type[Record], _Numbered], dict[int, Exception]]:
    records = defaultdict(list)
    refused: dict[int, Exception] = {}
    for index, message in enumerate(messages):
        try:
            if (shape := _SHAPES.get(message.topic)) and (dated := decoding.read(message, shape)):
                records[shape].append((index, dated))
        except (BadInput, ValueError) as error:
            refused[index] = error
    return records, refused


def _write_usable(
    connection: Connection, write: _Write, records: _Numbered
) -> dict[int, Exception]:
    """Halves the records until it finds those that fail, which would otherwise stop it for good."""
    try:
        with connection.begin_nested():
            write(connection, [dated for _, dated in records])
    except Exception as error:
        if is_outage(error):
            raise
        if len(records) == 1:
            return {records[0][0]: getattr(error, "orig", error)}
        half = len(records) // 2
        refused = _write_usable(connection, write, records[:half])
        return refused | _write_usable(connection, write, records[half:])
    return {}


def _positions(connection: Connection) -> list[Position]:
    return [Position(*row) for row in connection.execute(schema.positions.select())]
