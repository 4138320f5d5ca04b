"""Sending, fetching and reading mail."""

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.actors import Actor, Capability
from dalang.core.errors import Conflict, TooManyRequests
from dalang.core.tables import find, new_id
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.crew import roster
from dalang.crew.events import MailChanged
from dalang.crew.mail import delivery, loops
from dalang.crew.mail.models import PUSHED, UNREAD, Mail, MailState, Priority
from dalang.crew.mail.schemas import MailOut, NewMail, ThreadOut
from dalang.crew.models import DALANG, PERSON, Asker, Specialist
from dalang.crew.roster import CREW, Member
from dalang.runs.runs.api import adapter_of

MOST_UNREAD = 500
_SHOWN_ONLY = (Priority.LATER, Priority.INFO)


def send_mail(uow: UnitOfWork, actor: Actor, project: str | None, new: NewMail) -> MailOut:
    # Mail that is pushed can start a process.
    needs = [Capability.CREW_WRITE, Capability.RUNS_WRITE]  # it is a message to an agent
    needs += [Capability.RUNS_SPAWN] if new.priority in PUSHED else []
    return MailOut.model_validate(send(uow, roster.identify(uow, actor, project, *needs), new))


def send(uow: UnitOfWork, member: Member, new: NewMail, *, or_quietly: bool = False) -> Mail:
    own = sa.select(Mail).filter_by(crew_id=member.crew_id, author=str(member.actor), key=new.key)
    if new.key and (earlier := uow.session.scalar(own)):
        return earlier
    letter = compose(uow, member.crew_id, member.address, new)
    admit = loops.or_quietly if or_quietly else loops.admit
    return post(uow, admit(uow, letter), member.actor)


def compose(uow: UnitOfWork, crew_id: str, sender: str, new: NewMail) -> Mail:
    """Checked, but not stored."""
    if new.to == sender:
        raise Conflict("Mail cannot go to its own sender.", code="own_message")
    if new.to != PERSON:
        roster.get_specialist(uow, crew_id, new.to)
    if count_unread(uow, crew_id, new.to) >= MOST_UNREAD:
        raise TooManyRequests(
            f"{new.to} has {MOST_UNREAD} unread mails, and takes no more for now."
        )
    letter = Mail(crew_id=crew_id, sender=sender, recipient=new.to, priority=new.priority)
    letter.subject, letter.body, letter.key = new.subject, new.body, new.key
    if new.reply_to:
        earlier = find(uow.session, Mail, new.reply_to, Mail.crew_id == crew_id)
        letter.reply_to, letter.thread_id = earlier.id, earlier.thread_id
    return letter


def tell(
    uow: UnitOfWork,
    crew_id: str,
    recipient: str,
    subject: str,
    body: str,
    priority: Priority = Priority.NORMAL,
    *,
    wakes: bool = True,
) -> None:
    """A notice from Dalang itself."""
    letter = Mail(crew_id=crew_id, sender=DALANG, recipient=recipient, priority=priority)
    letter.subject, letter.body = subject, body[:20_000]
    post(uow, letter, CREW, wakes=wakes)


def post(uow: UnitOfWork, letter: Mail, by: Actor, *, wakes: bool = True) -> Mail:
    last = sa.select(sa.func.max(Mail.number)).where(Mail.crew_id == letter.crew_id)
    letter.id, letter.number = letter.id or new_id(), (uow.session.scalar(last) or 0) + 1
    letter.thread_id, letter.author, letter.created_at = (
        letter.thread_id or letter.id,
        str(by),
        uow.now,
    )
    letter.state = MailState.FILED if letter.priority in _SHOWN_ONLY else MailState.WAITING
    letter.is_pushed = letter.priority in PUSHED
    delivery.announce(uow, uow.add(letter), by)
    if not letter.is_pushed:
        return letter
    if letter.recipient == PERSON:
        _notify(uow, letter)
    elif specialist := roster.look_up(uow, letter.crew_id, letter.recipient):
        delivery.push(uow, specialist)
        if wakes:
            delivery.summon(
                uow, specialist, Asker.PERSON if letter.sender == PERSON else Asker.AGENT
            )
    return letter


def _notify(uow: UnitOfWork, letter: Mail) -> None:
    level = Level.WARNING if letter.priority is Priority.URGENT else Level.INFO
    sender = roster.look_up(uow, letter.crew_id, letter.sender)
    about = MailChanged(crew_id=letter.crew_id, mail_id=letter.id, state=letter.state)
    about = about.model_copy(update=sender.subjects() if sender else {})
    title = f"Mail from {letter.sender}: {letter.subject}"
    notify(uow, f"mail:{letter.id}", level, title, letter.body[:1000], about=about)


