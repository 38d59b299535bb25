"""The past, from the history database. Its queries are imported late, as they load SQLAlchemy."""

from time import time
from typing import TYPE_CHECKING, Annotated, Literal

from fleetstream.history.reading.questions import (
    ClusterLife,
    ComplianceInterval,
    Filters,
    FindingLife,
    Found,
    PastChange,
    Period,
    ReportRow,
)
from fleetstream.views.api.history_listing import At, HistoryListing
from fleetstream.views.api.parameters import (
    ANY_OF,
    Cluster,
    Exact,
    Hub,
    Labels,
    Policy,
    PolicyId,
    Search,
    check_labels,
)
from fleetstream.views.problems import BadParameter
from fleetstream.views.query import Query, about
from streams.findings import Operation, Severity
from streams.fleet import Phase, State
from streams.times import DAY_S, LATEST_S
from tables.fleet.queries.counts import GROUPINGS, is_grouping

if TYPE_CHECKING:
    from sqlalchemy import Connection

REPORT_DAYS = 30


class _OfPairs(HistoryListing, kw_only=True):
    hub: Hub = None
    cluster: Cluster = None
    policy: Policy = None
    policy_id: PolicyId = None
    namespace: Annotated[str | None, about("The policy's namespace.")] = None
    severity: Annotated[str | None, about("The policy's severity at the time.")] = None
    standard: Annotated[str | None, about("One of the policy's `standards` at the time.")] = None
    category: Annotated[str | None, about("One of its `categories` at the time.")] = None
    control: Annotated[str | None, about("One of its `controls` at the time.")] = None
    label: Labels = None

    def check(self) -> None:
        super().check()
        check_labels(self.label)

    def filters(self, *more: str) -> Filters:
        arrays = {"standards": self.standard, "categories": self.category, "controls": self.control}
        # A finding's is in upper case, and a policy's is not.
        severity = {"severity": [self.severity.lower()]} if self.severity else {}
        return Filters(
            _among(self, "hub", "cluster", "policy_id", "namespace", *more) | severity,
            {name: member for name, member in arrays.items() if member is not None},
            _labels(self.label),
            self.policy,
        )


class PastCompliance(_OfPairs, kw_only=True):
    """Each pair's states as intervals, exact to the second, by hub, cluster, policy and time."""

    path = "/api/v1/history/compliance"
    item_type = ComplianceInterval
    place_types = (str, str, str, int, str)

    at: At = None
    state: Annotated[list[State] | None, ANY_OF] = None
    search: Search = None
    unremediated: Annotated[
        bool, about("Only the violations that had not ended by the period's last second.")
    ] = False

    def find(self, connection: "Connection") -> object:
        from fleetstream.history.reading.pairs import intervals

        filters = self.filters("state")._replace(search=self.search, unremediated=self.unremediated)
        return self.page(intervals(connection, self.period, filters, self.place, self.limit + 1))


class ComplianceReport(_OfPairs, kw_only=True):
    """For a period, each group's share of time in each state, and its time to remediate. The period
    ends now at the latest, and is 30 days long unless `since` is given."""

    path = "/api/v1/history/report"
    item_type = ReportRow
    # The period comes first, so that all pages are of one period although now moves on.
    place_types = (int, int, str, str)
    time_limit_s = 60

    by: Annotated[str, about(f"One of {', '.join(f'`{by}`' for by in GROUPINGS)}.")] = "standard"

    def check(self) -> None:
        super().check()
        if not is_grouping(self.by):
            raise BadParameter("by", f"must be among: {', '.join(GROUPINGS)}")
        since_s, until_s = self._past
        if self.cursor is not None and not 0 <= since_s < until_s <= LATEST_S:
            raise BadParameter("cursor", "is not one that this list gave")
        if since_s >= until_s:
            raise BadParameter("since", "must be in the past")

    @property
    def order_name(self) -> str:
        return f"{super().order_name} {self.by}"

    @property
    def _past(self) -> Period:
        if place := self.place:
            return Period(*place[:2])
        since_s, until_s = self.period
        until_s = min(until_s, int(time()))
        return Period(since_s if self.since else max(0, until_s - REPORT_DAYS * DAY_S), until_s)

    def find(self, connection: "Connection") -> object:
        from fleetstream.history.reading.report import report

        period, after = self._past, self.place or ()
        groups = report(connection, period, self.filters(), self.by).items
        placed = (((*period, *place), item) for place, item in groups)
        return self.page(Found([each for each in placed if each[0] > after]))


