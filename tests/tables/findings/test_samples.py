"""Whole objects as Kubernetes writes them, through the reader and all the agents.

Five samples were recorded on a real API server with its controllers: `zone-outage`, `many-kinds`,
`bad-image`, `cordoned-node-takes-workload` and `quota-blocks-rollout`. The others are generated.
"""

from pathlib import Path

import pytest

from fleetstream import topology
from fleetstream.config import load_config
from fleetstream.replay.recordings import play
from streams.topics import FINDINGS
from tests.support.replaying import run_embedded

SAMPLES = {
    file.name.partition(".")[0]: file for file in (Path(__file__).parent / "samples").iterdir()
}
DOWN = {"CrashLoopBackOff payments", "WorkloadDown payments CrashLoopBackOff"}
# Each finding as its reason, its resource and any cause. The other samples have none.
EXPECTED = {
    "bad-image": {"CrashLoopBackOff checkout", "RolloutFailed checkout CrashLoopBackOff"},
    "event-count-stale": {"Unschedulable forecast"},
    "no-failed-history": {"JobFailed invoices"},
    "slow-crash-loop": {"CrashLoopBackOff indexer"},
    "cordoned-node-takes-workload": {"NodeNotReady node-b1", "WorkloadDown guarded NodeNotReady"},
    "daemon-set-cannot-create": {"FailedCreate log-shipper"},
    "many-kinds": {
        *("ServiceWithoutEndpoints front", "ServiceWithoutEndpoints lb", "LoadBalancerPending lb"),
        *("ClaimPending orphan", "AutoscalerFailing api", "DisruptionBlocked guarded"),
        *("CertificateExpiring expiring", "ConditionFailed shop"),
        *("PolicyViolated disallow-latest-tag", "PolicyViolated must-have-owner"),
    },
    "quota-blocks-rollout": {
        "FailedCreate indexer",
        "RolloutFailed indexer FailedCreate",
        "FailedCreate scaler",
    },
    "quota": {"FailedCreate checkout"},
    "read-only-filesystem": {"NodeProblem node-a"},
    "stuck-terminating": {"StuckTerminating builder"},
    "resize-not-applied": {"MemoryNearLimit cache"},
    "sidecar-hides-full-container": {"MemoryNearLimit gateway"},
    "volume-fills": {"MemoryNearLimit api-0", "VolumeFillingUp data-pg-0"},
    "cluster-info-dump": DOWN,
    "events-api": DOWN,
    "yaml": DOWN,
    "dump-dated-by-objects": {"Unschedulable trainer"},
    "owner-is-not-controller": {"CrashLoopBackOff importer"},
    "zone-outage": {
        *("NodeNotReady node-c2", "NodeNotReady node-c3"),
        *("WorkloadDown z1 NodeNotReady", "Unschedulable z1 NodeNotReady"),
    },
}


def replay(name):
    agents = topology.agents(load_config(None, {"eventHandler.allCustomResources": True}))
    return run_embedded(play([str(SAMPLES[name])], "prod"), agents)


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() | EXPECTED.keys()))
def test_each_problem_fires_once_and_nothing_else_does(name):
    outputs = replay(name)
    found = {
        f"{each['reason']} {each['resource']['name']} {each.get('cause', '')}".strip()
        for each in outputs.latest(FINDINGS).values()
    }
    assert (found, outputs.refusals) == (EXPECTED.get(name, set()), [])
    assert all(each["status"] == "firing" for each in outputs.on(FINDINGS))
    assert all(each["incident"] for each in outputs.on(FINDINGS))


def test_an_event_of_the_newer_api_is_shown_as_any_other():
    [event] = replay("events-api").on(FINDINGS)[0]["context"]["events"]
    assert (event["count"], event["message"]) == (210, "Back-off restarting failed container app")


def test_a_bad_image_is_one_incident_that_names_its_change_its_team_and_its_runbook():
    findings = replay("bad-image").on(FINDINGS)
    assert len({each["incident"] for each in findings}) == 1
    old, new = "example.test/checkout:1.0", "example.test/checkout:2.0-crash"
    for finding in findings:
        [change] = finding["context"]["changes"]
        path = "spec.template.spec.containers[app].image"
        assert change["diff"] == [{"path": path, "old": old, "new": new}]
        assert finding["message"].endswith(f"pay/checkout changed its image from {old} to {new}.")
        assert "-n pay rollout undo deployment/checkout" in " ".join(finding["nextSteps"])
        assert finding["labels"] == {"team": "payments"}
        assert finding["runbookUrl"] == "https://wiki.example.test/checkout"


def test_a_zones_outage_is_one_incident_and_its_own_taints_are_not_blamed():
    findings = replay("zone-outage").on(FINDINGS)
    assert len({each["incident"] for each in findings}) == 1
    assert not any("changes" in each["context"] for each in findings)
    zone = {"topology.kubernetes.io/zone": "eu-1c"}
    labels = {each["resource"]["name"]: each["labels"] for each in findings}
    assert labels == {"node-c2": zone, "node-c3": zone, "z1": zone | {"team": "data"}}
