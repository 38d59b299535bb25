"""The namespaces, nodes and pods that use the most."""

from collections.abc import Sequence
from heapq import nsmallest
from itertools import chain
from operator import itemgetter
from typing import Annotated, Literal

from fleetstream.views.api.parameters import Cluster, Hostname, Namespace
from fleetstream.views.api.usage import on_node
from fleetstream.views.listing import Page
from fleetstream.views.problems import BadParameter
from fleetstream.views.query import Partition, Query, about, paced
from tables.table import Table
from tables.usage import queries, rankings
from tables.usage.history import LATEST, Latest, Load, cluster_and_hostname
from tables.usage.queries import Selection
from tables.usage.rankings import Consumer, Measure

_MAX_CONSUMERS = 100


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
        selection = Selection(self.cluster, self.hostname, self.namespace)
        if self.by == "namespace":
            rank = rankings.top_namespaces
            places = [
                (partition.cluster_usage, selection._replace(cluster=cluster))
                for partition in partitions
                async for _, cluster in paced(queries.known_clusters(partition.cluster_usage))
                if self.cluster in (None, cluster)
            ]
        else:
            rank = rankings.top_pods if self.by == "pod" else rankings.top_nodes
            places = await self._busiest_nodes(partitions, selection)
        tops = (rank(table, narrowed, self.measure, self.limit) for table, narrowed in places)
        best: list[Consumer] = []
        async for top in paced(tops):
            best = self.combine([best, top]).items
        return best

    def combine(self, parts: Sequence[list[Consumer]]) -> Page[Consumer]:
        return Page(rankings.highest(chain(*parts), self.measure, self.limit), None)

    async def _busiest_nodes(
        self, partitions: Sequence[Partition], selection: Selection
    ) -> list[tuple[Table, Selection]]:
        """The top pods are all on as many nodes: those whose busiest pods are the busiest."""
        nodes = []
        for table in (partition.node_usage for partition in partitions):
            async for source in paced(queries.node_sources(table, selection)):
                latest = LATEST.get(table, source)
                if latest and (amounts := self._amounts(latest)):
                    nodes.append((-max(amounts), cluster_and_hostname(source), table, source))
        busiest = nsmallest(self.limit, nodes, key=itemgetter(0, 1))
        return [(table, on_node(selection, source)) for _, _, table, source in busiest]

    def _amounts(self, latest: Latest) -> list[float]:
        peaks = [peak for name, peak in latest.peaks.items() if self.namespace in (None, name)]
        loads: Sequence[Load] = peaks if self.by == "pod" else [latest.load]
        amounts = (cpu if self.measure == "cpu" else memory for cpu, memory in loads)
        return [amount for amount in amounts if amount is not None]
