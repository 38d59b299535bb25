import pytest

from tests.support.kubelet import Authority


@pytest.fixture(autouse=True)
def outside_any_pod(monkeypatch):
    """So that the poller never picks up the service account of a pod that runs the tests."""
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    monkeypatch.delenv("FLEETSTREAM_KUBELET_TOKEN", raising=False)


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))
