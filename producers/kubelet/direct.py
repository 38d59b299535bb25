"""Requests to one kubelet's own port."""

import os
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from pathlib import Path

import aiohttp
from yarl import URL

from producers.kube.errors import refusal
from producers.kubelet.polling import MAX_SUMMARY_BYTES, SUMMARY_PATH
from producers.settings import KubeletSettings
from streams.errors import BadSetting, Unavailable
from streams.settings import read_secret

_SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_TOKEN_VARIABLE = "FLEETSTREAM_KUBELET_TOKEN"
_ADVICE: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "; check --token-file",
    HTTPStatus.FORBIDDEN: "; it needs the RBAC verb get on nodes/stats",
}


def is_in_pod() -> bool:
    return "KUBERNETES_SERVICE_HOST" in os.environ


class Kubelet:
    def __init__(self, session: aiohttp.ClientSession, url: str, settings: KubeletSettings) -> None:
        self._session = session
        self._url = URL(url.rstrip("/").removesuffix(SUMMARY_PATH) + SUMMARY_PATH)
        self._is_secure = self._url.scheme == "https"
        if settings.token_file and not self._is_secure:
            raise BadSetting("a token is never sent over plain HTTP: use https, or no --token-file")
        self._tls = _tls_context(settings) if self._is_secure else False
        self._token_file = settings.token_file
        if not (self._token_file or os.environ.get(_TOKEN_VARIABLE)):
            self._token_file = _own_file("token")
        # A token that cannot be read now is a mistake; later it is a failed poll.
        self._headers()

    async def fetch(self) -> bytes:
        """The summary's text. Raises `Unavailable`, naming the cause."""
        try:
            # A redirect would let a kubelet aim our requests wherever it likes.
            async with self._session.get(
                self._url, headers=self._headers(), ssl=self._tls, allow_redirects=False
            ) as response:
                if response.status == HTTPStatus.OK:
                    return await _body(response)
                error = refusal(response.status, await response.content.readany())
                raise Unavailable(f"{error}{_ADVICE.get(response.status, '')}")
        except (aiohttp.ClientError, OSError, BadSetting) as error:
            raise Unavailable(_cause(error, self._url.authority)) from None

    def _headers(self) -> dict[str, str]:
        token = read_secret(self._token_file, _TOKEN_VARIABLE) if self._is_secure else None
        if token and not (token.isascii() and token.isprintable()):
            raise BadSetting("the kubelet's token must be one line of ASCII")
        return {"Authorization": f"Bearer {token}"} if token else {}


@asynccontextmanager
async def connect_kubelet(url: str, settings: KubeletSettings) -> AsyncIterator[Kubelet]:
    # The poller sets the time-out.
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout()) as session:
        yield Kubelet(session, url, settings)


async def _body(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_SUMMARY_BYTES:
            raise Unavailable(f"the answer is larger than {MAX_SUMMARY_BYTES} bytes")
    return bytes(body)


def _cause(error: Exception, address: str) -> str:
    match error:
        case BadSetting():
            return str(error)
        case aiohttp.ClientConnectorCertificateError():
            reason = getattr(error.certificate_error, "verify_message", "").rstrip(".")
            advice = "give --ca-file, or --insecure-skip-tls-verify"
            return f"the certificate of {address} is not trusted ({reason}); {advice}"
        case aiohttp.ClientConnectorError(os_error=ConnectionRefusedError()):
            return f"cannot connect to {address}: connection refused"
        case aiohttp.ClientConnectorError():
            return f"cannot connect to {address}: {error.strerror or type(error.os_error).__name__}"
        case aiohttp.ClientPayloadError():
            return "the answer was truncated"
    # Not the error's own text, which can quote the request's headers.
    return f"the connection to {address} failed ({type(error).__name__})"


def _tls_context(settings: KubeletSettings) -> ssl.SSLContext | bool:
    if settings.insecure_skip_tls_verify:
        return False
    file = settings.ca_file or _own_file("ca.crt")
    try:
        return ssl.create_default_context(cafile=file)
    except OSError as error:
        raise BadSetting(f"cannot load the certificate {file}: {error.strerror}") from None


def _own_file(name: str) -> str | None:
    file = _SERVICE_ACCOUNT / name
    return str(file) if is_in_pod() and file.exists() else None
