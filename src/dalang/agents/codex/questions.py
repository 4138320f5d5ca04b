"""Codex's two question tools, and which of its dialogs is on the screen."""

import re
from collections.abc import Sequence

from pydantic import AliasChoices, BaseModel, Field, Json, TypeAdapter

from dalang.agents.hooks import HookCall, fingerprint
from dalang.agents.screen import letters
from dalang.agents.signals import (
    Asked,
    Choice,
    Dialog,
    QuestionPart,
    Route,
    Signal,
    ToolFinished,
)

#: The first opens a dialog and waits; the second prints its question and lets the turn go on.
QUESTION_TOOLS = {"request_user_input": Route.KEYS, "request_user_input_async": Route.MESSAGE}

_HEADING = re.compile(r"  (Would you like to |Do you want to |Field \d+/|Question \d+/)")
_ALLOW_ONCE = re.compile(r"[› ]+1\. (Yes, (proceed|just this once)|Allow\b)")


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


_RESPONSE = TypeAdapter[_Answers](Json[_Answers])


def question_signal(call: HookCall) -> Signal | None:
    questions = _Questions.model_validate(call.tool_input).questions
    mark, route = fingerprint(*(one.text for one in questions)), QUESTION_TOOLS[call.tool_name]
    if call.hook_event_name == "PreToolUse":
        return Asked(tuple(one.part() for one in questions), mark, route)
    if route is Route.MESSAGE:
        return None  # the tool is over, but its question is not
    given = _RESPONSE.validate_python(call.tool_response).answers
    answers = (", ".join(given[one.id].answers) if one.id in given else "" for one in questions)
    return ToolFinished(call.tool_name, questions[0].text, mark, tuple(answers))


def has_dialog(lines: Sequence[str]) -> bool:
    return any(_ALLOW_ONCE.match(line) or _HEADING.match(line) for line in lines)


def showing_dialog(lines: Sequence[str], unsettled: Sequence[Dialog]) -> int | None:
    if not has_dialog(lines):
        return None
    is_permission = any(map(_ALLOW_ONCE.match, lines))
    headings = [number for number, line in enumerate(lines) if _HEADING.match(line)]
    fitting = [n for n, one in enumerate(unsettled) if isinstance(one, Asked) != is_permission]
    if len(fitting) == 1:
        return fitting[0]
    if not headings:
        return None
    # Parallel tools queue their dialogs, and a key must never allow the wrong one. The longest
    # name wins, since the dialog for `rm a b` also shows `rm a`.
    shown = letters("".join(lines[headings[-1] :]))
    names = {n: name for n in fitting if (name := letters(_name(unsettled[n]))) and name in shown}
    longest = [n for n, name in names.items() if len(name) == max(map(len, names.values()))]
    return longest[0] if len(longest) == 1 else None


def _name(dialog: Dialog) -> str:
    if isinstance(dialog, Asked):
        return dialog.parts[0].text
    if dialog.tool == "apply_patch":
        return dialog.subject.partition("\n")[0].rpartition("/")[2]
    return dialog.subject or dialog.tool.rpartition("__")[2]
