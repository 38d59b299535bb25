"""Whether a hub is alive, and what it says of itself."""

import msgspec
from msgspec.structs import replace

from streams.findings import Resource
from streams.fleet import NO_HUB, Hub
from streams.hub import HubInfo
from streams.times import DAY_S, MINUTE_S, format_time, moment
from tables.fleet import findings
from tables.fleet.settings import FleetSettings
from tables.shelf import Shelf
from tables.step import Step

# An agent that is back sends what it has missed within seconds of its first heartbeat.
MAX_CATCH_UP_S = MINUTE_S
# So that a shorter retention also reaches the hubs that are inactive already.
RETENTION_CHECK_S = DAY_S

SILENT = "hub-silent"
RETENTION_DUE = "hub-retention-due"


class Liveness(msgspec.Struct, frozen=True):
    hub: Hub
    """As last published, but for `last_seen`, which is always current."""
    caught_up_s: float
    """Until then, what has not been heard may still be on its way."""


LIVENESS = Shelf("hub", Liveness)


def hear(step: Step, settings: FleetSettings) -> Hub | None:
    """Notes a sign of life. Returns the hub as it was, for `publish`."""
    step.set_alarm(SILENT, step.now_s + settings.hub_silent_seconds)
    step.cancel_alarm(RETENTION_DUE)
    now, before = moment(step.now_s), step.get(LIVENESS)
    if before is None:
        hub = Hub(hub=step.source, status="active", last_seen=now)
        step.put(LIVENESS, (), Liveness(hub, step.now_s + catch_up_s(settings)))
        return None
    # Half of the default time-out is two missed heartbeats, which is no accident.
    was_away = step.now_s - _last_seen_s(step) > settings.hub_silent_seconds / 2
    hub = replace(before.hub, status="active", last_seen=now)
    step.put(
        LIVENESS,
        (),
        Liveness(hub, step.now_s + catch_up_s(settings) if was_away else before.caught_up_s),
    )
    return before.hub


def describe(step: Step, info: HubInfo) -> None:
    _update(
        step,
        console_url=info.console_url or None,
        grafana_url=info.grafana_url or None,
        cluster_id=info.cluster_id or None,
    )


def publish(step: Step, before: Hub | None) -> None:
    """Publishes the hub if more than `last_seen` has changed since it was `before`."""
    hub = _liveness(step).hub
    if before is None or hub != replace(before, last_seen=hub.last_seen):
        step.emit(hub)
        findings.resolve(step, findings.HUB_SILENT, step.source)


def republish(step: Step) -> None:
    if step.source != NO_HUB and (liveness := step.get(LIVENESS)):
        step.emit(liveness.hub)


def deactivate(step: Step, settings: FleetSettings, clusters: list[str]) -> None:
    hub = _update(step, status="inactive")
    step.emit(hub)
    watch_retention(step, settings)
    findings.fire(
        step,
        findings.HUB_SILENT,
        step.source,
        title=f"Hub {step.source} {findings.HUB_SILENT.title}",
        message=f"It has sent nothing since {format_time(int(_last_seen_s(step)))}. "
        "Its clusters and policies are shown as they were then.",
        resource=Resource(kind="Hub", name=step.source),
        impact=findings.on_clusters(clusters),
        since_s=_last_seen_s(step),
    )


def is_active(step: Step) -> bool:
    liveness = step.get(LIVENESS)
    return liveness is not None and liveness.hub.status == "active"


def expires_s(step: Step, settings: FleetSettings) -> float:
    return _last_seen_s(step) + settings.hub_silent_seconds + settings.hub_retention_seconds


def watch_retention(step: Step, settings: FleetSettings) -> None:
    step.set_alarm(RETENTION_DUE, min(expires_s(step, settings), step.now_s + RETENTION_CHECK_S))


def catch_up_s(settings: FleetSettings) -> float:
    return min(MAX_CATCH_UP_S, settings.hub_silent_seconds / 2)


def caught_up_s(step: Step) -> float:
    liveness = step.get(LIVENESS)
    return liveness.caught_up_s if liveness else step.now_s


def forget(step: Step) -> None:
    step.emit(replace(_liveness(step).hub, deleted=True))
    step.delete(LIVENESS)
    findings.resolve(step, findings.HUB_SILENT, step.source)


def _update(step: Step, **fields: str | None) -> Hub:
    liveness = _liveness(step)
    hub = replace(liveness.hub, **fields)
    step.put(LIVENESS, (), replace(liveness, hub=hub))
    return hub


def _last_seen_s(step: Step) -> float:
    return _liveness(step).hub.last_seen.timestamp()


def _liveness(step: Step) -> Liveness:
    liveness = step.get(LIVENESS)
    assert liveness is not None, "a hub is heard before anything else is stored for it"
    return liveness
