"""Live ticks on real Kafka. After 5 s of quiet here, a hub is silent and a node's window closes."""

import asyncio
import time

from bench.workloads.hubs import Hub
from streams.kubelet import Poll
from streams.records import decode
from streams.ticks import TICK, Waited
from streams.times import moment
from streams.topics import CLUSTERS, FINDINGS, HUB_EVENTS, HUBS, METRICS, USAGE, hub_status
from tests.support import oracle
from tests.support.replaying import AGENTS
from tests.support.topics import publish, read, read_until

SILENT_S = 5
TICK_S = 0.5
CONFIG = {
    "worker": {"tickSeconds": TICK_S},
    "fleet": {"hubSilentSeconds": SILENT_S, "importStuckSeconds": SILENT_S},
    "usage": {"graceSeconds": SILENT_S, "windowSeconds": 86_400},
}


def from_hub(*events):
    return [event.to_message(hub_status(event.source), event.type) for event in events]


def poll(node="n"):
    now_s = time.time()
    return Poll(cluster="c", node=node, time=moment(now_s), error="refused").to_message(now_s)


async def test_when_nothing_arrives_a_hub_falls_silent_and_a_window_closes(kafka, commands):
    commands.worker(kafka, CONFIG).ready()
    await publish(kafka, [*from_hub(Hub(f"{kafka.prefix}-hub").heartbeat(time.time())), poll()])

    [finding] = (await read_until(kafka, FINDINGS, len)).on(FINDINGS)
    windows = (await read_until(kafka, USAGE, lambda seen: len(seen) == 2)).on(USAGE)

    assert finding["reason"] == "HubSilent"
    assert {window.get("hostname") for window in windows} == {"n", None}


async def test_our_own_downtime_and_a_backlog_are_not_silence(kafka, commands):
    hub = Hub(f"{kafka.prefix}-hub")
    worker = commands.worker(kafka, CONFIG).ready()
    await publish(kafka, [*from_hub(hub.cluster_event("new", "Importing", time.time())), poll()])
    await read_until(kafka, CLUSTERS, len)
    await read_until(kafka, METRICS, len)
    worker.kill()

    # Everything is down for longer than every time-out. Then a backlog builds up, with the news
    # that the import has finished at its far end.
    await asyncio.sleep(SILENT_S * 2)
    now_s = int(time.time())
    backlog = [hub.heartbeat(now_s) for _ in range(20_000)]
    await publish(kafka, [*from_hub(*backlog, hub.cluster_event("new", "Imported", now_s)), poll()])
    await publish(kafka, [*(poll("other") for _ in range(10_000)), poll()])
    restarted_s = time.time()
    worker.start()
    await oracle.caught_up(kafka, AGENTS[:1])
    # The hub says no more, so in the end it is silent indeed. Nothing may be reported before that.
    await read_until(
        kafka, CLUSTERS, lambda seen: any(b'"phase":"Imported"' in m.value for m in seen)
    )
    await read_until(kafka, HUBS, lambda seen: len(seen) >= 2)
    worker.stop()

    outputs = await read(kafka, FINDINGS, HUBS, USAGE, HUB_EVENTS)
    [finding] = outputs.events(FINDINGS)
    assert outputs.on(FINDINGS)[0]["reason"] == "HubSilent"
    assert finding.time_s >= now_s + SILENT_S
    assert [data["status"] for data in outputs.on(HUBS)] == ["active", "inactive"]
    # A finding is dated when it was due, so only the ticks can show that it was not early.
    ticks = {e.time_s: e.data for e in outputs.events(HUB_EVENTS) if e.type == TICK}
    waits_s = [decode(data, Waited).seconds for at_s, data in ticks.items() if at_s > restarted_s]
    assert SILENT_S <= sum(waits_s) <= max(ticks) - restarted_s + TICK_S
    # A window may have closed since its second poll, but not before it.
    assert all(event.time_s >= now_s for event in outputs.events(USAGE))
