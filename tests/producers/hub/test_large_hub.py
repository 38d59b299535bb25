"""A generated hub as large as any in use, on a real API server, Kafka and a Faust worker."""

from streams import hub
from streams.envelope import read_event
from streams.topics import CLUSTERS, COMPLIANCE, DEAD_LETTERS, hub_status
from tests.support.ocm import joined, managed_cluster, policy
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


async def test_3500_clusters_and_100_policies_arrive_whole_and_follow_changes(ocm, kafka, commands):
    name = f"{kafka.prefix}-hub1"
    await ocm.add_many(managed_cluster(each, joined(claim=f"id-{each}")) for each in NAMES)
    await ocm.add_many(policies(violated_every=100))
    commands.worker(kafka)
    commands.start("hub", "--hub", name, config={"kafka": kafka, "kubernetes": ocm.settings})

    check(await read_until(kafka, COMPLIANCE, lambda o: placed_count(o) == 100, TIMEOUT_S), 100)
    clusters = await read_until(kafka, CLUSTERS, lambda o: len(o) == len(NAMES), TIMEOUT_S)
    assert [(each["name"], each["phase"]) for each in clusters.on(CLUSTERS)] == [
        (each, "Imported") for each in NAMES
    ]

    await ocm.add_many(policies(violated_every=2), create=False)
    check(await read_until(kafka, COMPLIANCE, lambda o: placed_count(o) == 200, TIMEOUT_S), 2)
    assert await read(kafka, DEAD_LETTERS) == []
    sent = [read_event(message) for message in await read(kafka, hub_status(name))]
    assert max(len(event.data) for event in sent) < 2**20
    assert hub.COMPLIANCE_BASE in {each.type for each in sent if hub.CHUNK_END in each.extensions}
