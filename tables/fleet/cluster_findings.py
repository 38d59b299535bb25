"""`ClusterUnavailable` and `ImportStuck`."""

from streams.findings import RecentEvent, Resource
from streams.reasons import Reason
from streams.times import format_time, moment
from tables.fleet import findings, hubs
from tables.fleet.findings import CLUSTER_UNAVAILABLE, IMPORT_STUCK
from tables.fleet.inventory import Listing
from tables.fleet.lifecycle import IMPORT_PHASES, Life
from tables.fleet.settings import FleetSettings
from tables.step import Step

IMPORT_DUE = "import-due"


def review(step: Step, settings: FleetSettings, name: str, life: Life) -> None:
    _review_availability(step, name, life)
    watch_import(step, settings, name, life)


def has_any(step: Step, name: str) -> bool:
    return any(findings.is_firing(step, kind, name) for kind in (CLUSTER_UNAVAILABLE, IMPORT_STUCK))


def watch_import(step: Step, settings: FleetSettings, name: str, life: Life) -> None:
    since_s = _importing_since_s(life)
    if since_s is None:
        step.cancel_alarm((IMPORT_DUE, name))
        findings.resolve(step, IMPORT_STUCK, name)
        return
    due_s = since_s + settings.import_stuck_seconds
    if due_s > step.now_s:
        findings.resolve(step, IMPORT_STUCK, name)
        step.set_alarm((IMPORT_DUE, name), due_s)
    elif findings.is_firing(step, IMPORT_STUCK, name):
        _fire_stuck(step, name, life, since_s)
    else:
        # Old news: the events that followed it may be next in line.
        step.ensure_alarm((IMPORT_DUE, name), step.now_s + hubs.catch_up_s(settings))


def check_import(step: Step, settings: FleetSettings, name: str, life: Life) -> None:
    """The import's time is up. That means it is stuck only if we would have heard otherwise."""
    since_s = _importing_since_s(life)
    if since_s is None or not hubs.is_active(step):
        return
    due_s = max(since_s + settings.import_stuck_seconds, hubs.caught_up_s(step))
    if due_s > step.now_s:
        step.set_alarm((IMPORT_DUE, name), due_s)
    else:
        _fire_stuck(step, name, life, since_s)


def conclude_import(step: Step, settings: FleetSettings, name: str, life: Life) -> None:
    """The recording is over, so no news of an overdue import is still on its way."""
    since_s = _importing_since_s(life)
    if since_s is not None and since_s + settings.import_stuck_seconds <= step.now_s:
        _fire_stuck(step, name, life, since_s)


def forget(step: Step, name: str) -> None:
    step.cancel_alarm((IMPORT_DUE, name))
    findings.resolve(step, IMPORT_STUCK, name)
    findings.resolve(step, CLUSTER_UNAVAILABLE, name)


def _importing_since_s(life: Life) -> float | None:
    phase = life.phase
    return life.phase_starts_s()[phase] if phase in IMPORT_PHASES else None


def _fire_stuck(step: Step, name: str, life: Life, since_s: float) -> None:
    message = f"It has been in {life.phase} since {format_time(since_s)}."
    message = f"{message} {life.events[-1].message}".rstrip()
    _fire(step, IMPORT_STUCK, name, life, f"The import of {name}", message, since_s)


def _review_availability(step: Step, name: str, life: Life) -> None:
    listing = life.current_listing
    if listing is None or not _is_unavailable(life, listing):
        findings.resolve(step, CLUSTER_UNAVAILABLE, name)
        return
    message = f"Its Available condition is not True. {listing.availability}".rstrip()
    _fire(step, CLUSTER_UNAVAILABLE, name, life, f"Cluster {name}", message)


def _is_unavailable(life: Life, listing: Listing) -> bool:
    if life.phase != "Imported" or listing.available:
        return False
    starts_s = life.phase_starts_s()
    if "Imported" in starts_s:
        # The event can overtake the listing that shows the cluster as joined and available.
        return listing.joined or life.listed_s >= starts_s["Imported"]
    # A cluster joins a moment before it first gets the condition.
    return listing.available is not None or starts_s.keys().isdisjoint(IMPORT_PHASES)


def _fire(
    step: Step,
    kind: Reason,
    name: str,
    life: Life,
    what: str,
    message: str,
    since_s: float | None = None,
) -> None:
    resource, listing = Resource(kind="ManagedCluster", name=name), life.listing
    events = [
        RecentEvent(
            time=moment(event.time_s),
            reason=event.reason,
            message=event.message,
            count=1,
            resource=resource,
        )
        for event in life.events[-findings.MAX_EVENTS :]
    ]
    findings.fire(
        step,
        kind,
        name,
        title=f"{what} {kind.title}",
        message=message,
        cluster=name,
        resource=resource,
        impact=findings.on_clusters([name]),
        events=events,
        since_s=since_s,
        metadata=step.labelling.read(listing.labels, listing.annotations) if listing else None,
    )
