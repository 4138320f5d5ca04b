"""A turn's life in the database. Hermes has no lock per session, so this is the only one."""

from dataclasses import dataclass, field
from datetime import timedelta
from uuid import uuid4

import sqlalchemy as sa

from dalang.assistant.callers import NotProvisioned, is_barred
from dalang.assistant.events import DailyRunEnded
from dalang.assistant.failures import MESSAGES
from dalang.assistant.hub import Json
from dalang.assistant.keys import opened
from dalang.assistant.marker import Question
from dalang.assistant.models import Assistant, Turn, TurnKind, TurnState
from dalang.assistant.realtime import announce, event
from dalang.assistant.schemas import TurnOut
from dalang.assistant.settings import AssistantSettings
from dalang.assistant.system_prompts import system_prompt
from dalang.core.errors import TooManyRequests
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork

TURNS_SHOWN = 100
IS_OPEN = Turn.state.in_([TurnState.QUEUED, TurnState.RUNNING])


@dataclass(frozen=True, repr=False)
class Machine:
    base_url: str
    api_key: str


@dataclass(frozen=True, repr=False)
class Job:
    """All that is needed to run a turn that has begun."""

    number: int
    run_id: str
    user_id: str
    session_id: str
    machine: Machine
    system: str
    message: str


@dataclass(frozen=True, repr=False)
class Outcome:
    state: TurnState
    error: str | None = None
    text: str = ""
    activities: list[Json] = field(default_factory=list)
    question: Question | None = None


def new_session_id() -> str:
    return f"dalang-{uuid4()}"


def assistant_of(uow: UnitOfWork, user_id: str) -> Assistant:
    if assistant := uow.session.get(Assistant, user_id):
        return assistant
    raise NotProvisioned


def machine_of(uow: UnitOfWork, assistant: Assistant) -> Machine:
    shared = uow.settings.of(AssistantSettings)
    api_key = opened(uow, assistant.api_key) or shared.hermes_key
    return Machine(assistant.base_url or shared.hermes_url, api_key)


def open_turns(uow: UnitOfWork, user_id: str) -> list[Turn]:
    """At most one of each kind. The first is running."""
    found = uow.session.scalars(sa.select(Turn).where(IS_OPEN, Turn.user_id == user_id))
    return sorted(found, key=lambda turn: turn.number)


def running_id(uow: UnitOfWork, user_id: str) -> str | None:
    return next((turn.run_id for turn in open_turns(uow, user_id)), None)


def accept_message(uow: UnitOfWork, user_id: str, message: str) -> tuple[str, Job | None]:
    assistant = assistant_of(uow, user_id)
    limit = uow.settings.of(AssistantSettings).messages_per_minute
    recent = uow.count(
        Turn, Turn.user_id == user_id, Turn.created_at > uow.now - timedelta(minutes=1)
    )
    if recent >= limit:
        raise TooManyRequests(
            f"The limit is {limit} messages a minute. Wait a moment.", code="rate_limited"
        )
    return add(uow, assistant, TurnKind.CHAT, message)


def add(
    uow: UnitOfWork, assistant: Assistant, kind: TurnKind, message: str
) -> tuple[str, Job | None]:
    """Returns its run id, and its job unless it has to wait for a turn of the other kind."""
    ahead = open_turns(uow, assistant.user_id)
    if any(turn.kind is kind for turn in ahead):
        raise TooManyRequests(
            "The assistant is still working. Wait, or stop it.", code="agent_busy"
        )
    turn = Turn(
        user_id=assistant.user_id,
        session_id=assistant.session_id,
        kind=kind,
        state=TurnState.QUEUED if ahead else TurnState.RUNNING,
        message=message,
        created_at=uow.now,
    )
    uow.add(turn)
    return turn.run_id, None if ahead else _begin(uow, assistant, turn)


def _begin(uow: UnitOfWork, assistant: Assistant, turn: Turn) -> Job:
    turn.state, turn.session_id = TurnState.RUNNING, assistant.session_id
    announce(uow, turn.user_id, event("agent.status", turn.run_id, state="working"))
    machine, system = machine_of(uow, assistant), system_prompt(uow)
    return Job(
        turn.number, turn.run_id, turn.user_id, turn.session_id, machine, system, turn.message
    )


def finish_job(uow: UnitOfWork, job: Job, outcome: Outcome) -> Job | None:
    """A removed user's turn is gone, and SQLite may have given its number to someone else's."""
    turn = uow.session.get(Turn, job.number)
    return finish(uow, job.number, outcome) if turn and turn.run_id == job.run_id else None


def finish(uow: UnitOfWork, number: int, outcome: Outcome) -> Job | None:
    """Ends a turn, and begins the one that waited for it."""
    turn = uow.session.get_one(Turn, number)
    turn.state, turn.error = outcome.state, outcome.error
    turn.text, turn.activities = outcome.text, outcome.activities
    if asked := outcome.question:
        choices = {"choices": asked.choices} if asked.choices else {}
        turn.question = {"question": asked.text, **choices, "askId": new_id()}
    announce(uow, turn.user_id, *_ending(turn))
    if turn.kind is TurnKind.DAILY:
        uow.record(DailyRunEnded(user_id=turn.user_id, error=turn.error))
    for waiting in open_turns(uow, turn.user_id):
        assistant = uow.session.get(Assistant, turn.user_id)
        if assistant and not is_barred(uow, turn.user_id):
            return _begin(uow, assistant, waiting)
        finish(uow, waiting.number, Outcome(TurnState.STOPPED))
    return None


def _ending(turn: Turn) -> list[Json]:
    run_id = turn.run_id
    idle = event("agent.status", run_id, state="idle")
    if turn.state is TurnState.STOPPED:
        return [idle, event("agent.finished", run_id, ok=False, reason="stopped")]
    if turn.error:
        error = event("agent.error", run_id, code=turn.error, message=MESSAGES[turn.error])
        return [error, idle, event("agent.finished", run_id, ok=False)]
    rest = [idle]
    if turn.question:
        waiting = event("agent.status", run_id, state="waiting_user")
        rest = [event("agent.ask_user", run_id, **turn.question), waiting]
    done = event("agent.text_done", run_id, text=turn.text)
    return [done, *rest, event("agent.finished", run_id, ok=True)]


def running(uow: UnitOfWork) -> list[Turn]:
    return list(uow.session.scalars(sa.select(Turn).filter_by(state=TurnState.RUNNING)))


def start_session(uow: UnitOfWork, user_id: str) -> None:
    """A turn in progress goes on in the old session, and says for itself when it is idle."""
    assistant_of(uow, user_id).session_id = new_session_id()
    if not open_turns(uow, user_id):
        announce(uow, user_id, event("agent.status", None, state="idle"))


def shown(uow: UnitOfWork, user_id: str) -> list[TurnOut]:
    session_id = assistant_of(uow, user_id).session_id
    ended = sa.select(Turn).where(Turn.session_id == session_id, ~IS_OPEN)
    newest = uow.session.scalars(ended.order_by(Turn.number.desc()).limit(TURNS_SHOWN)).all()
    turns = [
        TurnOut.model_validate(turn) for turn in (*reversed(newest), *open_turns(uow, user_id))
    ]
    for turn in turns:
        if turn.kind is TurnKind.DAILY:
            turn.message = ""  # the operator's prompt
    return turns
