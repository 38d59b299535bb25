"""The namespaces, nodes and pods that use the most."""

from collections.abc import Sequence
from itertools import chain
from typing import Annotated, Literal

from fleetstream.views.api.parameters import Cluster, Hostname, Namespace
from fleetstream.views.listing import Page
from fleetstream.views.problems import BadParameter
from fleetstream.views.query import Partition, Query, about, paced
from tables.usage import rankings
from tables.usage.queries import Scope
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
        scope = Scope(self.cluster, self.hostname, self.namespace)
        if self.by == "namespace":
            search, tables = rankings.namespaces, [each.cluster_usage for each in partitions]
        else:
            search = rankings.pods if self.by == "pod" else rankings.nodes
            tables = [each.node_usage for each in partitions]
        steps = paced(search(tables, scope, self.measure, self.limit))
        return rankings.highest([one async for one in steps if one], self.measure, self.limit)

    def combine(self, parts: Sequence[list[Consumer]]) -> Page[Consumer]:
        return Page(rankings.highest(chain(*parts), self.measure, self.limit), None)
