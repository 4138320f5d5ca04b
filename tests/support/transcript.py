"""Lines of a transcript of Claude Code, for a stand-in to append."""

import json
from datetime import UTC, datetime
from uuid import uuid4


def line(role, *blocks, **fields):
    stamp = {"uuid": str(uuid4()), "timestamp": datetime.now(UTC).isoformat()}
    return json.dumps({"type": role, "message": {"content": blocks}, **stamp, **fields}) + "\n"


def says(text):
    return line("assistant", {"type": "text", "text": text})


def calls(key, name="Bash", **given):
    return line("assistant", {"type": "tool_use", "id": key, "name": name, "input": given})


def returns(key, output, *, failed=False, **fields):
    result = {"type": "tool_result", "tool_use_id": key, "content": output, "is_error": failed}
    return line("user", result, **fields)


def hears(text):
    return line("user", {"type": "text", "text": text})


def edits(key, path, *lines):
    span = {"oldStart": 1, "oldLines": sum(text[0] != "+" for text in lines)}
    span |= {"newStart": 1, "newLines": sum(text[0] != "-" for text in lines)}
    edit = {"filePath": path, "structuredPatch": [span | {"lines": lines}]}
    return calls(key, "Edit", file_path=path) + returns(key, "Updated.", toolUseResult=edit)


def of_subagent(agent, call):
    """The transcript of the subagent that this call started."""
    (folder := agent.transcript.with_suffix("") / "subagents").mkdir(parents=True, exist_ok=True)
    (folder / f"agent-{call}.meta.json").write_text(json.dumps({"toolUseId": call}))
    return folder / f"agent-{call}.jsonl"
