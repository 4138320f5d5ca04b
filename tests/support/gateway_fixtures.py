"""A server with a public origin, shared by the tests of the assistant and the job seeker."""

from contextlib import ExitStack, closing

import pytest

from tests.support.gateway import Person, open_gateway, scripted_machine
from tests.support.server import Server


@pytest.fixture(scope="session")
def user_machine():
    with scripted_machine() as machine:
        yield machine


@pytest.fixture(scope="session")
def shared_gateway(tmp_path_factory, user_machine):
    with closing(Server(tmp_path_factory.mktemp("gateway"))) as server:
        yield open_gateway(server, user_machine.url)


@pytest.fixture
def gateway(shared_gateway):
    """A test may configure it: the settings are put back."""
    before = {name: dict(table) for name, table in shared_gateway.config.items()}
    yield shared_gateway
    shared_gateway.config = before
    shared_gateway.configure()


@pytest.fixture
def new_person():
    with ExitStack() as people:

        def add(server, **fields):
            person = Person(server, **fields)
            people.enter_context(person.open)
            return person

        yield add


@pytest.fixture
def person(gateway, new_person):
    return new_person(gateway)
