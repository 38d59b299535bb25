"""Every pair of policy and cluster flips, through the hubs' topics and the intake."""

import time
from collections.abc import Iterable

from bench.rig import Figures, Rig, expect
from bench.workloads.hubs import Hub
from devenv.processes import Process
from streams.envelope import Event, Message
from streams.fleet import Compliance
from streams.records import decode
from streams.topics import COMPLIANCE, hub_status


async def flips(rig: Rig, worker: Process, count: int, figures: Figures, name: str) -> None:
    hubs = [Hub(f"{rig.kafka.prefix}-hub{number}") for number in range(count)]
    pairs = sum(len(hub.clusters) * len(hub.policies) for hub in hubs)
    await rig.publish(messages(event for hub in hubs for event in hub.start(time.time())))

    overlays = messages(hub.flip(time.time(), compliant=False) for hub in hubs)
    figures.add(f"{name}: CPU-seconds to flip", await rig.cpu_s_for(worker, overlays))
    expect("non-compliant pairs", await _pairs(rig, "non_compliant"), pairs)

    explained = explained_flips(hubs, time.time())
    figures.add(f"{name}: CPU-seconds with events", await rig.cpu_s_for(worker, explained))
    expect("compliant pairs", await _pairs(rig, "compliant"), pairs)


def explained_flips(hubs: Iterable[Hub], now_s: float) -> list[Message]:
    return messages(
        event
        for hub in hubs
        for event in (
            hub.flip(now_s, compliant=True),
            *hub.replicated_events(now_s, compliant=True),
        )
    )


def messages(events: Iterable[Event]) -> list[Message]:
    return [event.to_message(hub_status(event.source), event.type) for event in events]


async def _pairs(rig: Rig, state: str) -> int:
    policies = (decode(value, Compliance) for value in (await rig.latest(COMPLIANCE)).values())
    return sum(len(getattr(policy, state)) for policy in policies)
