"""The usage of one container, pod or node, from its part of a summary and its baselines."""

from datetime import timedelta

import msgspec

from streams.kubelet import (
    ContainerStats,
    Cpu,
    Interface,
    Memory,
    Network,
    Number,
    PodStats,
    Stats,
)
from streams.node_windows import Row
from tables.usage import interfaces
from tables.usage.rates import FORGET_S, Meter, advance, counted
from tables.usage.rows import total

# A compute row is the start of a pod's row, and a network row the rest.
CPU, MEMORY, WORKING_SET, FAULTS, MAJOR_FAULTS = range(5)
NO_NETWORK: Row = [None] * 4

_NANOSECONDS_PER_PERCENT = 10**7
# No machine reaches these: 4,096 cores, a billion faults or errors a second, 8 Tbit/s and 1 PiB.
_MAX_CPU_RATE = (4096e9,)
_MAX_FAULT_RATES = (1e9, 1e9)
_MAX_NETWORK_RATES = (1e12, 1e12, 1e9, 1e9)
_MAX_MEMORY_BYTES = 2**50
# Further behind its containers' than this, a pod's block is of a cgroup no longer in use.
_MAX_LAG = timedelta(seconds=60)


class Baselines(msgspec.Struct, array_like=True, gc=False):
    start_s: float | None
    seen_s: float
    cpu: Meter | None = None
    faults: Meter | None = None
    network: Meter | None = None
    interfaces: str = ""
    """Those that `network` sums. A different set has counters of a different size."""
    host_network: bool = False
    containers: "dict[str, Baselines] | None" = None
    """A node's system containers; a pod's only while they stand in for its own blocks."""


def resume(baselines: Baselines | None, stats: Stats, polled_s: float) -> Baselines:
    """The baselines to measure from: new ones after a restart or a long absence."""
    start_s = stats.start_time.timestamp() if stats.start_time else None
    if baselines is None or baselines.start_s != start_s or polled_s - baselines.seen_s >= FORGET_S:
        return Baselines(start_s, polled_s)
    baselines.seen_s = polled_s
    return baselines


def running(containers: list[ContainerStats] | None) -> dict[str, ContainerStats]:
    """By name, each once. The kubelet can also list a container's dead or duplicate cgroup."""
    found: dict[str, ContainerStats] = {}
    for container in containers or ():
        cpu = container.cpu
        if (cpu and cpu.usage_core_nano_seconds) or _has_memory(container.memory):
            name = container.name or ""
            found[name] = max(found[name], container, key=_recency) if name in found else container
    return found


def compute_row(baselines: Baselines, cpu: Cpu | None, memory: Memory | None) -> Row:
    """Whatever runs has used CPU and memory and has faulted, so a zero was not measured."""
    polled_s = baselines.seen_s
    percent = None
    if cpu and cpu.time and (used := counted(cpu.usage_core_nano_seconds)):
        meter = baselines.cpu = advance(baselines.cpu, cpu.time, [used], _MAX_CPU_RATE, polled_s)
        if meter.rates:
            percent = (meter.rates[0] or 0) / _NANOSECONDS_PER_PERCENT
    if memory is None:
        return [percent, None, None, None, None]
    fault_rates = None
    if memory.time and (memory.page_faults or memory.major_page_faults):
        counts = [counted(memory.page_faults), counted(memory.major_page_faults)]
        meter = advance(baselines.faults, memory.time, counts, _MAX_FAULT_RATES, polled_s)
        baselines.faults, fault_rates = meter, meter.rates
    faults, major_faults = fault_rates or (None, None)
    working_set = _size_bytes(memory.working_set_bytes)
    usage = _size_bytes(memory.usage_bytes) or working_set
    return [percent, usage, working_set, faults, major_faults]


def container_rows(owner: Baselines, containers: dict[str, ContainerStats]) -> list[Row]:
    before = owner.containers or {}
    owner.containers = {}
    rows = []
    for name, container in containers.items():
        baselines = owner.containers[name] = resume(before.get(name), container, owner.seen_s)
        rows.append(compute_row(baselines, container.cpu, container.memory))
    return rows


def pod_compute_row(
    baselines: Baselines, pod: PodStats, containers: dict[str, ContainerStats]
) -> Row:
    """The pod's own blocks, with its containers' sum for whatever those cannot tell."""
    cpu, memory = pod.cpu, pod.memory
    for container in containers.values():
        if _lags(cpu, container.cpu):
            cpu = None
        if _lags(memory, container.memory):
            memory = None
    row = compute_row(baselines, cpu, memory)

    has_cpu = cpu and cpu.time and cpu.usage_core_nano_seconds
    is_whole = has_cpu and memory and memory.time and memory.page_faults and row[WORKING_SET]
    # Containers that stood in go on doing so until the pod's own blocks have rates.
    if not containers or (is_whole and not (baselines.containers and None in row)):
        baselines.containers = None
        return row
    summed = _containers_total(baselines, containers)
    return [theirs if own is None else own for own, theirs in zip(row, summed, strict=True)]


def network_row(baselines: Baselines, network: Network, chosen: list[Interface]) -> Row:
    if not (network.time and chosen):
        return NO_NETWORK
    names, counts = interfaces.combined(chosen)
    meter = baselines.network if names == baselines.interfaces else None
    meter = advance(meter, network.time, counts, _MAX_NETWORK_RATES, baselines.seen_s)
    baselines.network, baselines.interfaces = meter, names
    return meter.rates or NO_NETWORK


def _containers_total(pod: Baselines, containers: dict[str, ContainerStats]) -> Row:
    row = total(container_rows(pod, containers))
    # Without a container that has only just started, the sum would be too low.
    for baselines in (pod.containers or {}).values():
        if baselines.cpu and not baselines.cpu.rates:
            row[CPU] = None
        if baselines.faults and not baselines.faults.rates:
            row[FAULTS] = row[MAJOR_FAULTS] = None
    return row


def _lags(own: Cpu | Memory | None, container: Cpu | Memory | None) -> bool:
    if own and container and own.time and container.time:
        return container.time - own.time > _MAX_LAG
    return False


def _recency(container: ContainerStats) -> tuple[bool, float, Number]:
    """With equal starts the two are one cgroup read twice, and the higher counter is the newer."""
    start_s = container.start_time.timestamp() if container.start_time else 0
    used = counted(container.cpu.usage_core_nano_seconds) if container.cpu else None
    return bool(used) and _has_memory(container.memory), start_s, used or 0


def _has_memory(memory: Memory | None) -> bool:
    return memory is not None and bool(memory.working_set_bytes or memory.usage_bytes)


def _size_bytes(value: Number | None) -> Number | None:
    return value if value and 0 < value < _MAX_MEMORY_BYTES else None
