"""A generated story of three hubs, told as their agents would tell it.

It plays over the ten minutes of the recording. A prologue of a day and a half gives it a
compliance history, and an import that is old enough to get stuck.
"""

from collections.abc import Iterator

from fleetstream.example import cast
from fleetstream.example.cast import Site
from fleetstream.example.simulated_hub import SimulatedHub
from streams.envelope import Event
from streams.times import HOUR_S, MINUTE_S, parse_time

START_S = parse_time("2026-12-25T09:10:50Z")
END_S = parse_time("2026-12-25T09:20:45Z")
_PROLOGUE_S = START_S - 36 * HOUR_S
# Agents beat every minute. The prologue makes do with the fewest beats that keep a hub active.
_PROLOGUE_BEAT_S = 290


def events() -> Iterator[Event]:
    sent = [event for hub in (_america(), _europe(), _stores()) for event in hub.sent]
    return iter(sorted(sent, key=lambda event: event.time_s or 0))


def _america() -> SimulatedHub:
    """Mostly healthy. A bad change is rolled back, and a new cluster is imported."""
    sites = [
        *_sites("prod-use1", 5, "Amazon", "us-east-1"),
        *_sites("prod-usw2", 4, "Amazon", "us-west-2"),
        *_sites("staging-use1", 2, "Amazon", "us-east-1"),
        *_sites("dev-usc1", 3, "Google", "us-central1"),
    ]
    hub = SimulatedHub("hub-america", sites, _PROLOGUE_S)
    hub.beat(_beats(until_s=END_S))
    hub.breaks(_hours_before(35), cast.SCANNER, *(site.name for site in sites))
    hub.breaks(_hours_before(34.5), cast.QUOTAS, "dev-usc1-01", "dev-usc1-02", "dev-usc1-03")
    hub.heals(_hours_before(34), cast.SCANNER, *(site.name for site in sites[:9]))
    hub.heals(_hours_before(18), cast.SCANNER, *(site.name for site in sites[9:]))
    hub.heals(_hours_before(16), cast.QUOTAS, "dev-usc1-01")

    west = ("prod-usw2-01", "prod-usw2-02", "prod-usw2-03")
    hub.breaks(_at(0, 40), cast.NETWORK, *west)
    new = Site("prod-use1-06", "Amazon", "us-east-1")
    hub.reports(_at(1, 30), new.name, "WaitForImporting", "The cluster is waiting to be imported")
    hub.reports(_at(1, 38), new.name, "Importing", "The klusterlet's manifests were applied")
    hub.reports(_at(2, 21), new.name, "Available", "The cluster's API server is reachable")
    hub.reports(_at(2, 44), new.name, "Imported", "The cluster was imported")
    hub.joins(_at(2, 45), new, created_s=_at(1, 29))
    hub.complies(_at(3, 20), new.name)
    hub.heals(_at(5, 10), cast.NETWORK, *west)
    hub.breaks(_at(7, 25), cast.ENCRYPTION, "prod-use1-03")
    hub.waits(_at(8, 50), cast.SCANNER, "staging-use1-01", "staging-use1-02")
    return hub


def _europe() -> SimulatedHub:
    """An import sticks, a cluster is detached, another drops out, and a policy flaps."""
    sites = [
        *_sites("prod-weu", 4, "Azure", "westeurope"),
        *_sites("prod-fra", 3, "VSphere", "frankfurt"),
        *_sites("staging-weu", 2, "Azure", "westeurope"),
        *_sites("dev-weu", 3, "Azure", "westeurope"),
    ]
    hub = SimulatedHub("hub-europe", sites, _PROLOGUE_S)
    hub.beat(_beats(until_s=END_S))
    frankfurt = ("prod-fra-01", "prod-fra-02", "prod-fra-03")
    hub.breaks(_hours_before(35.5), cast.BACKUPS, *frankfurt)
    hub.breaks(_hours_before(35), cast.POD_SECURITY, *(site.name for site in sites[4:]))
    hub.heals(_hours_before(23), cast.POD_SECURITY, *(site.name for site in sites[4:-2]))
    hub.heals(_hours_before(20), cast.BACKUPS, *frankfurt)
    hub.breaks(_hours_before(2), cast.AUDIT_LOGS, *frankfurt[:2])

    stuck = "prod-fra-04"
    hub.reports(_at(-10, 5), stuck, "WaitForImporting", "The cluster is waiting to be imported")
    hub.reports(_at(-10, 20), stuck, "Importing", "Waiting for the klusterlet to become available")
    for minute in (-8, -4, 0):
        hub.breaks(_at(minute, 15), cast.INGRESS_TLS, "staging-weu-02")
        hub.heals(_at(minute, 45), cast.INGRESS_TLS, "staging-weu-02")
    hub.reports(_at(3, 0), "dev-weu-03", "Detaching", "The cluster is being detached")
    hub.removes(_at(3, 25), "dev-weu-03")
    hub.breaks(_at(4, 15), cast.INGRESS_TLS, "staging-weu-02")
    hub.heals(_at(4, 45), cast.INGRESS_TLS, "staging-weu-02")
    hub.loses(_at(6, 10), "prod-weu-02")
    hub.breaks(_at(6, 55), cast.ADMINS, "prod-weu-04")
    hub.heals(_at(8, 30), cast.AUDIT_LOGS, frankfurt[0])
    return hub


def _stores() -> SimulatedHub:
    """Single-node clusters in shops. Their hub falls silent."""
    sites = [
        *_sites("store-north", 6, "BareMetal", "north"),
        *_sites("store-south", 6, "BareMetal", "south"),
    ]
    hub = SimulatedHub("hub-stores", sites, _PROLOGUE_S)
    hub.beat(_beats(until_s=_at(3, 0)))
    hub.breaks(_hours_before(35), cast.REGISTRIES, *(site.name for site in sites))
    hub.heals(_hours_before(33.5), cast.REGISTRIES, *(site.name for site in sites[:6]))
    hub.breaks(_hours_before(26), cast.TIME_SYNC, "store-south-02", "store-south-05")
    hub.heals(_hours_before(12), cast.REGISTRIES, *(site.name for site in sites[6:]))
    hub.breaks(_at(0, 20), cast.LIMITS, "store-north-04")
    hub.heals(_at(2, 5), cast.LIMITS, "store-north-04")
    return hub


def _sites(prefix: str, count: int, cloud: str, region: str) -> list[Site]:
    return [Site(f"{prefix}-{number:02}", cloud, region) for number in range(1, count + 1)]


def _at(minute: int, second: int) -> float:
    return START_S + minute * MINUTE_S + second


def _hours_before(hours: float) -> float:
    return START_S - hours * HOUR_S


def _beats(until_s: float) -> list[float]:
    lead_in_s = int(_at(-10, 0))
    prologue = range(int(_PROLOGUE_S), lead_in_s, _PROLOGUE_BEAT_S)
    return [*prologue, *range(lead_in_s, int(until_s), MINUTE_S), until_s]
