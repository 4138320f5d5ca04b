"""Finding and showing pull requests, and landing the work that follows them up."""

import sqlalchemy as sa

from dalang.base.projects.api import Project, get_project
from dalang.connect.pulls.events import PullChanged
from dalang.connect.pulls.models import NoteState, Pull, PullState
from dalang.connect.pulls.schemas import NoteOut, PullDetail, PullOut
from dalang.core.actors import SYSTEM
from dalang.core.errors import NotFound
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.work.landing.api import UNDER_WAY, Landing, enqueue, latest, replace
from dalang.work.tasks.api import Stage, Task, TaskFinished, get_task, with_attempts

UNSENT = (NoteState.DUE, NoteState.HELD)
IS_FOLLOWED = sa.and_(
    Pull.state == PullState.OPEN,
    Pull.task.has(
        sa.and_(
            Task.deleted_at.is_(None),
            Task.stage != Stage.CANCELLED,
            Task.project.has(Project.removed_at.is_(None)),
        )
    ),
)


def get_pull(uow: UnitOfWork, pull_id: str) -> Pull:
    return uow.session.get_one(Pull, pull_id)


def open_pull(uow: UnitOfWork, task_id: str | None) -> Pull | None:
    return uow.session.scalar(sa.select(Pull).where(Pull.task_id == task_id, IS_FOLLOWED))


def newest_pull(uow: UnitOfWork, task_id: str) -> Pull:
    task = get_task(uow, task_id)
    query = sa.select(Pull).where(
        Pull.task_id.in_(with_attempts(task.id)), Pull.state != PullState.OPENING
    )
    if pull := uow.session.scalar(query.order_by(Pull.created_at.desc()).limit(1)):
        return pull
    raise NotFound(
        f"Task {task.id} has no pull request. Open one: dalang pr open {task.id}",
        code="pull_not_found",
    )


def live_landing(uow: UnitOfWork, task: Task) -> Landing | None:
    """Unless the task has been withdrawn from its pull request, or lands in another way."""
    landing = latest(uow, task)
    if landing is None or not landing.by_pull_request:
        return None
    return landing if landing.state in UNDER_WAY or landing.repairable else None


def announce(uow: UnitOfWork, pull: Pull) -> PullChanged:
    changed = PullChanged(pull_id=pull.id, state=pull.state, **pull.task.subjects())
    uow.record(changed)
    return changed


def on_finished(uow: UnitOfWork, finished: TaskFinished) -> None:
    """Whatever the agent was asked, and by whom: its new work is tested and then pushed."""
    if pull := open_pull(uow, finished.task_id):
        pull.briefing = pull.launch_id = None
    task = uow.session.get_one(Task, finished.task_id)
    landing = live_landing(uow, task)
    if landing is None or landing.source in (None, task.end_commit):
        return
    if landing.state in UNDER_WAY:
        replace(uow, landing)
    elif pull is None:
        return
    enqueue(uow, SYSTEM, task, {"automatic": landing.automatic})


def list_pulls(
    uow: UnitOfWork,
    paging: Paging,
    project: str | None = None,
    task_id: str | None = None,
    history: bool = False,
) -> Page[PullOut]:
    query = sa.select(Pull).where(Pull.state != PullState.OPENING if history else IS_FOLLOWED)
    if project:
        query = query.where(Pull.project_id == get_project(uow, project).id)
    if task_id:
        task = get_task(uow, task_id, even_deleted=True)
        query = query.where(Pull.task_id.in_(with_attempts(task.id)))
    page = uow.page(query.order_by(Pull.created_at.desc()), paging)
    return page.map(lambda pull: PullOut.model_validate(_facts(pull)))


def show_pull(uow: UnitOfWork, task_id: str) -> PullDetail:
    pull = newest_pull(uow, task_id)
    notes = [NoteOut.model_validate(note) for note in pull.notes]
    return PullDetail.model_validate(_facts(pull) | {"notes": notes})


def _facts(pull: Pull) -> dict[str, object]:
    derived = {"title": pull.task.title, "unsent": sum(n.state in UNSENT for n in pull.notes)}
    stored = PullOut.model_fields.keys() - derived.keys()
    return {name: getattr(pull, name) for name in stored} | derived