def count_unread(uow: UnitOfWork, crew_id: str, recipient: str) -> int:
    theirs = Mail.crew_id == crew_id, Mail.recipient == recipient
    return uow.count(Mail, *theirs, Mail.state.in_(UNREAD))


def _unread(crew_id: str, recipient: str) -> sa.Select[Mail]:
    query = sa.select(Mail).filter_by(crew_id=crew_id, recipient=recipient)
    return query.where(Mail.state.in_(UNREAD)).order_by(Mail.number)


def check_inbox(
    uow: UnitOfWork, actor: Actor, project: str | None, key: str | None
) -> list[MailOut]:
    """The caller's unread mail, oldest first, as much as fits one turn. It then counts as read."""
    member = roster.identify(uow, actor, project, Capability.CREW_READ, Capability.CREW_WRITE)
    own = sa.select(Mail).filter_by(crew_id=member.crew_id, recipient=member.address)
    fetched = own.filter_by(receipt=key).order_by(Mail.number)
    if not (letters := list(uow.session.scalars(fetched)) if key else []):
        if member.specialist:
            delivery.call_back(uow, member.specialist)
        unread = _unread(member.crew_id, member.address)
        run = member.specialist.run if member.specialist else None
        if run and adapter_of(uow.settings, run).has_turns:  # it is about to get those as a prompt
            unread = unread.where(Mail.state != MailState.SENDING)
        letters = delivery.one_turns_worth(uow.session.scalars(unread).all())
        for letter in letters:
            delivery.set_state(uow, letter, MailState.READ, key)
        if member.specialist:
            delivery.push(uow, member.specialist)
    return [MailOut.model_validate(letter) for letter in letters]


def mark_read(uow: UnitOfWork, actor: Actor, project: str | None, mail_id: str) -> None:
    """The caller's own mail in this one's thread."""
    member = roster.identify(uow, actor, project, Capability.CREW_WRITE)
    thread_id = find(uow.session, Mail, mail_id, Mail.crew_id == member.crew_id).thread_id
    own = _unread(member.crew_id, member.address).where(Mail.state != MailState.SENDING)
    for letter in uow.session.scalars(own.filter_by(thread_id=thread_id)).all():
        delivery.set_state(uow, letter, MailState.READ)


def drop_notices(uow: UnitOfWork, specialist: Specialist) -> None:
    """What Dalang said of a crew task that is over would mislead the next one."""
    unread = _unread(specialist.crew_id, specialist.prefix).filter_by(sender=DALANG)
    for letter in uow.session.scalars(unread).all():
        delivery.set_state(uow, letter, MailState.FILED)


def _visible(member: Member) -> list[sa.ColumnElement[bool]]:
    """A specialist sees what it wrote, and what it has been given."""
    if member.specialist is None:
        return [Mail.crew_id == member.crew_id]
    given = (Mail.recipient == member.address) & (Mail.state != MailState.FILED)
    return [Mail.crew_id == member.crew_id, (Mail.sender == member.address) | given]


def show_thread(
    uow: UnitOfWork, actor: Actor, project: str | None, mail_id: str, paging: Paging
) -> Page[MailOut]:
    visible = _visible(roster.identify(uow, actor, project, Capability.CREW_READ))
    thread_id = find(uow.session, Mail, mail_id, *visible).thread_id
    query = sa.select(Mail).where(*visible, Mail.thread_id == thread_id).order_by(Mail.number)
    return uow.page(query, paging).map(MailOut.model_validate)


def list_threads(
    uow: UnitOfWork, actor: Actor, project: str | None, involving: str | None, paging: Paging
) -> Page[ThreadOut]:
    visible = _visible(roster.identify(uow, actor, project, Capability.CREW_READ))
    theirs = [(Mail.sender == involving) | (Mail.recipient == involving)] if involving else []
    query = sa.select(Mail.thread_id).where(*visible, *theirs).group_by(Mail.thread_id)
    page = uow.page(query.order_by(sa.func.max(Mail.number).desc()), paging)
    threads: dict[str, list[Mail]] = {thread_id: [] for thread_id in page.items}
    in_them = sa.select(Mail).where(*visible, Mail.thread_id.in_(threads)).order_by(Mail.number)
    for letter in uow.session.scalars(in_them):
        threads[letter.thread_id].append(letter)
    return page.map(lambda thread_id: _thread(threads[thread_id]))


def _thread(letters: list[Mail]) -> ThreadOut:
    return ThreadOut(
        id=letters[0].thread_id,
        subject=letters[0].subject,
        participants=list(dict.fromkeys(a for m in letters for a in (m.sender, m.recipient))),
        count=len(letters),
        unread=sum(each.recipient == PERSON and each.state in UNREAD for each in letters),
        last=MailOut.model_validate(letters[-1]),
    )
