"""Which objects are watched, and which of them yield changes and findings."""

import re
from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from typing import Annotated

import msgspec

from streams.configured_rules import RuleSettings, reasons_of
from streams.errors import BadSetting
from streams.findings import Operation, Severity
from streams.kinds import (
    DEFAULT_KINDS,
    WORKLOAD_KINDS,
    is_among,
    is_custom,
    respelt,
    without_group,
)
from streams.policy_engines import is_policy_kind
from streams.reasons import CHANGE_REASONS, FINDING_REASONS, FLEET_REASONS
from streams.settings import Positive, Settings
from streams.times import parse_duration_s

IGNORE_ANNOTATION = "fleetstream.io/ignore"


Count = Annotated[int, msgspec.Meta(ge=0)]


class Filters(Settings, frozen=True):
    namespaces: tuple[str, ...] = ()
    """Only these namespaces, or all if empty; cluster-scoped objects always pass."""
    exclude_namespaces: tuple[str, ...] = ()
    """Namespaces to leave out."""
    resource_types: tuple[str, ...] = ()
    """Only these kinds, or all if empty."""
    operations: tuple[Operation, ...] = ()
    """Only changes with these operations, or all if empty."""
    severity: tuple[Severity, ...] = ()
    """Only changes and findings with these severities, or all if empty."""
    labels: dict[str, str] = msgspec.field(default_factory=dict)
    """Labels that an object must have, with exactly these values."""
    annotations: dict[str, str] = msgspec.field(default_factory=dict)
    """Annotations that an object must have, each a regular expression for the whole value."""

    def __post_init__(self) -> None:
        for name, pattern in self.annotations.items():
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(
                    f"{pattern!r}, for annotation {name}, is not a regular expression: {error}"
                ) from error


class InformerSettings(Settings, frozen=True):
    resync_period: Annotated[float, msgspec.Meta(ge=0)] | str = 0
    """How often each kind is listed again, in seconds or as a duration like `30m`; 0 is never."""
    workers: Positive = 4
    """How many tasks publish events; each object's events stay in order."""
    queue_size: Positive = 1000
    """How many events may wait to be published before the watches are held back."""
    max_retries: Count = 5
    """How often an event is retried before it becomes a dead letter."""

    def __post_init__(self) -> None:
        parse_duration_s(self.resync_period)

    @property
    def resync_period_s(self) -> float:
        return parse_duration_s(self.resync_period)


class ContextSettings(Settings, frozen=True):
    enabled: bool = True
    """Whether changes and findings carry context at all."""
    max_related_resources: Count = 10
    """The most owners, pods, nodes and Services listed as related."""
    max_recent_events: Count = 20
    """The most Kubernetes Events listed."""
    include_metrics: bool = True
    """Whether a finding shows its pods' recent usage beside their requests and limits."""
    include_logs: bool = False
    """Whether the watcher fetches, and a finding shows, a crashed container's last log lines."""


class EventHandlerSettings(Settings, frozen=True):
    filters: Filters = msgspec.field(default_factory=Filters)
    """What every object must pass to yield changes and findings."""
    informers: InformerSettings = msgspec.field(default_factory=InformerSettings)
    """How the watcher lists, queues and retries."""
    context_gathering: ContextSettings = msgspec.field(default_factory=ContextSettings)
    """What changes and findings carry as context."""
    all_custom_resources: bool = False
    """Whether every custom resource that the account may read is watched."""
    policy_engines: bool = True
    """Whether policy reports and Gatekeeper's constraints are read as compliance."""


class ResourceSettings(Settings, frozen=True):
    enabled: bool = True
    """Whether the kind is watched."""
    filters: Filters = msgspec.field(default_factory=Filters)
    """What objects of the kind must pass, as well as the global filters."""
    severity: dict[str, Severity] = msgspec.field(default_factory=dict)
    """The severity of the kind's changes and findings, by reason."""


