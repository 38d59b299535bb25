"""Lists and watches one kind for ever, whatever happens to the connection."""

import logging
import math
import random
import time
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing
from http import HTTPStatus

from producers.kube.client import Api
from producers.kube.discovery import Resource
from producers.kube.errors import ApiError, TooLarge
from producers.kube.lines import LineSplitter
from producers.kube.notices import ListEnd, Notice, Page, read_line, read_page
from streams.backoff import Backoff
from streams.kinds import CERTIFICATE
from streams.policy_engines import is_policy_kind

log = logging.getLogger(__name__)

PAGE_SIZE = 500
MAX_RECONNECT_DELAY_S = 30
# A watch is renewed after one to two times this, which also ends one that died in silence.
WATCH_S = 120
_WATCH_GRACE_S = 15
# A watch that ends sooner counts as a failure, so that a broken proxy causes no busy loop.
_STEADY_WATCH_S = 1
# The version is too old; or the kind is gone; or the version is too new, after etcd was restored.
_NEEDS_NEW_LIST = (HTTPStatus.GONE, HTTPStatus.NOT_FOUND, HTTPStatus.GATEWAY_TIMEOUT)


class Reflector:
    """`async for notice in Reflector(api, "Pod")` gives pages, the list's end, then events.

    It reads no faster than its reader. A broken watch resumes after the last event read; when
    that is too long ago, or `resync_s` has passed, a new list follows. Each distinct problem is
    logged once, and so is the recovery.
    """

    def __init__(
        self,
        api: Api,
        kind: str,
        *,
        namespace: str | None = None,
        field_selector: str | None = None,
        label_selector: str | None = None,
        resync_s: float = 0,
    ) -> None:
        self.kind = kind
        self.namespace = namespace
        self.problem: str | None = None
        """Why it is not watching just now, in plain words."""
        self._api = api
        selectors = {"fieldSelector": field_selector, "labelSelector": label_selector}
        self._selector = {name: selector for name, selector in selectors.items() if selector}
        self._resync_s = resync_s or math.inf
        self._resource: Resource | None = None
        self._version: str | None = None
        self._relist_at_s = math.inf
        self._page_size = PAGE_SIZE
        self._backoff = Backoff(MAX_RECONNECT_DELAY_S)
        self._reported: set[int | None] = set()

    def __str__(self) -> str:
        return f"{self.kind} in namespace {self.namespace}" if self.namespace else self.kind

    @property
    def is_forbidden(self) -> bool:
        return HTTPStatus.FORBIDDEN in self._reported

    @property
    def is_current(self) -> bool:
        """Whether it has finished a list, and follows the changes since."""
        return self.problem is None and self._version is not None

    async def __aiter__(self) -> AsyncGenerator[Notice, None]:
        while True:
            resource = await self.resource()
            can_resume = self._version and time.monotonic() < self._relist_at_s
            read = self._watch if can_resume else self._list
            try:
                async with aclosing(read(resource)) as notices:
                    async for notice in notices:
                        yield notice
            except ApiError as error:
                await self._recover_from(error)

    async def resource(self) -> Resource:
        """Waits until the API server is reachable and serves the kind."""
        while self._resource is None:
            try:
                self._resource = await self._api.discover(self.kind)
            except ApiError as error:
                await self._recover_from(error)
        return self._resource

    async def list_once(self) -> list[Notice]:
        """Raises `ApiError`, where a watch would try again."""
        self._resource = await self._api.discover(self.kind)
        return [notice async for notice in self._list(self._resource)]

    async def _list(self, resource: Resource) -> AsyncGenerator[Notice, None]:
        self._version = None
        listing, count, token = uuid.uuid4().hex[:16], 0, ""
        while True:
            objects, metadata = read_page(await self._get_page(resource, token), resource)
            count += len(objects)
            yield Page(listing, objects)
            if not (token := metadata.next_token):
                break
        yield ListEnd(listing, resource, count, metadata.resource_version)
        self._version = metadata.resource_version
        self._relist_at_s = time.monotonic() + self._resync_s

    async def _get_page(self, resource: Resource, token: str) -> bytes:
        while True:
            query = {"limit": str(self._page_size), "continue": token, **self._selector}
            try:
                return await self._api.get(resource.path(self.namespace), query)
            except TooLarge:
                if self._page_size == 1:
                    raise
                self._page_size = math.ceil(self._page_size / 4)

    async def _watch(self, resource: Resource) -> AsyncGenerator[Notice, None]:
        started_s = time.monotonic()
        lasts_s = min(WATCH_S * random.uniform(1, 2), self._relist_at_s - started_s)
        query = {
            "watch": "true",
            "resourceVersion": self._version or "",
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(max(1, math.ceil(lasts_s))),
            **self._selector,
        }
        path, splitter = resource.path(self.namespace), LineSplitter()
        async with self._api.stream(path, query, idle_timeout_s=lasts_s + _WATCH_GRACE_S) as chunks:
            self._report_recovery()
            try:
                async for chunk in chunks:
                    for line in splitter.feed(chunk):
                        notice, version = read_line(line)
                        if notice:
                            yield notice
                        self._version = version or self._version
            except ApiError as error:
                if error.status is not None:
                    raise
                # Load balancers cut idle connections. It is a problem only if the next one fails.
                log.debug("The watch of %s broke off: %s", self, error)
            finally:
                if time.monotonic() - started_s >= _STEADY_WATCH_S:
                    self._backoff.reset()
        await self._backoff.wait()

    async def _recover_from(self, error: ApiError) -> None:
        if error.status == HTTPStatus.GONE:
            log.info("Listing %s again: its version has expired", self)
        else:
            self._report(error)
        if error.status in _NEEDS_NEW_LIST:
            self._version = None
        if error.status == HTTPStatus.NOT_FOUND:
            self._resource = None
        await self._backoff.wait(error.retry_after_s)

    def _report(self, error: ApiError) -> None:
        self.problem = f"{error}{self._advice(error)}"
        if error.status not in self._reported:
            self._reported.add(error.status)
            # Most clusters lack cert-manager, and constraints' kinds come and go.
            is_optional = self.kind == CERTIFICATE or is_policy_kind(self.kind)
            is_absent = error.status == HTTPStatus.NOT_FOUND
            level = logging.DEBUG if is_optional and is_absent else logging.WARNING
            log.log(level, "Cannot watch %s, and will keep trying: %s", self, self.problem)

    def _advice(self, error: ApiError) -> str:
        if error.status != HTTPStatus.FORBIDDEN or self._resource is None:
            return ""
        scope = f"in namespace {self.namespace}" if self.namespace else "across the cluster"
        return f"; it needs the RBAC verbs list and watch on {self._resource.name} {scope}"

    def _report_recovery(self) -> None:
        if self.problem:
            log.info("Watching %s again", self)
        self.problem = None
        self._reported.clear()
