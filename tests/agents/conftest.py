from collections.abc import AsyncIterator

import pytest

from tests.agents.rig import Rig, open_rig
from tests.support.agent_homes import REAL_CLIS


@pytest.fixture(params=REAL_CLIS)
async def rig(request: pytest.FixtureRequest) -> AsyncIterator[Rig]:
    async with open_rig(request.param) as opened:
        yield opened


@pytest.fixture
async def claude() -> AsyncIterator[Rig]:
    async with open_rig("claude") as opened:
        yield opened


@pytest.fixture
async def codex() -> AsyncIterator[Rig]:
    async with open_rig("codex") as opened:
        yield opened
