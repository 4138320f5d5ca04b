"""Hermes Agent's API server. Its libraries are slow to load, so import it where it is used.

aiohttp carries the requests, since httpx's pool is too slow for hundreds of open streams.
"""

import asyncio
import json
import random
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
import httpx2

from dalang.assistant.failures import OVERLOADED, UNREACHABLE, TurnFailed
from dalang.assistant.marker import clean
from dalang.assistant.schemas import Activity
from dalang.assistant.turns import Job, Machine

LONGEST_REPLY = 500_000
MOST_TOOL_CALLS = 5_000
_CONNECT_SECONDS = 10
# 502 to 504 are what a tunnel or proxy says for a machine that is off.
_REFUSALS = {
    **dict.fromkeys((401, 403), "agent_unauthorized"),
    429: OVERLOADED,
    **dict.fromkeys((502, 503, 504), UNREACHABLE),
}
#: Before each further try. Hermes asks for one second, however full it is.
_PAUSES = (1, 2, 4, 8, 15, 30, 30, 30)

OnText = Callable[[str], None]
OnActivity = Callable[[Activity], None]


async def converse(job: Job, on_text: OnText, on_activity: OnActivity) -> None:
    messages = [{"role": "system", "content": job.system}, {"role": "user", "content": job.message}]
    body = {"model": "hermes-agent", "stream": True, "messages": messages}
    headers = {"X-Hermes-Session-Id": job.session_id, "Accept": "text/event-stream"}
    for pause in (*_PAUSES, None):
        try:
            async with _request(job.machine, "POST", "/v1/chat/completions", headers, body) as got:
                return await read_stream(got.content.iter_any(), on_text, on_activity)
        except TurnFailed as failure:
            # Hermes says 429 before it begins a turn, so this one is not done twice.
            if failure.code != OVERLOADED or pause is None:
                raise
            await asyncio.sleep(pause * random.uniform(1, 1.25))
    return None


async def check(machine: Machine) -> None:
    """Tries the address and the key without spending a turn."""
    async with _request(machine, "GET", "/v1/models", {}, None) as response:
        if response.content_type != "application/json":
            raise TurnFailed("agent_error", "the answer is not Hermes's")


async def read_stream(
    chunks: AsyncIterable[bytes], on_text: OnText, on_activity: OnActivity
) -> None:
    """Returns once the answer is whole. A block that cannot be understood is skipped."""
    stream = httpx2.Response(
        200,
        headers={"Content-Type": "text/event-stream; charset=utf-8"},
        content=chunks,
        request=httpx2.Request("POST", "/"),
    )
    calls: set[int] = set()  # hashes, since an id may be of any length
    length, finished = 0, False
    async for event in httpx2.EventSource(stream):
        if event.data.strip() == "[DONE]":
            return
        block = _parsed(event.data)
        if event.event == "hermes.tool.progress":
            if (activity := _activity(block)) and hash(activity.toolCallId) not in calls:
                calls.add(hash(activity.toolCallId or len(calls) + 1))
                on_activity(activity)
        else:
            text, finish_reason = _content(block)
            # "length" comes with an error too, but what was said until then stands.
            if finish_reason == "error" or (block.get("error") and finish_reason != "length"):
                raise TurnFailed("agent_error", "the model failed")
            finished |= bool(finish_reason)
            length += len(text)
            on_text(text)
        if length > LONGEST_REPLY or len(calls) > MOST_TOOL_CALLS:
            raise TurnFailed("agent_reply_too_long")
    if not finished:
        raise TurnFailed("agent_disconnected")


def _parsed(data: str) -> dict[str, Any]:
    try:
        block = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return block if isinstance(block, dict) else {}


def _content(block: dict[str, Any]) -> tuple[str, object]:
    match block.get("choices"):
        case [{"delta": {"content": str(text)}} as choice, *_]:
            return clean(text), choice.get("finish_reason")
        case [dict(choice), *_]:
            return "", choice.get("finish_reason")
    return "", None


def _activity(block: dict[str, Any]) -> Activity | None:
    """Hermes reports each call twice, as it starts and as it ends."""
    if not block.get("tool") or block.get("status") == "completed":
        return None
    return Activity(**{name: clean(str(block.get(name) or "")) for name in Activity.model_fields})


@asynccontextmanager
async def _request(
    machine: Machine, method: str, path: str, headers: dict[str, str], body: object
) -> AsyncIterator[aiohttp.ClientResponse]:
    if not machine.base_url:
        raise TurnFailed(UNREACHABLE, "no address is set")
    url = machine.base_url.rstrip("/").removesuffix("/v1") + path
    if machine.api_key:
        headers = headers | {"Authorization": f"Bearer {machine.api_key}"}
    timeout = aiohttp.ClientTimeout(total=None, connect=_CONNECT_SECONDS)
    code = UNREACHABLE
    try:
        async with (
            aiohttp.ClientSession(timeout=timeout, headers=headers) as session,
            session.request(method, url, json=body, allow_redirects=False) as response,
        ):
            if response.status != 200:
                refusal = _REFUSALS.get(response.status, "agent_error")
                raise TurnFailed(refusal, f"HTTP {response.status}")
            code = "agent_disconnected"
            yield response
    except httpx2.SSEError:
        raise TurnFailed("agent_reply_too_long", "one block is too large") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise TurnFailed(code, type(error).__name__) from None  # its text names the address
