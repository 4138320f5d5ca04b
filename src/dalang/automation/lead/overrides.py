"""A person replaces a decision. The first verdict stays in the trail beside theirs."""

from dalang.automation.lead import actions, landed_work
from dalang.automation.lead.events import Overridden
from dalang.automation.lead.models import Action, Decision, Result, Source
from dalang.automation.lead.schemas import DecisionOut, Override
from dalang.automation.lead.verdicts import answer_of, check_count, resolve_all
from dalang.core.actors import Actor
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.tables import find
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import is_outstanding, send_message
from dalang.runs.questions.api import Question, QuestionState, store_answer
from dalang.runs.runs.api import Run
from dalang.work.tasks.api import Priority, Stage, Task, TaskChange, WorkOutcome, change_task

MOST_OVERRIDES = 20
_EFFECTS = {
    Action.CONTINUE: "Sent to the run.",
    Action.STOP: "The run was stopped.",
    Action.LAND: "Queued for landing.",
    Action.PRIORITIZE: "These start first.",
}


def override(uow: UnitOfWork, actor: Actor, decision_id: str, new: Override) -> DecisionOut:
    decision, text = find(uow.session, Decision, decision_id), new.text.strip()
    choices = resolve_all([option["label"] for option in decision.options], new.choices)
    if new.then and not (choices or text) and decision.overrides:  # it takes up an offer
        choices, text = decision.overrides[-1]["choices"], decision.overrides[-1]["text"]
    if choices:
        check_count(len(choices), decision.min_choices, decision.max_choices)
    elif not text and new.then != "revert":
        raise InvalidInput("The new answer is empty. Pick an option or type some text.")
    if len(decision.overrides) >= MOST_OVERRIDES:
        raise Conflict(f"Decision {decision.id} was overruled {MOST_OVERRIDES} times already.")
    implied = [o["action"] for o in decision.options if o["action"] and o["label"] in choices]
    if new.then:
        effect = landed_work.remedy(uow, actor, decision, new.then, _answer(choices, text))
    else:
        effect = _carry_out(uow, actor, decision, implied, choices, text)
    entry = {"choices": choices, "text": text, "by": str(actor), "at": uow.now.isoformat()}
    decision.overrides = [*decision.overrides, entry | {"effect": effect}]
    uow.record(Overridden(decision_id=decision.id, **decision.subjects()), actor)
    return DecisionOut.model_validate(decision)


def _carry_out(
    uow: UnitOfWork,
    actor: Actor,
    decision: Decision,
    implied: list[str],
    choices: list[str],
    text: str,
) -> str:
    task, undone = landed_work.task_of(uow, decision), ""
    if task and _is_against_the_work(decision, implied, choices, text):
        if task.outcome is WorkOutcome.LANDED:
            return landed_work.offer(decision)
        undone = landed_work.hold_back(uow, actor, task)
    _lower_again(uow, actor, decision, choices)
    if implied:
        actions.perform(uow, actor, decision, Action(implied[0]), choices, text or "Go on.")
        effect = _EFFECTS.get(Action(implied[0]), "Recorded.")
    else:
        effect = _tell_run(uow, actor, decision, choices, text)
    if task and task.finish_request and task.run and is_outstanding(uow, task.run):
        # Its work would be queued before it has read the answer. Its next turn finishes it.
        task.finish_request = task.finish_request if task.done_by else None
    return f"{undone} {effect}".strip()


def _is_against_the_work(
    decision: Decision, implied: list[str], choices: list[str], text: str
) -> bool:
    """Whether the task's work, as it is, may no longer be what is wanted."""
    last = decision.overrides[-1] if decision.overrides else None
    was_to_land = decision.action == Action.LAND and decision.result is Result.DECIDED
    if Action.LAND in implied:
        return False
    if implied and implied[0] in (Action.WAIT, Action.ESCALATE):
        return was_to_land or last is not None
    standing = last["choices"] if last else decision.choices
    stands = last is not None or decision.result is Result.DECIDED
    return bool(text) or not stands or set(choices) != set(standing)


def _answer(choices: list[str], text: str) -> str:
    return " ".join(filter(None, [", ".join(choices), text]))


def _lower_again(uow: UnitOfWork, actor: Actor, decision: Decision, choices: list[str]) -> None:
    """The tasks that the lead brought forward, and the person did not."""
    if decision.result is not Result.DECIDED:
        return
    for option in decision.options if decision.action == Action.PRIORITIZE else []:
        task = uow.session.get_one(Task, option["task_id"])
        is_raised = (task.stage, task.priority, task.deleted_at) == (
            Stage.BACKLOG,
            Priority.HIGH,
            None,
        )
        if is_raised and option["label"] in set(decision.choices).difference(choices):
            change_task(uow, actor, task.id, TaskChange(priority=Priority.MEDIUM))


def _tell_run(
    uow: UnitOfWork, actor: Actor, decision: Decision, choices: list[str], text: str
) -> str:
    answer = _answer(choices, text)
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
