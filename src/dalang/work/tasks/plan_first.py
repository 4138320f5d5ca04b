"""A task that waits for its plan's approval before any code: how the plan reaches the inbox."""

import os
import re
from pathlib import Path

from dalang.agents.base import CHECKPOINT_FILE, Adapter
from dalang.agents.signals import PlanProposed, Route, ToolFinished, TurnEnded
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.methods.api import first_known
from dalang.runs.questions.api import (
    Delivery,
    Question,
    QuestionAnswered,
    QuestionKind,
    QuestionOpened,
    lifecycle,
    plans,
)
from dalang.runs.runs.api import (
    HookCall,
    LaunchPlan,
    Run,
    RunFiles,
    adapter_of,
    adapter_to_launch,
    status,
)
from dalang.system.plain_files import read_plain
from dalang.work.tasks import plan_guard, service
from dalang.work.tasks.events import PhaseReported, TaskChanged
from dalang.work.tasks.models import PHASES, PLANNED_FLOWS, PhaseState, Stage, Task

_TAGGED = re.compile(r"<proposed_plan>(.*?)(?:</proposed_plan>|\Z)", re.DOTALL)
_STRUCTURE = re.compile(r"^ {0,3}(?:#{1,6}|[-*+]|\d{1,3}[.)]) +\S", re.MULTILINE)
_NOT_YET = (
    "The user must approve your plan first. End your turn with the whole plan, in Markdown, "
    "between <proposed_plan> and </proposed_plan>."
)


def require_support(task: Task, adapter: Adapter) -> None:
    if task.needs_plan and not adapter.reports_tools:
        raise Conflict(
            f"Task {task.id} must have its plan approved first, and {adapter.name} is a plain "
            "command, which Dalang cannot hold back. Give it to another agent, or leave "
            "out --plan."
        )


async def gate(app: App, run: Run) -> None:
    """For a handover, which does not go through Start."""
    if task := await app.db.read(plan_guard.planning_task, run):
        require_support(task, adapter_to_launch(app.settings, run))


async def begin_in_plan_mode(app: App, launch: LaunchPlan) -> None:
    run = launch.run
    task = await app.db.read(plan_guard.planning_task, run)
    files = RunFiles(app.home, run.id, run.launch_id)
    plan_guard.close_when_away(files, launch.adapter if task else None)
    launch.planning_folders = [os.path.dirname(CHECKPOINT_FILE)]
    if task and task.flow in PLANNED_FLOWS:
        method = first_known(task.method)
        launch.planning_folders += (method.spec_folder, method.plan_folder)
    # A CLI's plan mode writes no spec, and only its own dialog ends it: an answer to the plan of
    # an earlier launch comes as a message.
    if task and task.flow not in PLANNED_FLOWS:
        launch.plans_first = not await app.db.read(is_with_user, run.id)


def is_with_user(uow: UnitOfWork, run_id: str) -> bool:
    return bool(lifecycle.of_run(uow, run_id, plans.IS_PLAN, lifecycle.IS_UNSETTLED))


def follow_hook(uow: UnitOfWork, call: HookCall) -> None:
    """A CLI with no tool for it presents its plan as the last words of a turn."""
    run, signal = call.run, call.report.signal
    if call.report.from_subagent:
        return
    if isinstance(signal, ToolFinished) and signal.tool in plan_guard.WRITING_TOOLS:
        _confirm_approval(uow, run)
    if not isinstance(signal, TurnEnded) or signal.error:
        return
    if (task := plan_guard.planning_task(uow, run)) is None:
        return
    words = signal.last_message
    if tagged := _TAGGED.findall(words):
        words = tagged[-1]
    elif (
        task.flow in PLANNED_FLOWS
        or len(_STRUCTURE.findall(words)) < 2
        or status.has_outstanding(uow, run)
    ):
        return
    if task.flow not in PLANNED_FLOWS or not is_with_user(uow, run.id):
        plans.propose(uow, run, PlanProposed(words, Route.MESSAGE), call.delivery_id)


def _confirm_approval(uow: UnitOfWork, run: Run) -> None:
    """It is at work, so a later plan is a new one, and needs an answer of its own."""
    for question in lifecycle.of_run(
        uow, run.id, plans.IS_PLAN, Question.delivery == Delivery.SENT
    ):
        lifecycle.set_delivery(uow, question, Delivery.DELIVERED)


def intercepts(uow: UnitOfWork, task: Task, phase: str, state: str, key: str) -> bool:
    """Whether this report hands in the plan, in place of ending its phase."""
    phases = PHASES[task.flow]
    if not task.needs_plan or task.run is None:
        return False
    if task.flow not in PLANNED_FLOWS:
        raise Conflict(_NOT_YET)
    if phases.index(phase) < phases.index("Plan"):
        return False
    text = _written_plan(task, task.run.cwd(uow.home))
    if (phase, state) != ("Plan", PhaseState.DONE) or not text:
        raise Conflict(
            "The user must approve your plan first. Write the plan file that your instructions "
            "name, then report the phase Plan as done."
        )
    plans.propose(uow, task.run, PlanProposed(text, Route.MESSAGE), key)
    status.refresh_if_live(uow, task.run)
    return True


def _written_plan(task: Task, root: Path) -> str:
    files = (root / name for name in (task.plan["files"] if task.plan else ()))
    texts = (read_plain(file, 4 * plans.LONGEST_PLAN, follow=True) for file in files)
    return "\n\n".join(text.decode("utf-8-sig", errors="replace") for text in texts).strip()


def ask_again(uow: UnitOfWork, task: Task) -> None:
    task.plan_approved = False
    if (run := task.run) and task.needs_plan:
        files = RunFiles(uow.home, run.id, run.launch_id)
        if files.folder.is_dir():
            plan_guard.close_when_away(files, adapter_of(uow.settings, run))


def on_opened(uow: UnitOfWork, opened: QuestionOpened) -> None:
    """An approval that never reached the agent is taken back with its question."""
    question = uow.session.get_one(Question, opened.question_id)
    if question.kind is QuestionKind.PLAN and question.reason and opened.task_id:
        others = lifecycle.of_run(uow, question.run_id, plans.IS_PLAN)
        if not any(other.allows for other in others):
            ask_again(uow, uow.session.get_one(Task, opened.task_id))


def on_answered(uow: UnitOfWork, answered: QuestionAnswered) -> None:
    question = uow.session.get_one(Question, answered.question_id)
    run = question.run
    if question.kind is not QuestionKind.PLAN or not question.allows:
        return
    if (task := plan_guard.planning_task(uow, run)) is None:
        return
    task.plan_approved, task.updated_at = True, uow.now
    uow.record(TaskChanged(fields=["plan_approved"], **task.subjects()))
    plan_guard.close_when_away(RunFiles(uow.home, run.id, run.launch_id), None)
    if task.next_phase == "Plan":
        task.reported = task.reported | {"Plan": PhaseState.DONE.value}
        uow.record(PhaseReported(phase="Plan", state=PhaseState.DONE, **task.subjects()))
    if task.stage is Stage.PLANNING:
        service.set_stage(uow, task, task.working_stage)
