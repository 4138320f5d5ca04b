"""A sandboxed command wants a host that is not allowed. Its connection waits for the answer."""

from dalang.agents.signals import NETWORK, PermissionAsked, TurnEnded, TurnInterrupted, fingerprint
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions import intake, lifecycle
from dalang.runs.questions.models import AnsweredIn, Delivery, Question, QuestionState
from dalang.runs.runs.api import HookCall, Process, get_run, status


async def ask(app: App, actor: Actor, host: str, key: str) -> bool | None:
    """None if nobody answered."""
    question_id = await app.db.write(_store, actor.require_run(), host, key)
    if question_id is None:
        return None
    question = await intake.collect(app, question_id)
    if question.state is QuestionState.CLOSED:
        return None
    await app.db.write(_delivered, question_id)
    return question.allows


def close_at_turn_end(uow: UnitOfWork, call: HookCall) -> None:
    """The agent did without, and a tool's call home must not keep its task from finishing."""
    if isinstance(call.report.signal, TurnEnded | TurnInterrupted):
        about_a_host = Question.tool == NETWORK
        for question in lifecycle.of_run(uow, call.run.id, lifecycle.IS_OPEN, about_a_host):
            lifecycle.close(uow, question, "The agent went on without it.")


def _store(uow: UnitOfWork, run_id: str, host: str, key: str) -> str | None:
    run, detail = get_run(uow, run_id), f"A command in the sandbox wants to connect to {host}."
    asked = PermissionAsked(NETWORK, host, detail, fingerprint(NETWORK, host), host)
    if known := intake.asked_by(uow, run, asked, key):
        return known.id
    same = (Question.fingerprint == asked.fingerprint) & (Question.launch_id == run.launch_id)
    if decided := lifecycle.of_run(uow, run.id, same, Question.answered_in == AnsweredIn.INBOX):
        return decided[0].id  # the sandbox has started anew since
    is_full = len(lifecycle.of_run(uow, run.id, lifecycle.IS_OPEN)) >= intake.MOST_OPEN
    if is_full or run.process is Process.ENDED:
        return None
    question = intake.store(uow, run, asked, key, has_dialog=False)
    status.refresh_if_live(uow, run)
    return question.id


def _delivered(uow: UnitOfWork, question_id: str) -> None:
    question = uow.session.get_one(Question, question_id)
    if question.delivery is not Delivery.DELIVERED:
        lifecycle.set_delivery(uow, question, Delivery.DELIVERED)
        status.settle(uow, question.run)
