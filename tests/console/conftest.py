import pytest

from tests.support.browser import open_console
from tests.support.web import example, served


@pytest.fixture
async def console():
    async with open_console() as opened:
        yield opened


@pytest.fixture
async def demo():
    async with served(example().pipeline) as server:
        yield server
