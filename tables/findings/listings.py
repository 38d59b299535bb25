"""A finished listing deletes what it left out.

What a listing returns is noted a page at a time, so that unchanged objects are not rewritten.
"""

from hashlib import blake2b

from streams.objects import Listed
from streams.records import encode
from streams.times import HOUR_S
from tables.findings import inventory
from tables.findings.cluster import Cluster
from tables.findings.sightings import kind_of
from tables.findings.state import LISTED, OBJECTS, PAGES, Ref
from tables.step import Step

ABANDONED = "listing"
# A listing that has brought nothing for this long will not finish.
_PATIENCE_S = HOUR_S


def is_finished(step: Step, listing: str, ref: Ref) -> bool:
    """Whether an item is a repeat from a listing that has had its marker."""
    return any(step.get(LISTED, (ref.kind, scope)) == listing for scope in ("", ref.namespace))


def note_pages(cluster: Cluster) -> None:
    step = cluster.step
    for listing, refs in cluster.listed.items():
        step.put(PAGES, (listing, blake2b(encode(refs), digest_size=8).hexdigest()), refs)
        step.set_alarm((ABANDONED, listing), step.now_s + _PATIENCE_S)


def finish(cluster: Cluster, marker: Listed) -> None:
    step, kind = cluster.step, kind_of(marker.kind, marker.api_version)
    scope = (kind, marker.namespace or "")
    if step.get(LISTED, scope) == marker.listing:
        return
    returned = {ref for _, page in step.scan(PAGES, marker.listing) for ref in page}
    returned.update(cluster.listed.pop(marker.listing, ()))
    discard(step, marker.listing)
    step.put(LISTED, scope, marker.listing)
    if len(returned) != marker.count:
        return
    for key in step.keys(OBJECTS, scope if marker.namespace else kind):
        ref = Ref(key[1], key[0], key[2])
        if ref not in returned:
            inventory.remove(cluster, ref, cluster.known(ref))


def discard(step: Step, listing: str) -> None:
    for key in step.keys(PAGES, listing):
        step.delete(PAGES, key)
    step.cancel_alarm((ABANDONED, listing))
