"""Ends TLS on loopback and passes requests on, as an ingress would."""

import ssl
from contextlib import asynccontextmanager
from types import SimpleNamespace

import aiohttp
import trustme
from aiohttp import web

from devenv.processes import free_port

PREFIX = "/fleet"


@asynccontextmanager
async def tls_proxy(upstream):
    """Serves below `PREFIX`. Its `upstream` can be changed."""
    port = free_port()
    proxy = SimpleNamespace(url=f"https://127.0.0.1:{port}{PREFIX}", upstream=upstream)

    async def forward(request):
        url = proxy.upstream + request.raw_path.removeprefix(PREFIX)
        try:
            async with client.request(request.method, url, headers=request.headers) as answer:
                headers = answer.headers.copy()
                headers.pop("Transfer-Encoding", None)
                return web.Response(status=answer.status, headers=headers, body=await answer.read())
        except aiohttp.ClientError:
            return web.Response(status=502)

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    runner = web.ServerRunner(web.Server(forward), shutdown_timeout=0.1)
    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as client:
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", port, ssl_context=context).start()
        try:
            yield proxy
        finally:
            await runner.cleanup()
