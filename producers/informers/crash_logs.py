"""Fetches the last lines of crashed containers, beside the watch and never in its way."""

import asyncio
import logging
from collections.abc import Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any, NamedTuple, NoReturn

from producers.informers.publisher import Publish
from producers.kube.client import Api
from producers.kube.errors import ApiError
from streams.objects import Logs
from streams.selection import Selection

log = logging.getLogger(__name__)

TAIL_LINES = 50
MAX_LINE_CHARS = 1000
# So that one hanging kubelet does not hold up the logs of every other node.
FETCHERS = 4
# In a mass failure the first few pods tell the story; the rest are fetched at their next update.
_MAX_WAITING = 100
_MAX_REMEMBERED = 10_000
_MAX_LOG_BYTES = 2**20
_TIMEOUT_S = 10


class Crash(NamedTuple):
    namespace: str
    pod: str
    container: str
    identity: tuple[str | None, ...]
    """The same while the crash moves from the container's `state` to its `lastState`."""
    is_previous: bool


def crashes(pod: dict[str, Any], *, listed: bool) -> Iterator[Crash]:
    """In a `listed` pod, a container that runs again is passed over: it may have for months."""
    metadata, status = pod["metadata"], pod.get("status", {})
    for field in ("initContainerStatuses", "containerStatuses"):
        for container in status.get(field, ()):
            state, name = container.get("state", {}), container["name"]
            current = state.get("terminated")
            ended = current or container.get("lastState", {}).get("terminated")
            if not ended or (listed and "running" in state):
                continue
            if ended.get("exitCode") or ended.get("reason") == "OOMKilled":
                identity = (metadata["uid"], name, ended.get("finishedAt"))
                yield Crash(metadata["namespace"], metadata["name"], name, identity, not current)


class CrashLogs:
    def __init__(self, api: Api, selection: Selection) -> None:
        self._api = api
        self._selection = selection
        self._waiting: asyncio.Queue[tuple[Crash, Publish]] = asyncio.Queue(_MAX_WAITING)
        self._seen: dict[tuple[str | None, ...], None] = {}
        self._reported: set[int | None] = set()

    def notice(self, pod: dict[str, Any], publish: Publish, *, listed: bool) -> None:
        """`publish` is the pod's own channel, so that its logs come after it."""
        for crash in crashes(pod, listed=listed):
            if crash.identity in self._seen or self._waiting.full() or not self._is_wanted(pod):
                continue
            self._waiting.put_nowait((crash, publish))
            self._seen[crash.identity] = None
            if len(self._seen) > _MAX_REMEMBERED:
                del self._seen[next(iter(self._seen))]

    async def fetch_forever(self) -> NoReturn:
        while True:
            crash, publish = await self._waiting.get()
            try:
                await publish(await self._fetch(crash))
            except ApiError as error:
                self._report(crash, error)

    def _is_wanted(self, pod: dict[str, Any]) -> bool:
        metadata = pod["metadata"]
        labels, annotations = metadata.get("labels", {}), metadata.get("annotations", {})
        return "deletionTimestamp" not in metadata and self._selection.admits(
            "Pod", metadata["namespace"], labels, annotations
        )

    async def _fetch(self, crash: Crash) -> Logs:
        query = {
            "container": crash.container,
            "previous": str(crash.is_previous).lower(),
            "tailLines": str(TAIL_LINES),
            "limitBytes": str(_MAX_LOG_BYTES),
        }
        path = f"/api/v1/namespaces/{crash.namespace}/pods/{crash.pod}/log"
        body = await self._api.get(path, query, timeout_s=_TIMEOUT_S)
        lines = body.decode(errors="replace").splitlines()[-TAIL_LINES:]
        return Logs(
            time=datetime.now(UTC),
            namespace=crash.namespace,
            pod=crash.pod,
            container=crash.container,
            lines=[line[:MAX_LINE_CHARS] for line in lines],
        )

    def _report(self, crash: Crash, error: ApiError) -> None:
        level = logging.DEBUG if error.status in self._reported else logging.WARNING
        self._reported.add(error.status)
        is_forbidden = error.status == HTTPStatus.FORBIDDEN
        advice = "; it needs the RBAC verb get on pods/log" if is_forbidden else ""
        log.log(level, "No logs for pod %s/%s: %s%s", crash.namespace, crash.pod, error, advice)
