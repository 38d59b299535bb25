"""Steps for a policy that clusters' own engines report, with no hub."""

from streams.findings import Finding, Resource
from streams.policy_engines import is_constraint
from tables.next_steps.commands import Steps, describe, kubectl, kubectl_in, plain


def violated(finding: Finding) -> Steps:
    # The first of its `related` is the policy's own object, on the cluster of the first example.
    example = next(iter(finding.context.events), None)
    where = _on(example.cluster if example else None, finding)
    if example and example.resource.kind and example.resource.name:
        yield f"{where}, read the first offender: {describe(example.resource)}"
    policy = next(iter(finding.context.related), None)
    if policy and is_constraint(policy.kind):
        yield f"{where}, see what it requires, and its audit: {_read(policy)}"
        yield "Correct the objects at their source, or exclude them in the constraint's `match`."
    elif policy:
        yield f"{where}, see what it requires: {_read(policy)}"
        yield "Correct the objects at their source, or exempt them with a PolicyException."
    else:
        yield from read_reports(finding)
        yield "Correct the objects at their source, or exempt them in the engine that reports them."


def read_reports(finding: Finding) -> Steps:
    """Which kinds hold the results differs by engine and version."""
    listing = kubectl_in(None, "api-resources")
    yield f"{_on(None, finding)}, find its policy reports or constraints among these: {listing}"


def _read(policy: Resource) -> str:
    return kubectl("get", policy, "-o", "yaml")


def _on(cluster: str | None, finding: Finding) -> str:
    name = cluster or next(iter(finding.impact.clusters or ()), None)
    return f"On cluster {plain(name)}" if name else "On its clusters"
