"""Finds where the API server serves a kind."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple, TypeVar
from urllib.parse import quote

import msgspec

from producers.kube.errors import ApiError
from streams.errors import BadInput
from streams.kinds import DEFAULT_KINDS, is_custom
from streams.records import decode

T = TypeVar("T")

# Long enough for informers that start together to share one answer.
_FRESH_S = 2
# A kind without its group is looked for in every group, which can take a hundred requests.
_SEARCH_FRESH_S = 60


class Resource(NamedTuple):
    api_version: str
    kind: str
    plural: str
    namespaced: bool

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def name(self) -> str:
        """As RBAC and kubectl write it: `pods`, `deployments.apps`."""
        return f"{self.plural}.{self.group}" if self.group else self.plural

    def path(self, namespace: str | None = None) -> str:
        scope = f"/namespaces/{quote(namespace, safe='')}" if namespace and self.namespaced else ""
        return f"{_root(self.api_version)}{scope}/{self.plural}"


class _Version(msgspec.Struct, rename="camel"):
    group_version: str


class _Group(msgspec.Struct, rename="camel"):
    name: str
    versions: list[_Version]
    """The preferred one first."""


class _Groups(msgspec.Struct):
    groups: list[_Group]


class _Entry(msgspec.Struct):
    name: str
    kind: str
    namespaced: bool
    verbs: list[str] | None = None


class _Entries(msgspec.Struct):
    resources: list[_Entry] | None = None


class Discovery:
    def __init__(self, get: Callable[[str], Awaitable[bytes]]) -> None:
        self._get = get
        self._answers: dict[str, tuple[float, bytes]] = {}
        self._asking: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def find(self, name: str) -> Resource:
        kind, _, group = name.partition(".")
        group = group or DEFAULT_KINDS.get(kind, "")
        if not group and (core := await self._in_version(kind, "v1", _FRESH_S)):
            return core
        groups = (await self._document("/apis", _Groups, _FRESH_S)).groups
        if group:
            found = [await self._in_group(kind, g, _FRESH_S) for g in groups if g.name == group]
        else:
            found = [await self._search(kind, g) for g in groups]
        match [resource for resource in found if resource]:
            case [resource]:
                return resource
            case []:
                raise ApiError(f"the kind {name} is not installed", HTTPStatus.NOT_FOUND)
            case several:
                names = " or ".join(f"{kind}.{resource.group}" for resource in several)
                raise ApiError(f"several API groups have this kind; write {names}")

    async def custom_kinds(self) -> list[str]:
        """Each as `Kind.group`. Unlike listing their definitions, this takes no right."""
        kinds: set[str] = set()
        for group in (await self._document("/apis", _Groups, _FRESH_S)).groups:
            for version in group.versions if is_custom(f".{group.name}") else ():
                with suppress(ApiError):  # An extension server may be down.
                    kinds |= await self._watchable(group, version)
        return sorted(kinds)

    async def kinds_in(self, name: str) -> list[str]:
        """Those of one group, if it is installed. Raises `ApiError` if it does not answer."""
        kinds: set[str] = set()
        for group in (await self._document("/apis", _Groups, _FRESH_S)).groups:
            for version in group.versions if group.name == name else ():
                kinds |= await self._watchable(group, version)
        return sorted(kinds)

    async def _watchable(self, group: _Group, version: _Version) -> set[str]:
        served = await self._document(_root(version.group_version), _Entries, _FRESH_S)
        return {
            f"{entry.kind}.{group.name}"
            for entry in served.resources or ()
            if "/" not in entry.name and {"list", "watch"} <= {*(entry.verbs or ())}
        }

    async def _search(self, kind: str, group: _Group) -> Resource | None:
        try:
            return await self._in_group(kind, group, _SEARCH_FRESH_S)
        except ApiError as error:
            # An extension server that is down, often the metrics server, must not hide the rest.
            if error.status is None:
                raise
            return None

    async def _in_group(self, kind: str, group: _Group, fresh_s: float) -> Resource | None:
        for version in group.versions:
            if found := await self._in_version(kind, version.group_version, fresh_s):
                return found
        return None

    async def _in_version(self, kind: str, api_version: str, fresh_s: float) -> Resource | None:
        for entry in (await self._document(_root(api_version), _Entries, fresh_s)).resources or ():
            if entry.kind == kind and "/" not in entry.name:
                return Resource(api_version, kind, entry.name, entry.namespaced)
        return None

    async def _document(self, path: str, shape: type[T], fresh_s: float) -> T:
        async with self._asking[path]:
            if path not in self._answers or time.monotonic() - self._answers[path][0] > fresh_s:
                body = await self._get(path)
                self._answers[path] = time.monotonic(), body
        try:
            return decode(self._answers[path][1], shape)
        except BadInput as error:
            raise ApiError(f"the answer at {path} is not an API server's: {error}") from None


def _root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
