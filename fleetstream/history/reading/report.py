"""For a period: how long each group's pairs were in each state, and took to be remediated."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import BigInteger, Connection, Row, Select, Subquery, case, cast, func, select

from fleetstream.history import schema
from fleetstream.history.reading.conditions import passing
from fleetstream.history.reading.pairs import is_unremediated, pieces
from fleetstream.history.reading.questions import Filters, Found, Period, Place, ReportRow
from streams.times import moment
from tables.fleet.queries.counts import UNGROUPED

_ARRAYS = {"standard": "standards", "category": "categories", "control": "controls"}
_LABEL = "label:"
_Select = Select[*tuple[Any, ...]]


@dataclass
class _Total:
    seconds: Counter[str] = field(default_factory=Counter)
    remediations: int = 0
    remediating_s: int = 0
    slowest_s: int = 0
    unremediated: int = 0

    def add(self, row: Row[Any]) -> None:
        self.seconds[row.state] += row.seconds
        self.remediations += row.remediations
        self.remediating_s += row.remediating_s or 0
        self.slowest_s = max(self.slowest_s, row.slowest_s or 0)
        self.unremediated += row.unremediated


def report(connection: Connection, period: Period, filters: Filters, by: str) -> Found:
    """Every group, by hub and name."""
    rows = pieces(connection, period)
    sums = _sums(rows, period).where(*passing(connection, rows, filters))
    # The database adds up by whole numbers, which is quick. Few rows are left to be grouped here.
    describe = _by_cluster if by == "cluster" or by.startswith(_LABEL) else _by_policy
    totals: dict[Place, _Total] = defaultdict(_Total)
    for row in connection.execute(describe(rows, sums)):
        for group in _groups(row, by) or [UNGROUPED]:
            totals[row.hub if by == "cluster" else "", group].add(row)
    return Found([(place, _item(place, totals[place], period)) for place in sorted(totals)])


def _sums(rows: Subquery, period: Period) -> _Select:
    piece, (since_s, until_s) = rows.c, period
    start_s = case((piece.from_s < since_s, since_s), else_=piece.from_s)
    end_s = case((piece.until_s > until_s, until_s), else_=piece.until_s)
    is_compliant = piece.reported_state == "compliant"
    # A state can be cut into several pieces, and only its first is a remediation.
    took_s = case(
        (
            is_compliant & (start_s == piece.reported_from_s),
            piece.reported_from_s - piece.violated_s,
        )
    )
    lasting = case((is_unremediated(rows, period), 1))
    return select(
        piece.state,
        cast(func.sum(end_s - start_s), BigInteger).label("seconds"),
        func.count(took_s).label("remediations"),
        cast(func.sum(took_s), BigInteger).label("remediating_s"),
        func.max(took_s).label("slowest_s"),
        func.count(lasting).label("unremediated"),
    ).group_by(piece.state)


def _by_policy(rows: Subquery, sums: _Select) -> _Select:
    policies, periods = schema.policies, schema.policy_periods
    keys = (rows.c.policy_key, rows.c.policy_from_s)
    summed = sums.add_columns(*keys).group_by(*keys).subquery()
    then = (periods.c.policy_key == summed.c.policy_key) & (
        periods.c.from_s == summed.c.policy_from_s
    )
    return (
        select(summed, *policies.c["hub", "name", "policy_id"], *periods.c[*_ARRAYS.values()])
        .join_from(summed, policies, policies.c.policy_key == summed.c.policy_key)
        .join(periods, then)
    )


def _by_cluster(rows: Subquery, sums: _Select) -> _Select:
    clusters, periods = schema.clusters, schema.cluster_periods
    keys = (rows.c.cluster_key, rows.c.cluster_from_s)
    summed = sums.add_columns(*keys).group_by(*keys).subquery()
    then = (periods.c.cluster_key == summed.c.cluster_key) & (
        periods.c.from_s == summed.c.cluster_from_s
    )
    return (
        select(summed, clusters.c.hub, clusters.c.name, periods.c.labels)
        .join_from(summed, clusters, clusters.c.cluster_key == summed.c.cluster_key)
        .outerjoin(periods, then)
    )


def _groups(row: Row[Any], by: str) -> Iterable[str]:
    if by in _ARRAYS:
        return set(getattr(row, _ARRAYS[by]))
    if by.startswith(_LABEL):
        return [(row.labels or {}).get(by.removeprefix(_LABEL), UNGROUPED)]
    if by == "policy":
        return [row.name or row.policy_id]
    return [row.hub if by == "hub" else row.name]


def _item(place: Place, total: _Total, period: Period) -> ReportRow:
    seconds, remediations = total.seconds, total.remediations
    all_s = seconds.total()
    known_s = all_s - seconds["unknown"]
    return ReportRow(
        hub=place[0] or None,
        group=place[1],
        start=moment(period.since_s),
        until=moment(period.until_s),
        compliant_share=seconds["compliant"] / all_s,
        non_compliant_share=seconds["nonCompliant"] / all_s,
        pending_share=seconds["pending"] / all_s,
        unknown_share=seconds["unknown"] / all_s,
        compliant_share_of_known=seconds["compliant"] / known_s if known_s else None,
        compliant_seconds=seconds["compliant"],
        non_compliant_seconds=seconds["nonCompliant"],
        pending_seconds=seconds["pending"],
        unknown_seconds=seconds["unknown"],
        remediations=remediations,
        mean_seconds_to_remediate=total.remediating_s / remediations if remediations else None,
        max_seconds_to_remediate=total.slowest_s if remediations else None,
        unremediated=total.unremediated,
    )
