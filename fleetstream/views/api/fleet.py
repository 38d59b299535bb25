"""Hubs, clusters, policies and their events."""

from collections.abc import Iterable
from typing import Annotated, Literal

from fleetstream.views.api.parameters import (
    ANY_OF,
    Cluster,
    Exact,
    Hub,
    Policy,
    PolicyId,
    Search,
    Stale,
)
from fleetstream.views.api.policy_names import choose
from fleetstream.views.listing import CountedListing, Keyed, Listing, keyed
from fleetstream.views.query import Partition, about, among, equal, mentions
from streams.fleet import NO_HUB, Phase, State
from streams.times import LATEST_S
from tables.fleet.event_log import EventKind
from tables.fleet.queries import current
from tables.fleet.queries.current import ClusterItem, HubItem, PolicyItem
from tables.fleet.queries.events import EventItem, events
from tables.fleet.queries.names import is_named
from tables.fleet.queries.totals import is_unavailable
from tables.shelf import Key

# A few digits are part of many ids by chance.
_LEAST_ID_CHARS = 8


class Hubs(Listing, kw_only=True):
    """Hubs and their liveness, by name."""

    path = "/api/v1/hubs"
    item_type = HubItem

    hub: Hub = None
    status: Annotated[list[Literal["active", "inactive"]] | None, ANY_OF] = None
    cluster_id: Exact = None

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        return keyed(current.hubs(partition.fleet, hub=self.hub, after=after))

    def admits(self, hub: HubItem) -> bool:
        is_wanted = among(self.status, hub.status) and equal((self.cluster_id, hub.cluster_id))
        return is_wanted and hub.hub != NO_HUB


class Clusters(CountedListing, kw_only=True):
    """Managed clusters and their imports, by hub and name."""

    path = "/api/v1/clusters"
    item_type = ClusterItem

    hub: Hub = None
    name: Cluster = None
    id: Exact = None
    phase: Annotated[list[Phase] | None, ANY_OF] = None
    available: Annotated[bool | None, about("Whether its Available condition is True.")] = None
    kubernetes_version: Exact = None
    label: Annotated[str | None, about("`KEY=VALUE`, or `KEY` for any value.")] = None
    search: Annotated[
        str | None,
        about(
            "Words. Each is a whole `KEY=VALUE` label, eight or more characters of its id, "
            "or part of its name, hub, status, version or a label."
        ),
    ] = None
    stale: Stale = None
    order: Annotated[
        Literal["key", "longest"], about("`longest` is by the time in its present phase.")
    ] = "key"

    @property
    def is_ranked(self) -> bool:
        return self.order == "longest"

    def rank(self, cluster: ClusterItem) -> Key:
        since_s = cluster.stages[-1].start.timestamp() if cluster.stages else LATEST_S
        return (f"{int(since_s):012}", *cluster.key)

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        return keyed(current.clusters(partition.fleet, hub=self.hub, name=self.name, after=after))

    def admits(self, cluster: ClusterItem) -> bool:
        labels = cluster.labels or {}
        return (
            among(self.phase, cluster.phase)
            and equal(
                (self.id, cluster.id),
                (self.available, cluster.available),
                (self.kubernetes_version, cluster.kubernetes_version),
                (self.stale, cluster.stale),
            )
            and self._has_label(labels)
            and all(_has_word(cluster, word) for word in (self.search or "").split())
        )

    def _has_label(self, labels: dict[str, str]) -> bool:
        if self.label is None:
            return True
        key, has_value, value = self.label.partition("=")
        return labels.get(key) == value if has_value else key in labels


def _has_word(cluster: ClusterItem, word: str) -> bool:
    labels = list(map("=".join, (cluster.labels or {}).items()))
    if word.partition("=")[2]:
        return word.casefold() in map(str.casefold, labels)
    status = "Unavailable" if is_unavailable(cluster) else cluster.phase
    shown = (cluster.name, cluster.hub, status, cluster.kubernetes_version, *labels)
    return mentions(word, *shown, cluster.id if len(word) >= _LEAST_ID_CHARS else None)


class Policies(Listing, kw_only=True):
    """Policies with their clusters in each state, by hub and id."""

    path = "/api/v1/policies"
    item_type = PolicyItem

    hub: Hub = None
    policy_id: PolicyId = None
    policy: Policy = None
    name: Exact = None
    namespace: Exact = None
    severity: Exact = None
    remediation: Exact = None
    disabled: Annotated[bool | None, about("Whether the policy is disabled.")] = None
    standard: Annotated[str | None, about("One of its `standards`.")] = None
    category: Annotated[str | None, about("One of its `categories`.")] = None
    control: Annotated[str | None, about("One of its `controls`.")] = None
    cluster: Annotated[str | None, about("A cluster on which it is placed.")] = None
    state: Annotated[
        list[State] | None, about("A state that it has on `cluster`, or else on any cluster.")
    ] = None
    search: Search = None
    stale: Stale = None

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        table = partition.fleet
        return keyed(current.policies(table, hub=self.hub, policy_id=self.policy_id, after=after))

    def admits(self, policy: PolicyItem) -> bool:
        annotations = (
            (self.standard, policy.standards),
            (self.category, policy.categories),
            (self.control, policy.controls),
        )
        return (
            equal(
                (self.name, policy.name),
                (self.namespace, policy.namespace),
                (self.severity, policy.severity),
                (self.remediation, policy.remediation),
                (self.disabled, policy.disabled),
                (self.stale, policy.stale),
            )
            and (self.policy is None or is_named(self.policy, policy.namespace, policy.name))
            and all(wanted in (None, *(values or ())) for wanted, values in annotations)
            and mentions(self.search, policy.name, policy.namespace)
            and self._is_placed(policy)
        )

    def _is_placed(self, policy: PolicyItem) -> bool:
        by_state = {
            "compliant": policy.compliant,
            "nonCompliant": policy.non_compliant,
            "pending": policy.pending,
            "unknown": policy.unknown,
        }
        lists = [names for state, names in by_state.items() if among(self.state, state)]
        if self.cluster is not None:
            return any(self.cluster in names for names in lists)
        return self.state is None or any(lists)


class Events(Listing, kw_only=True):
    """Policy and cluster events, newest first."""

    path = "/api/v1/events"
    item_type = EventItem
    most_passed_over = 5000

    hub: Hub = None
    cluster: Cluster = None
    policy_id: PolicyId = None
    policy: Policy = None
    policy_name: Exact = None
    kind: Annotated[list[EventKind] | None, ANY_OF] = None
    reason: Exact = None
    compliance: Annotated[list[State] | None, ANY_OF] = None

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        table, hub, policy_id, cluster = partition.fleet, self.hub, self.policy_id, self.cluster
        chosen = yield from choose(table, hub, self.policy)
        yield from keyed(
            events(table, hub=hub, policy_id=policy_id, cluster=cluster, after=after, chosen=chosen)
        )

    def admits(self, event: EventItem) -> bool:
        return (
            among(self.kind, event.kind)
            and among(self.compliance, event.compliance)
            and equal((self.reason, event.reason), (self.policy_name, event.policy_name))
        )
