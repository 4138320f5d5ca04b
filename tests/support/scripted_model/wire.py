"""Spell one assistant turn in each provider's format: the whole response, and its stream."""

import json
import time
import uuid
from dataclasses import dataclass

from tests.support.scripted_model.conversation import Json


@dataclass(frozen=True)
class Reply:
    model: str
    text: str
    call: Json | None  # name, input, and namespace where the tool has one
    tokens_in: int
    tokens_out: int


def _new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def anthropic(reply: Reply) -> tuple[Json, list[Json]]:
    blocks: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
    if reply.call:
        blocks.append({"type": "tool_use", "id": _new_id("toolu"), **reply.call})
    cached = reply.tokens_in * 4 // 5
    usage = {
        "input_tokens": reply.tokens_in - cached,
        "cache_read_input_tokens": cached,
        "cache_creation_input_tokens": 0,
        "output_tokens": reply.tokens_out,
    }
    stop = {"stop_reason": "tool_use" if reply.call else "end_turn", "stop_sequence": None}
    whole = {
        "id": _new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": reply.model,
        "content": blocks,
        "usage": usage,
        **stop,
    }
    start = {**whole, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
    events: list[Json] = [{"type": "message_start", "message": start}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    events += [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return whole, events


def responses(reply: Reply) -> tuple[Json, list[Json]]:
    output: list[Json] = []
    if reply.text:
        output.append(
            {
                "type": "message",
                "id": _new_id("msg"),
                "role": "assistant",
                "content": [{"type": "output_text", "text": reply.text, "annotations": []}],
            }
        )
    if reply.call:
        call = {**reply.call, "call_id": _new_id("call")}
        if isinstance(call["input"], str):
            output.append({**call, "type": "custom_tool_call", "id": _new_id("ctc")})
        else:
            call["arguments"] = json.dumps(call.pop("input"))
            output.append({**call, "type": "function_call", "id": _new_id("fc")})
    usage = {
        "input_tokens": reply.tokens_in,
        "output_tokens": reply.tokens_out,
        "input_tokens_details": {"cached_tokens": reply.tokens_in * 4 // 5},
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": reply.tokens_in + reply.tokens_out,
    }
    head = {
        "id": _new_id("resp"),
        "object": "response",
        "created_at": int(time.time()),
        "model": reply.model,
        "status": "in_progress",
        "output": [],
    }
    events: list[Json] = [{"type": "response.created", "response": head}]
    for index, item in enumerate(output):
        added: Json = {"type": "response.output_item.added", "output_index": index, "item": item}
        events.append(added)
        if item["type"] == "message":
            added["item"] = {**item, "content": []}
            where = {"item_id": item["id"], "output_index": index, "content_index": 0}
            part = {**item["content"][0], "text": ""}
            events += [
                {"type": "response.content_part.added", **where, "part": part},
                {"type": "response.output_text.delta", **where, "delta": reply.text},
            ]
        item["status"] = "completed"
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    whole = {**head, "status": "completed", "output": output, "usage": usage}
    events.append({"type": "response.completed", "response": whole})
    return whole, [{**event, "sequence_number": n} for n, event in enumerate(events)]


def chat(reply: Reply) -> tuple[Json, list[Json]]:
    message: Json = {"role": "assistant", "content": reply.text}
    if reply.call:
        function = {"name": reply.call["name"], "arguments": json.dumps(reply.call["input"])}
        call = {"index": 0, "id": _new_id("call"), "type": "function", "function": function}
        message["tool_calls"] = [call]
    common = {"id": _new_id("chatcmpl"), "created": int(time.time()), "model": reply.model}
    end = {"index": 0, "finish_reason": "tool_calls" if reply.call else "stop"}
    usage = {
        "prompt_tokens": reply.tokens_in,
        "completion_tokens": reply.tokens_out,
        "total_tokens": reply.tokens_in + reply.tokens_out,
        "prompt_tokens_details": {"cached_tokens": reply.tokens_in * 4 // 5},
    }
    whole = {"object": "chat.completion", "choices": [end | {"message": message}], "usage": usage}
    chunks = (
        {"choices": [{"index": 0, "delta": message}]},
        {"choices": [end | {"delta": {}}], "usage": usage},
    )
    return common | whole, [common | {"object": "chat.completion.chunk"} | c for c in chunks]


def gemini(reply: Reply) -> tuple[Json, list[Json]]:
    parts: list[Json] = [{"text": reply.text}] if reply.text else []
    if reply.call:
        parts.append({"functionCall": {"name": reply.call["name"], "args": reply.call["input"]}})
    whole = {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": reply.tokens_in,
            "cachedContentTokenCount": reply.tokens_in * 4 // 5,
            "candidatesTokenCount": reply.tokens_out,
            "totalTokenCount": reply.tokens_in + reply.tokens_out,
        },
        "modelVersion": reply.model,
    }
    return whole, [whole]
