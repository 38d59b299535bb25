"""Decides when the fleet agent hears of a policy's tally, and of the watcher's silence."""

from streams.policy_engines import MAX_OFFENCES, Verdict, Verdicts
from streams.times import MINUTE_S, moment
from tables.findings.cluster import Cluster
from tables.findings.compliance.reading import Counts
from tables.findings.compliance.state import (
    FEED,
    KINDS,
    OFFENCES,
    REPORTS,
    SENT,
    TALLIES,
    Feed,
    Tally,
)
from tables.findings.compliance.tallies import LISTING
from tables.findings.state import WATCHER
from tables.step import ALARMS, Step

DUE = "verdict-due"
# A change of state is sent at once. Counts and examples can change with every pod.
DETAILS_S = 30
_LISTING_CHECK_S = 5
# An alarm that only ends a step, in which the cluster may turn out to be silent.
_UNCONFIRMED = "verdicts-unconfirmed"
# Three heartbeats, so that one failed request, or a quick restart, makes no pair unknown.
UNCONFIRMED_S = 90
# With no hub there are no ticks, so these records alone move the fleet agent's clock. Release
# 723ba7a takes them for a hub's, and would call it silent after five minutes.
_ALIVE_S = 2 * MINUTE_S
# Mends what that release has skipped, and a fleet table that was rebuilt.
REPEAT_S = 15 * MINUTE_S
# Under a megabyte, with the longest messages.
_RECORD_VERDICTS = 100


def send_changes(cluster: Cluster, *, is_due: bool = False, final: bool = False) -> None:
    """Ends a step. `is_due` is for an alarm's policy, and `final` for a recording's end."""
    step = cluster.step
    feed = step.get(FEED)
    if feed is None and not cluster.policies:
        return
    if final:
        cluster.policies |= dict.fromkeys(key[1] for key in step.keys(ALARMS, DUE))
    # Saved objects come one at a time, with no mark after the last.
    is_listing = bool(cluster.policies and step.keys(ALARMS, LISTING)) or (
        cluster.snapshot_age_s is not None and not is_due
    )
    changed, removed = [], []
    for policy_id in cluster.policies:
        tally, sent = step.get(TALLIES, policy_id), step.get(SENT, policy_id)
        if tally is None:
            continue
        if not final and _puts_off(step, tally, sent, is_listing=is_listing, is_due=is_due):
            continue
        step.cancel_alarm((DUE, policy_id))
        verdict = _verdict(step, tally)
        step.keep(SENT, policy_id, verdict)
        if verdict is None:
            step.delete(TALLIES, policy_id)
            removed += [policy_id] if sent else []
        elif verdict != sent:
            changed.append(verdict)
    feed = feed or Feed(step.now_s, step.now_s, step.now_s, namespaces=cluster.selection.namespaces)
    _send(cluster, feed, changed, removed)


def forget(step: Step) -> None:
    if step.get(FEED):
        step.emit(Verdicts(cluster=step.source, all_but=[]))
    for shelf in (REPORTS, KINDS, OFFENCES, TALLIES, SENT, FEED):
        step.clear(shelf)
    step.clear(ALARMS, DUE)
    step.cancel_alarm(_UNCONFIRMED)


def _puts_off(
    step: Step, tally: Tally, sent: Verdict | None, *, is_listing: bool, is_due: bool
) -> bool:
    alarm, state = (DUE, tally.definition.policy_id), tally.state
    is_same = sent is not None and state == sent.state
    if tally.held_until_s and (is_same or state == "nonCompliant"):
        tally.held_until_s = 0
        step.put(TALLIES, alarm[1], tally)
    if is_same:
        if not is_due:
            step.ensure_alarm(alarm, step.now_s + DETAILS_S)
        return not is_due
    if state == "nonCompliant":
        return False
    # One violation settles it, but compliance is known only once all reports are.
    at_s = max(tally.held_until_s, step.now_s + _LISTING_CHECK_S * is_listing)
    if at_s > step.now_s:
        step.set_alarm(alarm, at_s)
    return at_s > step.now_s


def _verdict(step: Step, tally: Tally) -> Verdict | None:
    if (state := tally.state) is None:
        return None
    keys = step.keys(OFFENCES, tally.definition.policy_id, limit=MAX_OFFENCES)
    offences = [offence for key in keys for offence in step.get(OFFENCES, key) or ()]
    counts = Counts(*tally.counts)
    return Verdict(
        definition=tally.definition,
        state=state,
        failed=min(counts.failed, 2**32 - 1),
        warned=counts.warned,
        offences=offences[:MAX_OFFENCES],
    )


def _is_silent(cluster: Cluster, feed: Feed) -> bool:
    step = cluster.step
    watcher = step.get(WATCHER)
    if watcher is None or not watcher.sends_heartbeats:
        return False
    due_s = feed.confirmed_s + min(UNCONFIRMED_S, cluster.settings.watcher_silent_seconds)
    if due_s > step.now_s:
        step.ensure_alarm(_UNCONFIRMED, due_s)
    return due_s <= step.now_s


def _send(cluster: Cluster, feed: Feed, changed: list[Verdict], removed: list[str]) -> None:
    step, all_but = cluster.step, None
    was_silent, feed.is_silent = feed.is_silent, _is_silent(cluster, feed)
    is_news = feed.is_silent != was_silent or (
        cluster.is_heard and step.now_s >= feed.sent_s + _ALIVE_S
    )
    if changed or removed or (is_news and step.keys(SENT, limit=1)):
        feed.sent_s = step.now_s
        if step.now_s >= feed.repeated_s + REPEAT_S:
            feed.repeated_s, changed = step.now_s, [verdict for _, verdict in step.scan(SENT)]
            all_but = [verdict.definition.policy_id for verdict in changed]
        for start in range(0, len(changed) or 1, _RECORD_VERDICTS):
            is_last = start + _RECORD_VERDICTS >= len(changed)
            record = Verdicts(
                cluster=step.source,
                verdicts=changed[start : start + _RECORD_VERDICTS],
                removed=removed if is_last else [],
                all_but=all_but if is_last else None,
                silent_since=moment(feed.confirmed_s) if feed.is_silent else None,
            )
            step.emit(record)
    step.put(FEED, (), feed)
