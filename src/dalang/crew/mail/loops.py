"""Specialists who mail each other could go on for ever, with nobody reading and somebody paying."""

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.errors import TooManyRequests
from dalang.core.events import EventRow
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.mail.models import PUSHED, Mail, Priority
from dalang.crew.models import PERSON
from dalang.runs.messages.api import QUIET, MessageChanged, MessageSettings


def or_quietly(uow: UnitOfWork, letter: Mail) -> Mail:
    """For mail that must not be refused: past the cap, it goes at low priority."""
    try:
        admit(uow, letter)
    except TooManyRequests:
        letter.priority = Priority.LOW
    return letter


def admit(uow: UnitOfWork, letter: Mail) -> Mail:
    """Counts by pair, whoever else they write to, so a longer ring is stopped too."""
    pair = (letter.sender, letter.recipient)
    if PERSON in pair or letter.priority not in PUSHED:
        return letter
    cap = uow.settings.of(MessageSettings).max_exchange
    length = _length(uow, letter.crew_id, pair, cap)
    if length >= cap:
        raise TooManyRequests(
            f"{pair[0]} and {pair[1]} have sent each other {cap} mails with no word from a person, "
            "which is the limit. Go on with your own work, use low priority, or ask the user.",
            code="exchange_capped",
        )
    if length == cap - 1:  # told now, because a refusal is rolled back with all that it wrote
        notify(
            uow,
            f"mail loop:{letter.crew_id}:{pair}:{uow.now.isoformat()}",
            Level.WARNING,
            f"{pair[0]} and {pair[1]} keep mailing each other",
            f"After {cap} mails, more are refused until you write to one of them.",
        )
    return letter


def _length(uow: UnitOfWork, crew_id: str, pair: tuple[str, str], most: int) -> int:
    query = sa.select(Mail.sender, Mail.created_at).where(
        Mail.crew_id == crew_id,
        Mail.recipient.in_(pair),
        Mail.sender.in_([*pair, PERSON]),
        Mail.priority.in_(PUSHED),
    )
    found = (roster.look_up(uow, crew_id, prefix) for prefix in pair)
    typed = sa.select(EventRow.time).where(
        EventRow.run_id.in_([each.run.id for each in found if each and each.run]),
        EventRow.type == MessageChanged.type,
        ~EventRow.actor.startswith("system"),
        ~EventRow.actor.startswith("run:"),
    )
    person_wrote = uow.session.scalar(typed.order_by(EventRow.id.desc()).limit(1))
    later, length = uow.now, 0
    for sender, time in uow.session.execute(query.order_by(Mail.number.desc()).limit(most)):
        if sender == PERSON or later - time >= QUIET or (person_wrote and person_wrote > time):
            break
        later, length = time, length + 1
    return length
