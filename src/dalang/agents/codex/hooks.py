"""Read Codex's hooks, and answer its questions."""

from dataclasses import replace

import pydantic
from pydantic import AliasChoices, BaseModel, Field, TypeAdapter

from dalang.agents.codex import items, sandbox, subagents
from dalang.agents.conversation import Entry
from dalang.agents.hooks import Answer, HookReply, Json, RefuseTool
from dalang.agents.signals import (
    Asked,
    Choice,
    QuestionPart,
    Route,
    Signal,
    ToolFinished,
    TurnInterrupted,
    fingerprint,
)
from dalang.agents.terminal.hooks import HookCall, TerminalHooks

#: The first opens a dialog and waits; the second prints its question and lets the turn go on.
_QUESTION_TOOLS = {"request_user_input": Route.KEYS, "request_user_input_async": Route.MESSAGE}


class _Question(BaseModel):
    id: str = ""
    text: str = Field(validation_alias=AliasChoices("question", "title"))
    header: str = ""
    options: list[Choice | str] | None = None

    def part(self) -> QuestionPart:
        choices = (Choice(one) if isinstance(one, str) else one for one in self.options or ())
        return QuestionPart(self.text, self.header, tuple(choices))


class _Questions(BaseModel):
    questions: list[_Question] = Field(min_length=1)


class _Answer(BaseModel):
    answers: list[str]


class _Answers(BaseModel):
    answers: dict[str, _Answer] = {}


_RESPONSE = TypeAdapter[_Answers](pydantic.Json[_Answers])


def _question_signal(call: HookCall) -> Signal | None:
    questions = _Questions.model_validate(call.tool_input).questions
    mark, route = fingerprint(*(one.text for one in questions)), _QUESTION_TOOLS[call.tool_name]
    if call.hook_event_name == "PreToolUse":
        return Asked(tuple(one.part() for one in questions), mark, route)
    if route is Route.MESSAGE:
        return None  # the tool is over, but its question is not
    given = _RESPONSE.validate_python(call.tool_response).answers
    answers = (", ".join(given[one.id].answers) if one.id in given else "" for one in questions)
    return ToolFinished(call.tool_name, questions[0].text, mark, tuple(answers))


class CodexHooks(TerminalHooks):
    def as_written(self, command: str) -> str:
        return sandbox.unwrapped(command)

    def known_as(self, tool: str) -> str:
        return subagents.known_as(tool)

    def entries(self, call: HookCall) -> list[Entry]:
        if call.hook_event_name == "PreToolUse" and call.tool_use_id:
            return items.call_began(call.tool_use_id, call.tool_name, call.tool_input)
        return []

    def own_signal(self, call: HookCall) -> Signal | None:
        if call.hook_event_name == "Interrupt":
            return TurnInterrupted()
        if call.hook_event_name == "PermissionRequest":
            leaves = call.tool_name == "Bash" and "description" in call.tool_input
            return replace(call.permission(Route.KEYS), leaves_sandbox=leaves)
        if call.tool_name in _QUESTION_TOOLS:
            return _question_signal(call)
        return None

    def write(self, payload: Json, reply: HookReply) -> Json:
        if isinstance(reply, Answer):
            # Its hooks cannot supply a tool's result, but the model reads why a tool was refused.
            reply = RefuseTool(f"The user has already answered: {'; '.join(reply.texts)}")
        return super().write(payload, reply)
