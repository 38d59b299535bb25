"""A real worker on real Kafka is stopped at each stage of a checkpoint."""

import signal
import time
from pathlib import Path

import pytest
from msgspec.structs import replace

from devenv.processes import wait_for
from streams.topics import METRICS
from tests.support import oracle
from tests.support.ledger import Deposit, Ledger
from tests.support.rigged_worker import LEDGER_QUIET_S, STAGES, rigged
from tests.support.topics import publish, read

LEDGER = [Ledger(LEDGER_QUIET_S)]
ACCOUNTS = [f"account-{number}" for number in range(10)]


async def deposit(kafka, accounts=ACCOUNTS):
    """Adds 50 to each account, one at a time."""
    await publish(kafka, [Deposit(name, 1).to_message(time.time()) for name in accounts * 50])


async def totals(kafka):
    return {
        name: data["total"] for name, data in (await read(kafka, METRICS)).latest(METRICS).items()
    }


def is_frozen(worker):
    return Path(f"/proc/{worker.child.pid}/stat").read_text().rpartition(") ")[2][0] == "T"


@pytest.mark.parametrize("stage", STAGES)
async def test_a_crash_loses_and_repeats_nothing(kafka, commands, stage):
    await deposit(kafka)
    worker = commands.worker(kafka, **rigged("ledger", f"die:{stage}"))
    assert worker.child.wait(90) == -signal.SIGKILL

    # With the same data directory, which is now behind the changelog or level with it.
    successor = commands.worker(kafka, like=worker, **rigged("ledger"))
    await deposit(kafka)
    await oracle.caught_up(kafka, LEDGER)
    assert successor.stop() == 0

    assert await totals(kafka) == dict.fromkeys(ACCOUNTS, 100)
    assert (await oracle.exact(kafka, LEDGER)).faults == {}


@pytest.mark.parametrize("stage", ["before-transaction", "before-commit"])
async def test_a_frozen_owner_that_wakes_cannot_write_its_old_state(kafka, commands, stage):
    await deposit(kafka)
    frozen = commands.worker(kafka, **rigged("ledger", f"freeze:{stage}"))
    wait_for(lambda: is_frozen(frozen), "the worker to freeze")
    successor = commands.worker(kafka, **rigged("ledger"))
    await deposit(kafka)
    await oracle.caught_up(kafka, LEDGER)

    # No account is written again, so a stale write would stay.
    frozen.child.send_signal(signal.SIGCONT)
    wait_for(lambda: not frozen.is_running or frozen.log.read_text().count("Assigned") > 1, "it")
    frozen.stop()
    successor.stop()

    assert await totals(kafka) == dict.fromkeys(ACCOUNTS, 100)
    assert (await oracle.exact(kafka, LEDGER)).faults == {}


async def test_a_damaged_data_directory_is_rebuilt(kafka, commands):
    await deposit(kafka)
    worker = commands.worker(kafka, **rigged("ledger"))
    await oracle.caught_up(kafka, LEDGER)
    worker.stop()
    manifests = list(worker.data_dir.rglob("MANIFEST-*"))
    for manifest in manifests:
        manifest.write_bytes(b"")

    worker.start()
    await deposit(kafka)
    await oracle.caught_up(kafka, LEDGER, timeout_s=60)

    assert manifests
    assert await totals(kafka) == dict.fromkeys(ACCOUNTS, 100)


async def test_the_oracle_catches_a_checkpoint_that_is_not_atomic(kafka, commands):
    # With two, the other partition's checkpoint could be the one that the worker dies in.
    kafka = replace(kafka, partitions=1)
    await deposit(kafka)
    broken = commands.worker(kafka, **rigged("ledger", "broken-checkpoint", "die:before-offsets"))
    broken.child.wait(90)
    successor = commands.worker(kafka, **rigged("ledger"))
    await oracle.caught_up(kafka, LEDGER)
    successor.stop()

    assert (await oracle.exact(kafka, LEDGER)).repeated
