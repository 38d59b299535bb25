"""The heat map's data."""

import heapq
from collections.abc import AsyncIterator, Sequence
from itertools import repeat

from fleetstream.views.api.parameters import Hub
from fleetstream.views.listing import Keyed, Listing
from fleetstream.views.query import Partition, paced
from tables.fleet.queries import current, matrices
from tables.fleet.queries.matrices import HubMatrix


class Matrices(Listing, kw_only=True):
    """For each hub, the state of every policy on every cluster."""

    path = "/api/v1/compliance/matrix"
    item_type = HubMatrix

    hub: Hub = None

    async def candidates(self, partitions: Sequence[Partition]) -> AsyncIterator[Keyed]:
        after = self.after
        owners = [
            zip(current.hubs(partition.fleet, hub=self.hub, after=after), repeat(partition.fleet))
            for partition in partitions
        ]
        async for owner, table in paced(heapq.merge(*owners, key=lambda pair: pair[0].key)):
            clusters = matrices.columns(table, owner.hub)
            rows = [row async for row in paced(matrices.rows(table, owner.hub, clusters))]
            matrix = HubMatrix(hub=owner.hub, clusters=clusters, policies=rows, stale=owner.stale)
            yield owner.key, matrix
