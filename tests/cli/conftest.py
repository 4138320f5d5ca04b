from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.support.screen import Screen, open_screen
from tests.support.server import Server
from tests.support.shell import Shell


@pytest.fixture
def shell(tmp_path: Path) -> Shell:
    """With no server and no repository."""
    return Shell.fresh(tmp_path.resolve())


@pytest.fixture
def stranger(shell: Shell, server: Server) -> Shell:
    """In a repository that the shared server has not seen."""
    return shell.beside(server).new_repo()


@pytest.fixture
def user(stranger: Shell, server: Server) -> Shell:
    """In a project of the shared server."""
    server.post("/projects", path=str(stranger.cwd))
    return stranger


@pytest.fixture
def alone(shell: Shell, new_server: Server) -> Shell:
    """In a new repository, with a home of its own whose server is not started."""
    new_server.configure(server={"port": 0})
    return shell.beside(new_server).new_repo()


@pytest.fixture
def screen(stranger: Shell) -> Iterator[Screen]:
    with open_screen(stranger) as screen:
        yield screen
