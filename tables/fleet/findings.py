"""The fleet's kinds of finding, and the life of each: it fires once, is updated, and resolves."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from streams.findings import (
    Context,
    Finding,
    Impact,
    RecentEvent,
    Resource,
    Severity,
    fingerprint,
)
from streams.times import MINUTE_S, moment
from tables.shelf import Shelf
from tables.step import Step

# A finding is read by a person and sent on to pagers; the API has the full lists.
MAX_LISTED_CLUSTERS = 100
MAX_NAMED_CLUSTERS = 3
MAX_EVENTS = 10


class Kind(NamedTuple):
    reason: str
    severity: Severity
    when: str


HUB_SILENT = Kind("HubSilent", "CRITICAL", "A hub has sent nothing for `hubSilentSeconds`")
CLUSTER_UNAVAILABLE = Kind(
    "ClusterUnavailable", "HIGH", "An imported cluster's Available condition is not True"
)
IMPORT_STUCK = Kind(
    "ImportStuck", "HIGH", "An import has stayed in one phase for `importStuckSeconds`"
)
POLICY_VIOLATED = Kind(
    "PolicyViolated",
    "WARNING",
    "A policy has non-compliant clusters. The policy's own severity, if it has one, is used",
)
COMPLIANCE_FLAPPING = Kind(
    "ComplianceFlapping",
    "WARNING",
    "A pair turned non-compliant more than `flappingCount` times in `flappingSeconds`",
)
POLICY_CHURN = Kind(
    "PolicyChurn",
    "WARNING",
    "A policy was propagated to one cluster more than `churnCount` times in `churnSeconds`",
)
POLICY_EVENT_STORM = Kind(
    "PolicyEventStorm",
    "WARNING",
    "A pair had more than `stormCount` replicated events in `stormSeconds`",
)
KINDS = (
    HUB_SILENT,
    CLUSTER_UNAVAILABLE,
    IMPORT_STUCK,
    POLICY_VIOLATED,
    COMPLIANCE_FLAPPING,
    POLICY_CHURN,
    POLICY_EVENT_STORM,
)

FIRING = Shelf("finding", Finding)


def fire(
    step: Step,
    kind: Kind,
    about: str,
    *,
    title: str,
    message: str,
    resource: Resource,
    impact: Impact,
    count: int = 1,
    cluster: str | None = None,
    events: Sequence[RecentEvent] = (),
) -> None:
    """Fires or updates the finding of this kind `about` a policy's id or a cluster's name."""
    name = _fingerprint(step, kind, about)
    firing = step.get(FIRING, name)
    finding = Finding(
        fingerprint=name,
        status="firing",
        reason=kind.reason,
        severity=kind.severity,
        title=title,
        message=message,
        hub=step.source,
        cluster=cluster,
        resource=resource,
        count=count,
        starts_at=firing.starts_at if firing else moment(step.now_s),
        impact=impact,
        context=Context(related=[], events=list(events), metrics=[], logs=[]),
    )
    if finding != firing:
        step.put(FIRING, name, finding)
        step.emit(finding)


def resolve(step: Step, kind: Kind, about: str) -> None:
    name = _fingerprint(step, kind, about)
    if firing := step.get(FIRING, name):
        step.delete(FIRING, name)
        step.emit(replace(firing, status="resolved", ends_at=moment(step.now_s)))


def is_firing(step: Step, kind: Kind, about: str) -> bool:
    return step.get(FIRING, _fingerprint(step, kind, about)) is not None


def on_clusters(names: list[str], total: int | None = None) -> Impact:
    listed = names[:MAX_LISTED_CLUSTERS]
    return Impact(affected=len(names), total=total, unit="clusters", clusters=listed)


def name_some(names: list[str]) -> str:
    named, others = ", ".join(names[:MAX_NAMED_CLUSTERS]), len(names) - MAX_NAMED_CLUSTERS
    return f"{named} and {others} more" if others > 0 else named


def in_words(duration_s: float) -> str:
    minutes, seconds = divmod(duration_s, MINUTE_S)
    number, unit = (duration_s, "second") if seconds else (minutes, "minute")
    return f"{number:g} {unit}{'' if number == 1 else 's'}"


def _fingerprint(step: Step, kind: Kind, about: str) -> str:
    return fingerprint("hub", step.source, kind.reason, about)
