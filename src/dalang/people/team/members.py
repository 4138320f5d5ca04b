"""The people whom cards are given to."""

import sqlalchemy as sa

from dalang.core.actors import Actor, Capability
from dalang.core.errors import Conflict, InvalidInput, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.team.events import CardChanged, MemberChanged
from dalang.people.team.models import Card, Member
from dalang.people.team.schemas import MemberChange, MemberOut, NewMember

MOST_MEMBERS = 1000


def get_member(uow: UnitOfWork, email: str) -> Member:
    if member := uow.session.get(Member, typed := email.strip().lower()[:254]):
        return member
    raise NotFound(
        f"{typed!r} is not a member. Add one with `dalang member add EMAIL`.",
        code="member_not_found",
    )


def list_members(uow: UnitOfWork) -> list[MemberOut]:
    counted = sa.select(Card.assignee, sa.func.count()).group_by(Card.assignee)
    cards = dict(uow.session.execute(counted).all())
    members = uow.session.scalars(sa.select(Member).order_by(sa.func.casefold(Member.name)))
    return [MemberOut(email=m.email, name=m.name, cards=cards.get(m.email, 0)) for m in members]


def add_member(uow: UnitOfWork, actor: Actor, new: NewMember) -> MemberOut:
    if uow.session.get(Member, new.email):
        raise Conflict(f"{new.email} is a member already.", code="member_exists")
    if uow.count(Member) >= MOST_MEMBERS:
        raise Conflict(f"There can be {MOST_MEMBERS:,} members. Remove one first.")
    member = Member(email=new.email, name=new.name or new.email.partition("@")[0][:100])
    uow.record(MemberChanged(email=uow.add(member).email), actor)
    return _view(uow, member)


def change_member(uow: UnitOfWork, actor: Actor, email: str, change: MemberChange) -> MemberOut:
    member = get_member(uow, email)
    if "email" in change.model_fields_set and change.email != member.email:
        raise InvalidInput(
            "A member's email cannot change. Add a member with the new one, and remove this one.",
            code="email_is_fixed",
        )
    if change.name and change.name != member.name:
        member.name = change.name
        uow.record(MemberChanged(email=member.email), actor)
    return _view(uow, member)


def remove_member(uow: UnitOfWork, actor: Actor, email: str) -> MemberOut:
    """Their cards stay, with no assignee."""
    actor.require(Capability.TEAM_WRITE)
    removed = _view(uow, member := get_member(uow, email))
    uow.record(MemberChanged(email=member.email, removed=True), actor)
    for card in uow.session.scalars(sa.select(Card).filter_by(assignee=member.email)).all():
        card.assignee = None
        uow.record(CardChanged(card_id=card.id, fields=["assignee"], project_id=card.project_id))
    uow.session.flush()
    uow.session.delete(member)
    return removed


def _view(uow: UnitOfWork, member: Member) -> MemberOut:
    cards = uow.count(Card, Card.assignee == member.email)
    return MemberOut(email=member.email, name=member.name, cards=cards)
