"""Which clusters comply with which policies, as a base and as an overlay on it."""

from collections.abc import Iterable
from sys import intern
from typing import NamedTuple

from producers.hub.objects import ClusterCompliance
from streams.hub import PolicyStatus


class _Placement(NamedTuple):
    clusters: list[str]
    non_compliant: list[str]
    pending: list[str]
    unknown: list[str]

    @property
    def exceptions(self) -> list[str]:
        return self.non_compliant + self.pending + self.unknown


class Matrix:
    def __init__(self) -> None:
        self._placements: dict[str, _Placement] = {}
        self._told: dict[str, _Placement] = {}

    def put(self, policy_id: str, statuses: Iterable[ClusterCompliance]) -> None:
        """A policy that is placed on no cluster is left out."""
        # Interned, because every policy repeats the same thousands of names.
        states = {intern(each.clustername): each.compliant for each in statuses if each.clustername}
        if not states:
            self.remove(policy_id)
            return
        placement = self._placements[policy_id] = _Placement(sorted(states), [], [], [])
        lists = {"NonCompliant": placement.non_compliant, "Pending": placement.pending}
        for cluster in placement.clusters:
            if states[cluster] != "Compliant":
                lists.get(states[cluster], placement.unknown).append(cluster)

    def remove(self, policy_id: str) -> None:
        self._placements.pop(policy_id, None)

    @property
    def has_changed(self) -> bool:
        return self._placements != self._told

    @property
    def needs_base(self) -> bool:
        """An overlay cannot add or remove a pair."""
        return self._placements.keys() != self._told.keys() or any(
            placement.clusters != self._told[policy_id].clusters
            for policy_id, placement in self._placements.items()
        )

    def base(self) -> list[PolicyStatus]:
        self._told = dict(self._placements)
        statuses = []
        for policy_id, placement in sorted(self._placements.items()):
            status, exceptions = _status(policy_id, placement), set(placement.exceptions)
            status.compliant_clusters = [c for c in placement.clusters if c not in exceptions]
            statuses.append(status)
        return statuses

    def overlay(self) -> list[PolicyStatus]:
        """Every pair that is not compliant, whether or not it changed."""
        self._told = dict(self._placements)
        return [
            _status(*entry) for entry in sorted(self._placements.items()) if entry[1].exceptions
        ]


def _status(policy_id: str, placement: _Placement) -> PolicyStatus:
    return PolicyStatus(
        policy_id=policy_id,
        non_compliant_clusters=placement.non_compliant,
        pending_compliance_clusters=placement.pending,
        unknown_compliance_clusters=placement.unknown,
    )
