"""How a hub's findings are identified and worded."""

from collections.abc import Sequence

from msgspec.structs import replace

from streams.findings import (
    Context,
    Finding,
    Impact,
    RecentEvent,
    Resource,
    fingerprint,
)
from streams.reasons import FLEET_REASONS, Reason
from streams.times import MINUTE_S, moment
from tables import finding_store, incidents
from tables.labelling import Metadata, recheck_s
from tables.step import Step

# A finding is read by a person and sent on to pagers; the API has the full lists.
MAX_LISTED_CLUSTERS = 100
MAX_NAMED_CLUSTERS = 3
MAX_EVENTS = 10

SILENCE_ENDS = "silence-ends"

REASONS = tuple(FLEET_REASONS.values())
HUB_SILENT = FLEET_REASONS["HubSilent"]
COMPLIANCE_MISSING = FLEET_REASONS["ComplianceMissing"]
CLUSTER_UNAVAILABLE = FLEET_REASONS["ClusterUnavailable"]
IMPORT_STUCK = FLEET_REASONS["ImportStuck"]
POLICY_VIOLATED = FLEET_REASONS["PolicyViolated"]
COMPLIANCE_FLAPPING = FLEET_REASONS["ComplianceFlapping"]
POLICY_CHURN = FLEET_REASONS["PolicyChurn"]
POLICY_EVENT_STORM = FLEET_REASONS["PolicyEventStorm"]


def fire(
    step: Step,
    kind: Reason,
    about: str,
    *,
    title: str,
    message: str,
    resource: Resource,
    impact: Impact,
    count: int = 1,
    cluster: str | None = None,
    events: Sequence[RecentEvent] = (),
    related: Sequence[Resource] = (),
    metadata: Metadata | None = None,
    since_s: float | None = None,
) -> None:
    """Fires or updates the finding of this kind `about` a policy's id or a cluster's name."""
    finding = Finding(
        fingerprint=_fingerprint(step, kind, about),
        status="firing",
        reason=kind.name,
        severity=step.severities.get((resource.kind, kind.name), kind.severity),
        title=title,
        message=message,
        cluster=cluster,
        hub=step.source,
        resource=resource,
        count=count,
        starts_at=moment(step.now_s),
        since=None if since_s is None else moment(since_s),
        impact=impact,
        context=Context(related=list(related), events=list(events), metrics=[], logs=[]),
    )
    incidents.complete(step, finding, step.get(finding_store.FINDINGS, finding.fingerprint))
    _publish(step, finding, metadata or Metadata())


def relabel_policy(step: Step, policy_id: str, metadata: Metadata) -> None:
    for kind in (POLICY_VIOLATED, COMPLIANCE_FLAPPING, POLICY_CHURN, POLICY_EVENT_STORM):
        if finding := finding_store.firing(step, _fingerprint(step, kind, policy_id)):
            _publish(step, finding, metadata)


def check_silence(step: Step, key: str) -> None:
    finding = finding_store.firing(step, key)
    if finding is None or (at_s := recheck_s(finding, step.now_s)) is None:
        return
    if at_s > step.now_s:
        step.set_alarm((SILENCE_ENDS, key), at_s)
    else:
        finding_store.publish(step, replace(finding, silenced_until=None))


def resolve(step: Step, kind: Reason, about: str) -> None:
    finding_store.resolve(step, _fingerprint(step, kind, about))


def is_firing(step: Step, kind: Reason, about: str) -> bool:
    return finding_store.firing(step, _fingerprint(step, kind, about)) is not None


def fingerprint_of(hub: str, kind: Reason, about: str) -> str:
    return fingerprint("hub", hub, kind.name, about)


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


def _publish(step: Step, finding: Finding, metadata: Metadata) -> None:
    finding = step.labelling.apply(finding, [metadata], step.now_s)
    if (at_s := recheck_s(finding, step.now_s)) is not None:
        step.set_alarm((SILENCE_ENDS, finding.fingerprint), at_s)
    finding_store.publish(step, finding)


def _fingerprint(step: Step, kind: Reason, about: str) -> str:
    return fingerprint_of(step.source, kind, about)
