"""The everyday tests of a real ACP agent, on the two that are larger and slower."""

import pytest

from tests.agents.test_acp_clis import *  # noqa: F403
from tests.support.acp_clis import acp_cli_of


@pytest.fixture(params=["opencode", "copilot"])
def cli(request, own_server, tmp_path):
    yield from acp_cli_of(request.param, own_server, tmp_path)
