"""Pairs of a policy and a cluster: counted by group, day by day, and all at once."""

from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from itertools import chain, groupby, takewhile
from operator import attrgetter
from typing import Annotated

import msgspec
from msgspec.structs import asdict

from fleetstream.views.api.parameters import Cluster, Days, Hub, Order, Policy, PolicyId
from fleetstream.views.api.policy_names import choose
from fleetstream.views.listing import CountedListing, Keyed, Listing, Row, keyed
from fleetstream.views.problems import BadParameter
from fleetstream.views.query import Partition, about, among, paced
from streams.fleet import State
from streams.records import decode, encode
from tables.fleet.event_log import countdown
from tables.fleet.queries import current
from tables.fleet.queries.counts import (
    GROUPINGS,
    Counting,
    Counts,
    counts,
    daily_counts,
    groups_clusters,
    is_grouping,
    is_in_key_order,
    merge,
)
from tables.fleet.queries.pairs import PairHistory, pair_histories
from tables.shelf import Key
from tables.table import Table


class Group(Counts, kw_only=True):
    name: Annotated[str | None, about("With `by=policy`, the name that `group` is the id of.")] = (
        None
    )


class _Counting(Listing, kw_only=True):
    item_type = Group

    by: Annotated[str, about(f"One of {', '.join(f'`{by}`' for by in GROUPINGS)}.")] = "hub"
    hub: Hub = None
    group: Annotated[
        str | None, about("One group. Those without the label or annotation are the empty one.")
    ] = None
    policy: Policy = None

    def check(self) -> None:
        if not is_grouping(self.by):
            raise BadParameter("by", f"must be among: {', '.join(GROUPINGS)}")
        if self.policy is not None and groups_clusters(self.by):
            raise BadParameter("policy", f"cannot be used with by={self.by}; ask {Pairs.path}")

    @property
    def order_name(self) -> str:
        return f"{super().order_name} {self.by}"

    def count(self, table: Table, hub: str, after: Key | None) -> Counting:
        raise NotImplementedError

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        for owner in current.hubs(partition.fleet, hub=self.hub):
            for item in self._of_hub(partition.fleet, owner.hub, after):
                yield (item.key, (item, partition.fleet)) if item else (owner.key, None)

    def _of_hub(self, table: Table, hub: str, after: Key | None) -> Iterator[Counts | None]:
        if self.group is None:
            return self.count(table, hub, after).steps
        start = (hub if is_in_key_order(self.by) else "", self.group)
        onwards = self.count(table, hub, max(start, after or ())).steps
        return takewhile(lambda item: item is None or item.group == self.group, onwards)

    async def candidates(self, partitions: Sequence[Partition]) -> AsyncIterator[Keyed]:
        if is_in_key_order(self.by):
            async for candidate in super().candidates(partitions):
                yield candidate
            return
        # A group spans hubs, and each hub's shares come in key order.
        totals: list[Counts] = []
        for table in (partition.fleet for partition in partitions):
            async for owner in paced(current.hubs(table, hub=self.hub)):
                shares = await self._first_shares(table, owner.hub)
                totals = merge(chain(totals, shares))[: self.limit + 1]
        for total in totals:
            yield total.key, (total, None)

    async def _first_shares(self, table: Table, hub: str) -> list[Counts]:
        """One more than a page, which tells whether there is another."""
        shares = []
        async for share in paced(self._of_hub(table, hub, self.after)):
            if share is not None:
                shares.append(share)
            if len(shares) > self.limit:
                break
        return shares

    def present(self, candidate: tuple[Counts, Table | None]) -> Counts:
        item, table = candidate
        if self.by != "policy" or table is None:
            return item
        spec = current.spec_of(table, item.hub or "", item.group)
        return Group(**asdict(item), name=spec.name if spec else None)

    def join(self, rows: Iterable[Row]) -> list[Row]:
        if is_in_key_order(self.by):
            return list(rows)
        return [
            Row(key, msgspec.Raw(encode(merge(decode(row.item, Counts) for row in shares)[0])))
            for key, shares in groupby(rows, attrgetter("key"))
        ]


class ComplianceNow(_Counting, kw_only=True):
    """Pairs of a policy and a cluster, counted by their state now."""

    path = "/api/v1/compliance"

    order: Order = "key"

    def check(self) -> None:
        super().check()
        if self.is_ranked and not is_in_key_order(self.by):
            raise BadParameter("order", "`worst` needs `by` to be hub, cluster or policy")

    @property
    def is_ranked(self) -> bool:
        return self.order == "worst"

    def count(self, table: Table, hub: str, after: Key | None) -> Counting:
        return counts(table, self.by, hub=hub, after=after, policy=self.policy)

    def rank(self, candidate: tuple[Counts, Table]) -> Key:
        item = candidate[0]
        return (*map(countdown, (item.non_compliant, item.pending, item.unknown)), *item.key)


class ComplianceHistory(_Counting, kw_only=True):
    """The same counts for each UTC day, with each pair in its worst state of the day."""

    path = "/api/v1/compliance/history"

    days: Days = 30

    def count(self, table: Table, hub: str, after: Key | None) -> Counting:
        return daily_counts(
            table, self.by, hub=hub, days=self.days, after=after, policy=self.policy
        )


class Pairs(CountedListing, kw_only=True):
    """For each pair, its worst state and its transitions on each UTC day."""

    path = "/api/v1/compliance/pairs"
    item_type = PairHistory

    hub: Hub = None
    policy_id: PolicyId = None
    policy: Policy = None
    cluster: Cluster = None
    days: Days = 30
    state: Annotated[
        list[State] | None,
        about("One that it had on any day. Needs `policy`, `policyId` or `cluster`."),
    ] = None
    now: Annotated[list[State] | None, about("One that it has now. It needs the same.")] = None

    def check(self) -> None:
        for name in ("state", "now"):
            if getattr(self, name) and self.policy is self.policy_id is self.cluster is None:
                raise BadParameter(name, "needs `policy`, `policyId` or `cluster`")

    def admits(self, pair: PairHistory) -> bool:
        return among(self.now, pair.now) and any(among(self.state, day.state) for day in pair.days)

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        chosen = yield from choose(partition.fleet, self.hub, self.policy)
        yield from keyed(
            pair_histories(
                partition.fleet,
                hub=self.hub,
                policy_id=self.policy_id,
                cluster=self.cluster,
                days=self.days,
                after=after,
                chosen=chosen,
            )
        )
