"""Removes what has ended long enough ago. What still lasts stays whole, however old."""

from sqlalchemy import ColumnElement, Connection, Table, exists, func, select

from fleetstream.history import schema
from fleetstream.history.database import Database
from streams.topics import CLUSTERS, COMPLIANCE, HUBS

# About this many rows go in one transaction, so that a writer is not kept waiting.
STEP_ROWS = 20_000
_ENDS = (
    schema.pair_states.c.until_s,
    schema.policy_periods.c.until_s,
    schema.cluster_periods.c.until_s,
    schema.hub_periods.c.until_s,
    schema.findings.c.until_s,
    schema.imports.c.until_s,
    schema.policy_events.c.time_s,
    schema.changes.c.time_s,
    schema.workload_usage.c.time_s,
)


def expire_some(database: Database, before_s: int) -> int:
    """One transaction. Returns the number of rows removed, which is 0 once all is done."""
    with database.writing() as connection:
        if (connection.scalar(select(schema.retention.c.before_s)) or 0) < before_s:
            connection.execute(schema.retention.delete())
            connection.execute(schema.retention.insert().values(before_s=before_s))
        for end in _ENDS:
            old = select(end).where(end < before_s).order_by(end).limit(STEP_ROWS).subquery()
            if (last_s := connection.scalar(select(func.max(old.c[0])))) is not None:
                return _delete(connection, end.table, end <= last_s)
        return _expire_records(connection, before_s) or _expire_subjects(connection)


def _expire_records(connection: Connection, before_s: int) -> int:
    """The last of a subject that lives on stays, to tell a replayed record from a new one."""
    c, other = schema.records.c, schema.records.alias().c
    is_followed = exists().where(
        other.topic == c.topic, other.hub == c.hub, other.name == c.name, other.time_s > c.time_s
    )
    return _delete(connection, schema.records, c.time_s < before_s, c.gone | is_followed)


def _expire_subjects(connection: Connection) -> int:
    """Those of which neither a record nor a pair is left."""
    records, pairs = schema.records.c, schema.pair_states.c
    count = 0
    for topic, name, key, periods in (
        (COMPLIANCE, schema.policies.c.policy_id, "policy_key", schema.policy_periods),
        (CLUSTERS, schema.clusters.c.name, "cluster_key", schema.cluster_periods),
    ):
        c = name.table.c
        has_record = exists().where(
            records.topic == topic.name, records.hub == c.hub, records.name == name
        )
        count += _delete(connection, name.table, ~has_record, ~exists().where(pairs[key] == c[key]))
        count += _delete(connection, periods, ~exists().where(c[key] == periods.c[key]))
    hub = schema.hub_periods.c.hub
    return count + _delete(
        connection,
        schema.hub_periods,
        ~exists().where(records.topic == HUBS.name, records.hub == hub),
        ~exists().where(schema.policies.c.hub == hub),
    )


def _delete(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> int:
    return connection.execute(table.delete().where(*conditions)).rowcount
