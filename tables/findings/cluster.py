"""One cluster during one step: its state, the configuration, and what must be evaluated again."""

from math import inf
from operator import attrgetter

from streams.findings import RecentEvent
from streams.selection import Selection
from streams.times import MINUTE_S
from tables.findings.settings import FindingSettings
from tables.findings.state import (
    EVALUATIONS,
    EVENTS,
    LISTED,
    OBJECTS,
    PLACEMENTS,
    WATCHER,
    Facts,
    Ref,
    StoredObject,
    node_ref,
)
from tables.step import Step

# The names of alarms and shelves are stored, so they outlive the words of the code.
EVALUATE = "judge"
# An alarm that does nothing, but remembers a deletion for longer than any resend or aftermath.
_DELETED = "grave"
_DELETION_RETENTION_S = 10 * MINUTE_S


class Cluster:
    def __init__(self, step: Step, settings: FindingSettings, selection: Selection) -> None:
        self.step = step
        self.settings = settings
        self.selection = selection
        self.is_heard = False
        self.queue: dict[Ref, None] = {}
        self.listed: dict[str, list[Ref]] = {}
        """The objects that this step's items brought for each listing."""
        self.relabelled: dict[Ref, None] = {}
        """The resources whose findings may have other labels, runbooks or silences by now."""
        self.relabelled_nodes: set[str] = set()
        self.policies: dict[str, None] = {}
        """Those whose tallies have changed."""

    def known(self, ref: Ref) -> StoredObject | None:
        return self.step.get(OBJECTS, ref.by_kind)

    def node(self, name: str) -> Facts | None:
        """A node that was just deleted counts as just recovered: its pods get time to go."""
        if not name:
            return None
        if known := self.known(node_ref(name)):
            return known.facts
        deleted_s = self.deleted_s(*node_ref(name))
        return None if deleted_s is None else Facts(recovered_s=deleted_s)

    def note_deletion(self, *identity: str) -> None:
        self.step.set_alarm((_DELETED, *identity), self.step.now_s + _DELETION_RETENTION_S)

    def deleted_s(self, *identity: str) -> float | None:
        until_s = self.step.alarm_time_s((_DELETED, *identity))
        return None if until_s is None else until_s - _DELETION_RETENTION_S

    def has_lost(self, node_name: str) -> bool:
        node = self.node(node_name)
        return node is not None and node.lost_s is not None

    def pods_on(self, node_name: str) -> dict[Ref, StoredObject]:
        placements = self.step.get(PLACEMENTS, node_name) or {}
        return {each.ref: pod for each in placements.values() if (pod := self.known(each.ref))}

    def events(self, about: Ref, *reasons: str) -> list[RecentEvent]:
        """Oldest first. Without `reasons`, the warnings."""
        found = (self.step.get(EVENTS, about) or {}).values()
        chosen = (e for e in found if (e.reason in reasons if reasons else e.type == "Warning"))
        return sorted(chosen, key=attrgetter("time"))

    @property
    def snapshot_age_s(self) -> float | None:
        watcher = self.step.get(WATCHER)
        return watcher.snapshot_age_s if watcher else None

    def has_listed(self, kind: str, namespace: str) -> bool:
        return any(self.step.get(LISTED, (kind, scope)) is not None for scope in ("", namespace))

    def postponed_s(self, at_s: float) -> float:
        """When a timer may run out: not while the watcher could have missed what would stop it."""
        watcher = self.step.get(WATCHER)
        if watcher is None:
            return at_s
        if watcher.blind_from_s < min(at_s, self.step.now_s):
            return inf
        blind_s, caught_up_s = watcher.blind_spell_s
        return caught_up_s if blind_s < at_s < caught_up_s else at_s

    def enqueue(self, subject: Ref) -> None:
        """Has the subject evaluated when the step ends, once however often it is queued."""
        self.queue[subject] = None

    def enqueue_update(self, subject: Ref, *, news: bool = False) -> None:
        """For what can change a finding, but not start one. `news` is for its context."""
        if state := self.step.get(EVALUATIONS, subject):
            if news:
                state.has_news = True
                self.step.put(EVALUATIONS, subject, state)
            self.enqueue(subject)

    def enqueue_at(self, subject: Ref, at_s: float) -> None:
        set_s = self.step.alarm_time_s((EVALUATE, *subject))
        if set_s is None or at_s < set_s:
            self.step.set_alarm((EVALUATE, *subject), at_s)
