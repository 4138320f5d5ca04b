"""A task's text may be edited anywhere. Its progress is told by the machine that has it.

Its approval and its verify command never travel.
"""

from collections.abc import Mapping
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import AwareDatetime, Field

from dalang.base.projects.api import Project
from dalang.core.events import LoggedEvent
from dalang.core.sync import SYNC, Shared, SyncedKind
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import ONE_LINE, BranchName
from dalang.fleet.machines.arrivals import insert_rows
from dalang.fleet.machines.events import LandedElsewhere, TasksArrived
from dalang.fleet.machines.kinds.tickets import report_fixes
from dalang.fleet.machines.models import membership
from dalang.fleet.machines.schemas import Commit
from dalang.fleet.machines.work.digests import digest
from dalang.fleet.machines.work.holders import claimant, is_leased, is_synced
from dalang.runs.runs.api import Wanted, request_end
from dalang.work.tasks.api import (
    ApprovalChanged,
    Dependency,
    Flow,
    Labels,
    LandingSummary,
    PhaseState,
    Priority,
    Prose,
    RunResult,
    Stage,
    Task,
    TaskChanged,
    TaskCreated,
    TaskRestored,
    Title,
    VerifyScope,
    delete_task,
    has_live_run,
    index_rows,
    outcome_of,
    set_stage,
)

Line = Annotated[str, Field(max_length=1000), ONE_LINE]
#: A model's name and the like reach a command line.
Choice = Annotated[str, Field(pattern=r"^[^-\s\x00][^\x00\n]{0,299}$")]
_PAYLOAD = ("goal", "done_when", "context", "finding", "severity", "constraints")
_PLAIN = (
    *("title", "flow", "priority", "author", "labels", "created_at", "agent", "model", "effort"),
    *("method", "verify_scope", "goal_mode", "goal_condition", "base_branch", "source_id"),
    *("plan_first", "folder", "first_title", "stacked_on", "is_direct"),
)
_PROGRESS = (
    *("plan_approved", "end_commit", "no_changes", "started_at"),
    *("done_at", "done_by", "done_reason"),
)


class SharedLanding(LandingSummary):
    target: BranchName | None = None
    commit: Commit | None
    found_at: Commit | None = None
    part_on: Commit | None = None
    part_commit: Commit | None = None


class Progress(Shared):
    machine: Line | None
    stage: Stage
    reported: dict[Line, PhaseState] = Field(max_length=50)
    plan_approved: bool = False
    end_commit: Commit | None
    no_changes: bool = False
    started_at: AwareDatetime | None
    done_at: AwareDatetime | None
    done_by: Line | None
    done_reason: Prose | None
    landing: SharedLanding | None
    earlier_landing: SharedLanding | None = None
    result: RunResult | None


class SharedTask(Shared):
    project_id: str
    title: Title
    first_title: Title | None = None
    flow: Flow
    priority: Priority
    author: Line
    labels: Labels
    created_at: AwareDatetime
    agent: Choice | None
    model: Choice | None
    effort: Choice | None
    method: Choice | None
    verify_scope: VerifyScope | None
    goal_mode: bool | None
    goal_condition: Prose | None
    plan_first: bool | None = None
    folder: Line | None = None
    base_branch: BranchName | None
    is_direct: bool = False
    stacked_on: Line | None = None
    source_id: str | None
    after: list[str] = Field(max_length=200)
    goal: Prose
    done_when: Prose
    context: Prose
    finding: Prose
    severity: Prose
    constraints: Prose
    #: Apart from its progress, since any machine may cancel it.
    cancelled: bool
    progress: Progress


def _read(uow: UnitOfWork, key: str) -> SharedTask | None:
    # The session holds rows weakly, and a merge would load this one three times.
    task = uow.session.info["task being merged"] = uow.session.get(Task, key)
    if task is None or task.deleted_at or not is_synced(task):
        return None
    plain: dict[str, Any] = {name: task.payload.get(name, "") for name in _PAYLOAD}
    plain |= {name: getattr(task, name) for name in (*_PLAIN, "project_id")}
    return SharedTask.model_construct(
        **plain,
        after=sorted(task.after),
        cancelled=task.stage is Stage.CANCELLED,
        progress=_progress(uow, task),
    )


def _progress(uow: UnitOfWork, task: Task) -> Progress:
    member, stage, run = membership(uow), task.stage, task.run
    if stage is Stage.CANCELLED:
        stage = task.working_stage if task.started_at else Stage.BACKLOG
    earlier = task.earlier_landing
    here = member.name if member and task.started_at else None
    result = RunResult.model_validate(task.result) if task.result else None
    if run and task.machine is None:
        result = RunResult(agent=run.agent, live=has_live_run(task), exit_code=run.exit_code)
    return Progress.model_construct(
        **{name: getattr(task, name) for name in _PROGRESS},
        machine=task.machine or here,
        stage=stage,
        reported={name: PhaseState(state) for name, state in task.reported.items()},
        landing=SharedLanding.model_validate(task.landing) if task.landing else None,
        earlier_landing=SharedLanding.model_validate(earlier) if earlier else None,
        result=result,
    )


