"""Reports and constraints on a real API server, through the watcher, Kafka and a worker."""

import pytest
from msgspec.structs import replace

from producers.informers.snapshot import list_cluster
from streams.objects import Added
from streams.selection import Selection
from streams.topics import CHANGES, COMPLIANCE, DEAD_LETTERS, FINDINGS, OBJECTS
from tests.support.policy_engines import CONSTRAINTS, constraint, report, result, violations
from tests.support.topics import read, read_until
from tests.support.watch import LiveCluster, items


@pytest.fixture
def kafka(kafka):
    return replace(kafka, partitions=1)


async def test_kinds_that_exist_and_kinds_that_appear_become_pairs(
    kubernetes, kube_api, kafka, commands, namespace, define
):
    def has(policy, state):
        return lambda out: any(r["name"] == policy and r[state] for r in out.on(COMPLIANCE))

    version, live = "openreports.io/v1alpha1", LiveCluster(kubernetes, kafka, commands, namespace)
    define(version, "Report", "reports")
    results = ["fail", result("pass", "limits")]
    web = report("web", *results, namespace=namespace, api_version=version, kind="Report")
    kubernetes.create(web)
    live.start_worker()
    live.start_watcher()
    await read_until(kafka, COMPLIANCE, has("no-latest", "nonCompliant"))

    define(CONSTRAINTS, "K8sRequiredLabels", "k8srequiredlabels", "Cluster")
    owners = kubernetes.create(constraint())
    kubernetes.patch_status(owners, constraint(total=30, listed=["shop"])["status"])
    kubernetes.patch(web, {"results": [result("pass"), results[1]]})
    for policy, state in (("owners", "nonCompliant"), ("no-latest", "compliant")):
        await read_until(kafka, COMPLIANCE, has(policy, state))

    statuses = {f["resource"]["name"]: f["status"] for f in violations(await read(kafka, FINDINGS))}
    assert statuses == {"no-latest": "resolved", "owners": "firing"}
    changed = {change["resource"]["kind"] for change in (await read(kafka, CHANGES)).on(CHANGES)}
    assert changed.isdisjoint({"Report", "K8sRequiredLabels"})
    sent = str(items(await read(kafka, OBJECTS)))
    assert ("no-latest: fail" in sent, "limits: pass" in sent) == (True, False)
    assert (await read(kafka, DEAD_LETTERS)).refusals == []

    checked = [entry.content for entry in await list_cluster(kube_api, Selection())]
    kinds = {item.object["kind"] for item in checked if isinstance(item, Added)}
    assert {"Report", "K8sRequiredLabels"} <= kinds
