"""The fleet agent: routes each hub event and alarm to the rules for it."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from streams import hub
from streams.envelope import Event
from streams.errors import BadInput
from streams.fleet import NO_HUB
from streams.records import decode
from streams.sources import DESCRIPTION, Description
from streams.topics import (
    CLUSTERS,
    COMPLIANCE,
    FINDINGS,
    HUB_EVENTS,
    HUBS,
    OBJECTS,
    POLICY_EVENTS,
    Topic,
)
from tables import migration, sources
from tables.fleet import (
    chunks,
    cluster_findings,
    cluster_labels,
    clusters,
    event_log,
    findings,
    handlers,
    history,
    hubs,
    missing_base,
    omissions,
    pair_events,
    policies,
    rate_findings,
    spec_wait,
    statuses,
    verdicts,
    versions,
)
from tables.fleet.settings import FleetSettings
from tables.rules import Rules
from tables.shelf import Key
from tables.step import Step


class Fleet(Rules):
    name = "fleet"
    topic = HUB_EVENTS
    outputs = (COMPLIANCE, CLUSTERS, HUBS, FINDINGS, OBJECTS, POLICY_EVENTS)
    reasons = findings.REASONS
    format = 2

    def __init__(self, settings: FleetSettings, *, publishes_events: bool = False) -> None:
        self._settings = settings
        self._publishes_events = publishes_events

    def apply(self, step: Step, event: Event) -> None:
        if step.source == NO_HUB:
            verdicts.apply(step, self._settings, event)
            return
        if event.type in hub.ALIASES:
            event = replace(event, type=hub.ALIASES[event.type])
        sources.stop_awaiting(step)
        published = hubs.hear(step, self._settings)
        history.turn_calendar(step, self._settings, heard=True)
        cluster_labels.repeat_if_due(step, step.scan(clusters.CLUSTERS))
        if event.type in handlers.BY_TYPE:
            self._handle(step, event)
        elif event.type == hub.HEARTBEAT:
            handlers.remove_omitted(step, self._settings, event)
            text = event.extensions.get(DESCRIPTION)
            sources.describe(step, decode(text.encode(), Description) if text else None)
        else:
            handlers.skip(step, event)
        hubs.publish(step, published)
        if published is not None and published.status == "inactive":
            clusters.resume_imports(step, self._settings)
        if not self._publishes_events:
            step.outputs = [each for each in step.outputs if each.topic != POLICY_EVENTS]

    def alarm(self, step: Step, name: Key) -> None:
        _ALARMS[name[0]](step, self._settings, *name[1:])

    def end(self, step: Step) -> None:
        clusters.conclude_imports(step, self._settings)
        for policy_id in spec_wait.waiting(step):
            policies.give_up_on_spec(step, self._settings, policy_id)

    def republish(self, step: Step, topic: Topic) -> None:
        """The records tell of no change, so a policy's `changes` are empty."""
        if topic in _REPUBLISHERS:
            _REPUBLISHERS[topic](step)

    def has_heard(self, step: Step) -> bool:
        return step.get(hubs.LIVENESS) is not None

    def forget(self, step: Step) -> None:
        if step.source == NO_HUB:
            verdicts.forget_all(step, self._settings)
        elif self.has_heard(step):
            _forget_hub(step, self._settings)

    def migrate(self, step: Step, old_format: int) -> None:
        """Since format 2 findings are kept as a cluster's are, and a missing base is one."""
        migration.give_incidents(step)
        step.set_alarm(clusters.RELABEL, step.now_s)
        if statuses.is_waiting(step):
            missing_base.expect(step)

    def _handle(self, step: Step, event: Event) -> None:
        if versions.is_repeat(step, event):
            step.count("repeated")
        elif not chunks.is_piece(event):
            handlers.BY_TYPE[event.type](step, self._settings, event)
        elif joined := chunks.join(step, event):
            # Raising would refuse only the last piece. Handlers read before they change anything.
            try:
                handlers.BY_TYPE[event.type](step, self._settings, joined)
            except BadInput as error:
                step.refuse(f"a chunked {event.type}: {error}", joined.data)


_REPUBLISHERS = {COMPLIANCE: policies.republish, CLUSTERS: clusters.republish, HUBS: hubs.republish}


def _hub_silent(step: Step, settings: FleetSettings) -> None:
    hubs.deactivate(step, settings, clusters.attached(step))


def _check_hub_retention(step: Step, settings: FleetSettings) -> None:
    if hubs.expires_s(step, settings) > step.now_s:
        hubs.watch_retention(step, settings)
    else:
        _forget_hub(step, settings)


def _forget_hub(step: Step, settings: FleetSettings) -> None:
    # Events, pieces and a waiting overlay are left to their own alarms.
    policies.forget(step, settings)
    clusters.forget(step)
    history.forget(step)
    versions.forget(step)
    omissions.forget(step)
    missing_base.resolve(step)
    hubs.forget(step)
    step.delete(sources.DESCRIPTIONS)


def _pieces_overdue(step: Step, settings: FleetSettings, name: str) -> None:
    if (caught_up_s := hubs.caught_up_s(step)) > step.now_s:
        step.set_alarm((chunks.ABANDONED, name), caught_up_s)
    else:
        chunks.abandon(step, name, "no more pieces came")


def _rate_calmed(step: Step, settings: FleetSettings, reason: str, policy_id: str) -> None:
    if reason in rate_findings.KINDS:
        rate_findings.report(step, settings, rate_findings.KINDS[reason], policy_id, {})


# Each is given the step, the settings, and the rest of the alarm's name.
_ALARMS: dict[str, Callable[..., None]] = {
    hubs.SILENT: _hub_silent,
    hubs.RETENTION_DUE: _check_hub_retention,
    chunks.ABANDONED: _pieces_overdue,
    statuses.OVERLAY_EXPIRED: lambda step, _: statuses.drop_overlay(step),
    policies.SPEC_EXPIRED: lambda step, _, policy_id: policies.forget_deleted(step, policy_id),
    missing_base.OVERDUE: lambda step, _: missing_base.report(step),
    spec_wait.OVERDUE: policies.give_up_on_spec,
    history.MIDNIGHT: partial(history.turn_calendar, heard=False),
    rate_findings.CALMED: _rate_calmed,
    rate_findings.TURNS_EXPIRED: rate_findings.expire_turns,
    pair_events.EXPIRED: pair_events.expire,
    event_log.EXPIRED: event_log.expire,
    clusters.EXPIRED: lambda step, _, name: clusters.delete(step, name),
    verdicts.UNUSED: verdicts.forget_all,
    clusters.RELABEL: clusters.relabel,
    cluster_labels.REPEATED: lambda *_: None,
    findings.SILENCE_ENDS: lambda step, _, key: findings.check_silence(step, key),
    cluster_findings.IMPORT_DUE: clusters.check_import,
}
