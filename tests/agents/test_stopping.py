import pytest

from devenv.processes import wait_for
from streams.kafka import clients
from tests.support.rigged_worker import STOPPING, rigged

# So long that a worker which went without a word would still be a member.
LONG_SESSION = {"worker": {"sessionSeconds": 60}}


async def members(kafka):
    async with clients.admin(kafka) as admin:
        [answer] = await admin.describe_consumer_groups([kafka.prefix])
    return answer.to_object()["groups"][0]["members"]


@pytest.mark.parametrize("signals_again", [False, True])
async def test_a_worker_that_meets_a_rebalance_as_it_stops_leaves_its_group(
    kafka, commands, signals_again
):
    late = commands.worker(kafka, LONG_SESSION, **rigged("stop-in-rebalance"))
    early = commands.worker(kafka, LONG_SESSION)
    wait_for(lambda: all(w.is_ready and len(w.partitions) == 1 for w in (late, early)), "both")
    assert len(await members(kafka)) == 2

    late.child.terminate()
    late.wait_until(lambda: STOPPING in late.log.read_text(), "its stop to begin")
    if signals_again:
        late.child.terminate()
    assert (early.stop(), late.child.wait(30)) == (0, 0)
    assert await members(kafka) == []
    assert "Traceback" not in late.log.read_text()


def test_a_stop_that_blocks_the_event_loop_is_given_up(kafka, commands):
    worker = commands.worker(kafka, **rigged("stuck-stop")).ready()
    assert worker.stop() == 1
    assert "Not stopped after 1 s" in worker.log.read_text()
