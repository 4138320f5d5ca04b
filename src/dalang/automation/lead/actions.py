"""What a follow-up can do, for the lead or for a person who overrules it."""

from dalang.automation.lead.models import Action, Decision
from dalang.automation.lead.settings import LeadSettings
from dalang.automation.lead.switches import LEAD
from dalang.core.actors import Actor, Capability
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import send_message
from dalang.runs.runs.api import Cause, Process, Run, Wanted, get_run, relaunch, request_end
from dalang.work.landing.api import land_if_verified, request_landing
from dalang.work.scheduler.api import AutomaticRun, has_place, no_room
from dalang.work.tasks.api import Priority, Stage, Task, TaskChange, change_task


def perform(
    uow: UnitOfWork,
    actor: Actor,
    decision: Decision,
    action: Action,
    choices: list[str],
    words: str,
) -> None:
    """Raises a `DalangError` if it cannot be done."""
    match action:
        case Action.CONTINUE:
            _send_back(uow, actor, get_run(uow, decision.run_id or ""), words)
        case Action.STOP:
            actor.require(Capability.RUNS_WRITE)
            request_end(uow, get_run(uow, decision.run_id or ""), Wanted.STOPPED, actor)
        case Action.LAND if actor is LEAD and uow.settings.of(LeadSettings).land_needs_tests:
            land_if_verified(uow, uow.session.get_one(Task, decision.task_id))
        case Action.LAND:
            request_landing(uow, actor, decision.task_id or "")
        case Action.PRIORITIZE:
            for option in decision.options:
                if option["label"] in choices:
                    _bring_forward(uow, actor, uow.session.get_one(Task, option["task_id"]))
        case Action.ANSWER | Action.ESCALATE | Action.WAIT:
            pass


def cannot_go_on(uow: UnitOfWork, run: Run) -> str | None:
    """The lead is automation, so its caps and holds bind it."""
    return no_room(uow, run.project, run.agent, has_place=has_place(uow, run))


def _send_back(uow: UnitOfWork, actor: Actor, run: Run, words: str) -> None:
    if actor is LEAD and (reason := cannot_go_on(uow, run)):
        raise Conflict(reason)
    if run.process is Process.ENDED:
        actor.require(Capability.RUNS_SPAWN)
        if actor is LEAD:
            uow.session.merge(AutomaticRun(run_id=run.id))
        relaunch(uow, actor, run, Cause.MESSAGE)
    send_message(uow, actor, run.id, words)


def _bring_forward(uow: UnitOfWork, actor: Actor, task: Task) -> None:
    """Never past what a person marked urgent."""
    is_waiting = task.stage is Stage.BACKLOG and not task.deleted_at
    if is_waiting and task.priority in (Priority.LOW, Priority.MEDIUM):
        change_task(uow, actor, task.id, TaskChange(priority=Priority.HIGH))
