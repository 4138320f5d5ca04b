"""What a subagent's tools, model and effort are picked from. The CLIs drop the rest in silence."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from dalang.agents.base import Adapter
from dalang.agents.subagents import DEFAULT_TOOLS, MCP_PREFIX, READING_TOOLS, TOOLS
from dalang.base.projects.api import get_project
from dalang.core.app import App
from dalang.core.errors import InvalidInput
from dalang.runs.runs.api import configured_adapters, model_lists
from dalang.work.subagents.schemas import Catalog, CatalogModel, Definition, Policy

ALL = "*"


class MixedTools(InvalidInput):
    status = 400
    code = "mixed_tools"


def tools_of(adapters: Sequence[Adapter], repo: Path | None) -> list[str]:
    servers = {server for adapter in adapters for server in adapter.catalog.mcp_servers(repo)}
    return [*TOOLS, *(MCP_PREFIX + server for server in sorted(servers))]


def expand(definition: Definition, known: Sequence[str]) -> tuple[str, ...]:
    """Always a list of names, since a CLI that is given none hands over all of its own."""
    asked = definition.tools
    wanted = DEFAULT_TOOLS if asked is None else known if asked == [ALL] else asked
    allowed = READING_TOOLS if definition.policy is Policy.READ_ONLY else known
    return tuple(tool for tool in wanted if tool in allowed)


async def load(app: App, project: str | None, *, models: bool = True) -> Catalog:
    """Without `models`, no CLI is started."""
    repo = Path((await app.db.read(get_project, project)).path) if project else None
    clis = [cli for cli in configured_adapters(app.settings).values() if cli.subagents_since]
    asked = clis if models else []
    lists = await asyncio.gather(*(model_lists.models_of(app, cli) for cli in asked))
    found = {
        (cli.kind, model.name): CatalogModel(
            name=model.name, cli=cli.kind, efforts=list(model.efforts), aliases=list(model.aliases)
        )
        for cli, offered in zip(asked, lists, strict=True)
        for model in offered
        if model.listed
    }
    return Catalog(
        tools=await asyncio.to_thread(tools_of, clis, repo),
        default_tools=list(DEFAULT_TOOLS),
        reading_tools=list(READING_TOOLS),
        models=list(found.values()),
    )


def check(catalog: Catalog, new: Definition, submitted: set[str], names: Sequence[str]) -> None:
    """Only what was submitted: a model that has since gone must not block an edit of the prompt."""
    if "tools" in submitted and new.tools and new.tools != [ALL]:
        if ALL in new.tools:
            raise MixedTools("`*` means all tools, so it cannot be mixed with names. Give either.")
        _require("tool", new.tools, catalog.tools)
        if new.policy is Policy.READ_ONLY:
            _require("tool of a read-only subagent", new.tools, catalog.reading_tools)
    if "mentions" in submitted:
        _require("subagent", new.mentions, names)
    models = [model for model in catalog.models if new.runtime in ("any", model.cli)]
    named = [model for model in models if new.model in (model.name, *model.aliases)]
    if "model" in submitted and new.model and not named:
        _require("model of an installed CLI", [new.model], [model.name for model in models])
    if "effort" in submitted and new.effort:
        efforts = dict.fromkeys(effort for model in named or models for effort in model.efforts)
        _require("effort of that model", [new.effort], list(efforts))


def _require(noun: str, given: Sequence[str], known: Sequence[str]) -> None:
    for value in given:
        if value not in known:
            remedy = f"Choose from: {', '.join(known)}." if known else "Leave it unset."
            raise InvalidInput(f"{value!r} is no {noun}. {remedy}", code="not_in_catalog")
