"""What we read from a Policy object."""

from typing import Any

import msgspec

from streams.findings import Resource, Severity
from streams.hub import (
    CATEGORIES_ANNOTATION,
    CONTROLS_ANNOTATION,
    SEVERITY_ANNOTATION,
    STANDARDS_ANNOTATION,
    Identifier,
    ObjectId,
    OptionalName,
)
from streams.records import Data, Name
from streams.times import Time
from tables.labelling import Labelling, Metadata
from tables.shelf import Shelf
from tables.step import Step

# A policy's severities, mildest first, and what each makes of its finding.
SEVERITIES: dict[str, Severity] = {
    "low": "INFO",
    "medium": "WARNING",
    "high": "HIGH",
    "critical": "CRITICAL",
}


class Spec(msgspec.Struct, frozen=True, kw_only=True):
    """Its fields are those of the published record."""

    name: str
    namespace: str | None
    remediation: str | None
    severity: str | None
    disabled: bool
    standards: list[str]
    categories: list[str]
    controls: list[str]
    engine: str | None = None


class Deleted(msgspec.Struct, frozen=True):
    """A deleted policy's spec, kept for the days of history that it is part of."""

    spec: Spec
    time_s: float


SPECS = Shelf("spec", Spec)
METADATA = Shelf("policy-metadata", Metadata)
DELETED = Shelf("deleted-spec", Deleted)


class _Metadata(Data):
    uid: Identifier
    name: Name
    namespace: OptionalName = ""
    creation_timestamp: Time | None = None
    deletion_timestamp: Time | None = None
    labels: dict[str, Any] | None = None
    annotations: dict[str, str] | None = None


class _TemplateSpec(Data):
    # A template can be of any kind, and only some kinds have a severity that is a word.
    severity: Any = None


class _TemplateMetadata(Data):
    annotations: dict[str, Any] | None = None


class _Definition(Data):
    metadata: _TemplateMetadata | None = None
    spec: _TemplateSpec | None = None

    @property
    def severity(self) -> str:
        annotations = (self.metadata and self.metadata.annotations) or {}
        stated = (self.spec and self.spec.severity) or annotations.get(SEVERITY_ANNOTATION)
        return str(stated).lower()


class _Template(Data):
    object_definition: _Definition | None = None


class _PolicySpec(Data):
    disabled: bool = False
    remediation_action: OptionalName = ""
    templates: list[_Template] | None = msgspec.field(default=None, name="policy-templates")


class Policy(Data):
    metadata: _Metadata
    spec: _PolicySpec = msgspec.field(default_factory=_PolicySpec)

    def identify(self) -> ObjectId:
        return ObjectId(id=self.metadata.uid)

    def summary(self) -> Spec:
        return Spec(
            name=self.metadata.name,
            namespace=self.metadata.namespace or None,
            remediation=self.spec.remediation_action.lower() or None,
            severity=self._severity(),
            disabled=self.spec.disabled,
            standards=self._listed(STANDARDS_ANNOTATION),
            categories=self._listed(CATEGORIES_ANNOTATION),
            controls=self._listed(CONTROLS_ANNOTATION),
        )

    def followed(self, labelling: Labelling) -> Metadata:
        labels = {k: v for k, v in (self.metadata.labels or {}).items() if isinstance(v, str)}
        return labelling.read(labels, self.metadata.annotations)

    def _listed(self, annotation: str) -> list[str]:
        parts = (self.metadata.annotations or {}).get(annotation, "").split(",")
        return list(dict.fromkeys(filter(None, map(str.strip, parts))))

    def _severity(self) -> str | None:
        definitions = (template.object_definition for template in self.spec.templates or ())
        stated = {definition.severity for definition in definitions if definition}
        return next((severity for severity in reversed(SEVERITIES) if severity in stated), None)


def last_spec(step: Step, policy_id: str) -> Spec | None:
    deleted = step.get(DELETED, policy_id)
    return deleted.spec if deleted else step.get(SPECS, policy_id)


def resource_of(step: Step, policy_id: str) -> Resource:
    """Until its spec arrives, a policy goes by its id."""
    if spec := last_spec(step, policy_id):
        return Resource(kind="Policy", namespace=spec.namespace, name=spec.name)
    return Resource(kind="Policy", name=policy_id)
