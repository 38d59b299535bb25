"""A hub's policies: applies specs and new states, and publishes what changed."""

from math import inf

import msgspec

from streams.fleet import Compliance, Transition
from streams.hub import ObjectId
from streams.times import DAY_S
from tables.fleet import findings, history, namesakes, rate_findings, spec_wait, violations
from tables.fleet.entries import Gone
from tables.fleet.matrix import (
    MATRICES,
    STATES,
    Change,
    Matrix,
    Ranks,
    changes_between,
    not_compliant,
)
from tables.fleet.settings import FleetSettings
from tables.fleet.specs import DELETED, METADATA, SPECS, Deleted, Policy, Spec, last_spec
from tables.fleet.watchers import SILENT, silent_among
from tables.labelling import Metadata
from tables.shelf import Shelf
from tables.step import Step

SPEC_EXPIRED = "spec-expired"
# As the time of a deletion, it outranks every later message: a `deletionTimestamp` is never unset.
_FOR_GOOD_S = inf

# The pairs that are not compliant. An overlay is compared with these, not with every pair.
EXCEPTIONS = Shelf("exceptions", Ranks)


def ranks_of(step: Step, policy_id: str) -> Ranks:
    return (step.get(MATRICES, policy_id) or Matrix()).ranks()


def place(step: Step, settings: FleetSettings, policy_id: str, ranks: Ranks) -> None:
    """Makes `ranks` the policy's clusters and their states."""
    if changes := _store(step, settings, policy_id, ranks):
        # A policy is known by its spec or by its clusters. With neither it is gone.
        has_spec = step.get(SPECS, policy_id) is not None
        _publish(step, policy_id, changes, deleted=not ranks and not has_spec)


def place_with_spec(
    step: Step,
    settings: FleetSettings,
    policy_id: str,
    ranks: Ranks,
    spec: Spec,
    *,
    by_silence: bool,
) -> None:
    """For a policy whose spec comes with its states. `by_silence`: one has begun or ended."""
    is_redefined = spec != step.get(SPECS, policy_id)
    step.put(SPECS, policy_id, spec)
    forget_deleted(step, policy_id)
    changes = _store(step, settings, policy_id, ranks, may_flap=not by_silence)
    if changes or is_redefined or by_silence:
        _publish(step, policy_id, changes)
    else:
        violations.review(step, policy_id)


def delete(step: Step, settings: FleetSettings, policy_id: str) -> None:
    _delete(step, settings, policy_id, step.now_s)


def apply_specs(
    step: Step, settings: FleetSettings, policies: list[Policy], gone: Gone, sent_s: float
) -> None:
    # Deletes come first: a name that is deleted and listed was deleted, then made again.
    if gone.deleted:
        for policy_id in _matching(step, gone.deleted):
            _delete(step, settings, policy_id, sent_s)
    for policy in policies:
        _apply_spec(step, settings, policy)
    if gone.all_but is not None:
        kept = set(_matching(step, gone.all_but))
        for policy_id in specified(step):
            if policy_id not in kept:
                _delete(step, settings, policy_id, sent_s)


def known(step: Step) -> list[str]:
    return [policy_id for (policy_id,) in step.keys(MATRICES)]


def specified(step: Step) -> list[str]:
    """A status can come before its spec, so only these can go missing from the specs."""
    return [policy_id for policy_id in known(step) if last_spec(step, policy_id)]


def give_up_on_spec(step: Step, settings: FleetSettings, policy_id: str) -> None:
    spec_wait.end(step, policy_id)
    violations.review(step, policy_id, may_wait=False)
    rate_findings.review_all(step, settings, policy_id, may_wait=False)


def republish(step: Step) -> None:
    silent = step.get(SILENT)
    for (policy_id,), matrix in step.scan(MATRICES):
        step.emit(record(step.source, policy_id, last_spec(step, policy_id), matrix, silent))


def was_deleted_since(step: Step, policy_id: str, sent_s: float) -> bool:
    deleted = step.get(DELETED, policy_id)
    return deleted is not None and sent_s <= deleted.time_s


def forget(step: Step, settings: FleetSettings) -> None:
    for policy_id in known(step):
        _delete(step, settings, policy_id, step.now_s)
    for (policy_id,) in step.keys(DELETED):
        forget_deleted(step, policy_id)


def forget_deleted(step: Step, policy_id: str) -> None:
    step.delete(DELETED, policy_id)
    step.cancel_alarm((SPEC_EXPIRED, policy_id))


