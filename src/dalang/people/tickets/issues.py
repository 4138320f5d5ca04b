"""Ask GitHub for each project's issues, and keep a ticket for each that is open."""

import time
from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from dalang.base.projects.api import get_project
from dalang.base.prompts.api import visible
from dalang.connect.github.api import GitHubAway, Json, LoginChanged, connect, repository_of
from dalang.connect.pulls.api import web_link
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.tickets import desks
from dalang.people.tickets.events import DeskChanged
from dalang.people.tickets.intake import announce, file_ticket, index
from dalang.people.tickets.models import Desk, Ticket, TicketKind, TicketState
from dalang.people.tickets.schemas import LONGEST_TEXT, DeskOut
from dalang.people.tickets.settings import TicketSettings

_CUT = "\n\n[The rest is on GitHub.]"
_LONGEST_TITLE = 256
_AT_ONCE = 100


def _followed(uow: UnitOfWork, project_id: str) -> Desk | None:
    return uow.session.scalar(desks.desks_where(Desk.project_id == project_id, Desk.github_issues))


def _last_looks(_app: App) -> dict[str, tuple[float, str]]:
    """When each project was last asked about, and for which label."""
    return {}


async def _poll(app: App, project_id: str) -> float | None:
    looks, interval = app.resource(_last_looks), app.settings.of(TicketSettings).poll_seconds
    if (desk := await app.db.read(_followed, project_id)) is None:
        looks.pop(project_id, None)
        return None
    then, label = looks.get(project_id, (0, None))
    # After a failure it tries at each wake: the client itself keeps to a rate limit.
    if (
        label == desk.label
        and not desk.problem
        and (wait := then + interval - time.monotonic()) > 0
    ):
        return wait
    await _look(app, project_id)
    return interval


async def refresh(app: App, project: str) -> DeskOut:
    project_id = (await app.db.read(get_project, project)).id
    await _look(app, project_id)
    if (desk := await app.db.read(_followed, project_id)) is None:
        raise Conflict(
            f"{project_id} does not take GitHub issues. Switch that on: `dalang desk set --issues`"
        )
    return desks.view(app, desk)


async def _look(app: App, project_id: str) -> None:
    async with app.lock("issues", project_id):
        if (desk := await app.db.read(_followed, project_id)) is None:
            return
        app.resource(_last_looks)[project_id] = time.monotonic(), desk.label
        problem = None
        try:
            await _read(app, desk)
        except Unavailable:
            raise
        except DalangError as error:
            problem = error.message
        if problem != desk.problem:
            await app.db.write(_record_problem, project_id, problem)


async def _read(app: App, desk: Desk) -> None:
    """While nothing changes the address stays the same, so GitHub answers 304 at no cost."""
    where, github = await repository_of(app, desk.project), connect(app)
    repository = "/".join(where).lower()
    since = desk.read_until if desk.repository == repository else None
    wanted = {"state": "all", "since": since.isoformat()} if since else {"state": "open"}
    wanted |= {"labels": desk.label} if desk.label else {}
    # Latest change first: an issue that changes between two pages then shifts none out of sight.
    path = f"/repos/{where.owner}/{where.name}/issues"
    found = await github.every(path, sort="updated", direction="desc", **wanted)
    try:
        until = max((datetime.fromisoformat(each["updated_at"]) for each in found), default=since)
        by_number = {each["number"]: each for each in found if "pull_request" not in each}
    except (KeyError, TypeError, ValueError):
        raise GitHubAway("The list of issues is not as GitHub's API gives it.") from None
    oldest_first = [by_number[number] for number in sorted(by_number)]
    for start in range(0, len(oldest_first), _AT_ONCE):
        await app.db.write(_take, desk.project_id, repository, oldest_first[start:][:_AT_ONCE])
    if (repository, until) != (desk.repository, desk.read_until):
        await app.db.write(_record_progress, desk, repository, until)


def _take(uow: UnitOfWork, project_id: str, repository: str, issues: Sequence[Json]) -> None:
    desk = uow.session.get_one(Desk, project_id)
    ours = sa.select(Ticket).filter_by(project_id=project_id, repository=repository)
    ours = ours.where(Ticket.issue.in_([issue["number"] for issue in issues]))
    known = {ticket.issue: ticket for ticket in uow.session.scalars(ours)}
    for issue in issues:
        facts, is_open = _facts(issue), issue["state"] == "open"
        if (ticket := known.get(issue["number"])) is None:
            if is_open:
                file_ticket(
                    uow, desk, Ticket(repository=repository, issue=issue["number"], **facts)
                )
        elif ticket.state in (TicketState.NEW, TicketState.CLOSED):
            # Once decided on, it stays as it was read then.
            facts["state"] = TicketState.NEW if is_open else TicketState.CLOSED
            if any(getattr(ticket, name) != fact for name, fact in facts.items()):
                for name, fact in facts.items():
                    setattr(ticket, name, fact)
                index(ticket)
                announce(uow, ticket)


def _facts(issue: Json) -> dict[str, object]:
    labels = [each if isinstance(each, str) else each.get("name") for each in issue["labels"]]
    labels.append(kind["name"] if (kind := issue.get("type")) else None)
    is_bug = "bug" in (label.casefold() for label in labels if label)
    body = visible(issue.get("body") or "")
    return {
        "kind": TicketKind.BUG if is_bug else TicketKind.HELP,
        "title": " ".join(visible(issue["title"]).split())[:_LONGEST_TITLE] or "(no title)",
        "body": body[:LONGEST_TEXT] + (_CUT if len(body) > LONGEST_TEXT else ""),
        "sender": visible(issue["user"]["login"])[:100] if issue["user"] else "",
        "url": web_link(issue["html_url"]),
    }


def _record_progress(uow: UnitOfWork, read: Desk, repository: str, until: datetime | None) -> None:
    desk = uow.session.get_one(Desk, read.project_id)
    if desk.repository != repository:
        uow.record(DeskChanged(project_id=desk.project_id, fields=["repository"]))
    desk.repository, desk.read_until = repository, until if desk.label == read.label else None


def _record_problem(uow: UnitOfWork, project_id: str, problem: str | None) -> None:
    if desk := _followed(uow, project_id):
        desk.problem = problem
        uow.record(DeskChanged(project_id=project_id, fields=["problem"]))


def on_login_changed(uow: UnitOfWork, _changed: LoginChanged) -> None:
    for desk in uow.session.scalars(desks.desks_where(Desk.problem.is_not(None))).all():
        uow.record(DeskChanged(project_id=desk.project_id, fields=[]))


RECONCILER = Reconciler(
    "GitHub issues",
    lambda uow: [d.project_id for d in uow.session.scalars(desks.desks_where(Desk.github_issues))],
    _poll,
    [wake_on(DeskChanged, lambda event: None if event.fields == ["problem"] else event.project_id)],
)
