"""`fleetstream hub` between a real API server and a Faust worker on real Kafka."""

import time

import orjson
import pytest
from cloudevents.core.bindings.kafka import KafkaMessage, from_kafka_event

from streams import hub
from streams.times import format_time
from streams.topics import CLUSTERS, COMPLIANCE, DEAD_LETTERS, FINDINGS, HUBS, hub_status
from tests.support.ocm import (
    ALL_TYPES,
    PASSWORD,
    event,
    joined,
    managed_cluster,
    placed,
    policy,
    replica,
)
from tests.support.topics import read, read_until

VIOLATION = "NonCompliant; violation - secrets [pull-secret] not found"


def ago(seconds):
    return format_time(int(time.time()) - seconds)


async def latest(kafka, topic, **wanted):
    """Waits for a subject whose last record has these fields."""

    def found(outputs):
        records = outputs.latest(topic).values()
        return next((r for r in records if all(r.get(k) == v for k, v in wanted.items())), None)

    return found(await read_until(kafka, topic, found))


@pytest.mark.parametrize("mode", ["batch", "single"])
async def test_a_hubs_story_reaches_the_outputs_across_a_restart(ocm, kafka, commands, mode):
    name = f"{kafka.prefix}-hub1"
    worker = commands.worker(kafka)
    root = ocm.add(policy("cis.v1", **{"edge-1": "Compliant"}))
    config = {"kafka": kafka, "kubernetes": ocm.settings, "hub": {"flushSeconds": 0.2}}
    agent = commands.start("hub", "--hub", name, "--send-mode", mode, config=config)
    worker.ready()
    await latest(kafka, HUBS, hub=name, status="active")
    await latest(kafka, COMPLIANCE, name="cis.v1", compliant=["edge-1"], severity="high")

    began_s = int(time.time()) - 100
    edge = ocm.create(managed_cluster("edge-1"))
    ocm.create(event(edge, "WaitForImporting", format_time(began_s)))
    await latest(kafka, CLUSTERS, name="edge-1", phase="WaitForImporting")
    ocm.create(event(edge, "Imported", format_time(began_s + 62)))
    ocm.patch_status(edge, joined(claim="c1"))
    await latest(kafka, CLUSTERS, phase="Imported", importSeconds=62, id="c1", available=True)

    ocm.create(event(root, "PolicyPropagation", ago(9)))
    ocm.add(replica("cis.v1", "edge-1", (ago(5), VIOLATION)))
    ocm.patch_status(root, placed(**{"edge-1": "NonCompliant"}))
    await latest(kafka, COMPLIANCE, nonCompliant=["edge-1"])
    await read_until(kafka, FINDINGS, lambda found: "[pull-secret]" in str(found.on(FINDINGS)))

    agent.kill()
    ocm.create(event(edge, "Detaching", ago(0)))
    ocm.delete(edge)
    ocm.patch_status(root, placed(**{"edge-1": "Pending"}))
    agent.start()
    detached = await latest(kafka, CLUSTERS, phase="Detached")
    await latest(kafka, COMPLIANCE, pending=["edge-1"])
    ocm.patch_status(root, placed(**{"edge-1": "Compliant"}))
    await latest(kafka, FINDINGS, reason="PolicyViolated", status="resolved")
    outputs = await read_until(kafka, COMPLIANCE, lambda o: len(states(o)) == 4)
    assert agent.stop() == 0

    assert states(outputs) == ["compliant", "nonCompliant", "pending", "compliant"]
    reasons = [entry["reason"] for entry in detached["timeline"]]
    assert reasons == ["WaitForImporting", "Imported", "Detaching"]
    assert await read(kafka, DEAD_LETTERS) == []
    check_the_wire(await read(kafka, hub_status(name)), name, mode)


def states(outputs):
    return [change["to"] for record in outputs.on(COMPLIANCE) for change in record["changes"]]


def check_the_wire(messages, name, mode):
    types = set()
    for message in messages:
        sent = from_kafka_event(KafkaMessage(dict(message.headers), message.key, message.value))
        types.add(sent.get_type())
        assert (sent.get_source(), sent.get_type()) == (name, message.key.decode())
        assert hub.Version.parse(sent.get_extension(hub.VERSION))
        assert sent.get_data() == orjson.loads(message.value)
        assert PASSWORD.encode() not in message.value
        if ".event." in sent.get_type():
            assert sent.get_extension(hub.SEND_MODE) == mode
            assert isinstance(sent.get_data(), list if mode == "batch" else dict)
    assert types == ALL_TYPES


def test_a_recording_with_chunks_replays(ocm, commands, tmp_path):
    clusters = sorted(f"cluster-{number}" for number in range(200))
    ocm.add(policy("limits", **dict.fromkeys(clusters, "NonCompliant")))
    record = tmp_path / "hub.jsonl"
    config = {"kubernetes": ocm.settings, "hub": {"maxMessageBytes": 1000}}
    agent = commands.start("hub", "--hub", "hub1", "--record", record, config=config)
    agent.wait_until(
        lambda: record.exists() and record.read_text().count("data_base64") == 3, "three chunks"
    )
    assert agent.stop() == 0

    replayed = commands.run("replay", record)
    assert replayed.returncode == 0, replayed.stderr
    events = map(orjson.loads, replayed.stdout.splitlines())
    *_, last = (each["data"] for each in events if each["type"] == "io.fleetstream.compliance")
    assert (last["name"], last["nonCompliant"]) == ("limits", clusters)
