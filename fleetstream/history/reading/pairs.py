"""The intervals of pairs of a policy and a cluster."""

import time
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Subquery,
    Table,
    and_,
    case,
    false,
    func,
    select,
    tuple_,
)

from fleetstream.history import schema
from fleetstream.history.reading.conditions import is_named, is_sqlite, overlaps, passing, until_of
from fleetstream.history.reading.questions import ComplianceInterval, Filters, Found, Period, Place
from streams.times import moment

# A page whose filters match little ends after so long, however few items it has.
SEARCH_S = 2.0
_MOST_CLUSTERS_AT_ONCE = 128


def pieces(connection: Connection, period: Period) -> Subquery:
    """The rows of the `compliance` view that overlap `period`. Through the view, each state would
    be compared with every period that its policy, cluster and hub ever had."""
    states, policies, clusters = schema.pair_states, schema.policies, schema.clusters
    spec, labelled, hub = schema.policy_periods, schema.cluster_periods, schema.hub_periods
    latest, earliest = (
        (func.max, func.min) if is_sqlite(connection) else (func.greatest, func.least)
    )

    def meanwhile(periods: Table, subject: ColumnElement[Any]) -> ColumnElement[bool]:
        is_during = (periods.c.from_s < states.c.until_s) & (states.c.from_s < periods.c.until_s)
        return and_(periods.c[subject.name] == subject, overlaps(periods, period), is_during)

    def is_kept(periods: Table, subject: ColumnElement[Any]) -> ColumnElement[bool]:
        """A subject may have no periods at all. If it has only later ones, these have expired."""
        described = select(periods.alias().c[subject.name])
        return periods.c.from_s.is_not(None) | subject.not_in(described)

    def bounds(name: str) -> list[ColumnElement[int]]:
        optional = (func.coalesce(each.c[name], states.c[name]) for each in (labelled, hub))
        return [states.c[name], spec.c[name], *optional]

    from_s, until_s = latest(*bounds("from_s")), earliest(*bounds("until_s"))
    return (
        select(
            *(policies.c.hub, policies.c.policy_id, policies.c.namespace),
            policies.c.name.label("policy"),
            clusters.c.name.label("cluster"),
            case((hub.c.silent, "unknown"), else_=states.c.state).label("state"),
            from_s.label("from_s"),
            until_s.label("until_s"),
            *(spec.c.standards, spec.c.categories, spec.c.controls),
            *(spec.c.severity, spec.c.remediation, spec.c.disabled),
            labelled.c.labels,
            hub.c.silent,
            states.c.state.label("reported_state"),
            states.c.from_s.label("reported_from_s"),
            *(states.c.violated_s, states.c.policy_key, states.c.cluster_key),
            spec.c.from_s.label("policy_from_s"),
            labelled.c.from_s.label("cluster_from_s"),
        )
        .join_from(states, policies, policies.c.policy_key == states.c.policy_key)
        .join(clusters, clusters.c.cluster_key == states.c.cluster_key)
        .join(spec, meanwhile(spec, states.c.policy_key))
        .outerjoin(labelled, meanwhile(labelled, states.c.cluster_key))
        .outerjoin(hub, meanwhile(hub, policies.c.hub))
        .where(overlaps(states, period), from_s < until_s)
        .where(~func.coalesce(labelled.c.detached, false()))
        .where(is_kept(labelled, states.c.cluster_key), is_kept(hub, policies.c.hub))
        .subquery()
    )


def is_unremediated(rows: Subquery, period: Period) -> ColumnElement[bool]:
    """Of `pieces`: it holds in the period's last second, and is part of a violation."""
    is_violation = (rows.c.reported_state != "compliant") & rows.c.violated_s.is_not(None)
    return is_violation & (rows.c.until_s >= period.until_s)


def intervals(
    connection: Connection, period: Period, filters: Filters, after: Place | None, count: int
) -> Found:
    """By hub, cluster, policy and time. No index has that order, so a few clusters are read at a
    time, and a page costs no more for the clusters that follow it."""
    ends_s = time.monotonic() + SEARCH_S
    rows = pieces(connection, period)
    name = func.coalesce(rows.c.policy, "")
    order = (rows.c.hub, rows.c.cluster, name, rows.c.from_s, rows.c.policy_id)
    wanted = select(rows).where(*passing(connection, rows, filters)).order_by(*order)
    if filters.unremediated:
        wanted = wanted.where(is_unremediated(rows, period))
    if after:
        wanted = wanted.where(tuple_(*order) > after)
    waiting, at_once = _clusters(connection, filters, after), 1
    items: list[tuple[Place, Any]] = []
    while waiting and len(items) < count:
        if at_once > 1 and time.monotonic() > ends_s:
            return Found(items, reached=(waiting[0].hub, waiting[0].name, "", -1, ""))
        keys, waiting = [each.cluster_key for each in waiting[:at_once]], waiting[at_once:]
        some = wanted.where(rows.c.cluster_key.in_(keys)).limit(count - len(items))
        items += map(_placed, connection.execute(some))
        at_once = min(2 * at_once, _MOST_CLUSTERS_AT_ONCE)
    return Found(items)


def _clusters(connection: Connection, filters: Filters, after: Place | None) -> list[Row[Any]]:
    """Those that may have a part in the page, in order."""
    clusters, policies, among = schema.clusters.c, schema.policies.c, filters.among
    hubs = select(policies.hub)
    if filters.policy is not None:
        hubs = hubs.where(is_named(filters.policy, policies.namespace, policies.name))
    for name in among.keys() & {"hub", "policy_id"}:
        hubs = hubs.where(policies[name].in_(among[name]))
    wanted = schema.clusters.select().where(clusters.hub.in_(hubs))
    if "cluster" in among:
        wanted = wanted.where(clusters.name.in_(among["cluster"]))
    if after:
        wanted = wanted.where(tuple_(clusters.hub, clusters.name) >= after[:2])
    return list(connection.execute(wanted.order_by(clusters.hub, clusters.name)))


def _placed(row: Row[Any]) -> tuple[Place, ComplianceInterval]:
    item = ComplianceInterval(
        hub=row.hub,
        cluster=row.cluster,
        policy=row.policy,
        policy_id=row.policy_id,
        state=row.state,
        start=moment(row.from_s),
        until=until_of(row.until_s),
        last_reported=row.reported_state if row.silent else None,
        namespace=row.namespace,
        severity=row.severity,
        remediation=row.remediation,
        disabled=row.disabled,
        standards=row.standards,
        categories=row.categories,
        controls=row.controls,
        labels=row.labels or {},
    )
    return (row.hub, row.cluster, row.policy or "", row.from_s, row.policy_id), item
