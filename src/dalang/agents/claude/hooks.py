"""Read Claude Code's hooks, and answer its questions."""

from pydantic import BaseModel, Field

from dalang.agents.claude import auto, plan_mode
from dalang.agents.claude.turns import turn_signal
from dalang.agents.hooks import Answer, ApprovePlan, HookReply, Json
from dalang.agents.signals import (
    Asked,
    Choice,
    QuestionPart,
    Route,
    Signal,
    ToolFinished,
    fingerprint,
)
from dalang.agents.subagents import DELEGATE, MCP_PREFIX, TOOLS
from dalang.agents.terminal.hooks import HookCall, TerminalHooks, event_reply

_QUESTION_TOOL = "AskUserQuestion"


class _Question(BaseModel):
    question: str
    header: str = ""
    options: tuple[Choice, ...] = ()
    multiple: bool = Field(False, alias="multiSelect")


class _Questions(BaseModel):
    questions: list[_Question] = Field(min_length=1)

    @property
    def texts(self) -> list[str]:
        return [part.question for part in self.questions]


class _Answered(BaseModel):
    answers: dict[str, str] = {}


class ClaudeHooks(TerminalHooks):
    def as_written(self, command: str) -> str:
        return auto.unmarked(command)

    def known_as(self, tool: str) -> str:
        # It keeps to a subagent's list itself, so any other tool is one that it needs for its own.
        return tool if tool in (*TOOLS, DELEGATE) or tool.startswith(MCP_PREFIX) else ""

    def own_signal(self, call: HookCall) -> Signal | None:
        if signal := turn_signal(call):
            return signal
        if call.tool_name == _QUESTION_TOOL:
            return _question_signal(call)
        if call.tool_name == plan_mode.TOOL:
            return plan_mode.signal(call)
        return call.permission(Route.REPLY) if call.hook_event_name == "PermissionRequest" else None

    def write(self, payload: Json, reply: HookReply) -> Json:
        if isinstance(reply, ApprovePlan):
            return plan_mode.approval(payload, reply.folder)
        if not isinstance(reply, Answer):
            return super().write(payload, reply)
        asked = payload["tool_input"]
        by_question = dict(zip(_Questions.model_validate(asked).texts, reply.texts, strict=True))
        decision = {"behavior": "allow", "updatedInput": {**asked, "answers": by_question}}
        return event_reply("PermissionRequest", decision=decision)


def _question_signal(call: HookCall) -> Signal | None:
    asked = _Questions.model_validate(call.tool_input)
    mark = fingerprint(*asked.texts)
    match call.hook_event_name:
        case "PermissionRequest":
            parts = (
                QuestionPart(part.question, part.header, part.options, part.multiple)
                for part in asked.questions
            )
            return Asked(tuple(parts), mark)
        case "PostToolUse":
            given = _Answered.model_validate(call.tool_response).answers
            answers = tuple(given.get(text, "") for text in asked.texts)
            return ToolFinished(call.tool_name, asked.texts[0], mark, answers)
        case "PostToolUseFailure":
            return ToolFinished(call.tool_name, asked.texts[0], mark)
    return None
