"""What is hard to undo waits for a tap. The server sees to that; it is not left to the model."""

import hashlib
import hmac
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa
from fastapi import Request

from dalang.connect.telegram import operators, outbox
from dalang.connect.telegram.events import ActionConfirmed
from dalang.connect.telegram.models import Outgoing, Purpose
from dalang.connect.telegram.settings import TelegramSettings
from dalang.core.access import Access
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, Forbidden, NotFound, TooLarge
from dalang.core.http import bearer
from dalang.core.tables import find
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions.api import Question
from dalang.work.tasks.api import get_task

LIFETIME = timedelta(minutes=10)
_CONFIRMED, _USED = "Confirmed.", "Confirmed, and used."
_GRAVE = {Capability.TASKS_LIFECYCLE, Capability.GIT_OPERATE, Capability.HOSTS_EXECUTE}
_LONGEST_BODY = 3000


async def gate(app: App, request: Request, access: Access) -> None:
    # An answer is among them because the question may be the operator's own permission request.
    is_answer = "question_id" in request.path_params
    is_grave = request.method == "DELETE" or is_answer or not _GRAVE.isdisjoint(access.capabilities)
    if request.method == "GET" or not is_grave:
        return
    token = app.settings.of(TelegramSettings).agent_token
    if not (token and hmac.compare_digest((bearer(request) or "").encode(), token.encode())):
        return
    if len(body := await request.body()) > _LONGEST_BODY:
        raise TooLarge(
            f"A request of over {_LONGEST_BODY:,} bytes is too long to confirm in a chat."
        )
    target = f"{request.url.path}?{request.url.query}".rstrip("?")
    exact = f"{request.method} {target} {body.decode(errors='replace')}".removesuffix("{}").strip()
    action = request.state.route.operation.replace("_", " ").capitalize()
    run_id = request.headers.get("dalang-run", "")
    if not await app.db.write(_use_or_ask, run_id, action, exact, request.path_params):
        raise Conflict(
            "This is hard to undo, so the user has been asked to confirm it in Telegram. End your "
            "turn. When you are told that they did, run exactly the same command again.",
            code="confirmation_needed",
        )


def _use_or_ask(uow: UnitOfWork, run_id: str, action: str, exact: str, ids: dict[str, str]) -> bool:
    if (chat := operators.chat_of(uow, run_id)) is None:
        raise Forbidden("This is the Telegram operator's token, which does this only from its run.")
    about = hashlib.sha256(exact.encode()).hexdigest()
    same = sa.select(Outgoing).filter_by(chat_id=chat.id, purpose=Purpose.CONFIRMATION, about=about)
    recent = uow.session.scalars(same.where(Outgoing.created_at > uow.now - LIFETIME)).all()
    for row in recent:
        if row.outcome == _CONFIRMED:
            row.outcome = _USED
            return True
    if not any(row.choices and row.outcome is None for row in recent):
        text = f"The operator wants to do this.\n\n{action}{_subject(uow, ids)}\n{exact}"
        outbox.say(uow, chat.id, text, Purpose.CONFIRMATION, about, ["Confirm", "Cancel"])
    chat.due_since = None
    return False


def _subject(uow: UnitOfWork, ids: dict[str, str]) -> str:
    with suppress(NotFound):
        if "task_id" in ids:
            return f": {get_task(uow, ids['task_id']).title[:200]}"
        if "question_id" in ids:
            question = find(uow.session, Question, ids["question_id"])
            return f": {question.text[:500]}\n{question.detail[:2000]}".rstrip()
    return ""


def decide(uow: UnitOfWork, person: Actor, row: Outgoing, index: int) -> None:
    if row.created_at <= uow.now - LIFETIME:
        return outbox.settle(uow, row, "This has expired. Ask again.")
    outbox.settle(uow, row, "Cancelled." if index else _CONFIRMED)
    if not index:
        uow.record(ActionConfirmed(confirmation_id=row.id), person)
    verdict = "cancelled this. Do not do it" if index else "confirmed this. Run the command again"
    request = row.text.rpartition("\n")[2]
    return operators.tell(uow, person, row.chat_id, f"I {verdict}: {request}")
