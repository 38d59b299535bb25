"""Policy and cluster events: each is kept once, and counted towards the findings about its pair."""

import re
from collections import defaultdict
from hashlib import blake2b
from typing import TypeVar

from streams.envelope import Event
from streams.errors import BadInput
from streams.fleet import State
from streams.hub import ClusterEvent, PolicyEvent
from streams.policy_events import PolicyEventEntry, PolicyEvents
from streams.times import DAY_S, moment
from tables.fleet import event_log, pair_events, rate_findings, violations
from tables.fleet.entries import MAX_MESSAGE_CHARS, read_batch
from tables.fleet.event_log import Entry, EventKind
from tables.fleet.settings import FleetSettings
from tables.step import Step

E = TypeVar("E", PolicyEvent, ClusterEvent)

# An event is dated by its own cluster, whose clock can be off by a time zone.
MAX_AHEAD_S = DAY_S
# A pair with more recent events than this, over its limit for a storm, keeps the newest.
SPARE_MARKS = 200

_STATES: dict[str, State] = {
    "Compliant": "compliant",
    "NonCompliant": "nonCompliant",
    "Pending": "pending",
}
# "Policy a/b was propagated to cluster c/c" or "... was updated for cluster c/c".
_PROPAGATED = re.compile(r" cluster [^\s/]+/(?P<cluster>[^\s/]+)$")


def read(step: Step, event: Event, shape: type[E]) -> list[E]:
    def check(entry: E) -> None:
        time_s = entry.created_at.timestamp()
        if time_s < 0:
            raise BadInput("`createdAt` is before 1970")
        if time_s > (event.time_s or time_s) + MAX_AHEAD_S:
            raise BadInput("`createdAt` is over a day after its message's `time`")
        entry.message = entry.message[:MAX_MESSAGE_CHARS]

    return read_batch(step, event.data, shape, check).entries


def of_root_policy(event: PolicyEvent) -> Entry:
    propagated = event.reason == "PolicyPropagation" and _PROPAGATED.search(event.message)
    return _of_policy(
        "rootPolicy", event, propagated["cluster"] if propagated else pair_events.NONE
    )


def of_replicated_policy(event: PolicyEvent) -> Entry:
    # A replica lives in the namespace named after its cluster.
    return _of_policy("replicatedPolicy", event, event.cluster_name or event.event_namespace)


def of_cluster(event: ClusterEvent) -> Entry:
    return Entry(
        kind="cluster",
        time_s=event.created_at.timestamp(),
        name=event.event_name,
        policy_id=pair_events.NONE,
        cluster=event.cluster_name,
        reason=event.reason,
        message=event.message,
    )


def keep(step: Step, settings: FleetSettings, entries: list[Entry]) -> None:
    by_policy = defaultdict(list)
    for entry in entries:
        by_policy[entry.policy_id].append(entry)
    fresh = []
    for policy_id, its_entries in by_policy.items():
        its_fresh = _keep_for_policy(step, settings, policy_id, its_entries)
        fresh += its_fresh
        if its_fresh and policy_id != pair_events.NONE:
            events = list(map(_published, its_fresh))
            step.emit(PolicyEvents(hub=step.source, policy_id=policy_id, events=events))
    event_log.append(step, fresh)


def _published(entry: Entry) -> PolicyEventEntry:
    return PolicyEventEntry(
        kind="rootPolicy" if entry.kind == "rootPolicy" else "replicatedPolicy",
        time=moment(entry.time_s),
        name=entry.name,
        count=entry.count,
        cluster=entry.cluster or None,
        reason=entry.reason,
        message=entry.message,
        compliance=entry.compliance,
    )


def _of_policy(kind: EventKind, event: PolicyEvent, cluster: str) -> Entry:
    return Entry(
        kind=kind,
        time_s=event.created_at.timestamp(),
        name=event.event_name,
        policy_id=event.policy_id,
        cluster=cluster,
        reason=event.reason,
        message=event.message,
        count=event.count,
        compliance=_STATES.get(event.compliance, "unknown"),
    )


def _keep_for_policy(
    step: Step, settings: FleetSettings, policy_id: str, entries: list[Entry]
) -> list[Entry]:
    """Returns the entries that are new. All are of one kind, since they came in one message."""
    is_root = entries[0].kind == "rootPolicy"
    kind = rate_findings.CHURN if is_root else rate_findings.STORM
    limit = rate_findings.limit_of(settings, kind)
    since_s = step.now_s - settings.event_retention_seconds
    pairs = pair_events.PolicyPairs(step, policy_id)
    fresh, reworded, over = [], set(), {}
    for entry in entries:
        pair = pairs[entry.cluster]
        marks = pair.propagations if is_root else pair.events
        if _note_violation(pair, entry):
            reworded.add(entry.cluster)
        if entry.time_s > since_s and _mark(marks, entry, limit.times + SPARE_MARKS):
            fresh.append(entry)
            if (until_s := limit.exceeded_until_s(marks.values())) > step.now_s:
                over[entry.cluster] = until_s
    pairs.save(settings)

    over.pop(pair_events.NONE, None)
    if over and policy_id != pair_events.NONE:
        rate_findings.report(step, settings, kind, policy_id, over)
    if reworded:
        violations.review_messages(step, policy_id, reworded)
    return fresh


def _note_violation(pair: pair_events.PairEvents, entry: Entry) -> bool:
    """Returns whether the pair's latest violation now has another message."""
    if entry.kind != "replicatedPolicy" or entry.compliance != "nonCompliant":
        return False
    before, violation = pair.violation, pair_events.Violation(entry.time_s, entry.message)
    if before is not None and violation <= before:
        return False
    pair.violation = violation
    return before is None or before.message != entry.message


def _mark(marks: pair_events.Marks, entry: Entry, most: int) -> bool:
    """Returns whether the event is new. One older than all of a full set of marks never is."""
    digest = blake2b(f"{entry.name} {entry.count} {entry.time_s}".encode(), digest_size=8).digest()
    if digest in marks:
        return False
    marks[digest] = entry.time_s
    if len(marks) > most:
        del marks[min(zip(marks.values(), marks, strict=True))[1]]
    return digest in marks
