"""Starts a Faust app, and runs it for as long as a command does."""

import asyncio
import errno
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import faust

from streams.errors import Unavailable

# Inside Kubernetes's 30 s.
STOP_LIMIT_S = 25


async def start(app: faust.App) -> None:
    try:
        await app.start()
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EADDRNOTAVAIL, errno.EACCES):
            raise
        address = f"{app.conf.web_bind}:{app.conf.web_port}"
        raise Unavailable(f"cannot listen on {address}; choose another --port") from error


@asynccontextmanager
async def running(app: faust.App) -> AsyncIterator[None]:
    try:
        await start(app)
        yield
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(app.stop(), STOP_LIMIT_S)
