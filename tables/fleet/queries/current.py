"""Hubs, clusters, policies and firing findings, shaped as they are published, in key order."""

from collections.abc import Iterator
from typing import TypeVar

from msgspec.structs import asdict

from streams.findings import Finding
from streams.fleet import Cluster, Compliance, Hub
from tables.finding_store import FINDINGS
from tables.findings.queries import FindingItem
from tables.fleet.clusters import CLUSTERS
from tables.fleet.hubs import LIVENESS
from tables.fleet.matrix import MATRICES
from tables.fleet.policies import record
from tables.fleet.specs import DELETED, SPECS, Spec
from tables.fleet.watchers import SILENT
from tables.shelf import Key, Shelf
from tables.table import Table

V = TypeVar("V")


class HubItem(Hub, kw_only=True):
    stale: bool = False

    @property
    def key(self) -> Key:
        return (self.hub,)


class ClusterItem(Cluster, kw_only=True):
    stale: bool = False

    @property
    def key(self) -> Key:
        return (self.hub, self.name)


class PolicyItem(Compliance, kw_only=True):
    """`changes` belong to a published record, and are empty here."""

    stale: bool = False

    @property
    def key(self) -> Key:
        return (self.hub, self.policy_id)


def hubs(table: Table, *, hub: str | None = None, after: Key | None = None) -> Iterator[HubItem]:
    """With `NO_HUB`, which holds pairs as a hub does."""
    for _, liveness in LIVENESS.scan(table, *_only(hub), after=after):
        yield HubItem(**asdict(liveness.hub), stale=liveness.hub.status == "inactive")


def clusters(
    table: Table, *, hub: str | None = None, name: str | None = None, after: Key | None = None
) -> Iterator[ClusterItem]:
    for owner, _, cluster in _by_hub(table, CLUSTERS, hub, name, after):
        yield ClusterItem(**asdict(cluster), stale=owner.stale)


def policies(
    table: Table, *, hub: str | None = None, policy_id: str | None = None, after: Key | None = None
) -> Iterator[PolicyItem]:
    for owner, name, matrix in _by_hub(table, MATRICES, hub, policy_id, after):
        spec, silent = spec_of(table, owner.hub, name), SILENT.get(table, owner.hub)
        compliance = record(owner.hub, name, spec, matrix, silent)
        yield PolicyItem(**asdict(compliance), stale=owner.stale)


def findings(
    table: Table,
    *,
    hub: str | None = None,
    fingerprint: str | None = None,
    after: Key | None = None,
) -> Iterator[FindingItem]:
    """Those that are firing."""
    for _, _, finding in _by_hub(table, FINDINGS, hub, fingerprint, after):
        if not finding.is_gone:
            yield FindingItem(**asdict(finding), stale=is_stale(table, finding))


def is_stale(table: Table, finding: Finding) -> bool:
    # That the hub is silent is the one thing about it that we do know.
    if finding.is_gone or finding.hub is None or finding.resource.kind == "Hub":
        return False
    silent, affected = SILENT.get(table, finding.hub), finding.impact.clusters
    if silent and affected and silent.keys() >= set(affected):
        return True
    return any(hub.stale for hub in hubs(table, hub=finding.hub))


def spec_of(table: Table, hub: str, policy_id: str) -> Spec | None:
    """Of a deleted policy too, for as long as history mentions it."""
    deleted = DELETED.get(table, hub, policy_id)
    return deleted.spec if deleted else SPECS.get(table, hub, policy_id)


def _by_hub(
    table: Table, shelf: Shelf[V], hub: str | None, name: str | None, after: Key | None
) -> Iterator[tuple[HubItem, str, V]]:
    for owner in hubs(table, hub=hub):
        if after is None or owner.key >= after[:1]:
            for key, value in shelf.scan(table, owner.hub, *_only(name), after=after):
                yield owner, key[1], value


def _only(name: str | None) -> Key:
    return () if name is None else (name,)
