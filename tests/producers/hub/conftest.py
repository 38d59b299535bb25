import pytest

from tests.support.ocm import hub_server


@pytest.fixture(scope="module")
def _hub_server(tmp_path_factory):
    """Not the shared API server: the agent reports everything in it."""
    with hub_server(tmp_path_factory.mktemp("hub")) as server:
        server.define_clusters()
        server.define_policies()
        yield server


@pytest.fixture
def ocm(_hub_server):
    _hub_server.clear()
    return _hub_server
