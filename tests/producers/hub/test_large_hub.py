"""A generated hub as large as any in use, through the agent, real Kafka and a Faust worker."""

import asyncio

from streams import hub
from streams.envelope import read_event
from streams.topics import CLUSTERS, COMPLIANCE, DEAD_LETTERS, hub_status
from tests.support.kubelet import serve, settings_for
from tests.support.ocm import joined, managed_cluster, policy
from tests.support.ocm_stand_in import HubStandIn
from tests.support.topics import read, read_until

NAMES = [f"edge-cluster-{number:04}" for number in range(3500)]
POLICIES = 100
TIMEOUT_S = 240


def policies(violated_every):
    """Each is on every cluster, and has its own share of violations."""
    for number in range(POLICIES):
        violated = dict.fromkeys(NAMES[number::violated_every], "NonCompliant")
        yield policy(f"policy-{number}", **dict.fromkeys(NAMES, "Compliant") | violated)


def check(outputs, violated_every):
    records = {record["name"]: record for record in outputs.latest(COMPLIANCE).values()}
    assert len(records) == POLICIES
    for number in range(POLICIES):
        record = records[f"policy-{number}"]
        assert record["nonCompliant"] == NAMES[number::violated_every]
        assert sorted(record["compliant"] + record["nonCompliant"]) == NAMES


def placed_count(outputs):
    return sum(b"edge-cluster" in message.value for message in outputs)


async def test_3500_clusters_and_100_policies_arrive_whole_and_follow_changes(
    kafka, commands, tmp_path
):
    name, worker = f"{kafka.prefix}-hub1", commands.worker(kafka)
    clusters = [managed_cluster(each, joined(claim=f"id-{each}")) for each in NAMES]
    server = HubStandIn(clusters, policies(violated_every=100))
    async with serve(server.handle) as url:
        config = {"kafka": kafka, "kubernetes": settings_for(url, tmp_path)}
        commands.start("hub", "--hub", name, config=config)
        await asyncio.to_thread(worker.ready)
        check(await read_until(kafka, COMPLIANCE, lambda o: placed_count(o) == 100, TIMEOUT_S), 100)

        for changed in policies(violated_every=2):
            server.change(changed)
        check(await read_until(kafka, COMPLIANCE, lambda o: placed_count(o) == 200, TIMEOUT_S), 2)

    phases = [(each["name"], each["phase"]) for each in (await read(kafka, CLUSTERS)).on(CLUSTERS)]
    assert sorted(phases) == [(each, "Imported") for each in NAMES]
    assert await read(kafka, DEAD_LETTERS) == []
    sent = [read_event(message) for message in await read(kafka, hub_status(name))]
    assert max(len(event.data) for event in sent) < 2**20
    assert hub.COMPLIANCE_BASE in {each.type for each in sent if hub.CHUNK_END in each.extensions}
