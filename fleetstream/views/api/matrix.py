"""Every pair's state in one letter, which is what a heat map of a large fleet needs."""

import heapq
from collections.abc import AsyncIterator, Sequence
from itertools import repeat
from typing import Annotated

from fleetstream.views.api.parameters import Hub
from fleetstream.views.listing import Keyed, Listing
from fleetstream.views.query import Partition, about, paced
from streams.records import Data
from tables.fleet.history import CURRENT
from tables.fleet.queries import current
from tables.fleet.queries.current import HubItem, PolicyItem
from tables.table import Table


class MatrixRow(Data, kw_only=True):
    policy_id: str
    name: str | None = None
    namespace: str | None = None
    states: Annotated[
        str,
        about(
            "A letter for each of `clusters`: `c`ompliant, `n`on-compliant, `p`ending, "
            "`u`nknown, or `-` where the policy is not placed."
        ),
    ]


class HubMatrix(Data, kw_only=True):
    hub: str
    clusters: list[str]
    policies: list[MatrixRow]
    stale: bool = False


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
            yield owner.key, await _matrix(table, owner)


async def _matrix(table: Table, owner: HubItem) -> HubMatrix:
    clusters = sorted(CURRENT.get(table, owner.hub, "cluster") or ())
    rows = [
        _row(policy, clusters) async for policy in paced(current.policies(table, hub=owner.hub))
    ]
    return HubMatrix(hub=owner.hub, clusters=clusters, policies=rows, stale=owner.stale)


def _row(policy: PolicyItem, clusters: list[str]) -> MatrixRow:
    letters = dict.fromkeys(policy.compliant, "c")
    letters |= dict.fromkeys(policy.unknown, "u")
    letters |= dict.fromkeys(policy.pending, "p")
    letters |= dict.fromkeys(policy.non_compliant, "n")
    states = "".join(map(letters.get, clusters, repeat("-")))
    return MatrixRow(
        policy_id=policy.policy_id, name=policy.name, namespace=policy.namespace, states=states
    )
