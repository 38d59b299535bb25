"""Fixtures for a real Kubernetes API server."""

import pytest

from producers.kube.client import connect
from tests.support.kube import Cluster


@pytest.fixture(scope="session")
def kubernetes(tmp_path_factory):
    """Shared by all tests, so each keeps to its own namespace and names."""
    cluster = Cluster(tmp_path_factory.mktemp("kubernetes"))
    yield cluster
    cluster.stop()


@pytest.fixture
def namespace(kubernetes):
    return kubernetes.new_namespace()


@pytest.fixture
async def kube_api(kubernetes):
    """A client with the administrator's rights."""
    async with connect(kubernetes.settings) as client:
        yield client


@pytest.fixture
def define(kubernetes):
    """As `kubernetes.define`, for kinds that every other test's watcher would find."""
    defined = []
    yield lambda *arguments: defined.append(kubernetes.define(*arguments))
    for definition in defined:
        kubernetes.delete(definition)