class Selection:
    """Methods take a kind as `kind_name` spells it.

    Raises `BadSetting` for a reason that is neither ours nor among `plugin_reasons`. Those are
    None for a producer, which need not have the plugins installed.
    """

    def __init__(
        self,
        event_handler: EventHandlerSettings | None = None,
        resources: Mapping[str, ResourceSettings] | None = None,
        plugin_reasons: Collection[str] | None = (),
        rules: Sequence[RuleSettings] = (),
    ) -> None:
        event_handler = event_handler or EventHandlerSettings()
        self.informers = event_handler.informers
        self.context = event_handler.context_gathering
        self.all_custom_resources = event_handler.all_custom_resources
        self.policy_engines = event_handler.policy_engines
        self._filters = event_handler.filters
        self._resources = {respelt(name): value for name, value in (resources or {}).items()}
        self._default = ResourceSettings()
        self._rules = rules
        self.reasons = ChainMap(FINDING_REASONS, reasons_of(rules))
        """Those of a cluster's findings: ours, and the configured rules'."""
        self.namespaces = self._filters.namespaces
        """The namespaces to watch, or none for the whole cluster."""
        self.kinds = self._kinds_to_watch()
        """The kinds to watch, each as `Kind` or `Kind.group`."""
        self.severities = {
            (kind.partition(".")[0], reason): severity
            for kind, resource in self._resources.items()
            for reason, severity in resource.severity.items()
        }
        """Those that are configured, by a finding's `resource.kind` and its reason."""
        if plugin_reasons is not None:
            for kind, resource in self._resources.items():
                _check_reasons(kind, resource, [*plugin_reasons, *self.reasons])

    def watches(self, kind: str) -> bool:
        if is_among(kind, self.kinds):
            return True
        return self.all_custom_resources and is_custom(kind) and self._is_wanted(kind)

    def reads_results(self, kind: str) -> bool:
        """Whether the kind's objects are read as a policy engine's results."""
        return self.policy_engines and is_policy_kind(kind) and self._is_wanted(kind)

    def reads_only_results(self, kind: str) -> bool:
        """Such objects yield no changes or findings of their own, unless the kind is named."""
        return self.reads_results(kind) and not is_among(kind, self.kinds)

    def names(self, kind: str) -> bool:
        """Whether the configuration asks for the kind itself."""
        return is_among(kind, (*self._resources, *self._filters.resource_types))

    def rules_for(self, kind: str) -> list[RuleSettings]:
        return [rule for rule in self._rules if is_among(kind, (respelt(rule.kind),))]

    def covers(self, namespace: str) -> bool:
        return _covers(self._filters, namespace)

    def admits(
        self, kind: str, namespace: str, labels: Mapping[str, str], annotations: Mapping[str, str]
    ) -> bool:
        """Whether an object may yield changes and findings."""
        resource = self._resource(kind)
        if not resource.enabled or opts_out(annotations):
            return False
        return _passes(self._filters, kind, namespace, labels, annotations) and (
            resource is self._default
            or _passes(resource.filters, kind, namespace, labels, annotations)
        )

    def severity(self, kind: str, reason: str) -> Severity | None:
        """The configured severity, if there is one."""
        return self._resource(kind).severity.get(reason)

    def reports(self, kind: str, severity: Severity, operation: Operation | None = None) -> bool:
        """Whether a change, or without `operation` a finding, passes the filters on outputs."""
        for filters in (self._filters, self._resource(kind).filters):
            if filters.severity and severity not in filters.severity:
                return False
            if operation and filters.operations and operation not in filters.operations:
                return False
        return True

    def _is_wanted(self, kind: str) -> bool:
        only = self._filters.resource_types
        return self._resource(kind).enabled and (not only or is_among(kind, only))

    def _resource(self, kind: str) -> ResourceSettings:
        if not self._resources:
            return self._default
        return self._resources.get(kind) or self._resources.get(without_group(kind), self._default)

    def _kinds_to_watch(self) -> tuple[str, ...]:
        only = tuple(map(respelt, self._filters.resource_types))
        named = [kind for kind, own in self._resources.items() if not _is_for_another_agent(own)]
        known = [*DEFAULT_KINDS, *named, *(respelt(rule.kind) for rule in self._rules)]
        known += [kind for kind in only if not any(is_among(other, (kind,)) for other in known)]
        enabled = [kind for kind in dict.fromkeys(known) if self._resource(kind).enabled]
        wanted = {kind for kind in enabled if not only or is_among(kind, only)}
        if wanted & {"Pod", "Node", *WORKLOAD_KINDS}:
            # Owners, causes, impact and labels come from these, even if they are not reported.
            wanted |= {"Pod", "Node", "Service", "Namespace", *WORKLOAD_KINDS}
        if self.context.enabled and self.context.max_recent_events:
            wanted.add("Event")
        return tuple(kind for kind in enabled if kind in wanted)


def opts_out(annotations: Mapping[str, str]) -> bool:
    return annotations.get(IGNORE_ANNOTATION) == "true"


def _covers(filters: Filters, namespace: str) -> bool:
    included = not filters.namespaces or namespace in filters.namespaces
    return included and namespace not in filters.exclude_namespaces


def _passes(
    filters: Filters,
    kind: str,
    namespace: str,
    labels: Mapping[str, str],
    annotations: Mapping[str, str],
) -> bool:
    if namespace and not _covers(filters, namespace):
        return False
    if filters.resource_types and not is_among(kind, filters.resource_types):
        return False
    if filters.labels and not filters.labels.items() <= labels.items():
        return False
    return not filters.annotations or all(
        name in annotations and re.fullmatch(pattern, annotations[name], re.DOTALL)
        for name, pattern in filters.annotations.items()
    )


def _is_for_another_agent(resource: ResourceSettings) -> bool:
    """The severity of a hub's finding, or of a plugin's, asks for no watch."""
    reasons = resource.severity.keys()
    return bool(reasons) and reasons.isdisjoint([*FINDING_REASONS, *CHANGE_REASONS])


def _check_reasons(kind: str, resource: ResourceSettings, others: Collection[str]) -> None:
    if kind == "Event":  # An Event's change has the Event's own reason, which can be anything.
        return
    known = [*FINDING_REASONS, *FLEET_REASONS, *CHANGE_REASONS, *others]
    for reason in resource.severity:
        if reason not in known:
            hint = "".join(
                f"; did you mean {near}?" for near in get_close_matches(reason, known, 1)
            )
            raise BadSetting(f"resources.{kind}.severity: unknown reason {reason!r}{hint}")
