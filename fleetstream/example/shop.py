"""Two generated clusters for the demo, with what ten recorded minutes cannot show.

One has a day of usage, teams, a filling volume, a bad rollout and Kyverno. The other falls silent.
"""

from collections.abc import Iterable, Iterator
from math import cos, sin, tau

import msgspec

from fleetstream.example import shop_objects as objects
from fleetstream.example.cast import uid
from fleetstream.example.shop_objects import CART, DATABASE, WORKLOADS, Json, Workload
from fleetstream.example.story import END_S
from producers.recordings.shapes import Entry
from streams.dead_letters import Place
from streams.kubelet import Poll, Summary
from streams.objects import Added, Heartbeat, Item, Modified
from streams.sources import Description, own_version
from streams.times import DAY_S, HOUR_S, MINUTE_S, format_time, moment

SHOP, EDGE = "generated-shop", "generated-edge"

_START_S = END_S - 26 * HOUR_S
_CREATED_S = _START_S - 9 * DAY_S
_LAST_HOUR_S = END_S - HOUR_S
_ROLLOUT_S = END_S - 14 * MINUTE_S
# Before the last hour, the fewest polls and heartbeats that keep it from seeming silent.
_SPARSE_S, _DENSE_S = 4 * MINUTE_S, 30
# Load rises and falls by this share, once an hour.
_SWING = 0.25
_PLACE = Place(file="generated cluster")
_MIB = 2**20


def entries() -> dict[str, list[Iterable[Entry]]]:
    """By cluster, each of its sources in time order."""
    polls = (Entry(time_s, _PLACE, _poll(time_s)) for time_s in _times_s())
    watcher = Description(version=own_version(), kubernetes_version="v1.34.2")
    limited = msgspec.structs.replace(watcher, forbidden_kinds=["Ingress"])
    edge = [Heartbeat(time=moment(END_S - 40 * MINUTE_S), watcher=limited)]
    beats = (Heartbeat(time=moment(time_s), watcher=watcher) for time_s in _times_s())
    return {SHOP: [_dated(_watch()), _dated(beats), polls], EDGE: [_dated(edge)]}


def _dated(items: Iterable[Item]) -> Iterator[Entry]:
    return (Entry(item.time.timestamp(), _PLACE, item) for item in items)


def _times_s() -> list[int]:
    sparse = range(int(_START_S), int(_LAST_HOUR_S), _SPARSE_S)
    return [*sparse, *range(int(_LAST_HOUR_S), int(END_S) + 1, _DENSE_S)]


def _watch() -> Iterator[Item]:
    present = [objects.claim(_CREATED_S)]
    for each in WORKLOADS:
        present.append(each.manifest(_CREATED_S, "2.3"))
        present += (each.pod(name, _CREATED_S, "2.3") for name in each.pod_names)
    yield from (Added(time=moment(_START_S), object=each, listing="first") for each in present)
    for each in WORKLOADS:
        yield Added(time=moment(_LAST_HOUR_S), object=objects.policy_report(each, _LAST_HOUR_S))

    tag, made_s, stalled_s = "2.4-rc", _ROLLOUT_S + 1, _ROLLOUT_S + 10 * MINUTE_S
    yield Modified(time=moment(_ROLLOUT_S), object=CART.manifest(_CREATED_S, tag))
    message = f'Back-off pulling image "{CART.image("app", tag)}": manifest unknown'
    pod = CART.pod("cart-2", made_s, tag, {"reason": "ImagePullBackOff", "message": message})
    yield Added(time=moment(made_s), object=pod)
    stalled = objects.condition("Progressing", False, stalled_s, reason="ProgressDeadlineExceeded")
    yield Modified(time=moment(stalled_s), object=CART.manifest(_CREATED_S, tag, stalled))


def _poll(time_s: float) -> Poll:
    pods = [_pod(each, name, time_s) for each in WORKLOADS for name in each.pod_names]
    used = [c for each in WORKLOADS for c in each.containers * each.replicas]
    load = 300 + sum(c.used_millicores for c in used), 1500 + sum(c.used_mib for c in used)
    summary = msgspec.convert({"node": _stats(time_s, *load), "pods": pods}, Summary)
    return Poll(cluster=SHOP, node=objects.NODE, time=moment(time_s), summary=summary)


def _pod(workload: Workload, name: str, time_s: float) -> Json:
    own = workload.containers
    totals = sum(each.used_millicores for each in own), sum(each.used_mib for each in own)
    return _stats(time_s, *totals) | {
        "podRef": {"namespace": objects.NAMESPACE, "name": name, "uid": uid("Pod", name)},
        "containers": [
            _stats(time_s, c.used_millicores, c.used_mib) | {"name": c.name} for c in own
        ],
        "volume": [_volume(time_s)] if workload is DATABASE else [],
    }


def _stats(time_s: float, millicores: int, mib: int) -> Json:
    angle, time = tau * time_s / HOUR_S, format_time(time_s)
    busy_s = time_s - _CREATED_S - _SWING * HOUR_S / tau * cos(angle)
    working_set = round(mib * _MIB * (1 + _SWING / 5 * sin(angle)))
    return {
        "startTime": format_time(_CREATED_S),
        "cpu": {"time": time, "usageCoreNanoSeconds": round(busy_s * millicores * 10**6)},
        "memory": {"time": time, "workingSetBytes": working_set, "usageBytes": working_set},
    }


def _volume(time_s: float) -> Json:
    """From 70% to 88% full."""
    capacity = objects.CLAIM_GIB * 2**30
    used = round(capacity * (0.7 + 0.18 * (time_s - _START_S) / (END_S - _START_S)))
    return {
        "time": format_time(time_s),
        "pvcRef": {"namespace": objects.NAMESPACE, "name": objects.CLAIM},
        "capacityBytes": capacity,
        "usedBytes": used,
        "availableBytes": capacity - used,
    }
