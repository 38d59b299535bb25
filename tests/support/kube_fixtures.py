"""Fixtures for a real Kubernetes API server."""

import pytest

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
