"""The short jobs, outside any run. Each returns the JSON to print."""

import os
import sys
from dataclasses import astuple
from pathlib import Path
from typing import Any

from acp import RequestError, schema
from pydantic import TypeAdapter

from dalang.agents.acp.bridge import results
from dalang.agents.acp.bridge.agent import AgentFailed, Client, in_words, started
from dalang.agents.acp.bridge.calls import Call
from dalang.agents.acp.wire import Errand, Findings
from dalang.agents.oneshot import OneShotReply
from dalang.agents.records import Tokens

_MOST_PROMPTS = 4
_REFUSED = "That call was refused: you may only read. Do without it, and give your reply."


async def probe(agent: Errand) -> bytes:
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
    def __init__(self, errand: Errand) -> None:
        self._errand = errand
        self._calls: dict[str, Call] = {}
        self.words: list[str] = []
        self.has_refused = False
        self.usd: float | None = None

    def update(self, update: Any) -> None:
        match update:
            case schema.ToolCallStart():
                self.words.clear()  # the reply is what follows its last call
                self._call(update)
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                if not results.is_note(text, self._errand.quirks):
                    self.words.append(text)
            case schema.UsageUpdate(cost=schema.Cost(currency="USD", amount=usd)):
                self.usd = usd

    async def permission(self, request: schema.RequestPermissionRequest) -> bool:
        is_free = self._call(request.tool_call).kind in self._errand.free_kinds
        self.has_refused |= not is_free
        return is_free

    def _call(self, news: schema.ToolCallStart | schema.ToolCallUpdate) -> Call:
        key = news.tool_call_id
        call = self._calls.setdefault(key, Call(key, self._errand.quirks))
        call.take(news)
        return call


async def one_shot(errand: Errand) -> bytes:
    texts, listener = [sys.stdin.buffer.read().decode()], _Listener(errand)
    if shape := os.environ.get("DALANG_SCHEMA_FILE"):
        texts.append(f"Reply with only a JSON object of this schema:\n{Path(shape).read_text()}")
    counter, used = results.Counter(errand.quirks), [Tokens()]
    try:
        async with started(errand, listener) as live:
            await live.open()
            for _ in range(_MOST_PROMPTS):  # some agents end their turn at a refusal
                result, texts = await live.prompt(*texts), [_REFUSED]
                used.append(counter.tokens_of(result) or Tokens())
                if listener.words or not listener.has_refused:
                    break
            await live.forget()
        if said := results.error_in("".join(listener.words[-1:]), errand.quirks):
            raise said
        sums = Tokens(*map(sum, zip(*map(astuple, used), strict=True)))
        counts = (sums.input, sums.cache_read, sums.cache_write, sums.output)
        model = errand.model or live.choices.model or None
        words, why = "".join(listener.words), results.early_stop(result)
        reply = OneShotReply(words, why, model, *counts, listener.usd)
    except AgentFailed as failure:
        reply = OneShotReply(error=str(failure))
    except RequestError as error:
        reply = OneShotReply(error=in_words(error))
    return TypeAdapter(OneShotReply).dump_json(reply)
