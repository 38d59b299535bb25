"""Compliance that a cluster's own policy engines report, such as Kyverno and Gatekeeper.

The findings agent reduces a cluster's reports to one verdict for each policy, and tells the fleet
agent on the hub-events topic. All clusters share one key there, which makes a policy one row.
"""

import msgspec

from streams.findings import Resource
from streams.fleet import NO_HUB, State
from streams.hub import Count, Identifier
from streams.records import Data, Record
from streams.times import Time
from streams.topics import HUB_EVENTS

REPORT_GROUPS = ("wgpolicyk8s.io", "openreports.io")
# OpenReports took the API over, and shortened its names.
REPORT_KINDS = ("PolicyReport", "ClusterPolicyReport", "Report", "ClusterReport")
# Gatekeeper adds a kind to it for each ConstraintTemplate.
CONSTRAINT_GROUP = "constraints.gatekeeper.sh"
POLICY_GROUPS = (*REPORT_GROUPS, CONSTRAINT_GROUP)
GATEKEEPER = "gatekeeper"
# Of one policy on one cluster. The cluster itself has the full list.
MAX_OFFENCES = 5
# Kyverno's messages for a `skip` that admits an update to a resource which violated before and
# still does. It replaces the `fail` until the next scan.
STILL_VIOLATING = (
    "skipping the rule evaluation as pre-existing violations are allowed",
    "skipping modified resource as validation results have not changed",
)


def is_constraint(kind: str) -> bool:
    return kind.partition(".")[2] == CONSTRAINT_GROUP


def is_policy_kind(kind: str) -> bool:
    """Whether objects of this `Kind.group` hold a policy engine's results."""
    name, _, group = kind.partition(".")
    return group == CONSTRAINT_GROUP or (group in REPORT_GROUPS and name in REPORT_KINDS)


class Definition(msgspec.Struct, rename="camel", omit_defaults=True, frozen=True, kw_only=True):
    """What the results tell of their policy."""

    name: Identifier
    namespace: str | None = None
    engine: str | None = None
    constraint_kind: str | None = None
    remediation: str | None = None
    severity: str | None = None
    standards: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()

    @property
    def policy_id(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name


class Offence(Data, kw_only=True):
    time: Time
    """When it was first seen with this message."""
    resource: Resource
    rule: str = ""
    message: str = ""


class Verdict(Data, kw_only=True):
    """One policy on one cluster."""

    definition: Definition
    state: State
    failed: Count = 0
    warned: Count = 0
    """Violations of a policy that is not scored."""
    offences: list[Offence] = []


class Verdicts(Record, kw_only=True):
    """What has changed on one cluster. With no change, it says that the watcher is still there."""

    topic = HUB_EVENTS
    event_type = "io.fleetstream.verdicts"

    cluster: Identifier
    verdicts: list[Verdict] = []
    removed: list[Identifier] = []
    all_but: list[Identifier] | None = None
    """All of the cluster's policies. Any other is gone."""
    silent_since: Time | None = None
    """If the verdicts may be out of date: when they were last known to be current."""

    @property
    def subject(self) -> str:
        return NO_HUB
