"""What the fleet agent publishes: compliance by policy, managed clusters, and hubs."""

from typing import Literal

import msgspec

from streams.records import Data, Record
from streams.times import Time
from streams.topics import CLUSTERS, COMPLIANCE, HUBS

__all__ = ["Cluster", "Compliance", "Hub", "Stage", "TimelineEntry", "Transition"]

# The `hub` of the policies that clusters' own watchers report. It has no record on `hubs`.
NO_HUB = "(no hub)"

State = Literal["compliant", "nonCompliant", "pending", "unknown"]
Phase = Literal[
    "Provisioning", "WaitForImporting", "Importing", "Available", "Imported", "Detached"
]


class Transition(Data, gc=False):
    """A cluster new to the policy has no `from`, and one that left it has no `to`."""

    cluster: str
    old: State | None = msgspec.field(default=None, name="from")
    new: State | None = msgspec.field(default=None, name="to")
    time: Time | None = None
    """With no hub, when it happened, if another cluster had already reported a later time."""


class Compliance(Record, kw_only=True):
    """A policy on a hub. What its spec says is left out until the spec has arrived."""

    topic = COMPLIANCE
    event_type = "io.fleetstream.compliance"

    hub: str
    policy_id: str
    name: str | None = None
    namespace: str | None = None
    remediation: str | None = None
    severity: str | None = None
    """The highest among the policy's templates: `low`, `medium`, `high` or `critical`."""
    disabled: bool | None = None
    standards: list[str] | None = None
    categories: list[str] | None = None
    controls: list[str] | None = None
    compliant: list[str]
    non_compliant: list[str]
    pending: list[str]
    unknown: list[str]
    changes: list[Transition]
    deleted: bool = False
    engine: str | None = None
    """With no hub, what reports it: `gatekeeper`, or a report's `source`, such as `kyverno`."""
    silent: dict[str, Time] = {}
    """With no hub, the clusters that are `unknown` because their watchers are silent or cannot
    read the results, each with when its last state was last confirmed."""

    @property
    def subject(self) -> str:
        return f"{self.hub}/{self.policy_id}"

    @property
    def is_gone(self) -> bool:
        return self.deleted


class TimelineEntry(Data, kw_only=True):
    time: Time
    reason: str
    message: str


class Stage(Data, kw_only=True):
    """A phase that this life's events show. It has no `seconds` until a later one begins."""

    phase: Phase
    start: Time
    seconds: float | None = None


class Cluster(Record, kw_only=True):
    """A managed cluster. Capacity, labels and the like are left out until its hub lists it."""

    topic = CLUSTERS
    event_type = "io.fleetstream.clusters"

    hub: str
    name: str
    id: str | None = None
    phase: Phase | None = None
    available: bool | None = None
    """Whether the Available condition is True. A cluster whose lease ran out is not available."""
    import_seconds: float | None = None
    stages: list[Stage]
    timeline: list[TimelineEntry]
    labels: dict[str, str] | None = None
    kubernetes_version: str | None = None
    capacity: dict[str, str] | None = None
    allocatable: dict[str, str] | None = None
    claims: dict[str, str] | None = None
    deleted: bool = False

    @property
    def subject(self) -> str:
        return f"{self.hub}/{self.name}"

    @property
    def is_gone(self) -> bool:
        return self.deleted


class Hub(Record, kw_only=True):
    topic = HUBS
    event_type = "io.fleetstream.hubs"

    hub: str
    status: Literal["active", "inactive"]
    last_seen: Time
    """The hub's last message when this was published. A heartbeat alone publishes nothing."""
    console_url: str | None = msgspec.field(default=None, name="consoleURL")
    grafana_url: str | None = msgspec.field(default=None, name="grafanaURL")
    cluster_id: str | None = None
    deleted: bool = False

    @property
    def subject(self) -> str:
        return self.hub

    @property
    def is_gone(self) -> bool:
        return self.deleted
