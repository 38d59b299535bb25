"""Real servers. One that cannot be had skips its tests, or fails them when CI is set."""

import os
import uuid

import pytest

from devenv.kafka import Kafka
from devenv.processes import NotInstalled
from streams.kafka.settings import KafkaSettings
from tests.support.commands import Commands

pytest_plugins = ["tests.support.kube_fixtures"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    return (yield from _skip_if_not_installed())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    return (yield from _skip_if_not_installed())


def _skip_if_not_installed():
    try:
        return (yield)
    except NotInstalled as missing:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(missing))


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """Shared by all tests. One that stops Kafka starts a broker of its own, and a worker needs a
    `hubTopics` that leaves out other tests' hubs."""
    running = Kafka(tmp_path_factory.mktemp("kafka"), {"log.cleaner.backoff.ms": 500})
    yield running
    running.process.kill()


@pytest.fixture
def kafka(broker):
    """Settings with a topic prefix that no other test uses."""
    return KafkaSettings(servers=broker.address, prefix=f"t{uuid.uuid4().hex[:8]}", partitions=2)


@pytest.fixture
def commands(tmp_path):
    """Runs `fleetstream` as a user would, and ends whatever is still running afterwards."""
    runner = Commands(tmp_path)
    yield runner
    runner.kill_all()
