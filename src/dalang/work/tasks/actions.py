"""What can be done to a task as it stands. The services refuse by it, and the page offers by it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache, partial
from typing import NamedTuple

from dalang.core.errors import Conflict
from dalang.runs.runs.api import Process, RunKind, Wanted
from dalang.work.tasks.models import PHASES, Flow, Stage, Task, stage_of
from dalang.work.tasks.outcomes import SETTLED


class TaskAction(StrEnum):
    START = "start"
    REOPEN = "reopen"
    HAND_OVER = "hand_over"
    EDIT = "edit"
    EDIT_FILES = "edit_files"
    SEND_COMMENTS = "send_comments"
    REVIEW = "review"
    BACK_TO_EXECUTING = "back_to_executing"
    BACK_TO_PLANNING = "back_to_planning"
    BACK_TO_BACKLOG = "back_to_backlog"
    MARK_DONE = "mark_done"
    LAND = "land"
    WITHDRAW = "withdraw"
    ALLOW = "allow"
    REPAIR = "repair"
    UPDATE = "update"
    REWIND = "rewind"
    CANCEL = "cancel"
    DELETE = "delete"
    RESTORE = "restore"


@dataclass(frozen=True)
class Obstacle:
    """Something outside the task, such as a spent budget, for which actions are refused now."""

    task_id: str
    actions: Collection[TaskAction]
    #: Shown with a task that it keeps from starting.
    reason: str | None = None
    #: For `views.require`. None if its feature refuses by itself.
    refusal: Conflict | None = None


@dataclass(frozen=True)
class _No:
    #: A format of `task`. None: the request is no error here, but there is no point in offering it.
    words: str | None = None
    code: str | None = None


LAUNCHING = (TaskAction.START, TaskAction.REOPEN, TaskAction.HAND_OVER)
STAGES_IN_ORDER = [Stage.BACKLOG, Stage.PLANNING, Stage.EXECUTING, Stage.DONE, Stage.CANCELLED]
_POINTLESS = _No()
_OVER = (Stage.DONE, Stage.CANCELLED)
_UNDER_WAY = ("queued", "verifying", "waiting", "in_review")
NOT_LANDABLE = "task_not_landable"


class _State(NamedTuple):
    """All that the rules may look at. Most tasks of a list share theirs, and so their actions."""

    stage: Stage
    flow: Flow
    has_started: bool
    has_worktree: bool
    is_on_disk: bool
    has_doer: bool
    is_finishing: bool
    is_held: bool
    no_changes: bool
    #: It changed nothing, and nothing of it is left to land. An attempt can be picked even so.
    is_empty: bool
    landing_state: str
    is_repairable: bool
    is_repairing: bool
    #: It has landed, and its worktree is gone or going.
    is_closed: bool
    is_stacked: bool
    has_run: bool = False
    is_live: bool = False
    is_stopped: bool = False
    is_crew_task: bool = False
    is_in_a_turn: bool = False
    is_busy: bool = False


def _state_of(task: Task) -> _State:
    run, worktree, landing = task.run, task.worktree, task.landing or {}
    is_on_disk = bool(worktree and worktree.on_disk and not worktree.removing)
    state = _State(
        stage=task.stage,
        flow=task.flow,
        has_started=task.started_at is not None,
        has_worktree=worktree is not None,
        is_on_disk=is_on_disk,
        has_doer=task.doer_id is not None,
        is_finishing=bool(task.finish_request),
        is_held=bool(task.held),
        no_changes=task.no_changes,
        is_empty=task.no_changes and task.outcome in SETTLED and not task.attempt_of,
        landing_state=landing.get("state", "none"),
        is_repairable=bool(landing.get("repairable")),
        is_repairing=bool(landing.get("repairing")),
        is_stacked=task.stacked_on is not None,
        is_closed=task.is_landed and not is_on_disk,
    )
    if run is None:
        return state
    return state._replace(
        has_run=True,
        is_live=run.process is not Process.ENDED,
        is_stopped=run.wanted is Wanted.STOPPED,
        is_crew_task=run.kind is RunKind.SPECIALIST,
        is_in_a_turn=bool(run.busy or run.holdup),
        is_busy=task.is_busy,
    )


def _start(task: _State) -> _No | None:
    is_moot = task.stage in _OVER or task.is_live or task.is_crew_task
    return _POINTLESS if is_moot or task.is_finishing else None


def _reopen(task: _State) -> _No | None:
    is_moot = task.stage not in _OVER or task.is_live or task.is_crew_task
    return _POINTLESS if is_moot or task.is_finishing else None


def _hand_over(task: _State) -> _No | None:
    return _POINTLESS if not task.has_run or task.stage in _OVER or task.is_finishing else None


def _send_comments(task: _State) -> _No | None:
    if not task.has_run:
        return _No("Task {task.id} has no run. Start it with `dalang task start {task.id}`.")
    is_ending = task.is_live and task.is_stopped
    is_old_crew_task = task.is_crew_task and task.stage in _OVER and not task.is_live
    return _POINTLESS if is_ending or is_old_crew_task else None


def _edit_files(task: _State) -> _No | None:
    if not task.is_on_disk or task.landing_state == "landed":
        return _No("Task {task.id} has no open worktree whose files could be edited.")
    if task.landing_state in ("queued", "verifying") or task.is_finishing:
        return _No("The work of task {task.id} is being committed or tested. Try again after that.")
    return None


def _review(task: _State) -> _No | None:
    if task.stage is not Stage.DONE or not task.has_worktree:
        return _No("Task {task.id} has no finished work to review.", "not_finished")
    return _POINTLESS if task.no_changes else None


def _move_back(stage: Stage, task: _State) -> _No | None:
    if stage is task.stage:
        return _POINTLESS
    if STAGES_IN_ORDER.index(stage) > STAGES_IN_ORDER.index(task.stage):
        return _No(f"Task {{task.id}} moves on to {stage} only as its agent reports phases.")
    if stage is not Stage.BACKLOG and not (
        task.has_started and stage in map(stage_of, PHASES[task.flow])
    ):
        return _No(f"Task {{task.id}} has no {stage} stage to go back to.")
    if task.landing_state == "landed":
        return _No("Task {task.id} has landed. To reopen it: dalang task start {task.id}")
    if stage is Stage.BACKLOG and task.is_live:
        return _No("Task {task.id} has a live run. End it: dalang run stop {task.run.id}")
    # With no run of its own, nothing would go on from a later stage.
    is_moot = task.is_crew_task or (not task.has_run and stage is not Stage.BACKLOG)
    return _POINTLESS if is_moot else None


def _mark_done(task: _State) -> _No | None:
    return _POINTLESS if task.stage in _OVER or task.is_finishing or task.is_crew_task else None


def _land(task: _State) -> _No | None:
    if task.landing_state in _UNDER_WAY:
        return None  # it looks again, and takes along a fix that was made by hand
    if task.stage is not Stage.DONE and not task.is_finishing:
        return _No(
            "Task {task.id} is not done (its stage is {task.stage}). Wait for its agent, or say "
            "that it is done with `dalang task done {task.id}`.",
            NOT_LANDABLE,
        )
    if not task.has_worktree and not task.has_doer:
        return _No("Task {task.id} never started, so it has no work to land.", NOT_LANDABLE)
    return _POINTLESS if task.is_closed or task.is_empty else None


def _withdraw(task: _State) -> _No | None:
    if task.landing_state in _UNDER_WAY or task.is_repairing:
        return None
    return _No("Task {task.id} is not in the merge queue.")


def _allow(task: _State) -> _No | None:
    if not task.is_held:
        return _No("Nothing of task {task.id} is held back.", "nothing_held")
    if task.is_busy:
        return _No("The agent of task {task.id} is at work. Wait for its turn to end.")
    return _POINTLESS if task.stage is Stage.CANCELLED else None


def _repair(task: _State) -> _No | None:
    if not task.is_repairable:
        return _No("Task {task.id} has no conflict or failed verify to repair.")
    if not task.has_run or task.stage is not Stage.DONE:
        return _No("Task {task.id} is not a finished task of an agent.")
    if task.is_in_a_turn or task.is_finishing:
        return _No("The agent of task {task.id} is at work. Wait for it, or send it a message.")
    return _POINTLESS if task.is_repairing else None


def _update(task: _State) -> _No | None:
    if not (task.has_worktree and task.has_started):
        return _No("Task {task.id} has no branch of its own yet. It starts from its base's tip.")
    if task.stage is Stage.CANCELLED or task.landing_state in ("landed", "reverted"):
        return _No("Task {task.id} has no work that is yet to land. A message reopens it.")
    if task.is_in_a_turn:
        return _No("The agent of task {task.id} is at work. Wait for its turn to end.")
    if task.is_finishing:
        return _No("The work of task {task.id} is being committed. Try again in a moment.")
    if task.landing_state in ("queued", "verifying", "waiting") and not task.is_stacked:
        return _No("Task {task.id} is in the merge queue, which tests it on the target's tip.")
    return None


def _cancel(task: _State) -> _No | None:
    if task.landing_state == "landed":
        return _No("Task {task.id} has landed, so there is nothing to cancel.")
    return _POINTLESS if task.stage is Stage.CANCELLED else None


_RULES: dict[TaskAction, Callable[[_State], _No | None]] = {
    TaskAction.START: _start,
    TaskAction.REOPEN: _reopen,
    TaskAction.HAND_OVER: _hand_over,
    TaskAction.EDIT: lambda task: _POINTLESS if task.has_started else None,
    TaskAction.SEND_COMMENTS: _send_comments,
    TaskAction.EDIT_FILES: _edit_files,
    TaskAction.REVIEW: _review,
    TaskAction.BACK_TO_EXECUTING: partial(_move_back, Stage.EXECUTING),
    TaskAction.BACK_TO_PLANNING: partial(_move_back, Stage.PLANNING),
    TaskAction.BACK_TO_BACKLOG: partial(_move_back, Stage.BACKLOG),
    TaskAction.MARK_DONE: _mark_done,
    TaskAction.LAND: _land,
    TaskAction.WITHDRAW: _withdraw,
    TaskAction.ALLOW: _allow,
    TaskAction.REPAIR: _repair,
    TaskAction.UPDATE: _update,
    TaskAction.REWIND: lambda task: None if task.has_worktree else _POINTLESS,
    TaskAction.CANCEL: _cancel,
    TaskAction.DELETE: lambda task: None,
}


def refusal(task: Task, action: TaskAction) -> Conflict | None:
    no = _RULES[action](_state_of(task))
    return Conflict(no.words.format(task=task), code=no.code) if no and no.words else None


def offered(task: Task) -> list[TaskAction]:
    """Those that would be accepted and would do something, as far as its own row can tell."""
    if task.deleted_at:
        return [TaskAction.RESTORE]
    return list(_offered_in(_state_of(task)))


@lru_cache(maxsize=1024)
def _offered_in(state: _State) -> tuple[TaskAction, ...]:
    return tuple(action for action, rule in _RULES.items() if rule(state) is None)
