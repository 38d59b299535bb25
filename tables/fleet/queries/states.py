"""Each pair's state now, with the latest reason that its cluster gave for a violation."""

import heapq
from collections.abc import Collection, Iterator
from itertools import repeat

from streams.fleet import State
from streams.records import Data
from streams.times import Time, moment
from tables.finding_store import HEADLINES
from tables.fleet import findings, pair_events
from tables.fleet.queries.current import PolicyItem
from tables.fleet.watchers import VERDICTS
from tables.table import Table


class PairState(Data, kw_only=True):
    hub: str
    cluster: str
    policy: str | None
    """Its name, once its spec has arrived."""
    policy_id: str
    namespace: str | None = None
    severity: str | None = None
    state: State
    stale: bool = False
    message: str | None = None
    """Why it is not compliant, however long ago that was said."""
    message_time: Time | None = None
    finding: str | None = None
    """The fingerprint of its `PolicyViolated`."""


def placed(policy: PolicyItem, states: Collection[State] | None) -> Iterator[tuple[str, State]]:
    """Its clusters in those states, by name."""
    lists: dict[State, list[str]] = {
        "compliant": policy.compliant,
        "nonCompliant": policy.non_compliant,
        "pending": policy.pending,
        "unknown": policy.unknown,
    }
    return heapq.merge(*(zip(lists[state], repeat(state)) for state in set(states or lists)))


def explained(table: Table, policy: PolicyItem, cluster: str, state: State) -> PairState:
    hub, policy_id = policy.hub, policy.policy_id
    pair = PairState(
        hub=hub,
        cluster=cluster,
        policy=policy.name,
        policy_id=policy_id,
        namespace=policy.namespace,
        severity=policy.severity,
        state=state,
        stale=policy.stale or cluster in policy.silent,
    )
    if state == "nonCompliant":
        key = findings.fingerprint_of(hub, findings.POLICY_VIOLATED, policy_id)
        pair.finding = key if HEADLINES.get(table, hub, key) else None
        pair.message, pair.message_time = _reason(table, hub, policy_id, cluster)
    return pair


def _reason(table: Table, hub: str, policy_id: str, cluster: str) -> tuple[str | None, Time | None]:
    if (verdict := VERDICTS.get(table, hub, cluster, policy_id)) and verdict.offences:
        lines = (f"{each.resource.label}: {each.message}" for each in verdict.offences)
        return "\n".join(lines), max(each.time for each in verdict.offences)
    shard = pair_events.PAIR_EVENTS.get(table, hub, pair_events.shard_of(cluster), policy_id) or {}
    violation = pair_events.decode(shard[cluster]).violation if cluster in shard else None
    return (violation.message, moment(violation.time_s)) if violation else (None, None)
