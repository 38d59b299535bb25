"""The paths at which two versions of an object differ."""

from itertools import islice
from typing import Any

import msgspec
from msgspec import UNSET

from streams.findings import Difference
from streams.records import encode

MAX_DIFFERENCES = 100
MAX_VALUE_BYTES = 16 * 2**10

_BOOKKEEPING = frozenset(
    (
        "lastHeartbeatTime",
        "lastProbeTime",
        "lastTransitionTime",
        "lastUpdateTime",
        "observedGeneration",
        "renewTime",
        "uncountedTerminatedPods",
    )
)
# A list whose entries one of these tells apart is compared by it, so that order is no change.
_LIST_KEYS = ("name", "type")
_decode = msgspec.json.Decoder().decode


def differences(old: bytes, new: bytes) -> list[Difference]:
    """Between two JSON objects, in the order of their members."""
    if old == new:
        return []
    found: list[Difference] = []
    _compare(found, "", _decode(old), _decode(new))
    if max(len(old), len(new)) <= MAX_VALUE_BYTES:
        return found[:MAX_DIFFERENCES]
    return [
        Difference(each.path, _bounded(each.old), _bounded(each.new))
        for each in islice(found, MAX_DIFFERENCES)
    ]


def _compare(found: list[Difference], path: str, old: Any, new: Any) -> None:
    if isinstance(old, dict) and isinstance(new, dict):
        _compare_members(found, path, old, new)
    elif isinstance(old, list) and isinstance(new, list) and (key := _list_key(old, new)):
        was, now = {each[key]: each for each in old}, {each[key]: each for each in new}
        for name in was | now:
            if (before := was.get(name, UNSET)) != (after := now.get(name, UNSET)):
                _compare(found, f"{path}[{name}]", before, after)
    elif path in ("status", "metadata.labels", "metadata.annotations") and UNSET in (old, new):
        _compare(found, path, {} if old is UNSET else old, {} if new is UNSET else new)
    else:
        found.append(Difference(path, old, new))


def _compare_members(
    found: list[Difference], path: str, old: dict[str, Any], new: dict[str, Any]
) -> None:
    for name in old | new:
        before, after = old.get(name, UNSET), new.get(name, UNSET)
        if before != after and name not in _BOOKKEEPING:
            member = f"{path}[{name}]" if "." in name else f"{path}.{name}" if path else name
            _compare(found, member, before, after)


def _list_key(old: list[Any], new: list[Any]) -> str | None:
    for key in _LIST_KEYS:
        if _tells_apart(key, new) and _tells_apart(key, old):
            return key
    return None


def _tells_apart(key: str, entries: list[Any]) -> bool:
    names = set()
    for entry in entries:
        if not (isinstance(entry, dict) and isinstance(name := entry.get(key), str)):
            return False
        names.add(name)
    return len(names) == len(entries)


def _bounded(value: Any) -> Any:
    size = 0 if value is UNSET else len(encode(value))
    return f"({size} bytes)" if size > MAX_VALUE_BYTES else value
