"""Writes what happened at one time. A repeat replaces its own row."""

from collections.abc import Sequence
from hashlib import blake2b

from msgspec.structs import asdict
from sqlalchemy import Connection

from fleetstream.history import schema
from fleetstream.history.ordering import Dated
from fleetstream.history.statements import Row, chunks, row_of, upsert
from fleetstream.history.text import stored_name
from streams.findings import Change
from streams.policy_events import PolicyEventEntry, PolicyEvents
from streams.records import encode
from streams.workload_usage import WorkloadUsage


def write_changes(connection: Connection, records: Sequence[Dated[Change]]) -> None:
    rows = [
        row_of(
            schema.changes,
            id=record_id,
            time_s=int(time_s),
            cluster=change.cluster,
            operation=change.operation,
            kind=change.kind,
            namespace=change.namespace,
            name=change.name,
            reason=change.reason,
            severity=change.severity,
            message=change.message,
            record=change,
        )
        for change, time_s, record_id, _ in records
    ]
    upsert(connection, schema.changes, rows)


def write_policy_events(connection: Connection, records: Sequence[Dated[PolicyEvents]]) -> None:
    table, c = schema.policy_events, schema.policy_events.c
    rows = [_event_row(each.record, event) for each in records for event in each.record.events]
    upsert(connection, table, rows)
    for batch, *_ in records:
        own = (c.policy_id == stored_name(batch.policy_id), c.hub == stored_name(batch.hub))
        for times_s in chunks([int(time.timestamp()) for time in batch.retracted]):
            retracted = (c.kind == "rootPolicy", c.time_s.in_(times_s))
            connection.execute(table.delete().where(*own, *retracted))


def write_usage(connection: Connection, records: Sequence[Dated[WorkloadUsage]]) -> None:
    rows = [
        row_of(
            schema.workload_usage,
            time_s=int(usage.start.timestamp()),
            cluster=usage.cluster,
            namespace=usage.namespace,
            **asdict(workload),
        )
        for usage, *_ in records
        for workload in usage.workloads
    ]
    # Of two records of an hour, the fuller one has measured more.
    upsert(connection, schema.workload_usage, rows, rising="replicas_avg")


def _event_row(batch: PolicyEvents, event: PolicyEventEntry) -> Row:
    # Not the record's id: an agent that restarts sends its events again, in other company.
    identity = (batch.subject, event.kind, event.cluster, event.name, event.count, event.time)
    return row_of(
        schema.policy_events,
        id=blake2b(encode(identity), digest_size=16).hexdigest(),
        time_s=int(event.time.timestamp()),
        hub=batch.hub,
        policy_id=batch.policy_id,
        cluster=event.cluster,
        kind=event.kind,
        reason=event.reason,
        message=event.message,
        state=event.compliance,
    )
