"""Keeps a deleted policy's Events from a new policy of the same name.

Global Hub's agents find an Event's policy by name, so a resync sends the old Events under the new
uid. They are known by being older than the policy, both times being the hub's own.
"""

from streams.policy_events import PolicyEvents
from streams.times import moment
from tables.fleet import event_log, pair_events, rate_findings
from tables.fleet.event_log import Entry
from tables.fleet.settings import FleetSettings
from tables.shelf import Shelf
from tables.step import Step

# By policy.
_CREATED = Shelf("policy-created", float)


def own_events(step: Step, entries: list[Entry]) -> list[Entry]:
    own = [each for each in entries if each.time_s >= (step.get(_CREATED, each.policy_id) or 0)]
    if len(own) < len(entries):
        step.count("stale", len(entries) - len(own))
    return own


def note_creation(step: Step, settings: FleetSettings, policy_id: str, created_s: float) -> None:
    """Takes back the Events that came before the spec did, and that are not the policy's."""
    if step.get(_CREATED, policy_id) is not None:
        return
    step.put(_CREATED, policy_id, created_s)
    pairs = pair_events.PolicyPairs(step, policy_id)
    dropped_s, kept_s = set(), {}
    for cluster in pairs.clusters():
        pair = pairs[cluster]
        dropped_s |= {time_s for time_s in pair.propagations.values() if time_s < created_s}
        pair.propagations = {k: at_s for k, at_s in pair.propagations.items() if at_s >= created_s}
        kept_s[cluster] = list(pair.propagations.values())
    if dropped_s:
        pairs.save(settings)
        event_log.retract(step, "rootPolicy", policy_id, dropped_s)
        times = list(map(moment, sorted(dropped_s)))
        step.emit(PolicyEvents(hub=step.source, policy_id=policy_id, events=[], retracted=times))
        kept_s.pop(pair_events.NONE, None)
        rate_findings.recount(step, settings, rate_findings.CHURN, policy_id, kept_s)


def forget(step: Step, policy_id: str) -> None:
    step.delete(_CREATED, policy_id)
