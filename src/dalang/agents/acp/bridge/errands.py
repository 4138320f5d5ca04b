"""The short jobs, outside any run. Each returns the JSON to print."""

import os
import sys
from pathlib import Path
from typing import Any

from acp import RequestError, schema
from pydantic import TypeAdapter

from dalang.agents.acp.bridge import results
from dalang.agents.acp.bridge.agent import AgentFailed, Client, in_words, started
from dalang.agents.acp.wire import Agent, Findings
from dalang.agents.oneshot import OneShotReply
from dalang.agents.records import Tokens


async def probe(agent: Agent) -> bytes:
    found = Findings()
    try:
        async with started(agent, Client()) as live:
            found.version = live.about.agent_info.version if live.about.agent_info else None
            await live.open()
            found.models = live.choices.models()
            await live.forget()
    except AgentFailed as failure:
        found.problem = str(failure)
    return found.model_dump_json().encode()


class _Listener(Client):
    def __init__(self) -> None:
        self.words: list[str] = []

    def update(self, update: Any) -> None:
        if isinstance(update, schema.ToolCallStart):
            self.words.clear()  # the reply is what follows its last call
        elif isinstance(update, schema.AgentMessageChunk):
            self.words.append(getattr(update.content, "text", ""))

    async def permission(self, request: schema.RequestPermissionRequest) -> bool:
        return request.tool_call.kind in ("read", "search")


async def one_shot(agent: Agent) -> bytes:
    texts, listener = [sys.stdin.buffer.read().decode()], _Listener()
    if shape := os.environ.get("DALANG_SCHEMA_FILE"):
        texts.append(f"Reply with only a JSON object of this schema:\n{Path(shape).read_text()}")
    try:
        async with started(agent, listener) as live:
            await live.open()
            result = await live.prompt(*texts)
            await live.forget()
        used = results.tokens_of(result) or Tokens()
        counts = (used.input, used.cache_read, used.cache_write, used.output)
        model = agent.model or live.choices.model or None
        reply = OneShotReply("".join(listener.words), results.early_stop(result), model, *counts)
    except AgentFailed as failure:
        reply = OneShotReply(error=str(failure))
    except RequestError as error:
        reply = OneShotReply(error=in_words(error))
    return TypeAdapter(OneShotReply).dump_json(reply)