def _text_columns(shared: SharedTask) -> dict[str, Any]:
    payload = {name: text for name in _PAYLOAD if (text := getattr(shared, name))}
    return {name: getattr(shared, name) for name in _PLAIN} | {"payload": payload}


def _progress_columns(progress: Progress, me: str) -> dict[str, Any]:
    return {name: getattr(progress, name) for name in _PROGRESS} | {
        "machine": progress.machine if progress.machine != me else None,
        "reported": {name: state.value for name, state in progress.reported.items()},
        "landing": progress.landing and progress.landing.model_dump(),
        # After `landing`, since setting that changes this.
        "earlier_landing": progress.earlier_landing and progress.earlier_landing.model_dump(),
        "result": progress.result and progress.result.model_dump(),
    }


def _me(uow: UnitOfWork) -> str:
    member = membership(uow)
    return member.name if member else ""


def _write(uow: UnitOfWork, key: str, shared: SharedTask) -> None:
    found = uow.session.get(Task, key)
    project = uow.session.get_one(Project, shared.project_id)
    needs = [uow.session.get_one(Task, each) for each in set(shared.after) - {key}]
    task = found or Task(id=key, project=project, stage=Stage.BACKLOG, reported={}, is_foreign=True)
    was_deleted, before = task.deleted_at is not None, found and digest(found)
    for name, value in _text_columns(shared).items():
        setattr(task, name, value)
    task.needs, task.deleted_at, task.updated_at = needs, None, uow.now
    _write_progress(uow, uow.add(task), shared)
    if task.approved and (was_deleted or before != digest(task)):
        task.approved = task.is_foreign = False  # nobody here has read this text
        uow.record(ApprovalChanged(approved=False, **task.subjects()), SYNC)
    if found is None:
        uow.record(TaskCreated(title=task.title, flow=task.flow, **task.subjects()), SYNC)
    elif was_deleted:
        uow.record(TaskRestored(**task.subjects()), SYNC)
    else:
        uow.record(TaskChanged(fields=["synced"], **task.subjects()), SYNC)


def _write_progress(uow: UnitOfWork, task: Task, shared: SharedTask) -> None:
    progress, me, holder = shared.progress, _me(uow), claimant(uow, task.id)
    is_ours = holder == me or is_leased(uow, task.id)
    landing, had_landed, before = progress.landing, task.is_landed, task.outcome
    if not is_ours:
        for name, value in _progress_columns(progress, me).items():
            setattr(task, name, value)
        task.machine = holder or task.machine
    if not shared.cancelled:
        task.stage = progress.stage if not is_ours or task.stage is Stage.CANCELLED else task.stage
    elif task.stage is not Stage.CANCELLED:
        task.finish_request = None
        set_stage(uow, task, Stage.CANCELLED, SYNC)
        if task.run:
            request_end(uow, task.run, Wanted.STOPPED, SYNC)
    # Last, since the outcome that others then read depends on the stage too.
    if landing and landing.target and task.is_landed and not had_landed:
        uow.record(LandedElsewhere(branch=landing.target, **task.subjects()), SYNC)
    elif task.outcome is not before and task.deciding_landing:
        report_fixes(uow, task.project_id, task.id)


def _add_many(uow: UnitOfWork, new: Mapping[str, SharedTask]) -> None:
    me, rows, needs = _me(uow), [], []
    for key, shared in new.items():
        progress = shared.progress
        stage, columns = (
            Stage.CANCELLED if shared.cancelled else progress.stage,
            _progress_columns(progress, me),
        )
        own = {
            "id": key,
            "project_id": shared.project_id,
            "stage": stage,
            "outcome": outcome_of(
                stage,
                columns["landing"],
                has_work=bool(progress.end_commit),
                no_changes=progress.no_changes,
                earlier=columns["earlier_landing"],
            ),
            "landing_state": progress.landing.state if progress.landing else "none",
            "updated_at": uow.now,
            "approved": False,
            "is_foreign": True,
            "land_when_done": False,
        }
        rows.append(_text_columns(shared) | columns | own)
        needs += [{"task_id": key, "needs_id": each} for each in set(shared.after)]
    index_rows(uow, rows)
    insert_rows(uow, Task, rows)
    if needs:
        insert_rows(uow, Dependency, needs)
    uow.record(TasksArrived(count=len(rows)), SYNC)


def _delete(uow: UnitOfWork, key: str) -> None:
    delete_task(uow, SYNC, key, confirm=True)


def _owned(uow: UnitOfWork, key: str) -> dict[str, bool]:
    holder = claimant(uow, key)
    return {"progress": holder == _me(uow)} if holder else {}


def _touched(event: LoggedEvent) -> str | None:
    about_it = event.type.startswith("task.")
    ends = ("landing.changed", "run.launch_requested", "run.ended", "machine.claim_changed")
    return event.task_id if about_it or event.type in ends else None


TASKS = SyncedKind(
    "task",
    SharedTask,
    lambda uow: uow.session.scalars(sa.select(Task.id).order_by(Task.created_at)),
    _touched,
    _read,
    _write,
    _delete,
    references={"project_id": "project", "after": "task", "source_id": "task"},
    parent="project_id",
    owned=_owned,
    add_many=_add_many,
)
