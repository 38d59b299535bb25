"""The watcher finds policy engines' kinds by itself, and says whether it can read them."""

import pytest

from producers.informers import watcher
from producers.informers.policy_kinds import PolicyKinds
from producers.kube.client import connect
from producers.kube.errors import ApiError
from producers.settings import KubernetesSettings
from streams.selection import Selection
from tests.support.chart import MEMBER, render
from tests.support.informers import name_of, only, until, watching
from tests.support.policy_engines import CONSTRAINTS, WG, constraint, report

REPORTS = "PolicyReport.wgpolicyk8s.io"
REPOS = "K8sAllowedRepos.constraints.gatekeeper.sh"


@pytest.fixture(autouse=True)
def _haste(monkeypatch):
    monkeypatch.setattr(watcher, "HEARTBEAT_S", 0.1)
    monkeypatch.setattr(watcher, "POLICY_DISCOVERY_S", 0.1)


def as_account(kubernetes, account, namespace):
    kubeconfig = kubernetes.kubeconfig_for(kubernetes.token(account, namespace))
    return connect(KubernetesSettings(kubeconfig=str(kubeconfig)))


async def until_it_says(outbox, kind, is_watched):
    def says():
        beats = outbox.items("HEARTBEAT")
        return beats and beats[-1]["policyKinds"].get(kind) is is_watched

    await until(says)


async def test_with_the_charts_rights_it_follows_kinds_that_come_and_go(
    kubernetes, namespace, define
):
    account = kubernetes.new_account(namespace)
    for _, verb, group, resource in render(MEMBER).grants("watcher"):
        kubernetes.allow(account, namespace, [resource], [verb], [group])

    async with (
        as_account(kubernetes, account, namespace) as api,
        watching(api, only("StorageClass.storage.k8s.io")) as outbox,
    ):
        await until_it_says(outbox, "wgpolicyk8s.io", None)
        define(WG, "PolicyReport", "policyreports")
        template = kubernetes.define(CONSTRAINTS, "K8sAllowedRepos", "k8sallowedrepos", "Cluster")
        kubernetes.create(report("web", "fail", "pass", namespace=namespace))
        kubernetes.create(constraint("repos") | {"kind": "K8sAllowedRepos"})
        await until_it_says(outbox, REPORTS, True)
        await until_it_says(outbox, REPOS, True)
        kubernetes.delete(template)
        await until_it_says(outbox, REPOS, None)

    added = {name_of(item["object"]): item["object"] for item in outbox.items("ADDED")}
    assert [each.get("message") for each in added["web"]["results"]] == ["no-latest: fail", None]
    assert "repos" in added
    assert "repos" in [name_of(item["object"]) for item in outbox.items("DELETED")]


async def test_a_forbidden_kind_is_not_watched_until_it_is_allowed(kubernetes, namespace, define):
    kind = "ClusterPolicyReport.wgpolicyk8s.io"
    define(WG, "ClusterPolicyReport", "clusterpolicyreports", "Cluster")
    account = kubernetes.new_account(namespace)
    kubernetes.allow(account, namespace, ["roles"])

    def refusals():
        beats = outbox.items("HEARTBEAT")
        return [beat for beat in beats if kind in beat["watcher"].get("forbiddenKinds", ())]

    async with (
        as_account(kubernetes, account, namespace) as api,
        watching(api, only("Role")) as outbox,
    ):
        [refused, *_] = await until(refusals)
        kubernetes.allow(account, namespace, ["clusterpolicyreports"])
        await until_it_says(outbox, kind, True)

    assert refused["policyKinds"][kind] is False


class _ReportsDown:
    async def kinds_in(self, group):
        if group == "wgpolicyk8s.io":
            raise ApiError("the extension server is down", 503)
        return [REPOS] if REPOS.endswith(group) else []


async def test_a_group_that_does_not_answer_keeps_no_other_from_being_found():
    kinds = PolicyKinds(_ReportsDown(), Selection())
    assert (await kinds.new(), await kinds.new()) == ([REPOS], [])
    assert kinds.watched([]) == {"wgpolicyk8s.io": False, REPOS: False}
