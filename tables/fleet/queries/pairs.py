"""Day by day, the worst state and the transitions of one policy's or one cluster's pairs."""

import datetime
from collections.abc import Iterator

from streams.fleet import State
from streams.records import Data
from tables.fleet.history import CURRENT, PAIR_DAYS, WORST, PairDay
from tables.fleet.matrix import MATRICES, STATES, Matrix
from tables.fleet.queries.current import hubs, spec_of
from tables.fleet.queries.days import Day, days_of
from tables.fleet.queries.names import Chosen, ids_on
from tables.shelf import Key, encode_value
from tables.table import Table


class DayState(Data, kw_only=True, gc=False):
    day: datetime.date
    state: State
    transitions: int
    stale: bool = False


class PairHistory(Data, kw_only=True):
    hub: str
    policy_id: str
    policy_name: str | None = None
    cluster: str
    days: list[DayState]
    """Oldest first, without those on which the policy was not placed on the cluster."""
    now: State | None = None
    """Left out if the policy is no longer placed there."""

    @property
    def key(self) -> Key:
        return (self.hub, self.policy_id, self.cluster)


def pair_histories(
    table: Table,
    *,
    hub: str | None = None,
    policy_id: str | None = None,
    cluster: str | None = None,
    days: int | None = None,
    after: Key | None = None,
    chosen: Chosen | None = None,
) -> Iterator[PairHistory]:
    """In key order. `days` limits history to the latest."""
    for owner in hubs(table, hub=hub):
        ids = ids_on(owner.hub, policy_id, chosen)
        if ids == set() or (after is not None and owner.key < after[:1]):
            continue
        if cluster is not None and not may_have_had(table, owner.hub, cluster):
            continue
        calendar = days_of(table, owner, days)
        for policy in _policies(table, owner.hub) if ids is None else sorted(ids):
            if after is None or (owner.hub, policy) >= after[:2]:
                yield from _of_policy(table, owner.hub, policy, cluster, calendar, after or ())


def may_have_had(table: Table, hub: str, cluster: str) -> bool:
    """Looks for the name among the stored bytes: decoding a large hub's days takes far too long."""
    name = encode_value(cluster)
    return any(
        name in (table.get(shelf.path(*key)) or b"")
        for shelf in (CURRENT, WORST)
        for key in shelf.keys(table, hub, "cluster")
    )


def _policies(table: Table, hub: str) -> list[str]:
    return sorted({key[1] for shelf in (MATRICES, PAIR_DAYS) for key in shelf.keys(table, hub)})


def _of_policy(
    table: Table, hub: str, policy_id: str, only: str | None, calendar: list[Day], after: Key
) -> Iterator[PairHistory]:
    ranks = (MATRICES.get(table, hub, policy_id) or Matrix()).ranks()
    changed = [PAIR_DAYS.get(table, hub, policy_id, day.key) or {} for day in calendar]
    spec = spec_of(table, hub, policy_id)
    for cluster in sorted(set(ranks).union(*changed)) if only is None else [only]:
        if (hub, policy_id, cluster) <= after:
            continue
        if days := _walk_back(ranks.get(cluster), calendar, [day.get(cluster) for day in changed]):
            name = spec.name if spec else None
            yield PairHistory(
                hub=hub,
                policy_id=policy_id,
                policy_name=name,
                cluster=cluster,
                days=days,
                now=STATES.get(ranks.get(cluster)),
            )


def _walk_back(
    rank: int | None, calendar: list[Day], changes: list[PairDay | None]
) -> list[DayState]:
    states = []
    for day, change in zip(calendar, changes, strict=True):
        worst, transitions = (change.worst, change.transitions) if change else (rank, 0)
        if worst is not None:
            states.append(
                DayState(
                    day=day.date, state=STATES[worst], transitions=transitions, stale=day.stale
                )
            )
        if change:
            rank = change.opening
    return states[::-1]
