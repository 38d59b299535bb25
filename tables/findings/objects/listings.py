"""A finished listing deletes what it left out.

What a listing returns is noted a page at a time, so that unchanged objects are not rewritten.
"""

from hashlib import blake2b

import msgspec

from streams.errors import BadInput
from streams.objects import Listed
from streams.records import decode, encode
from tables.findings.cluster import Cluster
from tables.findings.objects import changes, inventory, rollbacks
from tables.findings.objects.watch_items import WatchItem, kind_of, version_of
from tables.findings.state import LISTED, OBJECTS, PAGES, SCOPE, Ref
from tables.shelf import Key
from tables.step import Step

ABANDONED = "listing"


def is_finished(step: Step, listing: str, ref: Ref) -> bool:
    """Whether an item is a repeat from a listing that has had its marker."""
    return any(step.get(LISTED, (ref.kind, scope)) == listing for scope in ("", ref.namespace))


def note_pages(cluster: Cluster) -> None:
    step = cluster.step
    for listing, refs in cluster.listed.items():
        step.put(PAGES, (listing, blake2b(encode(refs), digest_size=8).hexdigest()), refs)
        step.set_alarm((ABANDONED, listing), step.now_s + rollbacks.LISTING_PATIENCE_S)


def finish(cluster: Cluster, marker: Listed) -> set[Ref] | None:
    """Returns what the listing held, unless the marker is a repeat."""
    step, kind = cluster.step, kind_of(marker.kind, marker.api_version)
    scope = (kind, marker.namespace or "")
    if step.get(LISTED, scope) == marker.listing:
        return None
    returned = {ref for _, page in step.scan(PAGES, marker.listing) for ref in page}
    returned.update(cluster.listed.pop(marker.listing, ()))
    discard(step, marker.listing)
    step.put(LISTED, scope, marker.listing)
    prefix = scope if marker.namespace else (kind,)
    if cluster.selection.reads_only_results(kind):
        # An earlier release stored them whole.
        for _, namespace, name in step.keys(OBJECTS, prefix):
            if known := cluster.known(ref := Ref(namespace, kind, name)):
                inventory.forget(cluster, ref, known)
    elif len(returned) == marker.count:
        _remove_others(cluster, marker, prefix, returned)
    rollbacks.start_waiting(step, prefix, marker.listing)
    return returned


def roll_back(cluster: Cluster, ref: Ref) -> None:
    """Believes a listing after all, since its watch has not caught up with what is stored."""
    step, rollback = cluster.step, rollbacks.take_due(cluster, ref)
    if rollback is None or not rollback.is_timed:
        return
    if rollback.item and (item := decode(rollback.item, WatchItem)).object:
        try:
            inventory.accept(
                cluster, ref, item, item.object, msgspec.Raw(rollback.item), step.now_s
            )
        except BadInput as error:
            step.refuse(str(error), rollback.item)
    elif known := cluster.known(ref):
        # Its deletion is not noted: if its event is only very late, that must not look stale.
        changes.deleted(cluster, ref, known)
        inventory.forget(cluster, ref, known)


def _remove_others(cluster: Cluster, marker: Listed, prefix: Key, returned: set[Ref]) -> None:
    as_of = version_of(marker)
    for key in cluster.step.keys(OBJECTS, prefix):
        ref = Ref(key[1], key[0], key[2])
        if ref in returned or (known := cluster.known(ref)) is None:
            continue
        if as_of and known.version and known.version > as_of:
            rollbacks.hold(cluster.step, ref, marker.listing, None)
        else:
            inventory.remove(cluster, ref, known)


def drop_unwatched(cluster: Cluster) -> None:
    """What is taken out of the configuration is never listed again, so it goes quietly now."""
    step, selection = cluster.step, cluster.selection
    old, new = step.get(SCOPE), (selection.kinds, selection.namespaces)
    if old == new:
        return
    step.put(SCOPE, (), new)
    if old is None:
        return

    def is_dropped(kind: str, namespace: str) -> bool:
        if namespace and selection.namespaces and namespace not in selection.namespaces:
            return True
        return not selection.watches(kind) and (kind in old[0] or kind.partition(".")[0] in old[0])

    for kind, namespace in step.keys(LISTED):
        if is_dropped(kind, namespace) or (not namespace and old[1] != new[1]):
            step.delete(LISTED, (kind, namespace))
    for kind, namespace, name in step.keys(OBJECTS):
        ref = Ref(namespace, kind, name)
        if is_dropped(kind, namespace) and (known := cluster.known(ref)):
            inventory.forget(cluster, ref, known)


def discard(step: Step, listing: str) -> None:
    step.clear(PAGES, listing)
    step.cancel_alarm((ABANDONED, listing))
