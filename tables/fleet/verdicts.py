"""Makes pairs of the verdicts of clusters' own policy engines, all under the one name `NO_HUB`."""

from collections import Counter
from itertools import chain

from streams.envelope import Event
from streams.errors import BadInput
from streams.fleet import Compliance, Hub
from streams.policy_engines import Definition, Verdict, Verdicts
from streams.records import encode
from streams.times import DAY_S, moment
from tables.fleet import history, hubs, policies, violations
from tables.fleet.matrix import STATES, UNKNOWN
from tables.fleet.settings import FleetSettings
from tables.fleet.specs import SEVERITIES, Spec
from tables.fleet.watchers import REPORTED, SILENT, VERDICTS, Reported
from tables.step import Step

# The last cluster has left, and so has the last day of its history.
UNUSED = "verdicts-unused"

_RANKS = {state: rank for rank, state in STATES.items() if rank is not None}


def apply(step: Step, settings: FleetSettings, event: Event) -> None:
    if event.type != Verdicts.event_type:
        raise BadInput(f"the key {step.source!r} takes no event of type {event.type!r}")
    record = step.read(event, Verdicts)
    cluster = record.cluster
    _stand_in_for_hub(step)
    history.turn_calendar(step, settings, heard=True)

    has_turned = _note_silence(step, record)
    news: dict[str, Verdict | None] = {}
    if has_turned:
        news |= {policy_id: verdict for (_, policy_id), verdict in step.scan(VERDICTS, cluster)}
    if record.all_but is not None:
        held = {policy_id for _, policy_id in step.keys(VERDICTS, cluster)}
        news |= dict.fromkeys(sorted(held.difference(record.all_but)))
    news |= dict.fromkeys(record.removed)
    news |= {verdict.definition.policy_id: verdict for verdict in record.verdicts}
    for policy_id, verdict in news.items():
        _judge(step, settings, record, policy_id, verdict, has_turned=has_turned)
    if event.time_s is not None and int(event.time_s) < int(step.now_s):
        _date_transitions(step, event.time_s)

    if not step.keys(VERDICTS, cluster, limit=1):
        _note_silence(step, Verdicts(cluster=cluster))
    if step.keys(VERDICTS, limit=1):
        step.cancel_alarm(UNUSED)
    else:
        step.ensure_alarm(UNUSED, step.now_s + settings.history_days * DAY_S)


def forget_all(step: Step, settings: FleetSettings) -> None:
    # First, since a policy's finding lasts as long as this says that it is violated.
    step.clear(REPORTED)
    policies.forget(step, settings)
    history.forget(step)
    step.delete(hubs.LIVENESS)


def _date_transitions(step: Step, time_s: float) -> None:
    """All clusters share this clock, which never goes back for one whose partition was behind."""
    for record in step.outputs:
        for transition in record.changes if isinstance(record, Compliance) else ():
            transition.time = moment(time_s)


def _note_silence(step: Step, record: Verdicts) -> bool:
    """Returns whether the cluster has fallen silent, or is back."""
    silent = step.get(SILENT) or {}
    if (record.cluster in silent) == (record.silent_since is not None):
        return False
    if record.silent_since is None:
        del silent[record.cluster]
    else:
        silent[record.cluster] = record.silent_since.timestamp()
    step.keep(SILENT, (), silent)
    return True


def _judge(
    step: Step,
    settings: FleetSettings,
    record: Verdicts,
    policy_id: str,
    new: Verdict | None,
    *,
    has_turned: bool,
) -> None:
    cluster = record.cluster
    old = step.get(VERDICTS, (cluster, policy_id))
    if new == old and not (has_turned and new):
        return
    step.keep(VERDICTS, (cluster, policy_id), new)
    reported = _shifted(step.get(REPORTED, policy_id) or Reported(), cluster, old, new)
    if not reported.definitions:
        step.delete(REPORTED, policy_id)
        policies.delete(step, settings, policy_id)
        return
    step.put(REPORTED, policy_id, reported)
    if (
        old
        and new
        and (old.state, old.definition) == (new.state, new.definition)
        and not has_turned
    ):
        violations.review(step, policy_id)
        return
    ranks = policies.ranks_of(step, policy_id)
    ranks.pop(cluster, None)
    if new:
        ranks[cluster] = UNKNOWN if record.silent_since else _RANKS[new.state]
    spec = _spec([definition for definition, _ in reported.definitions])
    policies.place_with_spec(step, settings, policy_id, ranks, spec, by_silence=has_turned)


def _shifted(
    reported: Reported, cluster: str, old: Verdict | None, new: Verdict | None
) -> Reported:
    counts, violating = Counter(dict(reported.definitions)), set(reported.violating) - {cluster}
    for verdict, sign in ((old, -1), (new, +1)):
        if verdict:
            counts[verdict.definition] += sign
            reported.failed += sign * verdict.failed
            reported.warned += sign * verdict.warned
    if new and new.state == "nonCompliant":
        violating.add(cluster)
    reported.definitions = sorted((+counts).items(), key=encode)
    reported.violating = sorted(violating)
    return reported


def _spec(definitions: list[Definition]) -> Spec:
    """Where clusters differ: the highest severity, every standard, and no one's remediation."""

    def every(field: str) -> list[str]:
        return list(dict.fromkeys(chain(*(getattr(each, field) for each in definitions))))

    def agreed(field: str) -> str | None:
        values: set[str | None] = {getattr(each, field) for each in definitions}
        return values.pop() if len(values) == 1 else None

    stated = {each.severity for each in definitions}
    return Spec(
        name=definitions[0].name,
        namespace=definitions[0].namespace,
        remediation=agreed("remediation"),
        severity=next((name for name in reversed(SEVERITIES) if name in stated), None),
        disabled=False,
        standards=every("standards"),
        categories=every("categories"),
        controls=every("controls"),
        engine=agreed("engine"),
    )


def _stand_in_for_hub(step: Step) -> None:
    """Queries reach pairs through their hub. This one is always active, and never published."""
    hub = Hub(hub=step.source, status="active", last_seen=moment(step.now_s))
    liveness, alarms = hubs.Liveness(hub, step.now_s), (hubs.SILENT, hubs.RETENTION_DUE)
    if any(step.alarm_time_s(name) is not None for name in alarms):
        # During an upgrade, a worker of release 723ba7a has published it after all.
        step.put(hubs.LIVENESS, (), liveness)
        hubs.forget(step)
        for name in alarms:
            step.cancel_alarm(name)
    step.put(hubs.LIVENESS, (), liveness)
