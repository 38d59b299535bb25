"""Publishes an episode during each fault, then asks the oracle."""

import asyncio
import random
from collections import Counter
from contextlib import ExitStack
from itertools import cycle, islice
from typing import NamedTuple

from devenv import lag
from devenv.kafka import Kafka
from streams.kafka.outbox import kafka_outbox
from streams.kafka.settings import KafkaSettings
from streams.topics import OUTPUTS
from tests.chaos.faults import FAULTS, Fleet
from tests.chaos.workload import Workload, is_recorded
from tests.support import oracle
from tests.support.commands import Commands
from tests.support.replaying import AGENTS, run_embedded
from tests.support.topics import read

EPISODE_S = 2.5


class Report(NamedTuple):
    faults: Counter
    records: int
    slowest_stop_s: float
    verdicts: dict


async def run(directory, *, faults, seed, worker_options=None, say=lambda _: None):
    rng = random.Random(seed)
    schedule = list(islice(cycle(FAULTS), faults))
    rng.shuffle(schedule)
    with ExitStack() as stack:
        broker = Kafka(directory / "kafka")
        stack.callback(broker.process.kill)
        commands = Commands(directory)
        stack.callback(commands.kill_all)
        kafka = KafkaSettings(broker.address, prefix="chaos", partitions=4)
        fleet = Fleet(broker, kafka, commands, rng, worker_options or {})
        workload = Workload(kafka, faults, seed)
        await asyncio.to_thread(fleet.heal)

        records = 0
        async with kafka_outbox(kafka) as outbox:
            for number, fault in enumerate(schedule):
                say(f"fault {number + 1} of {faults}: {fault.__name__}")
                records += len(episode := workload.episode(number))
                delay_s = rng.uniform(0.3, EPISODE_S * 0.6)
                await asyncio.gather(_trickle(outbox, episode), _strike(fleet, fault, delay_s))
        await _settle(kafka, fleet, workload)
        verdicts = await _judge(kafka, workload)
        # Healing restarts whatever died, which must not hide a crash of our own making.
        found = {name: str(verdict) for name, verdict in verdicts.items()}
        assert "Traceback" not in fleet.logs(), f"a worker crashed: see {directory}; {found}"
    injected = Counter(fault.__name__ for fault in schedule)
    return Report(injected, records, max(fleet.stop_times_s), verdicts)


async def _trickle(outbox, messages):
    for number, message in enumerate(messages):
        await outbox.send(message)
        if number % 10 == 0:
            await asyncio.sleep(EPISODE_S * 10 / len(messages))


async def _strike(fleet, fault, delay_s):
    await asyncio.sleep(delay_s)
    await asyncio.to_thread(fault, fleet)
    await asyncio.to_thread(fleet.heal)


async def _settle(kafka, fleet, workload):
    async def caught_up():
        await lag.caught_up(kafka, [workload.hub_topic], group=f"{kafka.prefix}-intake")
        await oracle.caught_up(kafka, AGENTS)

    # The last fault may yet end a worker. And an open transaction hides the end of a topic.
    for _ in range(2):
        waiting = asyncio.create_task(caught_up())
        while not waiting.done():
            await asyncio.to_thread(fleet.heal)
            await asyncio.wait([waiting], timeout=1)
        await waiting
    await asyncio.gather(*(asyncio.to_thread(fleet.stop, worker) for worker in fleet.workers))


async def _judge(kafka, workload):
    on_kafka, embedded = await read(kafka, *OUTPUTS), run_embedded(workload.recorded)
    return {
        "exact": await oracle.exact(kafka, AGENTS),
        "end to end": oracle.end_to_end(on_kafka, embedded, is_recorded),
        "intake": await oracle.intake(kafka, workload.hub_topic),
    }
