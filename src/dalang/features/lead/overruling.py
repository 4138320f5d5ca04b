"""A person replaces a decision. The first verdict stays in the trail beside theirs."""

from dalang.core.actors import Actor, Capability
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.tables import find
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.landing.models import UNDER_WAY
from dalang.features.landing.service import withdraw_landing
from dalang.features.lead import actions
from dalang.features.lead.events import Overridden
from dalang.features.lead.models import Action, Decision, Result, Source
from dalang.features.lead.schemas import DecisionOut, Override
from dalang.features.lead.verdicts import answer_of, check_count, resolve_all
from dalang.features.messages.service import send_message
from dalang.features.questions.models import Question, QuestionState
from dalang.features.questions.service import store_answer
from dalang.features.runs.models import Run
from dalang.features.tasks.models import Priority, Stage, Task
from dalang.features.tasks.schemas import TaskChange
from dalang.features.tasks.service import change_task

MOST_OVERRIDES = 20
_EFFECTS = {
    Action.CONTINUE: "Sent to the run.",
    Action.STOP: "The run was stopped.",
    Action.LAND: "Queued for landing.",
    Action.PRIORITIZE: "These start first.",
}


def override(uow: UnitOfWork, actor: Actor, decision_id: str, new: Override) -> DecisionOut:
    actor.require(Capability.LEAD_READ, Capability.LEAD_WRITE, Capability.RUNS_WRITE)
    decision, text = find(uow.session, Decision, decision_id), new.text.strip()
    choices = resolve_all([option["label"] for option in decision.options], new.choices)
    if choices:
        check_count(len(choices), decision.min_choices, decision.max_choices)
    elif not text:
        raise InvalidInput("The new answer is empty. Pick an option or type some text.")
    if len(decision.overrides) >= MOST_OVERRIDES:
        raise Conflict(f"Decision {decision.id} was overruled {MOST_OVERRIDES} times already.")
    implied = [o["action"] for o in decision.options if o["action"] and o["label"] in choices]
    undone = _undo(uow, actor, decision, implied, choices)
    if implied:
        actions.perform(uow, actor, decision, Action(implied[0]), choices, text or "Go on.")
        effect = _EFFECTS.get(implied[0], "Recorded.")
    else:
        effect = _tell_run(uow, actor, decision, choices, text)
    entry = {"choices": choices, "text": text, "by": str(actor), "at": uow.now.isoformat()}
    decision.overrides = [*decision.overrides, entry | {"effect": f"{undone} {effect}".strip()}]
    uow.record(Overridden(decision_id=decision.id, **decision.subjects()), actor)
    return DecisionOut.model_validate(decision)


def _undo(
    uow: UnitOfWork, actor: Actor, decision: Decision, implied: list[str], choices: list[str]
) -> str:
    """Take back what the lead set going, where there is still time."""
    if decision.result is not Result.DECIDED:
        return ""
    if decision.action == Action.LAND and Action.LAND not in implied:
        task = uow.session.get_one(Task, decision.task_id)
        if task.landing and task.landing["state"] in UNDER_WAY:
            withdraw_landing(uow, actor, task.id)
            return "Taken out of the merge queue."
        return "It had landed already." if task.is_landed else ""
    for option in decision.options if decision.action == Action.PRIORITIZE else []:
        task = uow.session.get_one(Task, option["task_id"])
        is_raised = (task.stage, task.priority, task.deleted_at) == (
            Stage.BACKLOG,
            Priority.HIGH,
            None,
        )
        if is_raised and option["label"] in set(decision.choices).difference(choices):
            change_task(uow, actor, task.id, TaskChange(priority=Priority.MEDIUM))
    return ""


def _tell_run(
    uow: UnitOfWork, actor: Actor, decision: Decision, choices: list[str], text: str
) -> str:
    answer = " ".join(filter(None, [", ".join(choices), text]))
    question = uow.session.get(Question, decision.question_id) if decision.question_id else None
    if question and question.state is QuestionState.OPEN:
        if len(question.parts) > 1:
            raise Conflict(
                "That question has several parts and is still open. Answer it in the inbox, or "
                f"with `dalang question answer {question.id}`."
            )
        store_answer(uow, actor, question.id, [answer])
        return "It answered the open question."
    run = uow.session.get(Run, decision.run_id) if decision.run_id else None
    if run is None:
        return "Recorded."
    if run.is_over:
        return "Recorded. The run has ended, so nothing was sent."
    if decision.source in (Source.ASK, Source.QUESTION, Source.PERMISSION):
        told = f"You were told: {answer_of(decision)}\n" * (decision.result is Result.DECIDED)
        answer = f"You asked: {decision.question}\n{told}I overrule that. My answer: {answer}"
    send_message(uow, actor, run.id, answer)
    return "Sent to the run."
