"""The little that the fleet's totals need of its policies and clusters."""

from collections.abc import Iterator

import msgspec

from streams.fleet import Cluster, Phase
from tables.fleet.clusters import CLUSTERS
from tables.fleet.matrix import MATRICES
from tables.shelf import Shelf
from tables.table import Table


class Standing(msgspec.Struct, gc=False):
    phase: Phase | None = None
    available: bool | None = None
    labels: dict[str, msgspec.Raw] = {}


_STANDINGS = Shelf(CLUSTERS.name, Standing)


def standings(table: Table) -> Iterator[Standing]:
    for _, standing in _STANDINGS.scan(table):
        yield standing


def is_unavailable(cluster: Standing | Cluster) -> bool:
    """One that is still being imported, or is being detached, is not expected to be available."""
    return cluster.phase == "Imported" and cluster.available is False


def policy_count(table: Table, hub: str) -> int:
    return sum(1 for _ in MATRICES.keys(table, hub))
