"""A pod's row: which of its figures to believe, and what stands in for the others."""

from collections.abc import Iterable
from datetime import timedelta

from msgspec.structs import replace

from streams.kubelet import ContainerStats, Cpu, Memory, PodStats
from streams.node_windows import Row
from tables.usage import interfaces
from tables.usage.cgroups import (
    CPU,
    FAULTS,
    MAJOR_FAULTS,
    NO_NETWORK,
    WORKING_SET,
    Baselines,
    compute_row,
    container_rows,
    network_row,
)
from tables.usage.rows import total

# Further behind its containers' than this, a pod's block is of a cgroup no longer in use.
_MAX_LAG = timedelta(seconds=60)
# From here on the containers are measured too, so that they have rates by the time they stand in.
_SUSPECT_LAG = _MAX_LAG / 2


def compute(baselines: Baselines, pod: PodStats, containers: dict[str, ContainerStats]) -> Row:
    """The pod's own blocks, with its containers' sum for whatever those cannot tell."""
    is_sound = _is_sound(pod, containers.values())
    cpu, memory = (pod.cpu, pod.memory) if is_sound else _credible_blocks(pod, containers.values())
    row = compute_row(baselines, cpu, memory)
    # Containers that stood in go on doing so until the pod's own blocks have rates.
    suffices = is_sound and row[WORKING_SET] and not (baselines.containers and None in row)
    if suffices or not containers:
        baselines.containers = None
        return row
    summed = _containers_total(baselines, containers)
    return [theirs if own is None else own for own, theirs in zip(row, summed, strict=True)]


def network(baselines: Baselines, pod: PodStats, host: interfaces.HostNetwork) -> Row:
    if pod.network is None:
        return NO_NETWORK
    own = interfaces.of_pod(pod.network)
    if pod.host_network is None:
        baselines.host_network = baselines.host_network or host.is_among(own)
    else:
        baselines.host_network = pod.host_network
    if baselines.host_network:
        return NO_NETWORK
    return network_row(baselines, pod.network, own)


def _is_sound(pod: PodStats, containers: Iterable[ContainerStats]) -> bool:
    """Whether its own counters have all begun, and keep up with its containers'."""
    cpu, memory = pod.cpu, pod.memory
    if not (cpu and cpu.time and cpu.usage_core_nano_seconds):
        return False
    if not (memory and memory.time and memory.page_faults):
        return False
    for each in containers:
        if each.cpu and each.cpu.time and each.cpu.time - cpu.time > _SUSPECT_LAG:
            return False
        if each.memory and each.memory.time and each.memory.time - memory.time > _SUSPECT_LAG:
            return False
    return True


def _credible_blocks(
    pod: PodStats, containers: Iterable[ContainerStats]
) -> tuple[Cpu | None, Memory | None]:
    """The pod's blocks, less what is stale and any zero that a container does not share."""
    cpu, memory = pod.cpu, pod.memory
    for each in containers:
        if cpu and each.cpu:
            is_false_zero = cpu.usage_core_nano_seconds == 0 != each.cpu.usage_core_nano_seconds
            if is_false_zero or _is_stale(cpu, each.cpu):
                cpu = None
        if memory and each.memory:
            if _is_stale(memory, each.memory):
                memory = None
            elif memory.page_faults == 0 != each.memory.page_faults:
                memory = replace(memory, page_faults=None)
    return cpu, memory


def _is_stale(own: Cpu | Memory, container: Cpu | Memory) -> bool:
    return bool(own.time and container.time and container.time - own.time > _MAX_LAG)


def _containers_total(pod: Baselines, containers: dict[str, ContainerStats]) -> Row:
    row = total(container_rows(pod, containers))
    # Without a container that has only just started, the sum would be too low.
    for baselines in (pod.containers or {}).values():
        if baselines.cpu and not baselines.cpu.rates:
            row[CPU] = None
        if baselines.faults and not baselines.faults.rates:
            row[FAULTS] = row[MAJOR_FAULTS] = None
    return row
