import pytest

from tests.support.web import example, served


@pytest.fixture
async def api():
    """The API over the bundled example."""
    async with served(example().pipeline) as client:
        yield client
