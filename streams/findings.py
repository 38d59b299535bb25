"""What is published about problems, in clusters and in the fleet, and about changed objects."""

from hashlib import sha256
from typing import Any, Literal, get_args

import msgspec

from streams.records import Data, Record
from streams.times import Time
from streams.topics import CHANGES, FINDINGS

__all__ = [
    "Change",
    "Context",
    "Difference",
    "Finding",
    "Impact",
    "PodUsage",
    "RecentChange",
    "RecentEvent",
    "Resource",
    "Severity",
    "UsageWindow",
]

Severity = Literal["INFO", "WARNING", "HIGH", "CRITICAL"]
# From the least severe.
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
Operation = Literal["CREATE", "UPDATE", "DELETE"]
RUNBOOK_ANNOTATION = "runbook_url"
SILENCE_ANNOTATION = "fleetstream.io/silence-until"
FINDING_ANNOTATIONS = (RUNBOOK_ANNOTATION, SILENCE_ANNOTATION)


class Resource(Data, kw_only=True):
    kind: str
    namespace: str | None = None
    name: str

    @property
    def label(self) -> str:
        """`Deployment shop/web`"""
        return f"{self.kind} {'/'.join(filter(None, (self.namespace, self.name)))}"


class Impact(Data, kw_only=True):
    affected: int
    total: int | None = None
    unit: str
    """What is counted, in the plural: `pods`, `clusters`."""
    services: list[str] | None = None
    workloads: list[Resource] | None = None
    clusters: list[str] | None = None
    down: list[Resource] | None = None
    """Those of a lost node's workloads that have no ready replica."""


class RecentEvent(Data, kw_only=True):
    time: Time
    type: str | None = None
    reason: str | None = None
    message: str | None = None
    count: int
    resource: Resource
    cluster: str | None = None
    """Where the finding spans clusters, the one that `resource` is in."""


class UsageWindow(Data, kw_only=True):
    start: Time
    end: Time
    cpu_avg_percent: float | None = None
    cpu_max_percent: float | None = None
    memory_avg_bytes: float | None = None
    memory_max_bytes: float | None = None


class PodUsage(Data, kw_only=True):
    """A pod's recent windows and peaks beside what it asked for. Memory is the working set."""

    pod: str
    cpu_peak_percent: float | None = None
    cpu_request_percent: float | None = None
    cpu_limit_percent: float | None = None
    memory_peak_bytes: float | None = None
    memory_request_bytes: int | None = None
    memory_limit_bytes: int | None = None
    windows: list[UsageWindow]
    container: str | None = None
    """Where the pod has several: the one that all these figures are of."""


class Difference(Data):
    """A side that did not exist is left out."""

    path: str
    old: Any = msgspec.UNSET
    new: Any = msgspec.UNSET


class RecentChange(Data, kw_only=True):
    time: Time
    operation: Operation
    resource: Resource
    message: str
    diff: list[Difference]


class Context(Data, kw_only=True):
    related: list[Resource]
    events: list[RecentEvent]
    metrics: list[PodUsage]
    logs: list[str]
    changes: list[RecentChange] = []
    """What changed shortly before a finding began, the likeliest cause first."""


class Finding(Record, kw_only=True):
    """A problem with a life: it fires once, is updated, and resolves."""

    topic = FINDINGS
    event_type = "io.fleetstream.findings"

    fingerprint: str
    status: Literal["firing", "resolved"]
    reason: str
    severity: Severity
    title: str
    message: str
    cause: str | None = None
    """The reason of another finding that explains this one: on its resource, node or claim."""
    cluster: str | None = None
    hub: str | None = None
    resource: Resource
    count: int
    starts_at: Time
    ends_at: Time | None = None
    impact: Impact
    context: Context
    labels: dict[str, str] = {}
    """The chosen labels of its resource and of what that belongs to, the nearest winning."""
    next_steps: list[str] = []
    """One to three things to do. A command is between backticks, and is safe to paste."""
    runbook_url: str | None = None
    incident: str | None = None
    """Shared by the findings of one cause. It can change while a finding fires."""
    silenced_until: Time | None = None
    """Nobody is to be notified before then. When it passes, the finding is published without it."""
    since: Time | None = None
    """When the problem began, for a hub's finding whose `startsAt` is after a wait."""

    @property
    def subject(self) -> str:
        return self.fingerprint

    @property
    def is_gone(self) -> bool:
        return self.status == "resolved"

    @property
    def likely_change(self) -> RecentChange | None:
        """The one that its message names. The others are listed, but would not explain it."""
        return next((each for each in self.context.changes if each.message in self.message), None)


def fingerprint(*identity: str) -> str:
    """Names a problem across its whole life, and across lives."""
    return sha256("\0".join(identity).encode()).hexdigest()[:24]


class Change(Record, kw_only=True):
    """A real change to an object."""

    topic = CHANGES
    event_type = "io.fleetstream.changes"

    cluster: str
    operation: Operation
    kind: str
    namespace: str | None = None
    name: str
    reason: str
    message: str
    severity: Severity
    impact: Impact
    diff: list[Difference]
    context: Context

    @property
    def subject(self) -> str:
        return "/".join(filter(None, (self.cluster, self.kind, self.namespace, self.name)))
