"""The evidence for `PolicyViolated`, where clusters' own engines name the offending resources."""

from itertools import chain, zip_longest
from typing import NamedTuple

from streams.findings import RecentEvent, Resource
from streams.policy_engines import CONSTRAINT_GROUP, Definition, Offence
from tables.fleet.findings import MAX_EVENTS
from tables.fleet.watchers import VERDICTS, Reported
from tables.step import Step


class Evidence(NamedTuple):
    summary: str
    events: list[RecentEvent]
    related: list[Resource]


def evidence(step: Step, policy_id: str, clusters: list[str], reported: Reported) -> Evidence:
    """Each of `clusters` has one example before any has two."""
    verdicts = {name: own for name in clusters if (own := step.get(VERDICTS, (name, policy_id)))}
    by_cluster = ([_quote(name, o) for o in own.offences] for name, own in verdicts.items())
    events = list(filter(None, chain(*zip_longest(*by_cluster))))[:MAX_EVENTS]
    total = reported.failed + reported.warned
    summary, cluster = f"{total} violation{'' if total == 1 else 's'}", clusters[0]
    if events:
        first = events[0]
        cluster = first.cluster or cluster
        summary += f"{', by' if total == 1 else ', such as'} {first.resource.label}"
        summary += f" on {cluster}" if len(clusters) > 1 else ""
    summary += f": {events[0].message}" if events and events[0].message else "."
    return Evidence(summary, events, _objects(verdicts[cluster].definition))


def _quote(cluster: str, offence: Offence) -> RecentEvent:
    return RecentEvent(
        time=offence.time,
        type="Warning",
        reason=offence.rule or "NonCompliant",
        message=offence.message,
        count=1,
        resource=offence.resource,
        cluster=cluster,
    )


def _objects(policy: Definition) -> list[Resource]:
    """The policy's own object, where its kind can be told."""
    if policy.constraint_kind:
        kind = f"{policy.constraint_kind}.{CONSTRAINT_GROUP}"
    elif policy.engine == "kyverno":
        kind = f"{'' if policy.namespace else 'Cluster'}Policy.kyverno.io"
    elif policy.engine in ("KyvernoValidatingPolicy", "KyvernoImageValidatingPolicy"):
        scope = "Namespaced" if policy.namespace else ""
        kind = f"{scope}{policy.engine.removeprefix('Kyverno')}.policies.kyverno.io"
    else:
        return []
    return [Resource(kind=kind, namespace=policy.namespace, name=policy.name)]
