"""Pairs of a policy and a cluster as they are now: the list behind every count of them."""

from collections.abc import Iterable
from functools import cache, partial
from typing import Annotated, NamedTuple

from fleetstream.views.api.parameters import (
    ANY_OF,
    Cluster,
    Hub,
    Labels,
    Policy,
    PolicyId,
    Search,
    check_labels,
    has_labels,
)
from fleetstream.views.listing import CountedListing, Keyed
from fleetstream.views.query import Partition, about, mentions
from streams.fleet import State
from tables.fleet.clusters import CLUSTERS
from tables.fleet.queries import current
from tables.fleet.queries.current import PolicyItem
from tables.fleet.queries.names import is_named
from tables.fleet.queries.states import PairState, explained, placed
from tables.shelf import Key
from tables.table import Table


class _Found(NamedTuple):
    table: Table
    policy: PolicyItem
    cluster: str
    state: State


class States(CountedListing, kw_only=True):
    """Each pair's state now, with a violation's reason and finding, by hub, policy and cluster."""

    path = "/api/v1/compliance/states"
    item_type = PairState

    hub: Hub = None
    cluster: Cluster = None
    policy: Policy = None
    policy_id: PolicyId = None
    state: Annotated[list[State] | None, ANY_OF] = None
    standard: Annotated[str | None, about("One of the policy's `standards`.")] = None
    category: Annotated[str | None, about("One of its `categories`.")] = None
    control: Annotated[str | None, about("One of its `controls`.")] = None
    label: Labels = None
    search: Search = None

    def check(self) -> None:
        check_labels(self.label)

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        table, start = partition.fleet, after or ()
        is_labelled = cache(partial(self._is_labelled, table))
        for policy in current.policies(table, hub=self.hub, policy_id=self.policy_id):
            yield policy.key, None
            if policy.key < start[:2] or not self._takes(policy):
                continue
            for cluster, state in placed(policy, self.state):
                if self.cluster in (None, cluster) and (key := (*policy.key, cluster)) > start:
                    is_wanted = not self.label or is_labelled(policy.hub, cluster)
                    yield key, _Found(table, policy, cluster, state) if is_wanted else None

    def admits(self, found: _Found) -> bool:
        names = (found.policy.hub, found.policy.name, found.cluster)
        if mentions(self.search, *names):
            return True
        is_explained = found.state == "nonCompliant"
        return is_explained and mentions(self.search, *names, explained(*found).message)

    def present(self, found: _Found) -> PairState:
        return explained(*found)

    def _takes(self, policy: PolicyItem) -> bool:
        annotations = (
            (self.standard, policy.standards),
            (self.category, policy.categories),
            (self.control, policy.controls),
        )
        # The empty group is that of the policies that name none.
        is_grouped = all(wanted in (None, *(values or [""])) for wanted, values in annotations)
        return is_grouped and (
            self.policy is None or is_named(self.policy, policy.namespace, policy.name)
        )

    def _is_labelled(self, table: Table, hub: str, name: str) -> bool:
        cluster = CLUSTERS.get(table, hub, name)
        return has_labels(self.label, (cluster and cluster.labels) or {})