class PastFindings(HistoryListing, kw_only=True):
    """Each life of a finding that fired in the period, as it was last published, newest first."""

    path = "/api/v1/history/findings"
    item_type = FindingLife
    place_types = (int, str)

    at: At = None
    fingerprint: Exact = None
    status: Annotated[
        list[Literal["firing", "resolved"]] | None, about("Whether it is still firing now.")
    ] = None
    severity: Annotated[list[Severity] | None, ANY_OF] = None
    reason: Exact = None
    cause: Exact = None
    incident: Exact = None
    label: Labels = None
    hub: Hub = None
    cluster: Cluster = None
    kind: Annotated[str | None, about("Its resource's kind.")] = None
    namespace: Annotated[str | None, about("Its resource's namespace.")] = None
    name: Annotated[str | None, about("Its resource's name.")] = None
    search: Search = None

    def check(self) -> None:
        super().check()
        check_labels(self.label)

    def find(self, connection: "Connection") -> object:
        from fleetstream.history.reading.records import findings

        among = _among(
            self,
            *("fingerprint", "status", "severity", "reason", "cause", "incident"),
            *("hub", "kind", "namespace", "name"),
        )
        filters = Filters(
            among, labels=_labels(self.label), search=self.search, affecting=self.cluster
        )
        return self.page(findings(connection, self.period, filters, self.place, self.limit + 1))


class PastChanges(HistoryListing, kw_only=True):
    """What was created, edited or deleted in the period, newest first."""

    path = "/api/v1/history/changes"
    item_type = PastChange
    place_types = (int, str)

    at: At = None
    operation: Annotated[list[Operation] | None, ANY_OF] = None
    severity: Annotated[list[Severity] | None, ANY_OF] = None
    reason: Exact = None
    cluster: Cluster = None
    kind: Exact = None
    namespace: Exact = None
    name: Exact = None
    search: Search = None

    def find(self, connection: "Connection") -> object:
        from fleetstream.history.reading.records import changes

        names = ("operation", "severity", "reason", "cluster", "kind", "namespace", "name")
        filters = Filters(_among(self, *names), search=self.search)
        return self.page(changes(connection, self.period, filters, self.place, self.limit + 1))


class PastImports(HistoryListing, kw_only=True):
    """Each life of a managed cluster in the period, from import to detach, newest first."""

    path = "/api/v1/history/imports"
    item_type = ClusterLife
    place_types = (int, str, str)

    at: At = None
    hub: Hub = None
    cluster: Cluster = None
    cluster_id: Exact = None
    phase: Annotated[list[Phase] | None, about("Any of these as the last that it reached.")] = None

    def find(self, connection: "Connection") -> object:
        from fleetstream.history.reading.records import imports

        filters = Filters(_among(self, "hub", "cluster", "cluster_id", "phase"))
        return self.page(imports(connection, self.period, filters, self.place, self.limit + 1))


def _among(query: Query, *names: str) -> dict[str, list[str]]:
    """Those of the parameters that were given, which are named as their columns are."""
    given = {name: value for name in names if (value := getattr(query, name)) is not None}
    return {name: value if isinstance(value, list) else [value] for name, value in given.items()}


def _labels(wanted: list[str] | None) -> list[tuple[str, str]]:
    return [each.partition("=")[::2] for each in wanted or ()]
