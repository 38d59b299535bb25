"""Reads a policy report or a Gatekeeper constraint into what it says of each policy."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from streams import hub
from streams.errors import BadInput
from streams.findings import Resource
from streams.policy_engines import (
    GATEKEEPER,
    MAX_OFFENCES,
    STILL_VIOLATING,
    Definition,
    is_constraint,
)
from streams.records import decode
from tables.findings.manifests import Identifier, Manifest, Shape
from tables.findings.state import Ref

# The start of a message says what is wrong.
_MAX_MESSAGE_CHARS = 500
_MAX_NAME_CHARS = 253
_MAX_STANDARDS = 20
_SEVERITIES = {"info": "low"} | {name: name for name in ("low", "medium", "high", "critical")}
_AUDIT_POINTS = ("audit.gatekeeper.sh", "*")


class Counts(NamedTuple):
    passed: int = 0
    failed: int = 0
    warned: int = 0
    errors: int = 0
    pending: int = 0


class Violation(NamedTuple):
    resource: Resource
    rule: str
    message: str


class Outcome(msgspec.Struct, array_like=True, gc=False):
    """One object's results for one policy, without the times that every scan renews."""

    definition: Definition
    counts: Counts
    violations: list[Violation]


class _Reference(Shape):
    kind: Identifier = ""
    namespace: Identifier = ""
    name: Identifier = ""

    @property
    def resource(self) -> Resource:
        return Resource(kind=self.kind, namespace=self.namespace or None, name=self.name)


class _Result(Shape):
    policy: str = ""
    source: str = ""
    rule: str = ""
    category: str = ""
    severity: str = ""
    result: str = ""
    message: str = ""
    resources: list[_Reference] | None = None


class _Report(Shape):
    source: str = ""
    scope: _Reference | None = None
    results: list[_Result] | None = None


class _ReportItem(Shape):
    object: _Report


class _Point(Shape):
    name: str = ""


class _ScopedAction(Shape):
    action: str = ""
    enforcement_points: list[_Point] | None = None


class _ConstraintSpec(Shape):
    enforcement_action: str = ""
    scoped_enforcement_actions: list[_ScopedAction] | None = None


class _AuditViolation(_Reference):
    message: str = ""


class _PodStatus(Shape):
    enforced: bool = False
    errors: list[Any] | None = None

    @property
    def has_failed(self) -> bool:
        """The errors of one that is enforced are about admission, and leave the audit alone."""
        return bool(self.errors) and not self.enforced


class _ConstraintStatus(Shape):
    audit_timestamp: str | None = None
    total_violations: hub.Count | None = None
    violations: list[_AuditViolation] | None = None
    by_pod: list[_PodStatus] | None = None


_FIELDS = {"pass": 0, "fail": 1, "warn": 2, "error": 3}
_VIOLATING = ("fail", "warn")


def read(
    ref: Ref, manifest: Manifest, raw: msgspec.Raw, ignored_sources: Collection[str]
) -> dict[str, Outcome]:
    """By policy id. Raises `BadInput` for what the object's own schema would not allow."""
    if is_constraint(ref.kind):
        return {ref.name: _of_constraint(manifest)}
    report = decode(raw, _ReportItem).object
    itself = _Reference(manifest.kind, ref.namespace, ref.name)
    found: dict[str, tuple[Definition, list[int], list[Violation]]] = {}
    for result in report.results or ():
        if (source := result.source or report.source) in ignored_sources:
            continue
        definition = _definition(result.policy, source, result.severity, result.category)
        _, counts, violations = found.setdefault(definition.policy_id, (definition, [0] * 5, []))
        if (word := result.result) == "skip":
            if result.message not in STILL_VIOLATING:
                continue
            word = "fail"
        # Older reports cover a namespace, and name resources in each result.
        subjects = result.resources or [report.scope or itself]
        counts[_FIELDS.get(word, _FIELDS["error"])] += len(subjects)
        if word in _VIOLATING:
            rule, message = result.rule[:_MAX_NAME_CHARS], result.message[:_MAX_MESSAGE_CHARS]
            room = MAX_OFFENCES - len(violations)
            violations += [Violation(each.resource, rule, message) for each in subjects[:room]]
    return {key: Outcome(own, Counts(*counts), few) for key, (own, counts, few) in found.items()}


@lru_cache(maxsize=1024)
def _definition(policy: str, source: str, severity: str, category: str) -> Definition:
    if not 0 < len(policy) <= 512 or "\0" in policy:
        raise BadInput(f"a result's `policy` is no name: {policy[:50]!r}")
    # Kyverno writes a namespaced policy as `namespace/name`.
    namespace, _, name = policy.partition("/")
    is_namespaced = bool(namespace and name) and source.lower().startswith("kyverno")
    return Definition(
        name=name if is_namespaced else policy,
        namespace=namespace if is_namespaced else None,
        engine=source[:_MAX_NAME_CHARS] or None,
        severity=_SEVERITIES.get(severity.lower()),
        # Kyverno copies it from the annotation policies.kyverno.io/category.
        standards=_listed(category),
    )


def _of_constraint(manifest: Manifest) -> Outcome:
    spec = decode(manifest.spec, _ConstraintSpec | None) or _ConstraintSpec()  # type: ignore[arg-type]
    status = decode(manifest.status, _ConstraintStatus | None) or _ConstraintStatus()  # type: ignore[arg-type]
    annotations = manifest.metadata.annotations or {}
    actions, is_audited = [spec.enforcement_action or "deny"], True
    if spec.enforcement_action == "scoped":
        scoped = spec.scoped_enforcement_actions or []
        actions = [each.action for each in scoped]
        points = (point for each in scoped for point in each.enforcement_points or ())
        is_audited = any(point.name in _AUDIT_POINTS for point in points)
    definition = Definition(
        name=manifest.metadata.name,
        engine=GATEKEEPER,
        constraint_kind=manifest.kind,
        remediation="enforce" if "deny" in actions else "inform",
        # Gatekeeper has no such annotations of its own.
        severity=_SEVERITIES.get(annotations.get(hub.SEVERITY_ANNOTATION, "").lower()),
        standards=_listed(annotations.get(hub.STANDARDS_ANNOTATION, "")),
        categories=_listed(annotations.get(hub.CATEGORIES_ANNOTATION, "")),
        controls=_listed(annotations.get(hub.CONTROLS_ANNOTATION, "")),
    )
    # The list is capped, and its order can differ from one audit to the next.
    listed = sorted(status.violations or (), key=lambda v: (v.namespace, v.kind, v.name, v.message))
    violations = [Violation(v.resource, "", v.message[:_MAX_MESSAGE_CHARS]) for v in listed]
    if failed := max(status.total_violations or 0, len(listed)):
        counts = Counts(failed=failed)
    elif not is_audited or any(pod.has_failed for pod in status.by_pod or ()):
        counts = Counts(errors=1)
    elif status.total_violations is None and not status.audit_timestamp:
        counts = Counts(pending=1)
    else:
        counts = Counts(passed=1)
    return Outcome(definition, counts, violations[:MAX_OFFENCES])


def _listed(text: str) -> tuple[str, ...]:
    parts = (part.strip()[:_MAX_NAME_CHARS] for part in text.split(","))
    return tuple(dict.fromkeys(filter(None, parts)))[:_MAX_STANDARDS]
