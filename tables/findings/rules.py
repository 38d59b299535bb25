"""The findings agent: what each record of the objects topic, and each alarm, leads to.

A watch event travels one way. `objects` stores it, with the problems that `checks` read from it.
`evaluation` groups those by top owner, and decides that resource's findings. `context` adds what
helps to understand them. `volumes` files the problems that filesystems' readings show.
`compliance` reduces policy reports to verdicts, for the fleet agent.
"""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec

from streams.cluster_labels import NO_NODE, ClusterLabels
from streams.envelope import RECORDING, Event
from streams.errors import BadInput
from streams.node_reports import PodWindows, PollerStatus
from streams.objects import MAX_ITEMS, Heartbeat, Listed, Logs, ObjectBatch, SnapshotAge
from streams.records import Name, Record, decode
from streams.selection import Selection
from streams.topics import CHANGES, FINDINGS, HUB_EVENTS, OBJECTS, WORKLOAD_USAGE
from tables import finding_store, migration, sources
from tables.findings import state
from tables.findings.cluster import EVALUATE, Cluster
from tables.findings.compliance import heartbeats, tallies, verdicts
from tables.findings.context import gathering, labels, recent_changes
from tables.findings.evaluation import evaluator, relabelling, shared_causes
from tables.findings.manifests import seconds
from tables.findings.objects import (
    change_log,
    indexes,
    inventory,
    kube_events,
    listings,
    managed_cluster,
    rollbacks,
    usage,
    watcher,
)
from tables.findings.objects.watch_items import read_item, ref_of
from tables.findings.settings import FindingSettings
from tables.findings.state import Ref
from tables.findings.volumes import mounts, problems, tracking
from tables.rules import Rules
from tables.shelf import Key, Shelf
from tables.step import ALARMS, Step

# What is known only through a cluster's watcher. All else expires by itself.
_WATCHED: tuple[Shelf[Any], ...] = (
    state.OBJECTS,
    state.PROBLEMS,
    state.EVALUATIONS,
    state.POD_COUNTS,
    state.PLACEMENTS,
    state.CHARTED,
    state.LOGS,
    state.EXITS,
    state.BACKENDS,
    state.CORDONS,
    state.CLAIMANTS,
    state.DOWN,
    state.SELECTOR_SHAPES,
    state.SELECTORS,
    state.LISTED,
    state.ROLLBACKS,
    state.WATCHER,
    state.SCOPE,
    sources.DESCRIPTIONS,
    sources.RULE_ERRORS,
)

# Each is given the cluster, and the rest of the alarm's name.
_CONTEXT_ALARMS: dict[str, Callable[..., None]] = {
    recent_changes.STALE_CHANGES: lambda c, *key: c.step.delete(state.RECENT_CHANGES, key),
    shared_causes.STALE_CAUSE: lambda c, *key: c.step.delete(state.SHARED_CAUSES, key),
    change_log.EXPIRED: lambda c: change_log.expire(c.step),
    managed_cluster.STALE_LABELS: managed_cluster.expire,
    labels.SILENCE_ENDS: lambda c, *key: relabelling.enqueue(c, Ref(*key[:3])),
    relabelling.RELABEL: relabelling.enqueue_all,
    verdicts.DUE: lambda c, policy_id: c.policies.setdefault(policy_id),
    usage.CAPACITY: usage.capacity_alarm,
    problems.STALE: tracking.expire,
    mounts.STALE_READER: mounts.expire_reader,
}


class _Batch(Record, kw_only=True):
    """An `ObjectBatch` whose items are still encoded, so that a bad one costs only itself."""

    cluster: Name
    items: Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MAX_ITEMS)]
    snapshot_age_seconds: SnapshotAge = None

    @property
    def subject(self) -> str:
        return self.cluster


