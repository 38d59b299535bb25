"""The containers that were measured lately, with what their pods ask for."""

from collections.abc import Iterable
from typing import Annotated, NamedTuple

from msgspec.structs import replace

from fleetstream.views.api.parameters import Cluster, Hostname, Namespace
from fleetstream.views.listing import Keyed, Listing
from fleetstream.views.query import Partition, about, equal
from streams.findings import UsageWindow
from streams.records import Data
from streams.times import moment
from tables.capacity.state import RING, ROSTERS, Description, Member, Slot
from tables.capacity.windows import pod_rows
from tables.shelf import Key
from tables.table import Table


class ContainerItem(Data, kw_only=True):
    cluster: str
    hostname: str
    namespace: str
    pod: str
    pod_uid: str
    container: str
    kind: Annotated[str, about("Of its workload, like `name`.")]
    name: str
    cpu_request_percent: float | None = None
    cpu_limit_percent: float | None = None
    memory_request_bytes: int | None = None
    memory_limit_bytes: int | None = None
    windows: Annotated[list[UsageWindow], about("Oldest first. Memory is the working set.")] = []


class _Found(NamedTuple):
    item: ContainerItem
    table: Table
    roster: list[Member | None]


class Containers(Listing, kw_only=True):
    """The containers of watched pods, with their last windows, requests and limits."""

    path = "/api/v1/usage/containers"
    item_type = ContainerItem

    cluster: Cluster = None
    hostname: Hostname = None
    namespace: Namespace = None
    pod: Annotated[str | None, about("A pod's name.")] = None
    kind: Annotated[str | None, about("Its workload's kind.")] = None
    name: Annotated[str | None, about("Its workload's name.")] = None

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        table, start = partition.findings, after or ()
        names = [each.encode() for each in (self.namespace, self.pod, self.name) if each]
        for node in ROSTERS.keys(table, *(() if self.cluster is None else (self.cluster,))):
            if node < start[:2] or self.hostname not in (None, node[1]):
                continue
            yield node, None
            # Most nodes are ruled out without being decoded.
            stored = table.get(ROSTERS.path(*node))
            if stored and all(name in stored for name in names):
                roster = ROSTERS.decode(stored)
                items = (
                    _item(node, each.slot, each.pod, container)
                    for each in roster
                    if each and each.pod
                    for container in each.pod.resources
                )
                by_key = {(*node, i.namespace, i.pod, i.pod_uid, i.container): i for i in items}
                yield from (
                    (key, _Found(by_key[key], table, roster))
                    for key in sorted(by_key)
                    if key > start
                )

    def present(self, found: _Found) -> ContainerItem:
        item, table, roster = found
        ring = (window for _, window in RING.scan(table, item.cluster, item.hostname))
        windows = [
            UsageWindow(
                start=moment(window.start_s),
                end=moment(window.end_s),
                **used[item.container]._asdict(),
            )
            for window, used in pod_rows(roster, ring, item.pod_uid)
            if item.container in used
        ]
        return replace(item, windows=windows)

    def admits(self, found: _Found) -> bool:
        item = found.item
        return equal(
            (self.namespace, item.namespace),
            (self.pod, item.pod),
            (self.kind, item.kind),
            (self.name, item.name),
        )


def _item(node: Key, slot: Slot, pod: Description, container: str) -> ContainerItem:
    asked = pod.resources[container]
    return ContainerItem(
        cluster=node[0],
        hostname=node[1],
        namespace=slot.namespace,
        pod=slot.name,
        pod_uid=slot.uid,
        container=container,
        kind=pod.workload.short_kind,
        name=pod.workload.name,
        cpu_request_percent=asked.cpu_request_percent or None,
        cpu_limit_percent=asked.cpu_limit_percent or None,
        memory_request_bytes=round(asked.memory_request_bytes) or None,
        memory_limit_bytes=round(asked.memory_limit_bytes) or None,
    )
