"""Finds a hub's id and the links to its console and Grafana."""

import asyncio
import logging

import msgspec

from producers.kube.client import Api
from producers.kube.errors import ApiError
from producers.settings import HubSettings
from streams.errors import BadInput
from streams.hub import HubInfo
from streams.records import decode

log = logging.getLogger(__name__)

_ROUTES = "/apis/route.openshift.io/v1/namespaces"
_PATHS = (
    f"{_ROUTES}/openshift-console/routes/console",
    f"{_ROUTES}/open-cluster-management-observability/routes/grafana",
    "/apis/config.openshift.io/v1/clusterversions/version",
    # Its uid is the customary id of a cluster that is not OpenShift.
    "/api/v1/namespaces/kube-system",
)
_TIMEOUT_S = 10


class _Fields(msgspec.Struct, frozen=True):
    uid: str = ""
    host: str = ""
    cluster_id: str = msgspec.field(default="", name="clusterID")


class _Object(msgspec.Struct):
    metadata: _Fields = _Fields()
    spec: _Fields = _Fields()


class InfoReader:
    def __init__(self, api: Api, settings: HubSettings) -> None:
        self._api = api
        self._settings = settings
        self._known = dict.fromkeys(_PATHS, _Object())
        self._answers = True

    async def read(self) -> HubInfo | None:
        """None if the API server does not answer. What it refuses stays as it was last seen."""
        answered = self._answers
        self._answers = any(await asyncio.gather(*map(self._refresh, _PATHS)))
        if not self._answers:
            if answered:
                log.warning("Reporting nothing until %s answers again", self._api.server)
            return None
        console, grafana, version, namespace = self._known.values()
        return HubInfo(
            console_url=self._settings.console_url or _link(console),
            grafana_url=self._settings.grafana_url or _link(grafana),
            cluster_id=version.spec.cluster_id or namespace.metadata.uid or None,
        )

    async def _refresh(self, path: str) -> bool:
        """Whether the API server answered, be it with a refusal."""
        try:
            self._known[path] = decode(await self._api.get(path, timeout_s=_TIMEOUT_S), _Object)
        except ApiError as error:
            return error.status is not None
        except BadInput:
            return False
        return True


def _link(route: _Object) -> str | None:
    return f"https://{route.spec.host}" if route.spec.host else None
