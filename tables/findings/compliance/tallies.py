"""Keeps each policy's tally in step with the watch. A report costs its own results, and no more."""

from hashlib import blake2b

import msgspec

from streams.objects import Listed
from streams.policy_engines import Offence, is_constraint
from streams.times import MINUTE_S, moment
from tables.findings.cluster import Cluster
from tables.findings.compliance import reading
from tables.findings.compliance.reading import Counts, Outcome
from tables.findings.compliance.state import KINDS, OFFENCES, REPORTS, TALLIES, Report, Tally
from tables.findings.manifests import Manifest
from tables.findings.objects.watch_items import WatchItem, kind_of, version_of
from tables.findings.state import Ref
from tables.shelf import Key, encode_value
from tables.step import Step

# An alarm that does nothing, and is set while a listing of reports is under way.
LISTING = "policy-listing"
_PAGE_PATIENCE_S = MINUTE_S
# A pod's report goes with it, and its replacement's is written some seconds after it starts.
REPLACEMENT_S = MINUTE_S

_NONE = Counts()


def observe(
    cluster: Cluster, ref: Ref, item: WatchItem, manifest: Manifest, raw: msgspec.Raw
) -> None:
    step, metadata, key = cluster.step, manifest.metadata, ref.by_kind
    old, version = step.get(REPORTS, key), version_of(metadata) or 0
    if item.listing is not None:
        # It is believed even if older: etcd was restored, or else its watch will catch up.
        step.set_alarm((LISTING, item.listing), step.now_s + _PAGE_PATIENCE_S)
    elif old and 0 < version < old.version:
        return
    if item.type == "DELETED":
        if old and metadata.uid in (old.uid, ""):
            remove(cluster, key)
        return
    labels, annotations = metadata.labels or {}, metadata.annotations or {}
    if not cluster.selection.admits(ref.kind, ref.namespace, labels, annotations):
        remove(cluster, key)
        return
    outcomes = reading.read(ref, manifest, raw, cluster.settings.ignored_report_sources)
    digest = blake2b(encode_value(outcomes), digest_size=8).digest()
    if old and (old.uid, old.digest) == (metadata.uid, digest) and version >= old.version:
        return
    counts = {policy_id: outcome.counts for policy_id, outcome in outcomes.items()}
    step.put(REPORTS, key, Report(metadata.uid, version, digest, counts))
    step.put(KINDS, ref.kind, step.now_s)
    _shift(cluster, key, old.counts if old else {}, outcomes)


def finish_listing(cluster: Cluster, marker: Listed, returned: set[Ref] | None) -> None:
    cluster.step.cancel_alarm((LISTING, marker.listing))
    if returned is not None and len(returned) == marker.count:
        kind = kind_of(marker.kind, marker.api_version)
        prefix = (kind, marker.namespace) if marker.namespace else (kind,)
        for key in cluster.step.keys(REPORTS, prefix):
            if Ref(key[1], key[0], key[2]) not in returned:
                remove(cluster, key)


def remove(cluster: Cluster, key: Key) -> None:
    if old := cluster.step.get(REPORTS, key):
        cluster.step.delete(REPORTS, key)
        _shift(cluster, key, old.counts, {})


def _shift(cluster: Cluster, key: Key, old: dict[str, Counts], new: dict[str, Outcome]) -> None:
    step = cluster.step
    for policy_id in old | new:
        before, outcome = old.get(policy_id, _NONE), new.get(policy_id)
        after = outcome.counts if outcome else _NONE
        is_violating = any((before.failed, before.warned, after.failed, after.warned))
        if is_violating:
            _keep_offences(step, (policy_id, *key), outcome)
        tally = step.get(TALLIES, policy_id)
        if tally is None:
            if outcome is None or after == _NONE:
                continue
            tally = Tally(outcome.definition, list(_NONE))
        elif before == after and not is_violating and not _redefines(outcome, tally):
            continue
        tally.counts = [n - a + b for n, a, b in zip(tally.counts, before, after, strict=True)]
        if outcome:
            tally.definition = outcome.definition
        # A constraint is the policy itself, so its deletion is final.
        elif not is_constraint(key[0]) and _decided(before, tally):
            tally.held_until_s = step.now_s + REPLACEMENT_S
        step.put(TALLIES, policy_id, tally)
        cluster.policies[policy_id] = None


def _redefines(outcome: Outcome | None, tally: Tally) -> bool:
    return outcome is not None and outcome.definition != tally.definition


def _decided(gone: Counts, rest: Tally) -> bool:
    """Whether the policy had another state with the results that are gone."""
    with_them = [n + more for n, more in zip(rest.counts, gone, strict=True)]
    return Tally(rest.definition, with_them).state != rest.state


def _keep_offences(step: Step, key: Key, outcome: Outcome | None) -> None:
    old, violations = step.get(OFFENCES, key) or [], outcome.violations if outcome else []
    since = {(each.resource.label, each.rule, each.message): each.time for each in old}
    offences = [
        Offence(
            time=since.get((resource.label, rule, message)) or moment(step.now_s),
            resource=resource,
            rule=rule,
            message=message,
        )
        for resource, rule, message in violations
    ]
    step.keep(OFFENCES, key, offences)
