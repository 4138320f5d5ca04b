"""What becomes of work that rests on a decision which a person has overruled."""

import textwrap

from dalang.automation.lead.models import Decision, Result
from dalang.automation.lead.schemas import Remedy
from dalang.automation.lead.verdicts import answer_of
from dalang.base.prompts.api import fenced
from dalang.core.actors import Actor, Capability
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.landing.api import call_off, request_revert
from dalang.work.tasks.api import (
    NewTask,
    Task,
    TaskAction,
    WorkOutcome,
    create_task,
    doer_of,
    offered,
)

_LONGEST_QUOTE = 20_000


def task_of(uow: UnitOfWork, decision: Decision) -> Task | None:
    task = doer_of(uow, decision.task_id) if decision.task_id else None
    return task if task and not task.deleted_at else None


def hold_back(uow: UnitOfWork, actor: Actor, task: Task) -> str:
    """Returns what was done, if it was about to land."""
    if TaskAction.WITHDRAW not in offered(task):
        return ""
    actor.require(Capability.GIT_OPERATE)
    call_off(uow, task, f"Withdrawn, since {actor.name} overruled the lead.")
    return "Taken out of the merge queue."


def offer(decision: Decision) -> str:
    return (
        "It had landed already, so nothing was sent. You can revert it, or add a follow-up task: "
        f"dalang lead override {decision.id} --then revert|follow-up"
    )


def remedy(uow: UnitOfWork, actor: Actor, decision: Decision, chosen: Remedy, answer: str) -> str:
    task = task_of(uow, decision)
    if not (task and task.deciding_landing and task.outcome is WorkOutcome.LANDED):
        raise Conflict(f"No landed work rests on decision {decision.id}. Only give your answer.")
    if chosen == "revert":
        request_revert(uow, actor, task.deciding_landing["id"])
        return "It had landed already. Its revert is in the merge queue."
    told = f"\nThe lead decided: {answer_of(decision)}" * (decision.result is Result.DECIDED)
    history = fenced(f"The question was: {decision.question[:_LONGEST_QUOTE]}{told}")
    body = (
        f"Task {task.id} has landed, and rests on a decision that I overrule.\n\n{history}\n\n"
        f"Change the work to fit my answer: {answer}"
    )
    title = f"Follow up: {textwrap.shorten(task.title, 200, placeholder='…')}"
    new = NewTask(project=task.project_id, title=title, body=body, base_branch=task.base_branch)
    return f"It had landed already. Task {create_task(uow, actor, new).id} is its follow-up."
