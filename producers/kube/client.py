"""Raw requests to the API server, paced, with credentials that renew themselves."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from http import HTTPStatus

import aiohttp

from producers.kube.credentials import Credentials, load_credentials
from producers.kube.discovery import Discovery, Resource
from producers.kube.errors import CONNECTION_ERRORS, ApiError, TooLarge, no_answer, refusal
from producers.kube.pacing import TokenBucket
from producers.settings import KubernetesSettings
from streams.errors import BadSetting

log = logging.getLogger(__name__)

Query = Mapping[str, str | int]

MAX_ANSWER_BYTES = 64 * 2**20
# The API server gives up on an ordinary request after 60 s.
REQUEST_TIMEOUT_S = 65
_CONNECT_TIMEOUT_S = 10
# A backlog of megabytes is taken in pieces that stay in the processor's cache.
_CHUNK_BYTES = 2**16
# Credentials that are plain wrong must not run the exec plugin for every request.
_RENEWAL_GAP_S = 10


class Api:
    """Every method raises `ApiError`, and none retries, except once with renewed credentials."""

    def __init__(self, credentials: Credentials) -> None:
        self.server = str(credentials.configuration.host)
        self._credentials = credentials
        self._client = credentials.new_client()
        self._renewal: asyncio.Task[None] | None = None
        self._renewed_s = -math.inf
        self._bucket = TokenBucket()
        self._discovery = Discovery(self.get)

    async def discover(self, kind: str) -> Resource:
        """`kind` is `Kind` or `Kind.group`. The error's status is 404 if it is not installed."""
        return await self._discovery.find(kind)

    async def custom_kinds(self) -> list[str]:
        return await self._discovery.custom_kinds()

    async def kinds_in(self, group: str) -> list[str]:
        return await self._discovery.kinds_in(group)

    async def get(
        self,
        path: str,
        query: Query | None = None,
        *,
        timeout_s: float = REQUEST_TIMEOUT_S,
        max_bytes: int = MAX_ANSWER_BYTES,
        paced: bool = True,
    ) -> bytes:
        """The whole answer. Without `paced` it does not wait for the shared token bucket."""
        if paced:
            await self._bucket.take()
        body = bytearray()
        chunks = self._chunks(path, query or {}, timeout_s)
        try:
            async with asyncio.timeout(timeout_s), aclosing(chunks):
                async for chunk in chunks:
                    body += chunk
                    if len(body) > max_bytes:
                        raise TooLarge(f"the answer is larger than {max_bytes} bytes")
        except TimeoutError as error:
            raise no_answer(self.server, error) from None
        return bytes(body)

    @asynccontextmanager
    async def stream(
        self, path: str, query: Query, *, idle_timeout_s: float
    ) -> AsyncIterator[AsyncIterator[bytes]]:
        """An accepted request's answer, as it arrives. A slow reader causes no time-out."""
        await self._bucket.take()
        async with aclosing(self._chunks(path, query, idle_timeout_s)) as chunks:
            await anext(chunks)
            yield chunks

    async def aclose(self) -> None:
        if self._renewal:
            self._renewal.cancel()
            await asyncio.wait([self._renewal])
        await self._client.close()

    async def _chunks(
        self, path: str, query: Query, idle_timeout_s: float
    ) -> AsyncGenerator[bytes, None]:
        """The first is empty, and says that the request was accepted."""
        try:
            async with await self._accepted(path, query) as response:
                yield b""
                while not response.content.at_eof():
                    async with asyncio.timeout(idle_timeout_s):
                        chunk = await response.content.read(_CHUNK_BYTES)
                    yield chunk
        except CONNECTION_ERRORS as error:
            raise no_answer(self.server, error) from None

    async def _accepted(self, path: str, query: Query) -> aiohttp.ClientResponse:
        # A front that checks certificates ends the handshake, so no 401 would tell of an expiry.
        if self._credentials.expires_s <= time.time():
            await self._renew()
        used = self._credentials
        try:
            return await self._request(path, query)
        except ApiError as error:
            if error.status != HTTPStatus.UNAUTHORIZED:
                raise
            await self._renew()
            if self._credentials is used:
                raise
        return await self._request(path, query)

    async def _request(self, path: str, query: Query) -> aiohttp.ClientResponse:
        headers = {"Accept": "application/json, */*", **self._client.default_headers}
        transport = self._credentials.transport
        async with asyncio.timeout(REQUEST_TIMEOUT_S):
            if token := await self._authorization():
                headers["Authorization"] = token
            rest = self._client.rest_client
            # On its session, since the client's own methods would follow a kubelet's redirect.
            response: aiohttp.ClientResponse = await rest.pool_manager.get(
                self.server + path,
                headers=[*headers.items(), *(transport.headers if transport else ())],
                params=query,
                allow_redirects=False,
                proxy=rest.proxy,
                proxy_headers=rest.proxy_headers,
                server_hostname=rest.server_hostname,
                timeout=aiohttp.ClientTimeout(connect=_CONNECT_TIMEOUT_S),
            )
            if response.status == HTTPStatus.OK:
                return response
            async with response:
                body = await response.content.readany()
        raise refusal(response.status, body, response.headers.get("Retry-After", ""))

    async def _authorization(self) -> str:
        token = await self._credentials.configuration.get_api_key_with_prefix("BearerToken")
        # A token file often ends in a newline, which no header may hold.
        return (token or "").strip()

    async def _renew(self) -> None:
        is_idle = self._renewal is None or self._renewal.done()
        if is_idle and time.monotonic() - self._renewed_s >= _RENEWAL_GAP_S:
            self._renewal = asyncio.create_task(self._load())
        if self._renewal:
            # A request that times out must not cut short a sign-in, or lose a new refresh token.
            await asyncio.shield(self._renewal)

    async def _load(self) -> None:
        try:
            await self._adopt(await load_credentials(self._credentials.settings))
        except BadSetting as error:
            log.warning("Cannot renew the credentials: %s", error)
        self._renewed_s = time.monotonic()

    async def _adopt(self, renewed: Credentials) -> None:
        if renewed.configuration.host != self.server:
            raise BadSetting(f"the kubeconfig no longer points to {self.server}")
        if renewed.transport == self._credentials.transport:
            self._credentials = renewed
            return
        # A certificate belongs to a connection. Watches resume on new ones.
        old_client, self._client = self._client, renewed.new_client()
        self._credentials = renewed
        await old_client.close()


@asynccontextmanager
async def connect(settings: KubernetesSettings) -> AsyncIterator[Api]:
    """Raises `BadSetting` if there are no usable credentials. It makes no request itself."""
    async with aclosing(Api(await load_credentials(settings))) as api:
        yield api
