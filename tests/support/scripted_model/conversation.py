"""Read a request in any wire format: what was said so far, and which tools are on offer."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

Json = dict[str, Any]
Role = Literal["assistant", "tool", "user", "context"]

# The CLIs add these blocks under the user's role, though no user wrote them.
_INJECTED = re.compile(r"\s*(<(system-reminder|environment_context|turn_aborted)|# AGENTS\.md)")


def _items(body: Json) -> list[Json]:
    if "contents" in body:
        return [_from_gemini(content) for content in body["contents"]]
    found = body.get("messages") or body.get("input") or []
    return [{"role": "user", "content": found}] if isinstance(found, str) else list(found)


def _from_gemini(content: Json) -> Json:
    def block(part: Json) -> Json:
        result = part.get("functionResponse")
        return {"type": "tool_result", "content": json.dumps(result)} if result else part

    role = "assistant" if content.get("role") == "model" else "user"
    return {"role": role, "content": [block(part) for part in content["parts"]]}


def _text(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content)


def history(body: Json) -> Iterator[tuple[Role, str]]:
    for item in _items(body):
        role, kind, content = item.get("role"), item.get("type", ""), item.get("content") or []
        if role == "assistant" or kind.endswith("_call"):
            yield "assistant", ""
        elif role == "tool":
            yield "tool", _text(content)
        elif kind.endswith("_output"):
            yield "tool", _text(item.get("output") or "")
        else:
            # Codex gives a subagent its job as a message from another agent.
            is_asking = role == "user" or (kind == "agent_message" and "NEW_TASK" in str(content))
            for block in [{"text": content}] if isinstance(content, str) else content:
                if block.get("type") == "tool_result":
                    yield "tool", _text(block.get("content") or "")
                elif text := block.get("text") or block.get("encrypted_content"):
                    typed = is_asking and not _INJECTED.match(text)
                    yield "user" if typed else "context", text


def offered_tools(body: Json) -> dict[str, Json]:
    """Tools by name. Codex may nest them in namespaces and send them as input items."""
    found: dict[str, Json] = {}
    for holder in [body, *_items(body)]:
        for tool in holder.get("tools") or []:
            if tool.get("type") == "namespace":
                found |= {t["name"]: {**t, "namespace": tool["name"]} for t in tool["tools"]}
            elif "functionDeclarations" in tool:
                found |= {each["name"]: each for each in tool["functionDeclarations"]}
            elif name := tool.get("function", tool).get("name"):
                found[name] = tool
    return found
