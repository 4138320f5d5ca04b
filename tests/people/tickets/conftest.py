import pytest

from tests.support.help_desk import HelpDesk


@pytest.fixture
def desk(gateway, repo):
    return HelpDesk(gateway, repo)
