"""Listing and calling the tools. Two of them find and call every operation that is not listed."""

import base64
import re
from collections.abc import Collection, Mapping
from typing import Any

from mcp.types import CallToolResult, ImageContent, TextContent, Tool, ToolAnnotations

from dalang.core.errors import DalangError, Forbidden, InvalidInput, NotFound, Unavailable
from dalang.mcp import replies
from dalang.mcp.api import Api
from dalang.mcp.arguments import Arguments, Json
from dalang.mcp.catalog import Level, Operation

FIND, CALL = "find_operations", "call_operation"
_MOST_DESCRIBED = 5
_LARGEST_IMAGE = 3 * 1024 * 1024
_IMAGES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}
_FLAG_FOR = {"write": "without --read-only", "danger": "with --danger and no --read-only"}
_GENERAL = {
    FIND: (
        "Search all of Dalang's other operations by words or by name, and get their arguments. "
        "With no query, it names them all.",
        Arguments({"query": {"type": "string"}}, [], {"query": "field"}),
    ),
    CALL: (
        f"Call an operation that {FIND} gave.",
        Arguments(
            {"operation": {"type": "string"}, "arguments": {"type": "object"}},
            ["operation"],
            {"operation": "field", "arguments": "field"},
        ),
    ),
}


class Tools:
    def __init__(self, api: Api, level: Level, toolsets: Collection[str] = ()) -> None:
        self._api, self._level, self._toolsets = api, level, toolsets
        self._danger = level == "danger"

    async def list(self, token: str) -> list[Tool]:
        general = [
            self._tool(FIND, *_GENERAL[FIND], "read"),
            self._tool(CALL, *_GENERAL[CALL], self._level),
        ]
        try:
            listed = (await self._api.catalog(token)).listed_at(self._level, self._toolsets)
        except Unavailable:
            return general  # a client asks only once, and these work when the server is back
        return general + [self._tool(o.name, o.description, o.arguments, o.level) for o in listed]

    def _tool(self, name: str, description: str, arguments: Arguments, level: Level) -> Tool:
        hints = (
            ToolAnnotations(read_only_hint=True)
            if level == "read"
            else ToolAnnotations(destructive_hint=level == "danger")
        )
        schema = arguments.schema(danger=self._danger)
        return Tool(name=name, description=description, input_schema=schema, annotations=hints)

    async def call(self, token: str, name: str, given: Mapping[str, Any]) -> CallToolResult:
        try:
            return CallToolResult(content=[_content(await self._result(token, name, given))])
        except DalangError as error:
            refusal = {"error": {"code": error.code, "message": error.message}}
            return CallToolResult(content=[_content(refusal)], is_error=True)

    async def _result(self, token: str, name: str, given: Mapping[str, Any]) -> Any:
        if name in _GENERAL:
            asked = _GENERAL[name][1].request("", given, danger=False).body
            if name == FIND:
                return await self._find(token, str(asked.get("query") or ""))
            name, given = str(asked["operation"]), asked.get("arguments") or {}
            if not isinstance(given, dict):
                raise InvalidInput("arguments must be an object.")
        operation = await self._operation(token, name)
        request = operation.arguments.request(operation.path, given, danger=self._danger)
        return await self._api.call(token, operation.method, request)

    async def _operation(self, token: str, name: str) -> Operation:
        operation = (await self._api.catalog(token)).operations.get(name)
        # The server may have been upgraded since.
        operation = operation or (await self._api.catalog(token, afresh=True)).operations.get(name)
        if operation is None:
            message = f"No token can call an operation {name[:100]!r}. Search with {FIND}."
            raise NotFound(message, code="unknown_operation")
        if operation.withheld:
            raise Forbidden(f"{name} is no tool. {operation.withheld}", code="withheld")
        if not operation.is_within(self._level):
            message = f"{name} needs `dalang mcp` {_FLAG_FOR[operation.level]}."
            raise Forbidden(message, code="above_level")
        return operation

    async def _find(self, token: str, query: str) -> Json:
        operations = (await self._api.catalog(token)).callable_at(self._level)
        if not query.strip():
            by_toolset: dict[str, list[str]] = {}
            for each in operations:
                by_toolset.setdefault(each.toolset, []).append(each.name)
            return {"toolsets": by_toolset}
        words = {word.removesuffix("s") for word in re.findall(r"[a-z]{2,}", query[:500].lower())}
        found = [each for each in operations if each.name == query.strip()] or sorted(
            (each for each in operations if _score(each, words)),
            key=lambda each: (-_score(each, words), len(each.name)),
        )
        described = [
            {
                "operation": each.name,
                "description": each.description,
                "route": f"{each.method} {each.path}",
                "needs": each.capabilities,
                "arguments": each.arguments.schema(danger=self._danger),
            }
            for each in found[:_MOST_DESCRIBED]
        ]
        return {"operations": described, "others": [each.name for each in found[_MOST_DESCRIBED:]]}


def _score(operation: Operation, words: set[str]) -> int:
    name = {word.removesuffix("s") for word in operation.name.split("_")}
    rest = f"{operation.toolset} {operation.path} {operation.description}".lower()
    return sum(3 * (word in name) + (len(word) > 2 and word in rest) for word in words)


def _content(value: Any) -> TextContent | ImageContent:
    if isinstance(value, bytes):
        kind = next((kind for start, kind in _IMAGES.items() if value.startswith(start)), None)
        if kind and len(value) <= _LARGEST_IMAGE:
            return ImageContent(data=base64.b64encode(value).decode(), mime_type=f"image/{kind}")
        try:
            value = value.decode()
        except UnicodeDecodeError:
            value = {"bytes": len(value), "note": "This file is neither text nor a small image."}
    return TextContent(text=replies.as_json({"text": value} if isinstance(value, str) else value))
