"""Put `dalang mcp` into an agent CLI's own settings, through that CLI's own command."""

import asyncio
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from dalang.agents.base import Adapter
from dalang.cli.client import Client, route
from dalang.cli.output import Json
from dalang.core.errors import DalangError, InvalidInput, NotFound
from dalang.core.home import Home, write_private
from dalang.core.settings import Settings
from dalang.mcp.catalog import EVERY_TOOLSET, Level
from dalang.runs.runs.agents import choose_adapter
from dalang.server import AREAS
from dalang.system import process

_FLAGS = {"read": ["--read-only"], "write": [], "danger": ["--danger"]}


def install(agent: str, level: Level, toolsets: Sequence[str], can: Sequence[str]) -> Json:
    client = Client()
    adapter = _adapter(client.home, agent)
    if toolsets:
        known = sorted({tool["toolset"] for tool in client.get("/mcp/tools")} | {EVERY_TOOLSET})
        if unknown := [name for name in toolsets if name not in known]:
            raise InvalidInput(f"There is no toolset {unknown[0]!r}. Choose: {', '.join(known)}.")
    file = _token_file(client.home, adapter)
    command = [sys.executable, "-P", "-m", "dalang", "mcp", f"--token-file={file}", *_FLAGS[level]]
    command += [f"--toolset={name}" for name in toolsets]
    env = {"DALANG_HOME": str(client.home.root)}
    env |= {"DALANG_URL": url} if (url := os.environ.get("DALANG_URL")) else {}
    capabilities = list(can) or _capabilities_for(client, level)
    issued = client.post("/tokens", name=_token_name(adapter), capabilities=capabilities)
    try:
        _run(adapter, adapter.catalog.mcp_removal())  # Claude Code replaces none that is there
        added = _run(adapter, adapter.catalog.mcp_registration(command, env))
        if not added.ok:
            raise DalangError(f"{adapter.name} did not register it: {added.complaint}")
    except DalangError:
        client.delete(route("tokens", issued["id"]))
        raise
    _revoke_earlier(client, file)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_private(file, issued["token"])
    write_private(_id_file(file), issued["id"])
    return {
        "agent": adapter.name,
        "level": level,
        "token_id": issued["id"],
        "capabilities": capabilities,
        "command": command,
    }


def uninstall(agent: str) -> Json:
    client = Client()
    adapter = _adapter(client.home, agent)
    if not (file := _token_file(client.home, adapter)).exists():
        raise NotFound(f"`dalang mcp` is not installed for {adapter.name}.")
    _revoke_earlier(client, file)
    _run(adapter, adapter.catalog.mcp_removal())  # it fails only if someone removed it by hand
    file.unlink()
    _id_file(file).unlink(missing_ok=True)
    return {"agent": adapter.name}


def _adapter(home: Home, agent: str) -> Adapter:
    adapter = choose_adapter(Settings(home.config, AREAS), agent)
    if not adapter.catalog.mcp_removal():
        raise InvalidInput(
            f"{adapter.name} is neither Claude Code nor Codex. Have it start `dalang mcp` with an "
            "agent token in DALANG_TOKEN."
        )
    return adapter


def _capabilities_for(client: Client, level: Level) -> list[str]:
    return [
        each["name"]
        for each in client.get("/capabilities")
        if (level == "danger" or not each["danger"])
        and (level != "read" or each["name"].endswith(":read"))
    ]


def _token_name(adapter: Adapter) -> str:
    return f"MCP for {adapter.name}"


def _token_file(home: Home, adapter: Adapter) -> Path:
    return home.root / "mcp" / f"{route(adapter.name)[1:]}.token"


def _id_file(token_file: Path) -> Path:
    return token_file.with_suffix(".id")


def _revoke_earlier(client: Client, token_file: Path) -> None:
    if _id_file(token_file).exists():
        earlier = _id_file(token_file).read_text()
        if any(token["id"] == earlier for token in client.get("/tokens")):
            client.delete(route("tokens", earlier))


def _run(adapter: Adapter, argv: Sequence[str]) -> process.Finished:
    return asyncio.run(process.run(argv, timeout=60, env=adapter.env))
