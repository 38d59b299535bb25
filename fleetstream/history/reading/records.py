"""Findings, changes and imports, newest first."""

from collections.abc import Callable
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, Table, tuple_

from fleetstream.history import schema
from fleetstream.history.reading.conditions import Condition, passing, until_of
from fleetstream.history.reading.questions import (
    ClusterLife,
    Filters,
    FindingLife,
    Found,
    PastChange,
    Period,
    Place,
)
from streams.times import moment


def findings(
    connection: Connection, period: Period, filters: Filters, after: Place | None, count: int
) -> Found:
    table = schema.findings
    conditions = [_lived(table, period), *passing(connection, table, filters)]
    order = ("from_s", "fingerprint")
    return _newest(connection, table, conditions, order, after, count, _finding)


def changes(
    connection: Connection, period: Period, filters: Filters, after: Place | None, count: int
) -> Found:
    table = schema.changes
    during = table.c.time_s.between(period.since_s, period.until_s - 1)
    conditions = [during, *passing(connection, table, filters)]
    return _newest(connection, table, conditions, ("time_s", "id"), after, count, _change)


def imports(
    connection: Connection, period: Period, filters: Filters, after: Place | None, count: int
) -> Found:
    table = schema.imports
    conditions = [_lived(table, period), *passing(connection, table, filters)]
    order = ("from_s", "hub", "cluster")
    return _newest(connection, table, conditions, order, after, count, _import)


def _lived(table: Table, period: Period) -> Condition:
    """A life that ended in the second it began in belongs to that second."""
    from_s, until_s, since_s = table.c.from_s, table.c.until_s, period.since_s
    touches = (from_s < period.until_s) & (until_s >= since_s)
    return touches & ((until_s > since_s) | (from_s == since_s))


def _newest(
    connection: Connection,
    table: Table,
    conditions: list[Condition],
    order: tuple[str, ...],
    after: Place | None,
    count: int,
    present: Callable[[Row[Any]], Any],
) -> Found:
    columns = [table.c[name] for name in order]
    wanted = table.select().where(*conditions).order_by(*(each.desc() for each in columns))
    if after:
        # The first says again what the second does, in a form that an index of times can use.
        wanted = wanted.where(columns[0] <= after[0], tuple_(*columns) < after)
    rows = connection.execute(wanted.limit(count))
    return Found([(tuple(getattr(row, name) for name in order), present(row)) for row in rows])


def _span(row: Row[Any]) -> dict[str, Any]:
    return {"from": moment(row.from_s), "until": until_of(row.until_s)}


def _finding(row: Row[Any]) -> FindingLife:
    return msgspec.convert(row.record | _span(row), FindingLife)


def _change(row: Row[Any]) -> PastChange:
    return msgspec.convert(row.record | {"id": row.id, "time": moment(row.time_s)}, PastChange)


def _import(row: Row[Any]) -> ClusterLife:
    # Not `_asdict`, whose keys are of a subclass of `str` that msgspec refuses.
    same = {name: getattr(row, name) for name in ("hub", "cluster", "phase", "stages", "timeline")}
    renamed = {"clusterId": row.cluster_id, "importSeconds": row.import_seconds}
    return msgspec.convert(same | renamed | _span(row), ClusterLife)
