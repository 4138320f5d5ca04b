"""An agent's word on its phases, which moves its task's stage on. Only a person moves it back."""

from typing import Literal

from pydantic import Field

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs import api as runs
from dalang.runs.runs.api import RunKind, RunTool, status
from dalang.work.tasks import completion, plan_first, plan_guard, service, wording
from dalang.work.tasks.actions import STAGES_IN_ORDER, TaskAction
from dalang.work.tasks.events import PhaseReported
from dalang.work.tasks.models import PhaseState, Stage, stage_of
from dalang.work.tasks.schemas import MoveBack, PhaseReport, TaskDetail, WorkDescription
from dalang.work.tasks.views import detail, get_task, require


async def report_phase(app: App, actor: Actor, report: PhaseReport) -> TaskDetail:
    """Reporting the same again changes nothing, so a caller may retry."""
    run = await app.db.read(runs.get_run, actor.require_run())
    if task := await app.db.read(plan_guard.planning_task, run):
        await completion.current_plan(app, task)  # its plan file may be a moment old
    return await app.db.write(_record_phase, actor, report)


def _record_phase(uow: UnitOfWork, actor: Actor, report: PhaseReport) -> TaskDetail:
    run = runs.get_run(uow, actor.require_run())
    if run.kind is RunKind.SPECIALIST:
        raise Conflict("A specialist has no phases. To land your work, wrap up.")
    if run.task_id is None:
        raise Conflict("This run has no task, and so no phases.")
    task = get_task(uow, run.task_id)
    if report.key and report.key == task.report_key:
        return detail(uow, task)  # or a retry that names no phase would report the one after
    name = task.next_phase
    if report.name:
        name = next((n for n in task.phases if n.casefold() == report.name.casefold()), None)
        if name is None:
            raise InvalidInput(
                f"This task has no phase {report.name!r}. Its phases: {', '.join(task.phases)}."
            )
    wording.take_proposal(uow, actor, task, report)
    if name and plan_first.intercepts(uow, task, name, report.state, report.key or new_id()):
        task.report_key = report.key
    elif name and task.reported.get(name) != report.state:
        task.reported, task.updated_at = task.reported | {name: report.state}, uow.now
        task.report_key, state = report.key, PhaseState(report.state)
        uow.record(PhaseReported(phase=name, state=state, **task.subjects()), actor)
        if task.stage is Stage.PLANNING:
            service.set_stage(uow, task, task.working_stage, actor)
        status.settle(uow, run)  # a background job may report after the turn has ended
    return detail(uow, task)


def move_back(uow: UnitOfWork, actor: Actor, task_id: str, move: MoveBack) -> TaskDetail:
    """The phases of that stage and later ones are open again. Files and dates stay."""
    task, stage = get_task(uow, task_id), Stage(move.stage)
    if stage is task.stage:
        return detail(uow, task)
    require(uow, task, TaskAction(f"back_to_{stage}"))
    if task.stage is Stage.DONE:
        actor.require_admin()
    earlier = STAGES_IN_ORDER[: STAGES_IN_ORDER.index(stage)]
    kept = {name: state for name, state in task.reported.items() if stage_of(name) in earlier}
    service.reopen(uow, task, actor, reported=kept, stage=stage)
    if stage is not Stage.EXECUTING:
        plan_first.ask_again(uow, task)
    if task.run:
        status.set_complete(uow, task.run, False)
    return detail(uow, task)


class PhaseArguments(WorkDescription):
    name: str | None = Field(
        None, description="The phase. Default: the first that is not reported yet."
    )


def _phase_tool(name: str, state: Literal["done", "skipped"], description: str) -> RunTool:
    async def call(app: App, actor: Actor, arguments: PhaseArguments, delivery: str) -> str:
        given = {field: text for field, text in arguments if text}
        report = PhaseReport(state=state, key=delivery, **given)
        task = await report_phase(app, actor, report)
        if task.run and task.plan_first and await app.db.read(plan_first.is_with_user, task.run.id):
            return "Your plan is with the user. End your turn: their answer comes as a message."
        if left := next((phase.name for phase in task.phases if phase.state == "pending"), None):
            return f"Recorded. Go on with {left}."
        if task.plan and task.plan.open:
            return "Recorded. The task is done only once every box of its plan is ticked."
        return "Recorded. Sum up and end your turn."

    return RunTool(
        name, description, PhaseArguments, call, lambda _, run: run.kind is not RunKind.SPECIALIST
    )


TOOLS = (
    _phase_tool(
        "phase_done",
        "done",
        "Report that a phase of your task is finished. With the last, and after later changes, "
        "give a title and a commit message.",
    ),
    _phase_tool("phase_skip", "skipped", "Report that a phase of your task is not needed."),
)
