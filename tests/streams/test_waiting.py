import asyncio
from contextlib import suppress

import pytest

from streams.waiting import within


async def test_work_that_ends_is_in_time():
    assert await within(30, asyncio.sleep(0))


async def test_work_that_outstays_its_limit_is_cancelled():
    never = asyncio.Future()
    assert not await within(0, never)
    assert never.cancelled()


async def test_a_failure_reaches_the_caller():
    with pytest.raises(ValueError, match="negative"):
        await within(30, asyncio.to_thread(bytes, -1))


@pytest.mark.parametrize("turns", range(8))
async def test_the_caller_is_cancelled_at_any_moment_though_its_work_swallows_that(turns):
    async def work():
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(0)

    async def caller():
        await within(30, work())
        await asyncio.sleep(1)

    task = asyncio.create_task(caller())
    for _ in range(turns):
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
