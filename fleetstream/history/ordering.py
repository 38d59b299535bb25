"""Puts each subject's records in the order of their own times, and drops repeats.

A record is absolute: it holds from its time until its subject's next one. So one that comes late,
as after a topic has gained partitions, fills in just its own stretch.
"""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from sqlalchemy import Connection, select

from fleetstream.history import schema
from fleetstream.history.schema import OPEN_S
from fleetstream.history.statements import Row, chunks, insert
from fleetstream.history.text import stored_name
from streams.records import Record

R = TypeVar("R", bound=Record)


class Dated(NamedTuple, Generic[R]):
    record: R
    time_s: float
    id: str
    """The same for a repeat, and for no other record."""
    is_tombstone: bool = False
    """Then `record` is a stand-in, which has only its subject and is gone."""


class Report(NamedTuple, Generic[R]):
    record: R
    from_s: int
    until_s: int
    is_tombstone: bool


def by_subject(
    connection: Connection,
    records: Sequence[Dated[R]],
    subject_of: Callable[[R], tuple[str, str]],
) -> Iterator[tuple[str, str, list[Report[R]]]]:
    """Each hub and name that has new records, as stored, with these in the order they came."""
    subjects = defaultdict(list)
    for each in records:
        hub, name = subject_of(each.record)
        subjects[stored_name(hub), stored_name(name)].append(each)
    topic, fresh = records[0].record.topic.name, list[Row]()
    settled_s = connection.scalar(select(schema.retention.c.before_s)) or 0
    known = _known(connection, topic, subjects)
    for (hub, name), its_records in subjects.items():
        ids, times_s = set(known[hub, name]), sorted(known[hub, name].values())
        reports = []
        for record, time_s, record_id, is_tombstone in its_records:
            later = bisect_right(times_s, time_s)
            is_late = later < len(times_s)
            # Before `settled_s`, retention has removed the ids that would show a repeat.
            if record_id in ids or (is_late and (is_tombstone or time_s < settled_s)):
                continue
            until_s = int(times_s[later]) if is_late else OPEN_S
            reports.append(Report(record, int(time_s), until_s, is_tombstone))
            # A tombstone's time is the broker's, which the source's next record need not follow.
            if not is_tombstone:
                ids.add(record_id)
                insort(times_s, time_s)
                subject = {"topic": topic, "hub": hub, "name": name}
                fresh.append(subject | {"time_s": time_s, "id": record_id, "gone": record.is_gone})
        if reports:
            yield hub, name, reports
    insert(connection, schema.records, fresh)


def _known(
    connection: Connection, topic: str, subjects: dict[tuple[str, str], list[Dated[R]]]
) -> dict[tuple[str, str], dict[str, float]]:
    """The times by id of what is written, from the earliest of each subject's new records on."""
    names = defaultdict(list)
    for (hub, name), records in subjects.items():
        names[hub, min(each.time_s for each in records)].append(name)
    known: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    c = schema.records.c
    for (hub, since_s), its_names in names.items():
        for chunk in chunks(its_names):
            query = select(c.name, c.id, c.time_s).where(
                c.topic == topic, c.hub == hub, c.name.in_(chunk), c.time_s >= since_s
            )
            for name, record_id, time_s in connection.execute(query):
                known[hub, name][record_id] = time_s
    return known
