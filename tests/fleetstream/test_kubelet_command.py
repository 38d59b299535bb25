import asyncio
import os

import orjson
import pytest

from tests.support.informers import until
from tests.support.kubelet import StandIn, serve

URL = "https://127.0.0.1:1"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "give either --url URL, for one node, or --all-nodes"),
        (["--node", "node-1"], "give either --url"),
        (["--url", URL, "--all-nodes"], "give either --url"),
        (["--all-nodes", "--node", "node-1"], "--node goes with --url"),
        (["--url", "127.0.0.1:1"], "`url` must be like https://IP:10250"),
        (["--url", "https://me:hunter2@127.0.0.1:1"], "`url` takes no user"),
        (["--url", URL, "--node", "a,b=c"], "kubelet.node"),
        (["--url", URL, "--interval", "inf"], "kubelet.intervalSeconds"),
    ],
)
def test_a_mistake_exits_2_with_one_line(commands, flags, message):
    result = commands.run("kubelet", "--record", "-", *flags)
    assert result.returncode == 2
    [line] = result.stderr.splitlines()
    assert message in line
    assert "hunter2" not in line


async def test_the_read_only_port_needs_nothing_at_all(commands, tmp_path):
    record, kubelet = tmp_path / "polls.jsonl", StandIn("edge-7")
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "FLEETSTREAM_KUBELET_TOKEN": "secret"}
    async with serve(kubelet.handle) as url:
        poller = commands.start("kubelet", "--url", url, "--record", record, env=env)
        await until(lambda: record.exists() and record.read_bytes())
        assert await asyncio.to_thread(poller.stop) == 0

    poll = orjson.loads(record.read_bytes().splitlines()[0])
    assert (poll["node"], len(poll["summary"]["pods"])) == ("edge-7", 9)
    assert set(kubelet.authorizations) == {None}
