"""A session that was signed out is of no use on any replica, whoever has a copy of its cookie."""

import time

import pytest

from fleetstream.views import sign_outs
from tests.support.informers import until
from tests.support.web import BEARER, Share, Story, replicas, served, token_file


async def sign_in(server):
    answer = await server.ask("/session", "POST", BEARER)
    return {"Cookie": answer.headers["Set-Cookie"].partition(";")[0]}


async def status(server, cookie, path="/api/v1/hubs", method="GET"):
    return (await server.ask(path, method, cookie)).status


@pytest.fixture
def guard(tmp_path):
    return {"token_file": token_file(tmp_path)}


async def test_signing_out_on_one_replica_ends_the_session_on_all(guard):
    async with replicas(Story().pipeline, guard, guard) as [(first, _), (second, _)]:
        cookie = await sign_in(first)
        assert await status(second, cookie) == 200
        assert await status(first, cookie, "/session", "DELETE") == 200
        assert [await status(each, cookie) for each in (second, first)] == [401, 401]
        assert await status(first, await sign_in(second)) == 200


async def test_it_says_so_if_a_replica_could_not_be_told(guard):
    async with replicas(Story().pipeline, guard, guard) as [(first, share), (second, _)]:
        cookie, urls = await sign_in(first), share.urls
        share.urls = {}
        failed = await first.ask("/session", "DELETE", cookie)
        assert (failed.status, "Set-Cookie" in failed.headers) == (503, False)
        share.urls = urls
        assert await status(first, cookie, "/session", "DELETE") == 200
        assert await status(second, cookie) == 401


async def test_a_replica_without_a_partition_hears_before_the_others_are_gone(guard, monkeypatch):
    monkeypatch.setattr(sign_outs, "EXCHANGE_S", 0.05)
    pipeline, asked = Story().pipeline, []
    spare = Share(pipeline, [], {})
    spare.partitions = 2
    spare.owners = lambda: asked.append(True) or spare.urls
    async with served(spare, **guard) as idle:
        async with replicas(pipeline, guard) as [(owner, share)]:
            spare.urls = share.urls
            cookie = await sign_in(owner)
            assert await status(owner, cookie, "/session", "DELETE") == 200
            asked.clear()
            # The second question follows the answer to the first.
            await until(lambda: len(asked) >= 2)
        assert await status(idle, cookie) == 401


async def test_a_restart_of_every_replica_ends_all_sessions(guard, monkeypatch):
    async with served(Story().pipeline, **guard) as server:
        cookie = await sign_in(server)
        assert await status(server, cookie, sign_outs.PEER_PATH, "POST") == 401
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 10)
    async with served(Story().pipeline, **guard) as restarted:
        assert await status(restarted, cookie) == 401
        assert await status(restarted, await sign_in(restarted)) == 200
