"""Choose the model's next turn. This keeps no state, so many conversations can share a script."""

import json
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import TypedDict

from tests.support.scripted_model.conversation import Json, history
from tests.support.scripted_model.limits import UsageLimit

_SHELL_TOOLS = {
    "Bash": "command",
    "exec_command": "cmd",
    "shell_command": "command",
    "terminal": "command",
    "bash": "command",
    "run_shell_command": "command",
}


class Step(TypedDict, total=False):
    """One assistant turn. A step that calls no tool ends the agent's turn."""

    say: str
    tool: str
    input: Json | str  # the tool's arguments; a string for Codex's apply_patch
    shell: str  # a command for whichever shell tool the CLI offers; `input` adds arguments
    until: threading.Event  # the model "thinks" until this is set
    error: int  # answer with this HTTP status
    #: After a tool's result: fail with this status (0 hangs up) until the agent is prompted again.
    outage: int
    limit: UsageLimit  # refuse until it resets; after that, play the rest of the step


@dataclass(frozen=True)
class Rule:
    when: re.Pattern[str]
    steps: Sequence[Step]
    #: It is found in the first user text, and its steps run on through all later prompts.
    is_whole: bool = False


def place_in_whole(rules: Sequence[Rule], body: Json) -> tuple[Rule, int] | None:
    """The rule for this whole conversation, and the number of its next step."""
    said = [(role, text) for role, text in history(body) if role != "context"]
    first = "\n".join(text for _, text in takewhile(lambda each: each[0] == "user", said))
    rule = next((rule for rule in rules if rule.is_whole and rule.when.search(first)), None)
    turns = sum(role == "assistant" for role, _ in groupby(role for role, _ in said))
    return rule and (rule, turns)


def was_just_prompted(body: Json) -> bool:
    return [role for role, _ in history(body) if role != "context"][-1] == "user"


def next_step(rules: Sequence[Rule], body: Json) -> Step:
    """The first rule found in the latest user text applies, one step per assistant turn since.

    Text that a CLI injects (reminders, hook output) counts only if a rule matches it.
    """
    if place := place_in_whole(rules, body):
        rule, turns = place
        return rule.steps[turns] if turns < len(rule.steps) else {}
    turns, previous, passed_user_text = 0, "", False
    for role, text in reversed(list(history(body))):
        if role == "assistant":
            if passed_user_text:
                break
            turns += previous != "assistant"
        elif role != "tool":
            for rule in rules:
                if not rule.is_whole and rule.when.search(text):
                    return rule.steps[turns] if turns < len(rule.steps) else {}
            passed_user_text |= role == "user"
        previous = role
    return {}


def tool_call(step: Step, tools: dict[str, Json]) -> Json | None:
    name, arguments = step.get("tool"), step.get("input", {})
    if "shell" in step:
        assert isinstance(arguments, dict)
        name = next((tool for tool in _SHELL_TOOLS if tool in tools), "exec_command")
        arguments = {_SHELL_TOOLS[name]: step["shell"], **arguments}
        if name == "bash":
            arguments["description"] = "A command"
    if name is None:
        return None
    if name not in tools and name.startswith("mcp__"):
        # Each ACP agent joins a server's name and its tool's in a way of its own.
        spelling = re.compile("(mcp_)?" + "[-_]".join(name.split("__")[1:]))
        name = next(filter(spelling.fullmatch, tools), name)
    if name not in tools and tools.get("exec", {}).get("type") == "custom":
        # Codex offers some models only a JavaScript tool, from which the others are called.
        name, arguments = "exec", f"text(await tools.{name}({json.dumps(arguments)}));"
    namespace = tools.get(name, {}).get("namespace")
    return {"name": name, "input": arguments} | ({"namespace": namespace} if namespace else {})


def side_answer(body: Json) -> str:
    """For titles and summaries: plain words, or a minimal object where a schema is demanded."""
    wanted = (body.get("output_config") or body.get("text") or {}).get("format") or {}
    if fields := wanted.get("schema", {}).get("properties"):
        blank = {"string": "Scripted session", "boolean": False, "array": [], "integer": 0}
        return json.dumps({key: blank.get(str(f.get("type"))) for key, f in fields.items()})
    return "Scripted session"
