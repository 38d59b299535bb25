"""`PolicyViolated`: one finding for a policy, with its clusters and what the first few report."""

from streams.findings import RecentEvent, Resource
from streams.times import moment
from tables.fleet import findings, offenders, spec_wait
from tables.fleet.matrix import MATRICES, Matrix
from tables.fleet.offenders import Evidence
from tables.fleet.pair_events import PolicyPairs, Violation
from tables.fleet.specs import METADATA, SEVERITIES, last_spec, resource_of
from tables.fleet.watchers import REPORTED
from tables.shelf import Shelf
from tables.step import Step

# By policy: the clusters whose messages its finding quotes. No other's can change the finding.
_QUOTED = Shelf("quoted", list[str])


def review(step: Step, policy_id: str, *, may_wait: bool = True) -> None:
    kind, matrix = findings.POLICY_VIOLATED, step.get(MATRICES, policy_id) or Matrix()
    reported = step.get(REPORTED, policy_id)
    clusters = reported.violating if reported else matrix.non_compliant
    if not clusters:
        step.delete(_QUOTED, policy_id)
        findings.resolve(step, kind, policy_id)
        return
    if may_wait and spec_wait.holds_back(step, kind, policy_id):
        return
    if (spec := last_spec(step, policy_id)) and spec.severity:
        kind = kind._replace(severity=SEVERITIES[spec.severity])
    quoted, resource = clusters[: findings.MAX_EVENTS], resource_of(step, policy_id)
    if reported:
        evidence = offenders.evidence(step, policy_id, quoted, reported)
        if not reported.failed:  # Its author has said that it is not to be scored.
            kind = kind._replace(severity="INFO")
    else:
        evidence = _from_events(step, policy_id, quoted)
    findings.fire(
        step,
        kind,
        policy_id,
        title=f"Policy {resource.name} {kind.title}",
        message=f"Non-compliant on {findings.name_some(clusters)}. {evidence.summary}".rstrip(),
        resource=resource,
        count=len(clusters),
        impact=findings.on_clusters(clusters, len(matrix)),
        events=evidence.events,
        related=evidence.related,
        metadata=step.get(METADATA, policy_id),
    )


def review_messages(step: Step, policy_id: str, clusters: set[str]) -> None:
    """The latest violation of each of `clusters` has a new message."""
    if not clusters.isdisjoint(step.get(_QUOTED, policy_id) or ()):
        review(step, policy_id)


def _from_events(step: Step, policy_id: str, quoted: list[str]) -> Evidence:
    step.put(_QUOTED, policy_id, quoted)
    pairs = PolicyPairs(step, policy_id)
    events = [_quote(name, latest) for name in quoted if (latest := pairs[name].violation)]
    summary = f"{events[0].resource.name} reports: {events[0].message}" if events else ""
    return Evidence(summary, events, [])


def _quote(cluster: str, violation: Violation) -> RecentEvent:
    return RecentEvent(
        time=moment(violation.time_s),
        type="Warning",
        reason="NonCompliant",
        message=violation.message,
        count=1,
        resource=Resource(kind="ManagedCluster", name=cluster),
    )
