"""What lists need of a finding: stored as a headline, and held in memory as an entry."""

from functools import lru_cache
from operator import attrgetter
from typing import Any

import msgspec

from streams.findings import SEVERITIES, Finding, Resource, Severity
from streams.records import Data
from streams.times import Time
from tables.fleet.event_log import countdown
from tables.shelf import Key

ORDERS = {"key": attrgetter("key"), "worst": attrgetter("rank")}
_SEVERITY_RANKS = {name: str(rank) for rank, name in enumerate(reversed(SEVERITIES))}


class _Impact(Data, gc=False):
    clusters: list[str] | None = None


class Headline(Data, kw_only=True, gc=False):
    """Enough of a finding to filter and rank it. Reading all of it costs several times more."""

    fingerprint: str
    status: str
    reason: str
    severity: Severity
    title: str
    cause: str | None = None
    cluster: str | None = None
    hub: str | None = None
    resource: Resource
    starts_at: Time
    labels: dict[str, str] = {}
    incident: str | None = None
    silenced_until: Time | None = None
    message: str = ""
    impact: _Impact = msgspec.field(default_factory=_Impact)


class Entry(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    """A headline laid out so that each filter is one comparison."""

    key: Key
    """Its source and fingerprint."""
    rank: Key
    """Firing before resolved, then by severity, then the newest."""
    source: str
    fingerprint: str
    status: str
    reason: str
    severity: str
    cause: str | None
    cluster: str | None
    clusters: tuple[str, ...]
    """Those that its impact lists."""
    hub: str | None
    kind: str
    namespace: str | None
    name: str
    labels: tuple[tuple[str, str], ...]
    incident: str | None
    silenced: bool
    text: str
    """What a search looks in, case-folded."""


def entry_of(key: Key, finding: Headline | Finding) -> Entry:
    source, fingerprint = _shared(key[0]), key[1]
    status, resource = _shared(finding.status), finding.resource
    newest = _shared(countdown(finding.starts_at.timestamp()))
    mark = finding.severity if status == "firing" else status
    texts = (finding.title, finding.reason, finding.message, finding.cluster, finding.hub, mark)
    return Entry(
        key=(source, fingerprint),
        rank=(status, _SEVERITY_RANKS[finding.severity], newest, fingerprint, source),
        source=source,
        fingerprint=fingerprint,
        status=status,
        reason=_shared(finding.reason),
        severity=finding.severity,
        cause=_shared(finding.cause),
        cluster=_shared(finding.cluster),
        clusters=tuple(map(_shared, finding.impact.clusters or ())),
        hub=_shared(finding.hub),
        kind=_shared(resource.kind),
        namespace=_shared(resource.namespace),
        name=resource.name,
        labels=tuple(map(_shared, finding.labels.items())),
        incident=finding.incident,
        silenced=finding.silenced_until is not None,
        text="\0".join(filter(None, (*texts, *map("=".join, finding.labels.items())))).casefold(),
    )


@lru_cache(maxsize=4096)
def _shared(value: Any) -> Any:
    """One copy of what many findings have. Python 3.12 never frees what `sys.intern` is given."""
    return value
