"""Where other features plug into runs, which know nothing of them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from dalang.agents.base import Adapter, Json, LaunchRequest
from dalang.agents.signals import Report, ToolStarted
from dalang.base.projects.recipe import Recipe
from dalang.base.prompts.templates import Prompts
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.models import Continuity, Run
from dalang.system.git_guard import Guard


@dataclass(frozen=True)
class LaunchContext:
    run: Run
    adapter: Adapter
    cwd: Path
    recipe: Recipe
    continuity: Continuity
    prompts: Prompts
    #: None where the sandbox keeps git in, and for a run that is no agent in a worktree.
    guard: Guard | None = None


@dataclass(frozen=True)
class Clause:
    """A paragraph for the agent. Command agents get the `prompt` ones only."""

    text: str
    place: Literal["prompt", "instructions"] = "prompt"


@dataclass(frozen=True)
class HookCall:
    run: Run
    adapter: Adapter
    payload: Json
    report: Report
    #: The same when a held hook reconnects or a spooled one is replayed.
    delivery_id: str


@dataclass(frozen=True)
class RunTool:
    """An MCP tool of every run. `call` gets the run, its arguments and the delivery id."""

    name: str
    description: str
    arguments: type[BaseModel]
    call: Callable[[App, Actor, Any, str], Awaitable[str]]
    #: Whether a run is told of it. Default: every run is.
    is_offered: Callable[[UnitOfWork, Run], bool] | None = None


#: Checked just before a process starts. Raising a `DalangError` fails the launch.
LAUNCH_GATES: Point[Callable[[App, Run], Awaitable[None]]] = Point("launch gates")
PROMPT_CLAUSES: Point[Callable[[App, LaunchContext], Awaitable[list[Clause]]]] = Point("clauses")
#: Each returns the request, or a changed copy, before the adapter gets it.
LAUNCH_AMENDMENTS: Point[
    Callable[[App, LaunchContext, LaunchRequest], Awaitable[LaunchRequest]]
] = Point("launch amendments")
#: Commands that need no permission in `edits` mode, beside the project's setup and verify.
FREE_COMMANDS: Point[Callable[[UnitOfWork, Run], list[str]]] = Point("free commands")
#: Once for each hook call, spooled ones too, in order and inside its transaction. `call.run`
#: is that transaction's row, with the signal applied; its status is brought up to date after.
HOOK_HANDLERS: Point[Callable[[UnitOfWork, HookCall], None]] = Point("hook handlers")
#: For a hook that is still connected, after its handlers; a tool's start and end do not wait for
#: one. The first reply is printed by the
#: hook. It may wait for days; it is cancelled if the hook hangs up, and asked again if it returns.
HOOK_RESPONDERS: Point[Callable[[App, HookCall], Awaitable[Json | None]]] = Point("hook responders")
#: Says why a tool call is refused, if it is. The agent waits, so it looks only at memory.
ToolGuard = Callable[[ToolStarted, Report], str | None]
#: Each makes a run's guard, or None, once for each process; `guards.forget` has it made again.
#: While the server is away, calls pass unjudged, but for those of a read-only subagent.
TOOL_GUARDS: Point[Callable[[UnitOfWork, Run], ToolGuard | None]] = Point("tool guards")
#: Whether something is still on its way to the run. Call `status.settle` when that ends.
OUTSTANDING: Point[Callable[[UnitOfWork, Run], bool]] = Point("outstanding business")
RUN_TOOLS: Point[RunTool] = Point("MCP tools of a run")
