"""Asks each partition's owner for its part of an answer, and gives all of it or nothing."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Mapping
from http import HTTPStatus
from typing import Any

import aiohttp
import msgspec

from fleetstream.views.api import QUERIES
from fleetstream.views.api.history_database import HistoryDatabase, HistoryQuery
from fleetstream.views.problems import Incomplete, Refusal
from fleetstream.views.query import Partition, Query
from fleetstream.views.replica import PluginHost, Replica
from streams import topics
from streams.errors import BadInput
from streams.records import decode, encode

PEER_PATH = "/peer/v1/part"
# Far above what a busy replica needs, and below the patience of whoever is asking.
_PEER_TIMEOUT = aiohttp.ClientTimeout(total=10, sock_connect=2)
_AGENT_TOPICS = (topics.HUB_EVENTS, topics.OBJECTS, topics.KUBELET, topics.NODE_WINDOWS)


class PeerRequest(msgspec.Struct):
    pipeline: str
    """Another pipeline's worker may have come to live at a replica's address."""
    partitions: list[int]
    path: str
    parameters: list[tuple[str, str]]
    in_bulk: bool = False


class _BadQuery(Refusal):
    status = 400


class Gatherer:
    def __init__(
        self,
        replica: Replica,
        pipeline: str,
        peer_headers: Mapping[str, str],
        history: HistoryDatabase | None = None,
    ) -> None:
        self.pipeline = pipeline
        self._replica = replica
        self._peer_headers = peer_headers
        self._history = history
        self.has_history = history is not None
        self._session: aiohttp.ClientSession | None = None

    async def answer(
        self, kind: type[Query], parameters: list[tuple[str, str]], *, in_bulk: bool = False
    ) -> Any:
        query = kind.parse(parameters)
        if in_bulk:
            query = query.in_bulk()
        if isinstance(query, HistoryQuery):
            return await query.answer(self._history)
        own, by_owner = self._share_out()
        asked = [
            self._ask(
                url, PeerRequest(self.pipeline, numbers, kind.path, parameters, in_bulk), kind
            )
            for url, numbers in by_owner.items()
        ]
        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(work) for work in (*asked, self.read(query, own))]
        except ExceptionGroup as errors:
            # Not `except*`: before Python 3.11.4, what that raises is wrapped in a group again.
            if all(isinstance(error, Refusal) for error in errors.exceptions):
                raise errors.exceptions[0] from None
            raise
        *parts, local = (task.result() for task in tasks)
        if kind not in QUERIES:
            # As a peer's would be, so that a plugin's route behaves in one process as in two.
            local = decode(encode(local), kind.part_type)
        return query.combine([*parts, local])

    async def read(self, query: Query, numbers: Collection[int]) -> Any:
        """This replica's part, if it held these partitions from start to end."""
        partitions = self._held(numbers)
        try:
            part = await query.read(partitions)
        except OSError as error:
            raise Incomplete(f"{_named(numbers)} could not be read: {error}") from None
        except BadInput as error:
            raise _BadQuery(str(error)) from None
        if self._held(numbers) != partitions:
            raise Incomplete(f"{_named(numbers)} moved during the query")
        return part

    async def tell_peers(self, path: str, data: bytes) -> tuple[list[bytes], list[str]]:
        """Returns their answers, and why there is none from the rest. Raises `Incomplete` if it is
        not known who they are."""
        posts = (self._post(*peer, path, data) for peer in self._share_out()[1].items())
        outcomes = await asyncio.gather(*posts, return_exceptions=True)
        answers = [each for each in outcomes if isinstance(each, bytes)]
        return answers, [str(each) for each in outcomes if not isinstance(each, bytes)]

    def own_partitions(self) -> dict[int, Partition]:
        replica = self._replica
        fleet, findings, nodes, clusters = map(replica.recovered, _AGENT_TOPICS)
        plugins = replica.plugin_tables if isinstance(replica, PluginHost) else lambda _: {}
        return {
            n: Partition(fleet[n], findings[n], nodes[n], clusters[n], plugins(n)) for n in fleet
        }

    async def close(self) -> None:
        if self._session:
            await self._session.close()
        if self._history:
            await self._history.close()

    def _held(self, numbers: Collection[int]) -> list[Partition]:
        own = self.own_partitions()
        if numbers and not (self._replica.is_ready and own.keys() >= set(numbers)):
            raise Incomplete(f"{_named(numbers)} cannot be read until a rebalance is over")
        return [own[number] for number in numbers]

    def _share_out(self) -> tuple[list[int], dict[str, list[int]]]:
        if not self._replica.is_ready:
            raise Incomplete("this replica is joining its group or recovering its tables")
        own, owners = sorted(self.own_partitions()), self._replica.owners()
        others = [number for number in range(self._replica.partitions) if number not in own]
        if orphans := [number for number in others if number not in owners]:
            raise Incomplete(f"no replica is known to own {_named(orphans)}")
        by_owner = defaultdict(list)
        for number in others:
            by_owner[owners[number]].append(number)
        return own, by_owner

    async def _ask(self, url: str, request: PeerRequest, kind: type[Query]) -> Any:
        body = await self._post(url, request.partitions, PEER_PATH, encode(request))
        try:
            return decode(body, kind.part_type)
        except BadInput:
            raise Incomplete(f"{_owner(url, request.partitions)} does not answer") from None

    async def _post(self, url: str, numbers: Collection[int], path: str, data: bytes) -> bytes:
        owner = _owner(url, numbers)
        if self._session is None:
            self._session = aiohttp.ClientSession(headers=self._peer_headers, timeout=_PEER_TIMEOUT)
        try:
            async with self._session.post(url + path, data=data, allow_redirects=False) as response:
                body = await response.read()
        except (aiohttp.ClientError, TimeoutError):
            raise Incomplete(f"{owner} does not answer") from None
        if response.status == HTTPStatus.OK:
            return body
        if response.status == HTTPStatus.SERVICE_UNAVAILABLE:
            raise Incomplete(f"{owner} is not ready")
        if response.status == HTTPStatus.UNAUTHORIZED:
            raise Incomplete(f"{owner} has another token")
        raise Incomplete(f"{owner} answered {response.status}")


def _owner(url: str, numbers: Collection[int]) -> str:
    return f"{url}, which owns {_named(numbers)},"


def _named(numbers: Collection[int]) -> str:
    return f"partition{'s' * (len(numbers) != 1)} {', '.join(map(str, numbers))}"
