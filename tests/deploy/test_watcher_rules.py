"""The watcher's RBAC follows its configuration."""

import msgspec
import pytest

from devenv.processes import ROOT
from fleetstream.config import Config
from streams.reasons import CHANGE_REASONS, FINDING_REASONS
from streams.selection import DEFAULT_KINDS
from tests.support.chart import MEMBER, merged, render

FURTHER = {
    "Certificate": {"group": "cert-manager.io", "resource": "certificates"},
    "Policy.kyverno.io": {"group": "kyverno.io", "resource": "policies"},
    "Service.serving.knative.dev": {"group": "serving.knative.dev", "resource": "services"},
}
SERVED = {kind: (group, f"{kind.lower()}s") for kind, group in DEFAULT_KINDS.items()}
SERVED |= {kind: (api["group"], api["resource"]) for kind, api in FURTHER.items()}
SERVED |= {
    "HorizontalPodAutoscaler.autoscaling": ("autoscaling", "horizontalpodautoscalers"),
    "PodDisruptionBudget.policy": ("policy", "poddisruptionbudgets"),
    "StorageClass.storage.k8s.io": ("storage.k8s.io", "storageclasses"),
    "Namespace": ("", "namespaces"),
    "Certificate.cert-manager.io": ("cert-manager.io", "certificates"),
}
SERVED["PodDisruptionBudget"] = SERVED["PodDisruptionBudget.policy"]
RESULTS = {
    "PolicyReport.wgpolicyk8s.io": ("wgpolicyk8s.io", "policyreports"),
    "ClusterPolicyReport.wgpolicyk8s.io": ("wgpolicyk8s.io", "clusterpolicyreports"),
    "Report.openreports.io": ("openreports.io", "reports"),
    "ClusterReport.openreports.io": ("openreports.io", "clusterreports"),
    "Any.constraints.gatekeeper.sh": ("constraints.gatekeeper.sh", "*"),
}
OFF = {"enabled": False}


def grants(config):
    values = merged(MEMBER, {"config": config, "watcher": {"apiResources": FURTHER}})
    return render(values).grants("watcher")


def only(*kinds, **context):
    return {"eventHandler": {"filters": {"resourceTypes": kinds}, "contextGathering": context}}


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"resources": {"Certificate": {}, "Node": OFF, "Deployment.apps": OFF, "Other": OFF}},
        {"resources": {"Service.serving.knative.dev": {}, "Service": OFF}},
        {"resources": {"Hub": {"severity": {"HubSilent": "HIGH"}}}},
        {"plugins": ["mine"], "resources": {"Team": {"severity": {"Mine": "HIGH"}}}},
        {"resources": {"Policy.kyverno.io": {"severity": {"ConditionFailed": "HIGH"}}}},
        {"resources": {"PodDisruptionBudget": {}, "StorageClass": OFF, "Certificate": OFF}},
        {"rules": [{"reason": "Mine", "kind": "Policy.kyverno.io", "when": "true"}]},
        only("HorizontalPodAutoscaler"),
        {"eventHandler": {"policyEngines": False}},
        only("Job.batch"),
        only("Service"),
        only("Service") | {"resources": {"Service.serving.knative.dev": {}}},
        only("Pod") | {"resources": {"Pod": OFF, "Certificate": {}}},
        only("Pod") | {"resources": {"Event": OFF, "CronJob": OFF}},
        only("PersistentVolume", maxRecentEvents=0),
        only("Certificate", enabled=False),
        only("Policy") | {"resources": {"Policy.kyverno.io": {}}},
        only("Policy.kyverno.io") | {"resources": {"Policy": OFF}},
    ],
)
def test_it_may_list_and_watch_exactly_the_kinds_that_it_selects(config):
    selection = msgspec.convert(config, Config).selection
    served = [SERVED[kind] for kind in selection.kinds]
    served += [api for kind, api in RESULTS.items() if selection.reads_results(kind)]
    expected = {(None, verb, *api) for api in served for verb in ("list", "watch")}
    assert grants(config) == expected


def test_with_namespaces_only_cluster_scoped_kinds_are_granted_everywhere():
    granted = grants({"eventHandler": {"filters": {"namespaces": ["shop", "batch", "shop"]}}})
    scopes = {}
    for namespace, _, _, resource in granted:
        scopes.setdefault(resource, set()).add(namespace)
    for resource in ("nodes", "persistentvolumes", "storageclasses", "namespaces"):
        assert scopes.pop(resource) == {None}
    for resource in ("clusterpolicyreports", "clusterreports", "*"):
        assert scopes.pop(resource) == {None}
    assert list(scopes.values()) == [{"shop", "batch"}] * 15


@pytest.mark.parametrize(
    ("config", "reads_logs"),
    [
        (only(includeLogs=True), True),
        (only(includeLogs=True, enabled=False), False),
        (only("Service", includeLogs=True), False),
    ],
)
def test_logs_are_granted_only_if_they_are_fetched(config, reads_logs):
    assert ((None, "get", "", "pods/log") in grants(config)) == reads_logs


def test_the_chart_knows_each_reason_whose_severity_asks_for_a_watch():
    template = (ROOT / "deploy/helm/fleetstream/templates/_kinds.tpl").read_text()
    listed = template.partition('define "fleetstream.watchReasons" -}}')[2].partition("{{")[0]
    assert set(listed.split()) == {*FINDING_REASONS, *CHANGE_REASONS}


def test_with_all_custom_resources_it_may_read_every_kind_that_is_named():
    granted = grants({"eventHandler": {"allCustomResources": True}})
    assert (None, "watch", "kyverno.io", "policies") in granted - grants({})
