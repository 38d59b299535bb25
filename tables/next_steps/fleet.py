"""Steps for a hub's clusters and policies. Each says which cluster its command is for."""

from msgspec.structs import replace

from streams.findings import Finding, Resource
from streams.fleet import NO_HUB
from tables.next_steps import policy_engines
from tables.next_steps.commands import Advice, Steps, describe, kubectl, kubectl_in, plain

# With its group, since Kyverno has a kind of the same name.
_POLICIES = "policies.policy.open-cluster-management.io"
_KLUSTERLET_NAMESPACE = "open-cluster-management-agent"


def _unavailable(finding: Finding) -> Steps:
    yield f"{_on_hub(finding)}, read its conditions: {describe(finding.resource)}"
    yield _check_klusterlet(finding)


def _import_stuck(finding: Finding) -> Steps:
    yield from _unavailable(finding)
    listing = kubectl_in(None, "get", "certificatesigningrequests")
    yield f"{_on_hub(finding)}, look for a request of it that awaits approval: {listing}"


def _violated(finding: Finding) -> Steps:
    if finding.hub == NO_HUB:
        yield from policy_engines.violated(finding)
        return
    yield from _read_policy(finding)
    yield "Correct the objects that it names. Enforcing it instead changes all of its clusters."


def _flapping(finding: Finding) -> Steps:
    yield from _read_policy(finding)
    yield "Look for a controller or another policy that keeps changing the same objects."


def _churning(finding: Finding) -> Steps:
    yield from _read_policy(finding)
    yield "Look for a hub template whose value keeps changing, or two tools that apply the policy."


def _read_policy(finding: Finding) -> Steps:
    if finding.hub == NO_HUB:
        yield from policy_engines.read_reports(finding)
        return
    policy = replace(finding.resource, kind=_POLICIES)
    if not policy.namespace:
        columns = "custom-columns=UID:metadata.uid,NAMESPACE:metadata.namespace,NAME:metadata.name"
        listing = kubectl_in(None, "get", _POLICIES, "-A", "-o", columns)
        yield f"{_on_hub(finding)}, find the policy with the uid {plain(policy.name)}: {listing}"
        return
    if clusters := finding.impact.clusters:
        name = f"{policy.namespace}.{policy.name}"
        replica = Resource(kind=_POLICIES, namespace=clusters[0], name=name)
        yield f"{_on_hub(finding)}, read its history on {plain(clusters[0])}: {describe(replica)}"
    yield f"{_on_hub(finding)}, see what it requires: {kubectl('get', policy, '-o', 'yaml')}"


def _check_klusterlet(finding: Finding) -> str:
    listing = kubectl_in(_KLUSTERLET_NAMESPACE, "get", "pods")
    return f"On cluster {plain(finding.resource.name)}, check that its klusterlet runs: {listing}"


def _on_hub(finding: Finding) -> str:
    return f"On hub {plain(finding.hub)}" if finding.hub else "On its hub"


ADVICE: dict[str, Advice] = {
    "ClusterUnavailable": _unavailable,
    "ImportStuck": _import_stuck,
    "PolicyViolated": _violated,
    "ComplianceFlapping": _flapping,
    "PolicyEventStorm": _flapping,
    "PolicyChurn": _churning,
}
