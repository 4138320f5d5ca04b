"""Which adapter serves which `kind` of `[agents.*]` entry."""

from collections.abc import Mapping, Sequence

from dalang.agents.acp.adapter import AcpAdapter
from dalang.agents.acp.presets import PRESETS
from dalang.agents.base import Adapter
from dalang.agents.claude.adapter import ClaudeAdapter
from dalang.agents.codex.adapter import CodexAdapter
from dalang.agents.command import CommandAdapter
from dalang.core.errors import InvalidInput

ADAPTERS: dict[str, type[Adapter]] = {
    adapter.kind: adapter for adapter in (ClaudeAdapter, CodexAdapter, AcpAdapter, CommandAdapter)
}
#: The agents that exist with no entry, each named as its kind. The first one is preferred.
BUILT_IN = tuple(kind for kind, adapter in ADAPTERS.items() if adapter.default_command)


def make_adapter(name: str, kind: str, command: Sequence[str], env: Mapping[str, str]) -> Adapter:
    """`env` is the whole environment of the agent's runs. An empty `command` means the usual."""
    adapter = ADAPTERS.get(kind)
    if adapter is None:
        kinds = ", ".join(ADAPTERS)
        raise InvalidInput(f"Agent '{name}' has the unknown kind '{kind}'. Use one of: {kinds}.")
    preset = PRESETS.get(name) if adapter is AcpAdapter else None
    command = command or (preset.command if preset else adapter.default_command)
    if not command:
        raise InvalidInput(
            f"Agent '{name}' has no command. In config.toml, under [agents.{name}], add one such "
            'as command = ["python3", "my_agent.py"].'
        )
    return adapter(name, command, env)
