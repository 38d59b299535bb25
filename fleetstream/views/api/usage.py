"""Recent usage windows, and what has been measured."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

from fleetstream.views.api.parameters import ANY_OF, Cluster, Hostname, Namespace
from fleetstream.views.listing import Keyed, Listing
from fleetstream.views.problems import BadParameter
from fleetstream.views.query import Partition, about, among
from streams.records import Data
from streams.usage import Usage
from tables.shelf import Key
from tables.table import Table
from tables.usage import queries
from tables.usage.history import cluster_and_hostname
from tables.usage.nodes import Status
from tables.usage.queries import KnownNode, Scope

Level = Literal["cluster", "namespace", "hostname", "pod"]


class Windows(Listing, kw_only=True):
    """Recent windows, each cluster's or node's oldest first."""

    path = "/api/v1/usage"
    item_type = Usage

    by: Annotated[
        Level | None, about("What the points describe; by default the narrowest filter given.")
    ] = None
    cluster: Cluster = None
    hostname: Hostname = None
    namespace: Namespace = None
    pod: Annotated[str | None, about("A pod's name.")] = None
    totals: Annotated[bool, about("Leaves out the namespaces' points.")] = False

    @property
    def level(self) -> Level:
        if self.by is not None:
            return self.by
        if self.pod is not None:
            return "pod"
        return "cluster" if self.hostname is None else "hostname"

    @property
    def order_name(self) -> str:
        return f"{super().order_name} {self.level}"

    def check(self) -> None:
        if self.pod is not None and self.level != "pod":
            raise BadParameter("pod", f"cannot be used with by={self.by}")
        if self.hostname is not None and self.level == "cluster":
            raise BadParameter("hostname", "cannot be used with by=cluster")
        if self.totals and (self.namespace is not None or self.level in ("namespace", "pod")):
            raise BadParameter("totals", "is for a whole cluster or node")

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        scope = Scope(self.cluster, self.hostname, self.namespace, self.pod)
        if self.level in ("hostname", "pod") or self.hostname is not None:
            return self._node_by_node(partition.node_usage, scope, after)
        table = partition.cluster_usage
        return queries.cluster_windows(table, scope, after, overall_only=self.totals)

    def _node_by_node(self, table: Table, scope: Scope, after: Key | None) -> Iterator[Keyed]:
        for source in queries.node_sources(table, scope, after):
            yield (source,), None
            node = Scope(*cluster_and_hostname(source), scope.namespace, scope.pod)
            if self.level == "pod":
                yield from queries.pod_windows(table, node, after)
            else:
                yield from queries.node_windows(table, node, after, overall_only=self.totals)

    def present(self, window: Usage) -> Usage:
        if self.level == "namespace":
            window.points = [point for point in window.points if point.dimensions]
        return window


class MeasuredCluster(Data):
    cluster: str


class MeasuredClusters(Listing, kw_only=True):
    """The clusters that have usage windows."""

    path = "/api/v1/usage/clusters"
    item_type = MeasuredCluster

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        return queries.known_clusters(partition.cluster_usage, after)

    def present(self, cluster: str) -> MeasuredCluster:
        return MeasuredCluster(cluster)


class Nodes(Listing, kw_only=True):
    """The nodes that are polled, and how their polls are going."""

    path = "/api/v1/usage/nodes"
    item_type = KnownNode

    cluster: Cluster = None
    hostname: Hostname = None
    status: Annotated[list[Status] | None, ANY_OF] = None

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        scope = Scope(self.cluster, self.hostname)
        return queries.known_nodes(partition.node_usage, scope, after)

    def admits(self, node: KnownNode) -> bool:
        return among(self.status, node.status)
