"""A pinned ACP agent as a configured agent of a test's server, with the test as its model."""

from collections.abc import Iterator
from pathlib import Path

from tests.support.agent_homes import ACP_SETTINGS, make_agent_home, pinned_version
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server
from tests.support.talk import Talk


class AcpCli:
    def __init__(self, name: str, server: Server, model: ScriptedModel, home: Path) -> None:
        self.name, self.server, self.model, self.home = name, server, model, home
        made = make_agent_home(name, home, model.url)
        self.version, self.settings = pinned_version(name), home / ACP_SETTINGS[name]
        _, *self.arguments = made.command
        entry = {"kind": "acp", "command": made.command, "env": made.env}
        server.configure(agents={name: entry}, runs={"default_agent": name})

    def start(self, project: str, prompt: str, **fields: object) -> Talk:
        return Talk(self.server, self.server.start_task(project, prompt, title="A task", **fields))


def acp_cli_of(name: str, server: Server, folder: Path) -> Iterator[AcpCli]:
    with ScriptedModel() as model:
        yield AcpCli(name, server, model, folder / "agent-home")