class Findings(Rules):
    name = "findings"
    topic = OBJECTS
    outputs = (CHANGES, FINDINGS, HUB_EVENTS, WORKLOAD_USAGE)
    format = 2
    guest_types = frozenset({PodWindows.event_type, PollerStatus.event_type})

    def __init__(self, settings: FindingSettings, selection: Selection) -> None:
        self._settings = settings
        self._selection = selection
        self.labelling = settings.labelling
        self.reasons = selection.reasons.values()

    def apply(self, step: Step, event: Event) -> None:
        cluster = Cluster(step, self._settings, self._selection)
        live = RECORDING not in event.extensions
        match event.type:
            case ObjectBatch.event_type:
                _apply_batch(cluster, step.read(event, _Batch))
            case PodWindows.event_type:
                windows = step.read(event, PodWindows)
                usage.add_windows(cluster, windows, live=live)
                tracking.add_window(cluster, windows, live=live)
            case PollerStatus.event_type if step.read(event, PollerStatus).hostname == NO_NODE:
                managed_cluster.observe(cluster, step.read(event, ClusterLabels))
            case PollerStatus.event_type:
                due_s = step.now_s if live or event.time_s is None else event.time_s
                usage.set_poller_status(cluster, step.read(event, PollerStatus), due_s)
            case _:
                raise BadInput(f"the objects topic takes no event of type {event.type!r}")
        evaluator.evaluate_queued(cluster)
        relabelling.relabel_queued(cluster)
        verdicts.send_changes(cluster)

    def alarm(self, step: Step, name: Key) -> None:
        cluster = Cluster(step, self._settings, self._selection)
        purpose, *key = name
        if purpose == EVALUATE:
            cluster.enqueue(Ref(*key))
        elif purpose == kube_events.STALE_EVENTS:
            kube_events.expire(cluster, Ref(*key))
        elif purpose == usage.STALE_WINDOWS:
            usage.expire_windows(cluster, key[0])
        elif purpose == indexes.STALE_START:
            step.delete(state.STARTS, tuple(key))
        elif purpose == indexes.STALE_EXIT:
            indexes.expire_exit(cluster, Ref(*key))
        elif purpose == listings.ABANDONED:
            listings.discard(step, key[0])
        elif purpose == rollbacks.DUE:
            listings.roll_back(cluster, Ref(*key))
        elif purpose in _CONTEXT_ALARMS:
            _CONTEXT_ALARMS[purpose](cluster, *key)
        elif purpose == watcher.SILENCE and watcher.check_silence(cluster):
            _forget_cluster(step)
        evaluator.evaluate_queued(cluster)
        relabelling.relabel_queued(cluster)
        verdicts.send_changes(cluster, is_due=purpose == verdicts.DUE)

    def end(self, step: Step) -> None:
        """What was waiting for a listing, or throttled, is evaluated. Nothing times out."""
        cluster = Cluster(step, self._settings, self._selection)
        usage.end(cluster)
        # Nodes come first, since their keys have no namespace, and so can be the others' causes.
        for _, *subject in step.keys(ALARMS, EVALUATE):
            cluster.enqueue(Ref(*subject))
        evaluator.evaluate_queued(cluster, final=True)
        verdicts.send_changes(cluster, final=True)

    def forget(self, step: Step) -> None:
        verdicts.forget(step)

    def has_heard(self, step: Step) -> bool:
        return step.get(state.WATCHER) is not None

    def migrate(self, step: Step, old_format: int) -> None:
        """Since format 2 the runtime forgets resolved findings, and they have incidents."""
        for name, at_s in step.scan(ALARMS, "resolved"):
            step.cancel_alarm(name)
            step.set_alarm((finding_store.FORGET, name[1]), at_s)
        migration.give_incidents(step)
        cluster = Cluster(step, self._settings, self._selection)
        shared_causes.index_nodes(cluster)
        usage.migrate(cluster)
        # A migration publishes nothing, and whoever routes by labels must hear of them.
        step.set_alarm(relabelling.RELABEL, step.now_s)


def _apply_batch(cluster: Cluster, batch: _Batch) -> None:
    step = cluster.step
    for raw in batch.items:
        try:
            _apply_item(cluster, raw, batch.snapshot_age_seconds)
        except BadInput as error:
            step.refuse(str(error), raw)
    listings.note_pages(cluster)
    if cluster.is_heard:
        listings.drop_unwatched(cluster)


def _apply_item(cluster: Cluster, raw: msgspec.Raw, snapshot_age_s: float | None) -> None:
    item = read_item(raw)
    at_s = min(seconds(item.time), cluster.step.now_s)
    watcher.heard(cluster, at_s, heartbeat=item.type == "HEARTBEAT", snapshot_age_s=snapshot_age_s)
    if item.object and item.type in ("ADDED", "MODIFIED", "DELETED"):
        ref = ref_of(item.object)
        if item.listing is not None and listings.is_finished(cluster.step, item.listing, ref):
            return
        if has_results := cluster.selection.reads_results(ref.kind):
            tallies.observe(cluster, ref, item, item.object, raw)
        if not (has_results and cluster.selection.reads_only_results(ref.kind)):
            observe = kube_events.observe if ref.kind == "Event" else inventory.observe
            observe(cluster, ref, item, item.object, raw, at_s)
        if ref.kind == "Pod":
            mounts.note_pod(cluster, ref, item.object)
        cluster.step.count("processed")
        if item.listing is not None:
            cluster.listed.setdefault(item.listing, []).append(ref)
    elif item.type == "LISTED":
        marker = decode(raw, Listed)
        tallies.finish_listing(cluster, marker, listings.finish(cluster, marker))
    elif item.type == "LOGS":
        gathering.add_logs(cluster, decode(raw, Logs))
    elif item.type == "HEARTBEAT":
        heartbeat = decode(raw, Heartbeat)
        sources.describe(cluster.step, heartbeat.watcher)
        heartbeats.note(cluster, heartbeat)
    else:
        raise BadInput(f"an item of type {item.type!r} is unknown, or has no `object`")


def _forget_cluster(step: Step) -> None:
    verdicts.forget(step)
    for (fingerprint,) in step.keys(finding_store.FINDINGS):
        finding_store.resolve(step, fingerprint)
    for shelf in _WATCHED:
        step.clear(shelf)
