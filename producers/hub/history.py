"""Finds the entries of replicated policies' histories that have not been sent.

It remembers the entries themselves. A high-water time would lose those of a cluster that reports
late, or whose clock is behind.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from sys import intern

from producers.hub.objects import CLUSTER_NAME_LABEL, Policy
from streams.hub import EventSource, PolicyEvent

_SOURCE = EventSource(component="policy-status-history-sync")
_STATE = re.compile(r"\s*(Compliant|NonCompliant|Pending);")


class Histories:
    def __init__(self, backfill_s: float) -> None:
        self._backfill_s = backfill_s
        # Packed hashes by policy and namespace: a large hub has millions of entries.
        self._seen: defaultdict[str, dict[str, array[int]]] = defaultdict(dict)

    def news(self, replica: Policy, now_s: float) -> list[PolicyEvent]:
        """Each template's oldest first, and with no `policy_id` or `cluster_id` yet."""
        by_namespace = self._seen[replica.metadata.name]
        seen = by_namespace.get(replica.metadata.namespace)
        hashes, news = array("q"), []
        for event, is_latest in _events(replica):
            hashes.append(hash((event.event_name, event.created_at, event.message)))
            if seen is None:
                # However old, a template's latest entry says why it is violated now.
                is_new = is_latest or event.created_at.timestamp() >= now_s - self._backfill_s
            else:
                is_new = hashes[-1] not in seen
            if is_new:
                news.append(event)
        by_namespace[intern(replica.metadata.namespace)] = hashes[:]
        return news[::-1]

    def forget(self, namespace: str, name: str) -> None:
        self._seen[name].pop(namespace, None)
        if not self._seen[name]:
            del self._seen[name]


def _events(replica: Policy) -> Iterator[tuple[PolicyEvent, bool]]:
    """Each with whether it is its template's latest, which OCM lists first."""
    metadata = replica.metadata
    for template in replica.status.details:
        for position, entry in enumerate(template.history):
            if entry.last_timestamp is None:
                continue
            stated = _STATE.match(entry.message)
            event = PolicyEvent(
                event_name=entry.event_name or metadata.name,
                event_namespace=metadata.namespace,
                message=entry.message,
                reason="PolicyStatusSync",
                count=1,
                source=_SOURCE,
                created_at=entry.last_timestamp,
                policy_id="",
                cluster_name=metadata.labels.get(CLUSTER_NAME_LABEL) or metadata.namespace,
                compliance=stated[1] if stated else template.compliant or "Unknown",
            )
            yield event, position == 0
