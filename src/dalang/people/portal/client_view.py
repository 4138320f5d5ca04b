"""A project as its clients see it. A chat is told the same, and no more."""

from pathlib import Path
from typing import get_args

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.code.changelog.api import Entry, for_users
from dalang.core.actors import Actor
from dalang.core.tables import unindexed
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.people.portal import grants
from dalang.people.portal.notes import screened
from dalang.people.portal.reply_filter import Screen
from dalang.people.portal.schemas import ClientProject, ClientRelease, ClientWork, Progress
from dalang.people.portal.settings import PortalSettings
from dalang.people.portal.terms import quotas_of
from dalang.runs.runs.api import Run, RunKind
from dalang.work.tasks.api import (
    IS_DELIVERED,
    IS_REPORTED,
    JOB_FLOWS,
    Flow,
    Stage,
    Task,
    WorkOutcome,
)

_PLANNED = (WorkOutcome.NOT_STARTED, WorkOutcome.REVERTED)
#: To a client, work is done once they have it.
_PROGRESS = sa.case(
    (IS_DELIVERED, "done"), (Task.outcome.in_(_PLANNED), "planned"), else_="in_progress"
)
_SHOWN = (
    unindexed(Task.stored_outcome).not_in([WorkOutcome.CANCELLED, WorkOutcome.NO_CHANGES]),
    IS_REPORTED,
    Task.attempt_of.is_(None),
    Task.flow.not_in([Flow.AUDIT, *JOB_FLOWS]),
    sa.or_(Task.approved, Task.stage != Stage.BACKLOG),  # else nobody has agreed to it yet
    ~Task.run.has(Run.kind == RunKind.SPECIALIST),
)


def screen_for(uow: UnitOfWork, project: Project) -> Screen:
    """Removed projects count too: they were someone's."""
    others = uow.session.execute(
        sa.select(Project.id, Project.name, Project.path).where(Project.id != project.id)
    )
    return Screen(
        own=[project.id, project.name],
        others=[name for key, title, path in others for name in (key, title, Path(path).stem)],
        allowed=uow.settings.of(PortalSettings).allowed_words,
    )


def as_html(text: str) -> str:
    from dalang.base.markdown.rendering import to_html

    return to_html(text) if text else ""


def summary_of(uow: UnitOfWork, project: Project) -> ClientProject:
    query = sa.select(_PROGRESS, sa.func.count()).where(Task.project_id == project.id, *_SHOWN)
    counts = dict.fromkeys(get_args(Progress), 0)
    counts |= dict(uow.session.execute(query.group_by(_PROGRESS)).all())
    return ClientProject(
        id=project.id, name=project.name, quotas=quotas_of(uow, project.id), **counts
    )


def work_of(uow: UnitOfWork, project: Project, paging: Paging) -> Page[ClientWork]:
    """What is under way, then what is planned, then what is done; the newest first in each."""
    screen = screen_for(uow, project)
    query = sa.select(Task).where(Task.project_id == project.id, *_SHOWN)
    query = query.order_by(
        IS_DELIVERED, Task.outcome.in_(_PLANNED), Task.done_at.desc(), Task.created_at.desc()
    )
    page = uow.page(query, paging)
    of_page = sa.select(Task.id, _PROGRESS).where(Task.id.in_([task.id for task in page.items]))
    statuses = dict(uow.session.execute(of_page).all())

    def shown(task: Task) -> ClientWork:
        status = statuses[task.id]
        return ClientWork(
            title=_fit(screen, for_users(task.title)),
            status=status,
            done_at=task.done_at if status == "done" else None,
        )

    return page.map(shown)


def releases_of(uow: UnitOfWork, project: Project, paging: Paging) -> Page[ClientRelease]:
    screen = screen_for(uow, project)

    def release(entry: Entry) -> ClientRelease:
        body = screened(screen, entry.body)
        return ClientRelease(
            title=_fit(screen, entry.title),
            body=body,
            html=as_html(body),
            created_at=entry.created_at,
        )

    written = sa.select(Entry).where(Entry.project_id == project.id, ~Entry.writing)
    return uow.page(written.order_by(Entry.created_at.desc()), paging).map(release)


def _fit(screen: Screen, title: str) -> str | None:
    return title if title and not screen.leak_in(title) else None


def list_projects(uow: UnitOfWork, actor: Actor) -> list[ClientProject]:
    grants.require_client(actor)
    return [summary_of(uow, each) for each in uow.session.scalars(grants.granted_to(actor.id))]


def show_project(uow: UnitOfWork, actor: Actor, project_id: str) -> ClientProject:
    return summary_of(uow, grants.granted_project(uow, actor, project_id))


def list_work(uow: UnitOfWork, actor: Actor, project_id: str, paging: Paging) -> Page[ClientWork]:
    return work_of(uow, grants.granted_project(uow, actor, project_id), paging)


def list_releases(
    uow: UnitOfWork, actor: Actor, project_id: str, paging: Paging
) -> Page[ClientRelease]:
    return releases_of(uow, grants.granted_project(uow, actor, project_id), paging)
