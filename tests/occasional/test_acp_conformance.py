"""The adapters' conformance suite, on each of the three real ACP agents."""

import pytest

from tests.agents.rig import open_rig
from tests.agents.test_conformance import *  # noqa: F403
from tests.support.agent_homes import ACP_SETTINGS


@pytest.fixture(params=ACP_SETTINGS)
async def rig(request):
    async with open_rig(request.param) as opened:
        yield opened
