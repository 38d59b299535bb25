"""Hubs, clusters, policies and firing findings, shaped as they are published, in key order."""

from collections.abc import Iterator
from typing import TypeVar

from msgspec.structs import asdict

from streams.fleet import Cluster, Compliance, Hub
from tables.findings.queries import FindingItem
from tables.findings.state import Headline
from tables.fleet.clusters import CLUSTERS
from tables.fleet.findings import FIRING
from tables.fleet.hubs import LIVENESS
from tables.fleet.matrix import MATRICES
from tables.fleet.policies import record
from tables.fleet.specs import DELETED, SPECS, Spec
from tables.shelf import Key, Shelf
from tables.table import Table

V = TypeVar("V")

_HEADLINES = Shelf(FIRING.name, Headline)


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
        compliance = record(owner.hub, name, spec_of(table, owner.hub, name), matrix)
        yield PolicyItem(**asdict(compliance), stale=owner.stale)


def findings(
    table: Table,
    *,
    hub: str | None = None,
    fingerprint: str | None = None,
    after: Key | None = None,
) -> Iterator[FindingItem]:
    for owner, _, finding in _by_hub(table, FIRING, hub, fingerprint, after):
        # That the hub is silent is the one thing about it that we do know.
        yield FindingItem(**asdict(finding), stale=owner.stale and finding.resource.kind != "Hub")


def headlines(
    table: Table,
    *,
    hub: str | None = None,
    fingerprint: str | None = None,
    after: Key | None = None,
) -> Iterator[tuple[Key, Headline]]:
    for owner, name, headline in _by_hub(table, _HEADLINES, hub, fingerprint, after):
        yield (owner.hub, name), headline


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
