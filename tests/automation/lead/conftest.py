import pytest

from tests.support.lead import ProgramLead, switch_on
from tests.support.server import Server


@pytest.fixture(scope="module")
def lead_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("lead"))
    try:
        yield server.start()
    finally:
        server.close()


@pytest.fixture
def server(lead_server):
    """In place of the shared one, since these tests change the lead's settings."""
    yield lead_server
    lead_server.post("/runs/stop")


@pytest.fixture
def lead(server, project, tmp_path):
    server.config["lead"] = {}
    program = ProgramLead(server, tmp_path / "lead")
    server.configure(lead={"enabled": True})
    switch_on(server, project)
    return program
