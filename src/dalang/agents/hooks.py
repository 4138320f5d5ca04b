"""The calls that an agent makes to Dalang, and what a call that waits can be told."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dalang.agents.signals import Report

Json = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    """To `Asked`, with one text per part."""

    texts: Sequence[str]


@dataclass(frozen=True)
class Decide:
    """A `PermissionAsked`. A refusal also sends a `PlanProposed` back."""

    allow: bool
    reason: str = ""


@dataclass(frozen=True)
class ApprovePlan:
    """End the plan mode of a `PlanProposed`, in the mode of the launch in this run folder."""

    folder: Path


@dataclass(frozen=True)
class RefuseTool:
    """That of a `ToolStarted`. The model is told why."""

    reason: str


@dataclass(frozen=True)
class ContinueTurn:
    """After `TurnEnded`."""

    instruction: str


HookReply = Answer | Decide | ApprovePlan | RefuseTool | ContinueTurn


class Hooks:
    """Translates between one kind's calls and our words. These defaults are for one with none."""

    def read(self, payload: Json) -> Report:
        """Unknown or malformed input yields an empty report."""
        return Report(None)

    def write(self, payload: Json, reply: HookReply) -> Json:
        """What the hook with this input should print."""
        return {}

    def refusal(
        self, reason: str, *, tools: Iterable[str] = (), subagents: Iterable[str] = ()
    ) -> Json:
        """For the link to refuse these tools, and every tool of these subagents. As patterns."""
        return {}

    def acknowledges(self, prompt: str, sent: str, *, was_interrupted: bool) -> bool:
        """Whether a prompt that the agent reports is the message that it was sent."""
        return prompt == sent
