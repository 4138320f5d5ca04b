"""Blockers that a specialist reports."""

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.actors import Actor, Capability
from dalang.core.errors import TooManyRequests
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.crew import roster
from dalang.crew.events import IssueChanged
from dalang.crew.mail import service as mail
from dalang.crew.mail.schemas import NewMail
from dalang.crew.models import Issue
from dalang.crew.schemas import IssueOut, NewIssue

MOST_OPEN = 20


def report(uow: UnitOfWork, actor: Actor, project: str | None, new: NewIssue) -> IssueOut:
    """The person is notified, and the reporter's parent gets it as mail."""
    member = roster.identify(uow, actor, project, Capability.CREW_WRITE, Capability.RUNS_WRITE)
    roster.found_crew(uow, member)
    own = Issue.crew_id == member.crew_id, Issue.reporter == member.address
    repeated = sa.select(Issue).where(*own, Issue.key == new.key)
    if new.key and (earlier := uow.session.scalar(repeated)):
        return IssueOut.model_validate(earlier)
    if uow.count(Issue, *own, Issue.resolved_at.is_(None)) >= MOST_OPEN:
        raise TooManyRequests(f"You have {MOST_OPEN} open issues. Wait until some are resolved.")
    issue = Issue(crew_id=member.crew_id, reporter=member.address, created_at=uow.now, **dict(new))
    uow.add(issue)
    uow.record(IssueChanged(crew_id=issue.crew_id, issue_id=issue.id), actor)
    if specialist := member.specialist:
        about = IssueChanged(crew_id=issue.crew_id, issue_id=issue.id, **specialist.subjects())
        title = f"{specialist.prefix} is blocked: {issue.title}"
        notify(
            uow, f"crew issue:{issue.id}", Level.WARNING, title, issue.detail[:1000], about=about
        )
        if specialist.parent:
            subject = f"Issue {issue.id}: {issue.title}"[:200]
            letter = NewMail(to=specialist.parent, subject=subject, body=issue.detail)
            mail.send(uow, member, letter, or_quietly=True)
    return IssueOut.model_validate(issue)


def resolve(
    uow: UnitOfWork, actor: Actor, project: str | None, issue_id: str, text: str
) -> IssueOut:
    """The reporter gets the text as mail."""
    member = roster.identify(uow, actor, project, Capability.CREW_WRITE, Capability.RUNS_SPAWN)
    issue = find(uow.session, Issue, issue_id, Issue.crew_id == member.crew_id)
    if member.specialist:
        roster.commanded(uow, member, issue.reporter)
    if issue.resolved_at is None:
        issue.resolved_at, issue.resolution = uow.now, text
        uow.record(IssueChanged(crew_id=issue.crew_id, issue_id=issue.id), actor)
        is_there = roster.look_up(uow, member.crew_id, issue.reporter)
        if text.strip() and is_there and issue.reporter != member.address:
            letter = NewMail(to=issue.reporter, subject=f"Resolved: {issue.title}"[:200], body=text)
            mail.send(uow, member, letter, or_quietly=True)
    return IssueOut.model_validate(issue)


def list_issues(
    uow: UnitOfWork, actor: Actor, project: str | None, paging: Paging
) -> Page[IssueOut]:
    member = roster.identify(uow, actor, project, Capability.CREW_READ)
    query = sa.select(Issue).filter_by(crew_id=member.crew_id)
    query = query.order_by(Issue.resolved_at.is_not(None), Issue.created_at.desc())
    return uow.page(query, paging).map(IssueOut.model_validate)
