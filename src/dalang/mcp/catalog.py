"""Which operations of the OpenAPI schema are tools, and at which level."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from dalang.core.errors import InvalidInput
from dalang.mcp.arguments import Arguments, Json, arguments_of

Level = Literal["read", "write", "danger"]
LEVELS: tuple[Level, ...] = ("read", "write", "danger")
EVERY_TOOLSET = "all"

#: Listed unasked, each where its level allows. Agents' prompts name them, so only add to these.
USUAL = {
    "get_agent_guide": "How Dalang works: its words, flows, capabilities and errors.",
    "list_projects": "The git repositories that tasks can be added to.",
    "list_tasks": "Tasks, newest first.",
    "get_task": "A task with its text, phases, run and landing.",
    "add_task": "Add a task to a project's backlog.",
    "change_task": "Edit a task. What you leave out stays.",
    "get_task_diff": "What a task has changed so far.",
    "start_task": "Start an agent on a task, in a worktree of its own.",
    "cancel_task": "Cancel a task and stop its run. Its work is kept.",
    "land_task": "Queue a done task to be verified and merged.",
    "list_landings": "The merge queue and its history.",
    "list_runs": "Agents' runs and their status.",
    "get_run_log": "The end of what a run's terminal showed.",
    "get_conversation": "The latest of what a run's agent was told, said and did.",
    "send_message": "Send text to a run's agent.",
    "stop_run": "Stop a run. Its work is kept.",
    "list_questions": "What runs are asking. Only a person can answer.",
    "list_events": "The events after a cursor. With `wait`, it waits for the first.",
    "list_docs": "List or search a project's documents.",
    "get_doc": "One of a project's documents.",
}
_OPEN_TO_ALL = ("get_health", "get_agent_guide")


@dataclass(frozen=True)
class Operation:
    name: str
    method: str
    path: str
    toolset: str
    description: str
    level: Level
    capabilities: list[str]
    arguments: Arguments
    #: Why it is no tool, although a token can call it.
    withheld: str | None

    def is_within(self, level: Level) -> bool:
        return LEVELS.index(self.level) <= LEVELS.index(level)


class Catalog:
    def __init__(self, schema: Json) -> None:
        self.operations = {each.name: each for each in _operations(schema)}
        self.toolsets = sorted({each.toolset for each in self.operations.values()})

    def callable_at(self, level: Level) -> list[Operation]:
        everything = self.operations.values()
        return [each for each in everything if each.is_within(level) and not each.withheld]

    def listed_at(self, level: Level, toolsets: Collection[str] = ()) -> list[Operation]:
        if unknown := sorted({*toolsets} - {*self.toolsets, EVERY_TOOLSET}):
            known = ", ".join([*self.toolsets, EVERY_TOOLSET])
            raise InvalidInput(f"There is no toolset {unknown[0][:100]!r}. Choose from: {known}.")
        return [
            each
            for each in self.callable_at(level)
            if each.name in USUAL or each.toolset in toolsets or EVERY_TOOLSET in toolsets
        ]


def _operations(schema: Json) -> Iterator[Operation]:
    for path, methods in schema["paths"].items():
        for method, entry in methods.items():
            name, access = entry["operationId"], entry["x-access"]
            if "token" not in access["callers"] and name not in _OPEN_TO_ALL:
                continue
            arguments = arguments_of(schema, entry)
            told = f"{entry['summary'].capitalize()}. {entry.get('description', '')}"
            yield Operation(
                name=name,
                method=method.upper(),
                path=path,
                toolset=entry["tags"][0].replace(" ", "-"),
                description=USUAL.get(name) or " ".join(told.split()),
                level=access["level"],
                capabilities=access["capabilities"],
                arguments=arguments,
                withheld=_why_withheld(entry, arguments),
            )


def _why_withheld(entry: dict[str, Any], arguments: Arguments) -> str | None:
    if entry["operationId"] == "answer_question":
        return "An agent could answer its own question."
    if (body := entry.get("requestBody")) and "application/json" not in body["content"]:
        return "It takes a file."
    if any("password" in name for name in arguments.properties):
        return "It takes a password."
    return None
