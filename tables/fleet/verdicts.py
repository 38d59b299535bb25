"""Makes pairs of the verdicts of clusters' own policy engines, all under the one name `NO_HUB`."""

from collections import Counter
from itertools import chain

from streams.envelope import Event
from streams.errors import BadInput
from streams.fleet import Hub
from streams.policy_engines import Definition, Verdict, Verdicts
from streams.records import encode
from streams.times import DAY_S, moment
from tables.fleet import history, hubs, policies, violations
from tables.fleet.matrix import STATES
from tables.fleet.settings import FleetSettings
from tables.fleet.specs import SEVERITIES, Spec
from tables.fleet.watchers import HEARD_DAYS, REPORTED, SILENT, VERDICTS, Reported
from tables.step import Step

# The last cluster has left, and so has the last day of its history.
UNUSED = "verdicts-unused"

_RANKS = {state: rank for rank, state in STATES.items() if rank is not None}


def apply(step: Step, settings: FleetSettings, event: Event) -> None:
    if event.type != Verdicts.event_type:
        raise BadInput(f"the key {step.source!r} takes no event of type {event.type!r}")
    record = step.read(event, Verdicts)
    cluster, since = record.cluster, record.silent_since
    _withdraw_hub(step)
    history.turn_calendar(step, settings, heard=since is None)
    silent = step.get(SILENT) or {}
    was_silent = silent.pop(cluster, None) is not None
    if since is not None:
        silent[cluster] = since.timestamp()
    step.keep(SILENT, (), silent)

    news: dict[str, Verdict | None] = dict.fromkeys(record.removed)
    if record.all_but is not None:
        news |= dict.fromkeys(sorted({*_policies_of(step, cluster)}.difference(record.all_but)))
    news |= {verdict.definition.policy_id: verdict for verdict in record.verdicts}
    published = {key for key, new in news.items() if _judge(step, settings, cluster, key, new)}
    if was_silent != (since is not None):
        for policy_id in _policies_of(step, cluster):
            if policy_id not in published:
                policies.publish(step, policy_id)
    _note_cluster(step, settings, cluster)


def forget_all(step: Step, settings: FleetSettings) -> None:
    policies.forget(step, settings)
    history.forget(step)
    step.delete(hubs.LIVENESS)


def _policies_of(step: Step, cluster: str) -> list[str]:
    return [policy_id for _, policy_id in step.keys(VERDICTS, cluster)]


def _judge(
    step: Step, settings: FleetSettings, cluster: str, policy_id: str, new: Verdict | None
) -> bool:
    """Returns whether the policy was published."""
    old = step.get(VERDICTS, (cluster, policy_id))
    if new == old:
        return False
    step.keep(VERDICTS, (cluster, policy_id), new)
    reported = _shifted(step.get(REPORTED, policy_id) or Reported(), old, new)
    if not reported.definitions:
        step.delete(REPORTED, policy_id)
        policies.delete(step, settings, policy_id)
        return True
    step.put(REPORTED, policy_id, reported)
    if old and new and (old.state, old.definition) == (new.state, new.definition):
        violations.review(step, policy_id)
        return False
    ranks = policies.ranks_of(step, policy_id)
    ranks.pop(cluster, None)
    if new:
        ranks[cluster] = _RANKS[new.state]
    spec = _spec([definition for definition, _ in reported.definitions])
    return policies.place_with_spec(step, settings, policy_id, ranks, spec)


def _shifted(reported: Reported, old: Verdict | None, new: Verdict | None) -> Reported:
    counts = Counter(dict(reported.definitions))
    for verdict, sign in ((old, -1), (new, +1)):
        if verdict:
            counts[verdict.definition] += sign
            reported.failed += sign * verdict.failed
            reported.warned += sign * verdict.warned
    reported.definitions = sorted((+counts).items(), key=encode)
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


def _note_cluster(step: Step, settings: FleetSettings, cluster: str) -> None:
    silent, today = step.get(SILENT) or {}, int(step.now_s // DAY_S)
    if step.keys(VERDICTS, cluster, limit=1):
        days = {*(step.get(HEARD_DAYS, cluster) or ()), *([] if cluster in silent else [today])}
        step.put(HEARD_DAYS, cluster, sorted(d for d in days if d > today - settings.history_days))
    else:
        step.delete(HEARD_DAYS, cluster)
        silent.pop(cluster, None)
        step.keep(SILENT, (), silent)
    some = step.keys(HEARD_DAYS, limit=len(silent) + 1)
    if some:
        step.cancel_alarm(UNUSED)
    else:
        step.ensure_alarm(UNUSED, step.now_s + settings.history_days * DAY_S)
    # Queries reach pairs through their hub. This one is never published or listed.
    is_silent = bool(silent) and len(some) == len(silent)
    status = "inactive" if is_silent else "active"
    hub = Hub(hub=step.source, status=status, last_seen=moment(step.now_s))  # type: ignore[arg-type]
    step.put(hubs.LIVENESS, (), hubs.Liveness(hub, step.now_s))


def _withdraw_hub(step: Step) -> None:
    """During an upgrade, a worker of release 723ba7a has published these records' key as a hub."""
    alarms = (hubs.SILENT, hubs.RETENTION_DUE)
    if any(step.alarm_time_s(name) is not None for name in alarms):
        hubs.forget(step)
        for name in alarms:
            step.cancel_alarm(name)
