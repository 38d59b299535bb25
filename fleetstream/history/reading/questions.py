"""What can be asked of the history, and the items that answer. This imports no SQLAlchemy, which
a process without a history need not load."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from streams.findings import Change, Finding
from streams.fleet import Phase, Stage, State, TimelineEntry
from streams.records import Data
from streams.times import Time

# An item's place in its list.
Place = tuple[Any, ...]
Until = Annotated[Time | None, Meta(description="The first moment after it, or null if it lasts.")]


class Period(NamedTuple):
    """From `since_s` up to but not including `until_s`."""

    since_s: int
    until_s: int


class Filters(NamedTuple):
    """An item must pass them all."""

    among: Mapping[str, Sequence[str]] = {}
    """The values that each column, or else each field of the `record`, may have."""
    holding: Mapping[str, str] = {}
    """A member that each array must have."""
    labels: Sequence[tuple[str, str]] = ()
    policy: str | None = None
    """`NAME`, `NAMESPACE/NAME` or `NAMESPACE.NAME`."""
    search: str | None = None
    affecting: str | None = None
    """A cluster that a finding is in, or that its impact lists."""
    unremediated: bool = False
    """Only the intervals that a report of the same period counts as that."""


class Found(NamedTuple):
    items: list[tuple[Place, Any]]
    reached: Place | None = None
    """Where the search stopped, if it did so before it had as many as were asked for."""


class ComplianceInterval(Data, kw_only=True):
    """A time during which a pair's state, and all that is said of it here, stayed the same."""

    hub: str
    cluster: str
    policy: Annotated[str | None, Meta(description="Its name, or null if no spec ever arrived.")]
    policy_id: str
    state: State
    start: Time = msgspec.field(name="from")
    until: Until
    last_reported: Annotated[
        State | None, Meta(description="Only while its hub was silent: the state before that.")
    ] = None
    namespace: str | None = None
    severity: str | None = None
    remediation: str | None = None
    disabled: bool = False
    standards: list[str]
    categories: list[str]
    controls: list[str]
    labels: Annotated[dict[str, str], Meta(description="The cluster's.")]


class FindingLife(Finding, kw_only=True):
    """One life of a finding, as it was last published."""

    start: Time = msgspec.field(name="from")
    until: Until


class PastChange(Change, kw_only=True):
    id: str
    time: Time


class ClusterLife(Data, kw_only=True):
    """A managed cluster, from its first event until it was detached."""

    hub: str
    cluster: str
    cluster_id: str | None = None
    start: Time = msgspec.field(name="from")
    until: Until
    phase: Annotated[Phase | None, Meta(description="The last that it reached.")] = None
    import_seconds: float | None = None
    stages: list[Stage]
    timeline: list[TimelineEntry]


class ReportRow(Data, kw_only=True):
    """Seconds are summed over the group's pairs, and the four shares add up to 1."""

    hub: Annotated[str | None, Meta(description="Only with `by=cluster`.")] = None
    group: str
    start: Time = msgspec.field(name="from")
    until: Time
    compliant_share: float
    non_compliant_share: float
    pending_share: float
    unknown_share: float
    compliant_share_of_known: Annotated[
        float | None, Meta(description="Of the time that is not unknown, or null if all of it is.")
    ]
    compliant_seconds: int
    non_compliant_seconds: int
    pending_seconds: int
    unknown_seconds: int
    remediations: Annotated[int, Meta(description="Violations that ended in compliance.")]
    mean_seconds_to_remediate: float | None
    max_seconds_to_remediate: int | None
    unremediated: Annotated[
        int, Meta(description="Violations that had not ended by the period's last second.")
    ]
