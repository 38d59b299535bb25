"""Polls through metrics, node windows and cluster windows."""

import asyncio
import math
import sys
import time

from agents.topics import prepare_topics
from bench.rig import Figures, Rig, WrongResult, cpu_s, expect, peak_mib
from bench.workloads.polls import INTERVAL_S, polls
from bench.workloads.population import Pod
from devenv.processes import Process
from fleetstream import topology
from fleetstream.config import Config
from streams import ticks, topics
from streams.envelope import RECORDING, Message
from streams.kafka.outbox import kafka_outbox
from streams.records import decode
from streams.times import DAY_S, format_time
from streams.usage import Usage

CLUSTER = "big"
# After one round to give baselines: every poll has rates, and every node closes one window.
ROUNDS = 6
_RECORDING = "bench"


class Polls:
    """Generated once, so that every runtime gets the same bytes."""

    def __init__(self, pods: list[Pod]) -> None:
        self.pods = pods
        self.start_s = time.time() // DAY_S * DAY_S - DAY_S
        self.first = self.round(0)
        self.rest = [message for number in range(ROUNDS) for message in self.round(number + 1)]

    def round(self, number: int) -> list[Message]:
        return [
            poll.to_message(poll.time.timestamp(), extensions={RECORDING: _RECORDING})
            for poll in polls(CLUSTER, self.pods, self.start_s, number)
        ]


async def other_host(rig: Rig, name: str) -> Process:
    await prepare_topics(rig.kafka, topology.agents(Config()))
    arguments = [str(rig.kafka.servers), rig.kafka.prefix, str(rig.directory / name)]
    command = [sys.executable, "-m", f"bench.hosts.{name}", *arguments]
    return rig.keep(Process(command, rig.directory / f"{name}.log"))


async def throughput(rig: Rig, host: Process, load: Polls, figures: Figures, name: str) -> None:
    await rig.publish(load.first)
    spent_s = await rig.cpu_s_for(host, load.rest)
    figures.add(f"{name}: summaries a CPU-second", len(load.rest) / spent_s)
    figures.add(f"{name}: peak MiB", peak_mib(host))
    await rig.publish([ticks.end(topics.KUBELET, _RECORDING, load.start_s + 70)])
    await _check(rig, load)


def kafka_bytes(rig: Rig, load: Polls, figures: Figures) -> None:
    samples = len(load.pods) * (ROUNDS + 1)
    for topic in (topics.KUBELET, topics.METRICS, topics.changelog("node-usage")):
        figures.add(f"Kafka bytes a pod sample: {topic.name}", rig.stored_bytes(topic) / samples)


async def shares(rig: Rig, workers: int, load: Polls, figures: Figures) -> None:
    replicas = [rig.worker() for _ in range(workers)]
    for replica in replicas:
        share = rig.kafka.partitions // workers
        replica.wait_until(lambda: all(len(r.partitions) == share for r in replicas), "a share")  # noqa: B023
    await rig.publish(load.first)
    before_s = [cpu_s(replica) for replica in replicas]
    await rig.cpu_s_for(replicas[0], load.rest)
    spent_s = [cpu_s(replica) - start for replica, start in zip(replicas, before_s, strict=True)]
    figures.add(f"{workers} workers: busiest over mean", max(spent_s) * workers / sum(spent_s))
    figures.add(f"{workers} workers: summaries a CPU-second", len(load.rest) / sum(spent_s))
    expect("metrics", await rig.count(topics.METRICS), len(load.first) + len(load.rest))


async def real_time(rig: Rig, pods: list[Pod], figures: Figures) -> None:
    """Live polls at their true pace, which makes smaller batches than a backlog does."""
    worker = rig.worker().ready()
    start_s = time.time() // 60 * 60
    rounds = [
        [poll.to_message(poll.time.timestamp()) for poll in polls(CLUSTER, pods, start_s, number)]
        for number in range(ROUNDS + 1)
    ]
    await rig.publish(rounds[0])
    messages = [message for later in rounds[1:] for message in later]
    began_s, before_s = time.monotonic(), cpu_s(worker)
    async with kafka_outbox(rig.kafka) as outbox:
        for number, message in enumerate(messages):
            due_s = began_s + number * INTERVAL_S / len(rounds[0])
            if due_s - time.monotonic() > 0.02:
                await asyncio.sleep(due_s - time.monotonic())
            await outbox.send(message)
    sent_s = time.monotonic()
    await rig.caught_up()
    figures.add("real time: summaries a CPU-second", len(messages) / (cpu_s(worker) - before_s))
    figures.add("real time: seconds behind at the end", time.monotonic() - sent_s)
    expect("metrics", await rig.count(topics.METRICS), len(rounds[0]) + len(messages))


async def hour_of_history(rig: Rig, load: Polls) -> None:
    """One poll a minute fills the views' sixty windows at a sixth of the cost."""
    await rig.publish(m for minute in range(2, 62) for m in load.round(minute * ROUNDS))


async def _check(rig: Rig, load: Polls) -> None:
    expect("metrics", await rig.count(topics.METRICS), len(load.first) + len(load.rest))
    subject = f"{CLUSTER}/{format_time(load.start_s)}".encode()
    window = decode((await rig.latest(topics.USAGE))[subject], Usage)
    expect("nodes in the cluster's window", window.nodes, len(load.first))
    measured = window.points[0].values["k8s_pods_cpu_usage"].avg
    if not math.isclose(
        measured, burned := sum(pod.cpu_percent for pod in load.pods), rel_tol=1e-6
    ):
        raise WrongResult(f"the cluster's CPU is {measured}, not {burned}")
