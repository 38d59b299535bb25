"""Recent usage windows, the top consumers, and what has been measured."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Annotated, Literal

from fleetstream.views.api.parameters import ANY_OF, Cluster, Hostname, Namespace
from fleetstream.views.listing import Keyed, Listing, Page
from fleetstream.views.problems import BadParameter
from fleetstream.views.query import Partition, Query, about, among, paced
from streams.records import Data
from streams.usage import Usage
from tables.shelf import Key
from tables.usage import queries, rankings
from tables.usage.nodes import Status
from tables.usage.queries import KnownNode, Selection
from tables.usage.rankings import Consumer, Measure

Level = Literal["cluster", "namespace", "hostname", "pod"]

_MAX_CONSUMERS = 100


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
        selection = Selection(self.cluster, self.hostname, self.namespace, self.pod)
        if self.level == "pod":
            return queries.pod_windows(partition.node_usage, selection, after)
        if self.level == "hostname" or self.hostname is not None:
            table, windows = partition.node_usage, queries.node_windows
        else:
            table, windows = partition.cluster_usage, queries.cluster_windows
        return windows(table, selection, after, overall_only=self.totals)

    def present(self, window: Usage) -> Usage:
        if self.level == "namespace":
            window.points = [point for point in window.points if point.dimensions]
        return window


class TopConsumers(Query, kw_only=True):
    """Those that used the most in their latest window, highest first, on one page."""

    path = "/api/v1/usage/top"
    part_type = list[Consumer]

    by: Annotated[Literal["namespace", "hostname", "pod"], about("What is ranked.")] = "pod"
    measure: Annotated[Measure, about("`memory` is the working set.")] = "cpu"
    cluster: Cluster = None
    hostname: Hostname = None
    namespace: Namespace = None
    limit: Annotated[int, about("How many.", ge=1, le=_MAX_CONSUMERS)] = 10

    @classmethod
    def answer_type(cls) -> type[Page[Consumer]]:
        return Page[Consumer]

    def check(self) -> None:
        if self.by == "namespace" and self.hostname is not None:
            raise BadParameter("hostname", "cannot be used with by=namespace")
        if self.by == "hostname" and self.namespace is not None:
            raise BadParameter("namespace", "cannot be used with by=hostname")

    async def read(self, partitions: Sequence[Partition]) -> list[Consumer]:
        return self.combine([top async for top in paced(map(self._top, partitions))]).items

    def combine(self, parts: Sequence[list[Consumer]]) -> Page[Consumer]:
        return Page(rankings.highest(chain(*parts), self.measure, self.limit), None)

    def _top(self, partition: Partition) -> list[Consumer]:
        table, top = {
            "namespace": (partition.cluster_usage, rankings.top_namespaces),
            "hostname": (partition.node_usage, rankings.top_nodes),
            "pod": (partition.node_usage, rankings.top_pods),
        }[self.by]
        selection = Selection(self.cluster, self.hostname, self.namespace)
        return top(table, selection, self.measure, self.limit)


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
        selection = Selection(self.cluster, self.hostname)
        return queries.known_nodes(partition.node_usage, selection, after)

    def admits(self, node: KnownNode) -> bool:
        return among(self.status, node.status)
