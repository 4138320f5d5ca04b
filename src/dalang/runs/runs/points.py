"""Where other features plug into runs, which know nothing of them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from dalang.agents.base import Adapter
from dalang.agents.hooks import HookReply
from dalang.agents.signals import Report, ToolStarted
from dalang.agents.subagents import SubagentSpec
from dalang.base.projects.api import Recipe
from dalang.base.prompts.api import Prompts
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.models import Continuity, Run
from dalang.system.git_guard import Guard


@dataclass
class LaunchPlan:
    """What is about to start. Each step reads the first fields, and may change the others."""

    run: Run
    adapter: Adapter
    cwd: Path
    recipe: Recipe
    continuity: Continuity
    prompts: Prompts
    #: None where the sandbox keeps git in, and for a run that is no agent in a worktree.
    guard: Guard | None

    #: Paragraphs for the agent. A command gets those of `prompt` only.
    prompt: list[str] = field(default_factory=list)
    instructions: list[str] = field(default_factory=list)
    subagent_instructions: list[str] = field(default_factory=list)
    #: Those of the worktree that may be written before a plan is approved.
    planning_folders: list[str] = field(default_factory=list)
    # As in `LaunchRequest`.
    variables: dict[str, str] = field(default_factory=dict)
    free_commands: list[str] = field(default_factory=list)
    free_programs: list[str] = field(default_factory=list)
    subagents: list[SubagentSpec] = field(default_factory=list)
    plans_first: bool = False
    holds_turn_end: bool = False
    is_retried: bool = False


@dataclass(frozen=True)
class LaunchStep:
    """A feature's part in each launch. Raising a `DalangError` fails the launch."""

    shape: Callable[[App, LaunchPlan], Awaitable[None]] | None = None
    #: Before there is a plan, since nothing is to be built or set up for a run that is refused.
    gate: Callable[[App, Run], Awaitable[None]] | None = None


@dataclass(frozen=True)
class HookCall:
    run: Run
    adapter: Adapter
    report: Report
    #: The same when a held hook reconnects or a spooled one is replayed.
    delivery_id: str


@dataclass(frozen=True)
class HookHandler:
    #: Once for each call, spooled ones too, in order and inside its transaction. `call.run` is
    #: that transaction's row, with the signal applied; its status is brought up to date after.
    follow: Callable[[UnitOfWork, HookCall], None]
    #: Afterwards, if the agent still waits; a tool's start and end do not. The first reply counts.
    #: It may take days; it is cancelled if the hook hangs up, and asked again if it returns.
    respond: Callable[[App, HookCall], Awaitable[HookReply | None]] | None = None


@dataclass(frozen=True)
class RunTool:
    """An MCP tool of every run. `call` gets the run, its arguments and the delivery id."""

    name: str
    description: str
    arguments: type[BaseModel]
    call: Callable[[App, Actor, Any, str], Awaitable[str]]
    #: Whether a run is told of it. Default: every run is.
    is_offered: Callable[[UnitOfWork, Run], bool] | None = None


LAUNCH_STEPS: Point[LaunchStep] = Point("launch steps")
HOOK_HANDLERS: Point[HookHandler] = Point("hook handlers")
#: Says why a tool call is refused, if it is. The agent waits, so it looks only at memory.
ToolGuard = Callable[[ToolStarted, Report], str | None]
#: Each makes a run's guard, or None, once for each process; `guards.forget` has it made again.
#: While the server is away, calls pass unjudged, but for those of a read-only subagent.
TOOL_GUARDS: Point[Callable[[UnitOfWork, Run], ToolGuard | None]] = Point("tool guards")
#: Whether something is still on its way to the run. Call `status.settle` when that ends.
OUTSTANDING: Point[Callable[[UnitOfWork, Run], bool]] = Point("outstanding business")
RUN_TOOLS: Point[RunTool] = Point("MCP tools of a run")
