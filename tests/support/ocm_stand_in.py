"""A stand-in for a hub's API server, since a real one takes minutes to fill with a large hub."""

import asyncio

import orjson
from aiohttp import web

from producers.hub.objects import CLUSTER_GROUP, POLICY_GROUP, ROOT_POLICY_LABEL
from tests.support.kube_stand_in import line, page
from tests.support.ocm import CLUSTER_API, POLICY_API
from tests.support.ocm_story import stored


def _served(plural, kind, *, namespaced):
    return {"resources": [{"name": plural, "kind": kind, "namespaced": namespaced}]}


_DISCOVERY = {
    "/apis": {
        "groups": [
            {"name": POLICY_GROUP, "versions": [{"groupVersion": POLICY_API}]},
            {"name": CLUSTER_GROUP, "versions": [{"groupVersion": CLUSTER_API}]},
        ]
    },
    "/api/v1": _served("events", "Event", namespaced=True),
    f"/apis/{POLICY_API}": _served("policies", "Policy", namespaced=True),
    f"/apis/{CLUSTER_API}": _served("managedclusters", "ManagedCluster", namespaced=False),
}


class HubStandIn:
    """Lists clusters and root policies, in pages. Only root policies change."""

    def __init__(self, clusters, roots):
        self._lists = {
            (f"/apis/{CLUSTER_API}/managedclusters", None): list(map(stored, clusters)),
            (f"/apis/{POLICY_API}/policies", f"!{ROOT_POLICY_LABEL}"): list(map(stored, roots)),
            (f"/apis/{POLICY_API}/policies", ROOT_POLICY_LABEL): [],
            ("/api/v1/events", None): [],
        }
        self._changes = asyncio.Queue()

    def change(self, root):
        root = stored(root)
        root["metadata"]["resourceVersion"] = "2"
        self._changes.put_nowait(line("MODIFIED", root))

    async def handle(self, request):
        if request.path in _DISCOVERY:
            return web.Response(body=orjson.dumps(_DISCOVERY[request.path]))
        query = request.query
        objects = self._lists.get((request.path, query.get("labelSelector")))
        if objects is None:
            return web.Response(status=404)
        if "watch" not in query:
            start = int(query["continue"] or 0)
            end = start + int(query["limit"])
            return page(*objects[start:end], more=str(end) if end < len(objects) else "")
        response = web.StreamResponse()
        await response.prepare(request)
        while query.get("labelSelector") == f"!{ROOT_POLICY_LABEL}":
            await response.write(await self._changes.get())
        return await asyncio.Future()
