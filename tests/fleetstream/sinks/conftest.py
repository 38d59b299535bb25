import pytest

from tests.support.sinks import Receiver, running_influxdb


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def influxdb(tmp_path):
    with running_influxdb(tmp_path / "influxdb") as server:
        yield server
