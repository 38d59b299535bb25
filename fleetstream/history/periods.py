"""Writes what was true of a hub, a cluster or a policy, as periods without gaps."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import inf, nextafter
from typing import Any

from sqlalchemy import Connection, Table, select

from fleetstream.history import schema
from fleetstream.history.ordering import Dated, Report, by_subject
from fleetstream.history.schema import OPEN_S
from fleetstream.history.statements import Row, chunks, insert, row_of
from fleetstream.history.timelines import Span, overwrite
from streams.fleet import Cluster, Compliance, Hub
from streams.times import HOUR_S

# A hub can report a cluster's compliance before it lists the cluster. Further back than this, as
# at the start of a compacted topic, the labels may have been others.
FIRST_LABELS_REACH_S = HOUR_S
_UNLISTED = {"labels": {}, "detached": False, "listed": False}


class ClusterKeys:
    """The keys of clusters, for one transaction. A cluster that has none is given one."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._by_hub: dict[str, dict[str, int]] = {}

    def of(self, hub: str, names: Iterable[str]) -> dict[str, int]:
        """By stored name, with at least those of `names`."""
        keys, c = self._by_hub.setdefault(hub, {}), schema.clusters.c
        for chunk in chunks(sorted(set(names) - keys.keys())):
            query = select(c.name, c.cluster_key).where(c.hub == hub, c.name.in_(chunk))
            keys.update(self._connection.execute(query).all())
            if new := [{"hub": hub, "name": name} for name in chunk if name not in keys]:
                self._connection.execute(schema.clusters.insert(), new)
                keys.update(self._connection.execute(query).all())
        return keys


def write_hubs(connection: Connection, records: Sequence[Dated[Hub]]) -> None:
    def since_last_seen(dated: Dated[Hub]) -> Dated[Hub]:
        """A silence is noticed minutes later, but began just after the last message."""
        if dated.record.status == "active":
            return dated
        return dated._replace(time_s=nextafter(dated.record.last_seen.timestamp(), inf))

    redated = list(map(since_last_seen, records))
    for hub, _, reports in by_subject(connection, redated, lambda record: (record.hub, "")):
        with _editing(connection, schema.hub_periods, hub, {"silent": False}) as spans:
            for record, from_s, until_s, _ in reports:
                overwrite(spans, from_s, until_s, {"silent": record.status == "inactive"})


def write_cluster(connection: Connection, key: int, reports: Sequence[Report[Cluster]]) -> None:
    with _editing(connection, schema.cluster_periods, key, _UNLISTED) as spans:
        for cluster, from_s, until_s, is_tombstone in reports:
            if is_tombstone:
                continue
            value = row_of(
                schema.cluster_periods,
                labels=cluster.labels or {},
                detached=cluster.phase == "Detached",
                listed=cluster.labels is not None,
            )
            if spans[0].value == _UNLISTED and from_s <= spans[0].until_s:
                reach_s = max(from_s - FIRST_LABELS_REACH_S, spans[0].from_s)
                overwrite(spans, reach_s, from_s, value | {"detached": False})
            overwrite(spans, from_s, until_s, value)


def write_policy(
    connection: Connection, key: int, reports: Sequence[Report[Compliance]], *, has_spec: bool
) -> None:
    """A status can come before its spec, so the first spec holds from the beginning."""
    with _editing(connection, schema.policy_periods, key, _spec(reports[0].record)) as spans:
        for policy, from_s, until_s, _ in reports:
            if policy.name is not None:
                overwrite(spans, from_s if has_spec else 0, until_s, _spec(policy))
                has_spec = True


def _spec(policy: Compliance) -> Row:
    return row_of(
        schema.policy_periods,
        severity=policy.severity,
        remediation=policy.remediation,
        disabled=bool(policy.disabled),
        # A report would count a pair twice under a repeated one.
        standards=list(dict.fromkeys(policy.standards or ())),
        categories=list(dict.fromkeys(policy.categories or ())),
        controls=list(dict.fromkeys(policy.controls or ())),
    )


@contextmanager
def _editing(connection: Connection, table: Table, key: Any, first: Row) -> Iterator[list[Span]]:
    """Yields a subject's periods, and writes what has changed. Its first period holds `first`."""
    subject, c = table.c[0], table.c
    query = select(c.from_s, c.until_s, *(c[name] for name in first)).where(subject == key)
    stored = {
        from_s: Span(from_s, until_s, dict(zip(first, values, strict=True)))
        for from_s, until_s, *values in connection.execute(query.order_by(c.from_s))
    }
    spans = list(stored.values()) or [Span(0, OPEN_S, first)]
    yield spans
    kept = {span.from_s for span in spans if stored.get(span.from_s) == span}
    for chunk in chunks(sorted(stored.keys() - kept)):
        connection.execute(table.delete().where(subject == key, c.from_s.in_(chunk)))
    rows = [
        {subject.name: key, "from_s": from_s, "until_s": until_s} | value
        for from_s, until_s, value in spans
        if from_s not in kept
    ]
    insert(connection, table, rows)
