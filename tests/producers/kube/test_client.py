import asyncio

import orjson
import pytest
from aiohttp import web

from producers.kube.client import connect
from producers.kube.discovery import Resource
from producers.kube.errors import ApiError, TooLarge
from producers.kube.pacing import TokenBucket
from producers.settings import KubernetesSettings
from tests.support.kube import unique
from tests.support.kube_stand_in import stand_in


async def failure(request):
    with pytest.raises(ApiError) as caught:
        await request
    return caught.value


def with_token(kubernetes, token):
    return connect(KubernetesSettings(kubeconfig=str(kubernetes.kubeconfig_for(token))))


async def test_an_answer_comes_raw(kube_api, namespace):
    body = await kube_api.get(f"/api/v1/namespaces/{namespace}")

    assert orjson.loads(body)["metadata"]["name"] == namespace


async def test_refusals_are_named(kubernetes, kube_api, namespace):
    powerless = kubernetes.token(kubernetes.new_account(namespace), namespace)
    async with with_token(kubernetes, "wrong") as api:
        unauthorized = await failure(api.get("/api/v1/pods"))
    async with with_token(kubernetes, powerless) as api:
        forbidden = await failure(api.get("/api/v1/pods"))
    missing = await failure(kube_api.get("/api/v1/nodes/absent"))

    assert [error.status for error in (unauthorized, forbidden, missing)] == [401, 403, 404]
    assert str(unauthorized).startswith("the credentials were not accepted (HTTP 401)")
    assert 'cannot list resource "pods"' in str(forbidden)
    assert str(missing) == 'not found (HTTP 404): nodes "absent" not found'


async def test_a_server_that_is_gone_is_unreachable(tmp_path):
    async with stand_in(tmp_path):
        pass
    async with connect(KubernetesSettings(kubeconfig=str(tmp_path / "kubeconfig"))) as api:
        error = await failure(api.get("/api"))

    assert str(error) == f"the API server at {api.server} is unreachable: connection refused"


async def test_slow_large_cut_and_throttled_answers_are_named(tmp_path):
    async def cut(request):
        response = web.StreamResponse(headers={"Content-Length": "100"})
        await response.prepare(request)
        await response.write(b"{")
        request.transport.close()
        return response

    busy = web.Response(status=429, headers={"Retry-After": "7"})
    async with stand_in(tmp_path, web.Response(body=b"x" * 101), cut, busy) as (_, api):
        assert isinstance(await failure(api.get("/api/v1/pods", max_bytes=100)), TooLarge)
        assert "truncated" in str(await failure(api.get("/api/v1/pods")))
        assert (await failure(api.get("/api/v1/pods"))).retry_after_s == 7
        assert "timed out" in str(await failure(api.get("/api/v1/pods", timeout_s=0.1)))


async def test_only_paced_requests_wait_for_a_token(kube_api, monkeypatch):
    monkeypatch.setattr(TokenBucket, "reserve", lambda _: 3600)

    assert await kube_api.get("/healthz", paced=False) == b"ok"
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(kube_api.get("/healthz"), 0.5)


async def test_kinds_are_found_with_or_without_their_group(kube_api):
    assert await kube_api.discover("Node") == Resource("v1", "Node", "nodes", False)
    assert (await kube_api.discover("Event")).api_version == "v1"
    assert (await kube_api.discover("Event.events.k8s.io")).api_version == "events.k8s.io/v1"
    assert (await kube_api.discover("Deployment")).name == "deployments.apps"
    assert (await kube_api.discover("Ingress")).name == "ingresses.networking.k8s.io"
    assert str(await failure(kube_api.discover("Absent"))) == "the kind Absent is not installed"


async def test_a_kind_in_two_groups_must_be_spelt_out(kubernetes, kube_api):
    groups = sorted(f"{unique('twin')}.example.io" for _ in range(2))
    for group in groups:
        kubernetes.define(f"{group}/v1", "Twin", "twins")

    error = await failure(kube_api.discover("Twin"))

    assert all(f"Twin.{group}" in str(error) for group in groups)
    assert (await kube_api.discover(f"Twin.{groups[1]}")).group == groups[1]


async def test_a_redirect_is_not_followed(tmp_path):
    elsewhere = web.Response(status=302, headers={"Location": "/api"})
    async with stand_in(tmp_path, elsewhere) as (_, api):
        assert (await failure(api.get("/api/v1/pods"))).status == 302
