"""A pinned ACP agent as a configured agent of a test's server, with the test as its model."""

import json
from collections.abc import Iterator
from pathlib import Path

from dalang.agents.acp.presets import PRESETS
from tests.support.scripted_model import ScriptedModel, Step
from tests.support.server import Server
from tests.support.talk import Talk

_TESTS = Path(__file__).parents[1]
#: Its tool that writes a file, with the names of the path and the text; and the one that reads.
_TOOLS = {
    "gemini": ("write_file", "file_path", "content", "read_file"),
    "opencode": ("write", "filePath", "content", "read"),
    "copilot": ("create", "path", "file_text", "view"),
}
_PRICE = {"input": 3, "output": 15}
_SETTINGS = {
    "gemini": ".gemini/settings.json",
    "opencode": ".config/opencode/opencode.json",
    "copilot": ".copilot/settings.json",
}


def _set_up(name: str, url: str) -> tuple[dict[str, str], dict[str, object]]:
    """Its variables and its settings, which keep it from every host but its model's."""
    if name == "gemini":
        env = {"GEMINI_API_KEY": "x", "GOOGLE_GEMINI_BASE_URL": url}
        quiet = {"privacy": {"usageStatisticsEnabled": False}}
        return env, quiet | {"model": {"name": "gemini-2.5-pro"}}
    if name == "copilot":
        env = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "gpt-4.1"}
        return env | {"COPILOT_OFFLINE": "true"}, {}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "x"},
        "models": {"m": {"limit": {"context": 99_000, "output": 900}, "cost": _PRICE}},
    }
    env = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    schema = {"$schema": "https://opencode.ai/config.json"}  # or it adds that itself
    return env, schema | {
        "model": "s/m",
        "provider": {"s": provider},
        "permission": {"bash": "allow"},
    }


class AcpCli:
    def __init__(self, name: str, server: Server, model: ScriptedModel, home: Path) -> None:
        self.name, self.server, self.model, self.home = name, server, model, home
        pins = _TESTS / ("acp-clis" if name == "gemini" else "occasional/acp-clis")
        program = pins / "node_modules" / ".bin" / name
        assert program.exists(), f"The pinned agent is missing: run `npm ci` in {pins}."
        versions = json.loads((pins / "package.json").read_text())["dependencies"]
        [self.version] = (versions[package] for package in versions if name in package)
        env, settings = _set_up(name, model.url)
        self.settings = home / _SETTINGS[name]
        self.settings.parent.mkdir(parents=True)
        self.settings.write_text(json.dumps(settings))
        _, *self.arguments = PRESETS[name].command
        command = [str(program), *self.arguments]
        entry = {"kind": "acp", "command": command, "env": env | {"HOME": str(home)}}
        server.configure(agents={name: entry}, runs={"default_agent": name})

    def start(self, project: str, prompt: str, **fields: object) -> Talk:
        return Talk(self.server, self.server.start_task(project, prompt, title="A task", **fields))

    def write(self, path: object, line: str) -> Step:
        tool, where, what, _ = _TOOLS[self.name]
        return {"tool": tool, "input": {where: str(path), what: f"{line}\n"}}

    def read(self, path: object) -> Step:
        _, where, _, tool = _TOOLS[self.name]
        return {"tool": tool, "input": {where: str(path)}}


def acp_cli_of(name: str, server: Server, folder: Path) -> Iterator[AcpCli]:
    with ScriptedModel() as model:
        yield AcpCli(name, server, model, folder / "agent-home")
