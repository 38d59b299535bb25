"""Runs a producer beside a test."""

import asyncio
from contextlib import asynccontextmanager, suppress


@asynccontextmanager
async def running(producer):
    """Cancels it at the end, and raises whatever ended it sooner."""
    task = asyncio.create_task(producer)
    try:
        yield task
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
