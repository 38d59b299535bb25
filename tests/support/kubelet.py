"""A stand-in for a kubelet, on loopback, that serves the bundled recording."""

import asyncio
import gzip
import ssl
from contextlib import asynccontextmanager
from functools import cache
from importlib.resources import files

import orjson
import trustme
from aiohttp import ClientSession, ClientTimeout, TCPConnector, web

from devenv.processes import free_port
from devenv.workers import write_config
from producers.settings import KubernetesSettings
from streams.topics import KUBELET
from tests.support.kube import manifest


@cache
def _recording():
    text = gzip.decompress((files("fleetstream") / "example/kubelet.jsonl.gz").read_bytes())
    polls = map(orjson.loads, text.splitlines())
    return [poll["summary"] for poll in polls if poll.get("summary", {}).get("pods")]


class Authority:
    def __init__(self, directory):
        authority = trustme.CA()
        self.ca_file = str(directory / "kubelet-ca.pem")
        authority.cert_pem.write_to_path(self.ca_file)
        self.server_context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(self.server_context)


@asynccontextmanager
async def serve(handler, authority=None, port=None):
    """Answers every GET with `handler`, and gives the server's URL."""
    port = port or free_port()
    app = web.Application()
    app.router.add_get("/{path:.*}", handler)
    runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
    await runner.setup()
    try:
        context = authority and authority.server_context
        await web.TCPSite(runner, "127.0.0.1", port, ssl_context=context).start()
        yield f"{'https' if authority else 'http'}://127.0.0.1:{port}"
    finally:
        await runner.cleanup()


class StandIn:
    """Serves the recording's summaries in turn. Set `fault` to one of the handlers below."""

    def __init__(self, node="node-1", *, token=None, fault=None):
        self.node, self.token, self.fault = node, token, fault
        self.authorizations = []

    async def handle(self, request):
        self.authorizations.append(request.headers.get("Authorization"))
        if not request.path.endswith("/stats/summary"):
            return web.Response(status=404, text="404 page not found")
        if self.token and self.authorizations[-1] != f"Bearer {self.token}":
            return await unauthorized(request)
        if self.fault:
            return await self.fault(request)
        summary = _recording()[(len(self.authorizations) - 1) % len(_recording())]
        renamed = summary | {"node": summary["node"] | {"nodeName": self.node}}
        return web.Response(body=orjson.dumps(renamed), content_type="application/json")


def answering(status, text, **headers):
    async def handle(request):
        return web.Response(status=status, text=text, headers=headers)

    return handle


unauthorized = answering(401, "Unauthorized")
forbidden = answering(403, "Forbidden (user=poller, verb=get, resource=nodes, subresource=stats)")


async def hanging(request):
    await asyncio.Event().wait()


async def truncated(request):
    response = web.StreamResponse(headers={"Content-Length": "1000"})
    await response.prepare(request)
    await response.write(b'{"node": {"nodeName": ')
    request.transport.close()
    return response


async def endless(request):
    response = web.StreamResponse()
    await response.prepare(request)
    while True:
        await response.write(b" " * 2**20)
        # A write to a closed TLS connection neither fails nor yields.
        await asyncio.sleep(0)


def polls_of(outbox, node):
    return [poll for poll in outbox.on(KUBELET) if poll["node"] == node]


def pod_in(poll, name):
    return next(pod for pod in poll["summary"]["pods"] if pod["podRef"]["name"] == name)


def add_node(cluster, name):
    status = {"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}]}
    return cluster.create(manifest("v1", "Node", name, status=status))


@asynccontextmanager
async def node_proxy(cluster, kubelets, token=None):
    """Gives the settings for a relay to the real API server, with `kubelets` by node name.

    The API server authorizes a request for a node's proxy and finds the node, but will not
    connect to loopback. Where it says so, the relay answers in the kubelet's place.
    """
    connector = TCPConnector(ssl=ssl.create_default_context(cafile=cluster.ca_file), limit=0)
    headers = {"Authorization": f"Bearer {token or cluster.admin_token}"}
    client = ClientSession(connector=connector, headers=headers, timeout=ClientTimeout())

    async def relay(request):
        async with client.get(cluster.url + request.raw_path) as answer:
            if answer.status == 400 and "address not allowed" in await answer.text():
                return await kubelets[request.path.split("/")[4]].handle(request)
            response = web.StreamResponse(status=answer.status)
            await response.prepare(request)
            async for chunk in answer.content.iter_any():
                await response.write(chunk)
            return response

    async with client, serve(relay) as url:
        yield settings_for(url, cluster.directory)


def settings_for(url, directory):
    """Those of a kubeconfig for a stand-in API server, which needs no credentials."""
    content = {
        "clusters": [{"name": "stand-in", "cluster": {"server": url}}],
        "contexts": [{"name": "stand-in", "context": {"cluster": "stand-in"}}],
        "current-context": "stand-in",
    }
    return KubernetesSettings(kubeconfig=str(write_config(directory / "kubeconfig", content)))
