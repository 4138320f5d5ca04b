"""A run's MCP tools. Its link script forwards each JSON-RPC message here, one to a request.

The server keeps no session, so a call that is waiting for a person survives a restart.
"""

import asyncio
from typing import Any

from pydantic import BaseModel, ValidationError

from dalang import __version__
from dalang.agents.hooks import Json
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import DalangError, Unavailable
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import describe
from dalang.runs.runs.points import RUN_TOOLS, RunTool
from dalang.runs.runs.service import get_run

_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_METHOD_NOT_FOUND, _INVALID_PARAMS = -32601, -32602


class RpcMessage(BaseModel):
    id: int | str | None = None
    method: str | None = None
    params: dict[str, Any] | None = None


async def answer(app: App, actor: Actor, message: RpcMessage, delivery_id: str) -> Json | None:
    """None for a notification, which gets no reply."""
    run_id, open_calls = actor.require_run(), app.resource(_open_calls)
    # As at an agent's own time limit. An answer to its question must then go another way.
    named = run_id, str((message.params or {}).get("requestId"))
    if message.method == "notifications/cancelled" and named in open_calls:
        open_calls[named].cancel()
    if message.id is None or message.method is None:
        return None
    key = run_id, str(message.id)
    call = open_calls[key] = asyncio.create_task(_reply(app, actor, message, delivery_id))
    try:
        await asyncio.wait([call])
        return None if call.cancelled() else call.result()
    finally:
        call.cancel()
        if open_calls.get(key) is call:
            del open_calls[key]


def _open_calls(_app: App) -> dict[tuple[str, str], asyncio.Task[Json]]:
    return {}


async def _reply(app: App, actor: Actor, message: RpcMessage, delivery_id: str) -> Json:
    params, tools = message.params or {}, app.plugins.get(RUN_TOOLS)
    reply: Json = {"jsonrpc": "2.0", "id": message.id}
    match message.method:
        case "initialize":
            asked = params.get("protocolVersion")
            reply["result"] = {
                "protocolVersion": asked if asked in _VERSIONS else _VERSIONS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "dalang", "version": __version__},
            }
        case "ping":
            reply["result"] = {}
        case "tools/list":
            reply["result"] = {
                "tools": [
                    {
                        "name": tool.name,
                        "description": tool.description,
                        "inputSchema": tool.arguments.model_json_schema(),
                    }
                    for tool in await app.db.read(_offered, actor.id)
                ]
            }
        case "tools/call":
            tool = next((tool for tool in tools if tool.name == params.get("name")), None)
            if tool is None:
                return reply | {"error": {"code": _INVALID_PARAMS, "message": "No such tool."}}
            try:
                arguments = tool.arguments.model_validate(params.get("arguments") or {})
                reply["result"] = _text(await tool.call(app, actor, arguments, delivery_id))
            except Unavailable:
                raise  # the link tries again
            except ValidationError as error:
                reply["result"] = _text(describe(error.errors()), is_error=True)
            except DalangError as error:
                reply["result"] = _text(error.message, is_error=True)
        case _:
            reply["error"] = {"code": _METHOD_NOT_FOUND, "message": "No such method."}
    return reply


def _offered(uow: UnitOfWork, run_id: str) -> list[RunTool]:
    run, tools = get_run(uow, run_id), uow.plugins.get(RUN_TOOLS)
    return [tool for tool in tools if tool.is_offered is None or tool.is_offered(uow, run)]


def _text(text: str, *, is_error: bool = False) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": is_error}
