"""Tell a GitHub issue that its fix has landed or was reverted, and close or reopen it."""

from typing import NamedTuple

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.connect.github.api import GitHubAway, GitHubRefused, connect
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.tickets.desks import desk_of
from dalang.people.tickets.events import ReportDue
from dalang.people.tickets.intake import announce
from dalang.people.tickets.models import OnLanding, Ticket
from dalang.work.tasks.api import LandingSummary, Task, TaskChanged


class _Report(NamedTuple):
    repository: str
    issue: int
    landing: LandingSummary
    closes: bool


def report_if_fixed(uow: UnitOfWork, ticket: Ticket) -> None:
    if _report_for(uow, ticket):
        ticket.report_due = True
        uow.record(ReportDue(ticket_id=ticket.id, project_id=ticket.project_id))


def on_task_changed(uow: UnitOfWork, changed: TaskChanged) -> None:
    """A fix may have reached the base from a side branch."""
    if "landing" in changed.fields:
        due = sa.select(Ticket.id).filter_by(project_id=changed.project_id, report_due=True)
        for ticket_id in uow.session.scalars(due).all():
            uow.record(ReportDue(ticket_id=ticket_id, project_id=changed.project_id))


def _report_for(uow: UnitOfWork, ticket: Ticket) -> _Report | None:
    wanted = desk_of(uow, ticket.project_id).on_landing
    task_id = uow.session.get_one(Ticket, ticket.original_id or ticket.id).task_id
    if wanted is OnLanding.NOTHING or not (ticket.repository and ticket.issue and task_id):
        return None
    task = uow.session.get_one(Task, task_id)
    if task.deciding_landing is None:
        return None
    landing = LandingSummary.model_validate(task.deciding_landing)
    return _Report(ticket.repository, ticket.issue, landing, wanted is OnLanding.CLOSE)


def _due(uow: UnitOfWork, ticket_id: str) -> _Report | None:
    ticket = uow.session.get_one(Ticket, ticket_id)
    return _report_for(uow, ticket) if ticket.report_due else None


async def _report(app: App, ticket_id: str) -> None:
    """It stays due while only a side branch has the fix, and while GitHub is away."""
    report = await app.db.read(_due, ticket_id)
    if report and report.landing.aside and report.landing.state == "landed":
        return
    try:
        if report:
            await _tell(app, report)
    except (GitHubAway, GitHubRefused) as error:
        await app.db.write(_record, ticket_id, error.message, isinstance(error, GitHubAway))
    else:
        await app.db.write(_record, ticket_id, None, False)


async def _tell(app: App, report: _Report) -> None:
    """The comment has a hidden mark, so that a step which is repeated finds it."""
    github, landing = connect(app), report.landing
    issue = f"/repos/{report.repository}/issues/{report.issue}"
    comments = await github.every(f"{issue}/comments")
    said = "\n".join(comment.get("body") or "" for comment in comments)
    mark = f"<!-- dalang landing {landing.id} -->"
    words = f"A fix has landed on `{landing.target}` in {landing.commit}."
    change = {"state": "closed", "state_reason": "completed"}
    if landing.state == "reverted":
        if mark not in said:
            return  # there is nothing to take back
        mark = f"<!-- dalang revert {landing.id} -->"
        words = f"The fix in {landing.commit} was reverted, and is no longer on `{landing.target}`."
        change = {"state": "open", "state_reason": "reopened"}
    if mark not in said:
        await github.post(f"{issue}/comments", body=f"{words}\n\n{mark}")
    if report.closes:
        await github.patch(issue, **change)


def _record(uow: UnitOfWork, ticket_id: str, problem: str | None, is_still_due: bool) -> None:
    ticket = uow.session.get_one(Ticket, ticket_id)
    ticket.report_due &= is_still_due
    if ticket.problem != problem:
        ticket.problem = problem
        changed = announce(uow, ticket)
        if problem and not is_still_due:
            title = f"GitHub issue #{ticket.issue} was not told of its fix"
            notify(uow, f"issue:{ticket.id}", Level.WARNING, title, problem, about=changed)


RECONCILER = Reconciler(
    "reports to GitHub issues",
    lambda uow: uow.session.scalars(sa.select(Ticket.id).where(Ticket.report_due)),
    _report,
    [wake_on(ReportDue, lambda event: event.ticket_id)],
)
