"""The conversations that the user has had with an agent CLI in their own checkout."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path

from dalang.agents.base import Adapter
from dalang.agents.conversation import ItemKind
from dalang.agents.records import first_lines
from dalang.base.projects.api import Project, get_project
from dalang.base.sandbox.api import is_on
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound
from dalang.runs.runs.api import configured_adapters
from dalang.work.hands_on.checkouts import chosen_checkout
from dalang.work.hands_on.schemas import OwnConversation

_LISTED = 20


async def list_conversations(
    app: App, project_id: str, checkout: str | None = None
) -> list[OwnConversation]:
    project = await app.db.read(get_project, project_id)
    found = await _held_in(app, project, await chosen_checkout(app, project, checkout), None)
    return [conversation for conversation, _ in found[:_LISTED]]


async def find_conversation(
    app: App, project: Project, checkout: Path, agent: str | None, typed: str
) -> tuple[OwnConversation, Path]:
    if is_on(app.settings):
        raise Conflict("A sandboxed agent cannot read your conversations. Adopt only the changes.")
    found = await _held_in(app, project, checkout, agent)
    if typed != "latest":
        found = [each for each in found if each[0].id.startswith(typed)]
        if len({conversation.id for conversation, _ in found}) > 1:
            raise Conflict(f"More than one conversation starts with {typed!r}. Type more of it.")
    if not found:
        raise NotFound(
            f"No such conversation with {agent or 'Claude Code or Codex'} was held in {checkout}. "
            "`dalang adopt --list` shows those that were.",
            code="conversation_not_found",
        )
    return found[0]


async def _held_in(
    app: App, project: Project, checkout: Path, agent: str | None
) -> list[tuple[OwnConversation, Path]]:
    """The newest first. Of agents that share their conversations, the project's own is named."""
    adapters = configured_adapters(app.settings, project).values()
    found: dict[Path, OwnConversation] = {}
    for adapter in sorted(adapters, key=lambda each: each.name == project.agent, reverse=True):
        if agent in (None, adapter.name):
            found = await asyncio.to_thread(_of_agent, adapter, checkout) | found
    newest = sorted(found, key=lambda transcript: found[transcript].last_used, reverse=True)
    return [(found[transcript], transcript) for transcript in newest]


def _of_agent(adapter: Adapter, checkout: Path) -> dict[Path, OwnConversation]:
    found, records = {}, adapter.records
    for conversation_id, file in records.transcripts_in(adapter.env, checkout):
        entries = (entry for line in first_lines(file) for entry in records.read_entries(line))
        if said := next((entry.text for entry in entries if entry.kind is ItemKind.USER), None):
            found[file] = OwnConversation(
                id=conversation_id,
                agent=adapter.name,
                last_used=datetime.fromtimestamp(file.stat().st_mtime, UTC),
                opening=" ".join(said[:1000].split())[:100],
            )
    return found