def record(
    hub: str,
    policy_id: str,
    spec: Spec | None,
    matrix: Matrix,
    silent: dict[str, float] | None = None,
) -> Compliance:
    return Compliance(
        hub=hub,
        policy_id=policy_id,
        changes=[],
        silent=silent_among(matrix, silent),
        **(msgspec.structs.asdict(spec) if spec else {}),
        **msgspec.structs.asdict(matrix),
    )


def _store(
    step: Step, settings: FleetSettings, policy_id: str, ranks: Ranks, *, may_flap: bool = True
) -> list[Change]:
    changes = changes_between(ranks_of(step, policy_id), ranks)
    if not changes:
        return []
    step.put(MATRICES, policy_id, Matrix.of(ranks))
    if exceptions := not_compliant(ranks):
        step.put(EXCEPTIONS, policy_id, exceptions)
    else:
        step.delete(EXCEPTIONS, policy_id)
    history.record(step, policy_id, changes)
    if may_flap:
        rate_findings.count_turns(step, settings, policy_id, changes)
    return changes


def _publish(step: Step, policy_id: str, changes: list[Change], *, deleted: bool = False) -> None:
    matrix = step.get(MATRICES, policy_id) or Matrix()
    compliance = record(
        step.source, policy_id, last_spec(step, policy_id), matrix, step.get(SILENT)
    )
    compliance.changes = [
        Transition(cluster, STATES.get(old), STATES.get(new)) for cluster, old, new in changes
    ]
    compliance.deleted = deleted
    step.emit(compliance)
    violations.review(step, policy_id)
    if deleted:
        step.delete(MATRICES, policy_id)
        step.delete(SPECS, policy_id)
        step.delete(METADATA, policy_id)
        rate_findings.forget(step, policy_id)
        namesakes.forget(step, policy_id)
        spec_wait.end(step, policy_id)


def _apply_spec(step: Step, settings: FleetSettings, policy: Policy) -> None:
    metadata = policy.metadata
    if metadata.deletion_timestamp is not None:
        # Agents report a terminating policy as deleted, and yet list it in a resync.
        _keep_deleted(step, settings, metadata.uid, Deleted(policy.summary(), _FOR_GOOD_S))
        if step.get(MATRICES, metadata.uid) is not None:
            _delete(step, settings, metadata.uid, _FOR_GOOD_S)
    elif not was_deleted_since(step, metadata.uid, _FOR_GOOD_S):
        if created := metadata.creation_timestamp:
            namesakes.note_creation(step, settings, metadata.uid, created.timestamp())
        followed = policy.followed(step.labelling)
        is_relabelled = followed != (step.get(METADATA, metadata.uid) or Metadata())
        step.keep(METADATA, metadata.uid, followed)
        _describe(step, settings, metadata.uid, policy.summary())
        if is_relabelled:
            findings.relabel_policy(step, metadata.uid, followed)


def _describe(step: Step, settings: FleetSettings, policy_id: str, spec: Spec) -> None:
    if spec == step.get(SPECS, policy_id):
        return
    step.put(SPECS, policy_id, spec)
    # Every known policy has a matrix, if only an empty one, so that one shelf lists them all.
    step.put(MATRICES, policy_id, step.get(MATRICES, policy_id) or Matrix())
    forget_deleted(step, policy_id)
    spec_wait.end(step, policy_id)
    _publish(step, policy_id, [])
    rate_findings.review_all(step, settings, policy_id)


def _matching(step: Step, object_ids: list[ObjectId]) -> list[str]:
    """A name counts only without an id, since a new policy can take it."""
    uids = {each.id for each in object_ids}
    names = {(each.ns or None, each.name) for each in object_ids if not each.id}

    def matches(policy_id: str) -> bool:
        spec = last_spec(step, policy_id) if names else None
        return policy_id in uids or (spec is not None and (spec.namespace, spec.name) in names)

    return [policy_id for policy_id in known(step) if matches(policy_id)]


def _delete(step: Step, settings: FleetSettings, policy_id: str, time_s: float) -> None:
    if spec := last_spec(step, policy_id):
        _keep_deleted(step, settings, policy_id, Deleted(spec, time_s))
    _publish(step, policy_id, _store(step, settings, policy_id, {}), deleted=True)


def _keep_deleted(step: Step, settings: FleetSettings, policy_id: str, deleted: Deleted) -> None:
    step.put(DELETED, policy_id, deleted)
    step.set_alarm((SPEC_EXPIRED, policy_id), step.now_s + settings.history_days * DAY_S)
