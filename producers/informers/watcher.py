"""One informer for each kind and namespace, and the heartbeat that says they can see."""

import asyncio
import logging
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Any, NoReturn

from producers.description import describe
from producers.informers.crash_logs import FETCHERS, CrashLogs
from producers.informers.custom_kinds import CustomKinds
from producers.informers.policy_kinds import PolicyKinds, lighten
from producers.informers.publisher import Publish, Publisher, publishing
from producers.kube.client import Api
from producers.kube.discovery import Resource
from producers.kube.errors import ApiError
from producers.kube.notices import ListEnd, Notice, Page, Skipped, WatchEvent
from producers.kube.reflector import Reflector
from producers.redaction import redact
from streams.backoff import Backoff
from streams.objects import Added, Deleted, Heartbeat, Listed, Modified
from streams.outbox import Outbox
from streams.selection import Selection

log = logging.getLogger(__name__)

# A cluster counts as silent after five minutes, which is ten missed heartbeats.
HEARTBEAT_S = 30
_PROBE_TIMEOUT_S = 10
# How soon a newly installed operator, or a new right, is noticed.
DISCOVERY_S = 300
# Looking into three groups is cheap, and each new ConstraintTemplate brings a kind.
POLICY_DISCOVERY_S = 15
_ITEM_TYPES: dict[str, type[Added | Modified | Deleted]] = {
    "ADDED": Added,
    "MODIFIED": Modified,
    "DELETED": Deleted,
}


async def watch_cluster(api: Api, outbox: Outbox, cluster: str, selection: Selection) -> None:
    """Publishes the selected kinds until it is cancelled. What it cannot read, it logs."""
    scope = ", ".join(selection.namespaces) or "all namespaces"
    log.info("Watching %d kinds in %s at %s", len(selection.kinds), scope, api.server)
    async with (
        publishing(outbox, cluster, selection.informers) as publisher,
        asyncio.TaskGroup() as tasks,
    ):
        _Watcher(api, publisher, selection, tasks).start()


class _Watcher:
    def __init__(
        self, api: Api, publisher: Publisher, selection: Selection, tasks: asyncio.TaskGroup
    ) -> None:
        self._api = api
        self._publisher = publisher
        self._selection = selection
        self._tasks = tasks
        self._resources: set[Resource] = set()
        self._reflectors: list[Reflector] = []
        self._policy_kinds = PolicyKinds(api, selection)
        wants_logs = selection.context.enabled and selection.context.include_logs
        self._crash_logs = CrashLogs(api, selection) if wants_logs else None

    def start(self) -> None:
        for kind in self._selection.kinds:
            self._tasks.create_task(self._start_informers(kind))
        self._tasks.create_task(self._beat())
        if self._selection.all_custom_resources:
            self._tasks.create_task(self._follow_custom_kinds())
        self._tasks.create_task(self._follow_policy_kinds())
        if self._crash_logs:
            for _ in range(FETCHERS):
                self._tasks.create_task(self._crash_logs.fetch_forever())

    async def _follow_custom_kinds(self) -> NoReturn:
        kinds = CustomKinds(self._api, self._selection)
        backoff = Backoff(DISCOVERY_S, first_delay_s=1)
        while True:
            try:
                for kind in await kinds.new():
                    log.info("Watching %s too", kind)
                    self._tasks.create_task(self._start_informers(kind))
                await asyncio.sleep(DISCOVERY_S)
            except ApiError as error:
                log.debug("Cannot look for custom resources: %s", error)
                await backoff.wait()

    async def _follow_policy_kinds(self) -> NoReturn:
        while True:
            for kind in await self._policy_kinds.new():
                log.info("Watching %s for compliance", kind)
                self._tasks.create_task(self._start_informers(kind))
            await asyncio.sleep(POLICY_DISCOVERY_S)

    async def _start_informers(self, kind: str) -> None:
        resource = await Reflector(self._api, kind).resource()
        if resource in self._resources:  # It is named twice, with and without its group.
            return
        self._resources.add(resource)
        namespaces = self._selection.namespaces if resource.namespaced else ()
        resync_s = self._selection.informers.resync_period_s
        for namespace in sorted(set(namespaces)) or (None,):
            reflector = Reflector(self._api, kind, namespace=namespace, resync_s=resync_s)
            self._reflectors.append(reflector)
            self._tasks.create_task(self._inform(reflector))

    async def _inform(self, reflector: Reflector) -> None:
        publish = self._publisher.channel()
        async with aclosing(aiter(reflector)) as notices:
            async for notice in notices:
                await self._pass_on(notice, reflector, publish)

    async def _pass_on(self, notice: Notice, reflector: Reflector, publish: Publish) -> None:
        now = datetime.now(UTC)
        crash_logs = self._crash_logs if reflector.kind == "Pod" else None
        prepare = _results if self._selection.reads_only_results(reflector.kind) else redact
        match notice:
            case WatchEvent(change, obj):
                await publish(_ITEM_TYPES[change](time=now, object=prepare(obj)))
                if crash_logs and change != "DELETED":
                    crash_logs.notice(obj, publish, listed=False)
            case Page(listing, objects):
                for obj in objects:
                    await publish(Added(time=now, object=prepare(obj), listing=listing))
                    if crash_logs:
                        crash_logs.notice(obj, publish, listed=True)
            case ListEnd():
                await publish(marker(notice, reflector.namespace, now))
            case Skipped(reason):
                await self._publisher.refuse(f"watching {reflector}: {reason}")

    async def _beat(self) -> NoReturn:
        publish = self._publisher.channel()
        while True:
            if await self._can_see():
                watcher = await describe(self._api, self._reflectors)
                now, kinds = datetime.now(UTC), self._policy_kinds.watched(self._reflectors)
                await publish(Heartbeat(time=now, watcher=watcher, policy_kinds=kinds))
            await asyncio.sleep(HEARTBEAT_S)

    async def _can_see(self) -> bool:
        """An open watch proves nothing: a connection can die in silence."""
        try:
            await self._api.get("/api", timeout_s=_PROBE_TIMEOUT_S, paced=False)
        except ApiError as error:
            log.debug("No heartbeat: %s", error)
            return False
        return any(reflector.problem is None for reflector in self._reflectors)


def _results(obj: dict[str, Any]) -> dict[str, Any]:
    return redact(lighten(obj))


def marker(end: ListEnd, namespace: str | None, now: datetime) -> Listed:
    return Listed(
        time=now,
        listing=end.listing,
        api_version=end.resource.api_version,
        kind=end.resource.kind,
        namespace=namespace,
        count=end.count,
        resource_version=end.resource_version,
    )
