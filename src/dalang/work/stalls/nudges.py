"""What Dalang does to a resting run by itself: a stated wait, or a message."""

from datetime import datetime

from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import api as messages
from dalang.runs.messages.api import Message
from dalang.runs.runs.api import Holdup, status
from dalang.work.stalls.events import WaitBegan
from dalang.work.stalls.models import Turn


def wait_until(uow: UnitOfWork, turn: Turn, until: datetime, holdup: Holdup | None) -> None:
    turn.due_at, turn.run.holdup = until, holdup
    uow.record(WaitBegan(until=until, **turn.run.subjects()))


def end_wait(uow: UnitOfWork, turn: Turn) -> None:
    """The caller settles the run, if nothing else is to follow."""
    was_held, turn.run.holdup, turn.due_at = turn.run.holdup, None, None
    if was_held and turn.run.detail:
        status.refresh_if_live(uow, turn.run, "")


def tell(uow: UnitOfWork, turn: Turn, text: str, detail: str) -> None:
    turn.message_id = messages.enqueue(uow, turn.run, text).id
    turn.run.holdup = turn.due_at = None
    status.refresh_if_live(uow, turn.run, detail)


def take_back(uow: UnitOfWork, turn: Turn) -> None:
    """Its message, unless that has been typed."""
    message_id, turn.message_id = turn.message_id, None
    if message := message_id and uow.session.get(Message, message_id):
        messages.withdraw(uow, message)


def clock_time(moment: datetime) -> str:
    return f"{moment.astimezone():%H:%M:%S}"
