"""Scatter and gather, among servers that each hold a share of one pipeline's tables."""

import copy

import pytest

from devenv.processes import free_port
from streams.topics import HUB_EVENTS
from tests.support.web import BEARER, example, generated_fleet, replicas, served, token_file


@pytest.fixture
async def pair():
    async with replicas(generated_fleet(8, 5, 3).pipeline, {}, {}) as running:
        yield running


async def assert_unavailable(api, cause):
    answer = await api.ask("/api/v1/clusters")

    assert (answer.status, answer.headers["Retry-After"]) == (503, "2")
    assert cause in answer.json["error"]
    assert "items" not in answer.json


@pytest.mark.parametrize(
    ("build", "limit"), [(example, 100), (lambda: generated_fleet(8, 5, 3, days=2), 7)]
)
async def test_every_replica_gives_what_one_process_would(build, limit):
    pipeline = build().pipeline
    async with served(pipeline) as whole, replicas(pipeline, {}, {}, {}) as running:
        expected = await whole.everything()

        for api, _ in running:
            assert await api.everything(limit) == expected


async def test_a_recovering_owner_makes_every_replica_say_so(pair):
    (first, _), (second, recovering) = pair
    recovering.is_ready = False

    await assert_unavailable(first, "which owns partitions 1, 3, is not ready")
    await assert_unavailable(second, "recovering")


async def test_an_owner_that_is_gone_is_not_left_out(pair):
    (api, share), _ = pair
    share.urls[3] = f"http://127.0.0.1:{free_port()}"

    await assert_unavailable(api, "which owns partition 3, does not answer")


async def test_a_partition_without_an_owner_is_not_left_out(pair):
    (api, share), _ = pair
    del share.urls[1]

    await assert_unavailable(api, "no replica is known to own partition 1")


async def test_a_partition_that_its_supposed_owner_has_lost_is_not_left_out(pair):
    (api, _), (_, other) = pair
    for tables in other.tables.values():
        del tables[3]

    await assert_unavailable(api, "is not ready")


@pytest.mark.parametrize("is_closed", [False, True])
async def test_a_partition_that_moves_during_a_query_spoils_it(pair, is_closed):
    (api, share), _ = pair
    tables = share.tables[HUB_EVENTS]
    old, new = tables[0], copy.copy(tables[0])

    def keys_while_moving(start, stop):
        tables[0] = new
        if is_closed:
            raise OSError("the partition has moved to another worker")
        return new.keys(start, stop)

    old.keys = keys_while_moving

    await assert_unavailable(api, "moved")


async def test_replicas_show_each_other_the_token(tmp_path):
    same = {"token_file": token_file(tmp_path)}
    async with replicas(generated_fleet(8, 5, 3).pipeline, same, same) as [(api, _), _]:
        api.headers = BEARER

        assert len(await api.items("clusters")) == 40


async def test_a_replica_with_another_token_gives_nothing(tmp_path):
    ours, theirs = (
        {"token_file": file} for file in (token_file(tmp_path), token_file(tmp_path, "x"))
    )
    async with replicas(generated_fleet(8, 5, 3).pipeline, ours, theirs) as [(api, _), _]:
        api.headers = BEARER

        await assert_unavailable(api, "has another token")


async def test_a_worker_of_another_pipeline_gives_nothing(pair):
    (api, _), _ = pair
    asked = {"partitions": [0], "path": "/api/v1/hubs", "parameters": []}

    ours = await api.ask("/peer/v1/part", "POST", json=asked | {"pipeline": "fleetstream"})
    theirs = await api.ask("/peer/v1/part", "POST", json=asked | {"pipeline": "staging"})

    assert (ours.status, theirs.status) == (200, 503)
