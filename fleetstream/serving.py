"""Runs a Faust app for as long as a command does."""

import asyncio
import errno
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import faust

from streams.errors import Unavailable

# With a worker's last checkpoint, this keeps a stop inside Kubernetes's 30 s.
_STOP_TIMEOUT_S = 25


@asynccontextmanager
async def running(app: faust.App) -> AsyncIterator[None]:
    try:
        try:
            await app.start()
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EADDRNOTAVAIL, errno.EACCES):
                raise
            address = f"{app.conf.web_bind}:{app.conf.web_port}"
            raise Unavailable(f"cannot listen on {address}; choose another --port") from error
        yield
    finally:
        with suppress(TimeoutError):
            await asyncio.wait_for(app.stop(), _STOP_TIMEOUT_S)
