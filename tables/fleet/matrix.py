"""The state of a policy on each of its clusters."""

from typing import Self

import msgspec

from streams.fleet import State
from streams.hub import PolicyStatus
from tables.shelf import Shelf

# A state is held as its rank, so the worst of several is their maximum.
COMPLIANT, UNKNOWN, PENDING, NON_COMPLIANT = range(4)
STATES: dict[int | None, State] = {
    COMPLIANT: "compliant",
    UNKNOWN: "unknown",
    PENDING: "pending",
    NON_COMPLIANT: "nonCompliant",
}

# Each cluster's rank.
Ranks = dict[str, int]
# A cluster, with its rank before and after. It has none while the policy is not placed on it.
Change = tuple[str, int | None, int | None]


class Matrix(msgspec.Struct, frozen=True):
    """Sorted cluster names, as they are published."""

    compliant: list[str] = []
    unknown: list[str] = []
    pending: list[str] = []
    non_compliant: list[str] = []

    @classmethod
    def of(cls, ranks: Ranks) -> Self:
        names: list[list[str]] = [[] for _ in STATES]
        for cluster in sorted(ranks):
            names[ranks[cluster]].append(cluster)
        return cls(*names)

    def __len__(self) -> int:
        return sum(map(len, msgspec.structs.astuple(self)))

    def ranks(self) -> Ranks:
        """A cluster that is listed twice takes the worse state."""
        ranks: Ranks = {}
        for rank, names in enumerate(msgspec.structs.astuple(self)):
            ranks |= dict.fromkeys(names, rank)
        return ranks


MATRICES = Shelf("matrix", Matrix)


def listed_ranks(status: PolicyStatus) -> Ranks:
    return Matrix(
        compliant=status.compliant_clusters or [],
        unknown=status.unknown_compliance_clusters or [],
        pending=(status.pending_compliance_clusters or []) + (status.pending_clusters or []),
        non_compliant=status.non_compliant_clusters or [],
    ).ranks()


def not_compliant(ranks: Ranks) -> Ranks:
    return {cluster: rank for cluster, rank in ranks.items() if rank != COMPLIANT}


def changes_between(old: Ranks, new: Ranks) -> list[Change]:
    changes: list[Change] = [
        (cluster, old.get(cluster), rank)
        for cluster, rank in new.items()
        if old.get(cluster) != rank
    ]
    changes += [(cluster, old[cluster], None) for cluster in old.keys() - new.keys()]
    return sorted(changes)
