"""The kinds of Kubernetes object that are watched by default, and how a kind is spelt."""

# Each with its API group.
DEFAULT_KINDS = {
    "Pod": "",
    "Deployment": "apps",
    "ReplicaSet": "apps",
    "StatefulSet": "apps",
    "DaemonSet": "apps",
    "Job": "batch",
    "CronJob": "batch",
    "Service": "",
    "Node": "",
    "PersistentVolume": "",
    "PersistentVolumeClaim": "",
    "Event": "",
}


def kind_name(kind: str, group: str) -> str:
    """`Kind.group`, or the kind alone for the default kinds and the core group."""
    return kind if not group or DEFAULT_KINDS.get(kind) == group else f"{kind}.{group}"


def respelt(name: str) -> str:
    """A configured `Kind` or `Kind.group`, as `kind_name` spells it."""
    kind, _, group = name.partition(".")
    return kind_name(kind, group)


def without_group(kind: str) -> str:
    """A kind without its group, unless that would name one of the default kinds."""
    short = kind.partition(".")[0]
    return kind if short in DEFAULT_KINDS else short


def is_among(kind: str, names: tuple[str, ...]) -> bool:
    return (
        kind in names
        or without_group(kind) in names
        or f"{kind}.{DEFAULT_KINDS.get(kind)}" in names
    )
