"""Tell each agent of a conflict once, and only in the middle of a turn, so that none is woken."""

from collections import defaultdict

import sqlalchemy as sa

from dalang.base.prompts.api import Prompts, load_prompts
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import enqueue
from dalang.runs.runs.api import RunStatus, RunStatusChanged, Wanted, adapter_of
from dalang.work.radar.events import ConflictFound, RadarChanged
from dalang.work.radar.models import TARGET, Overlap, Told
from dalang.work.radar.settings import RadarSettings
from dalang.work.tasks.api import Stage, Task

_MOST_LISTED = 20
_CONFLICTS = Overlap.conflict_count > 0


def _listens(uow: UnitOfWork, task: Task) -> bool:
    """Any other program might take the text for the answer to a prompt of its own."""
    run = task.run
    if run is None or task.stage is Stage.DONE or task.finish_request:
        return False
    is_working = run.status is RunStatus.WORKING and run.wanted is Wanted.RUNNING
    return is_working and adapter_of(uow.settings, run).has_turns


def _news(uow: UnitOfWork, project_id: str) -> dict[Task, dict[Task | None, Overlap]]:
    news: dict[Task, dict[Task | None, Overlap]] = defaultdict(dict)
    if not uow.settings.of(RadarSettings).tell_agents:
        return news
    query = sa.select(Overlap).where(Overlap.project_id == project_id, _CONFLICTS)
    for overlap in uow.session.scalars(query.order_by(Overlap.since)).all():
        for task, other in overlap.sides():
            has_begun = other is None or other.stage is not Stage.BACKLOG
            key = (task.id, other.id if other else TARGET)
            if has_begun and _listens(uow, task) and not uow.session.get(Told, key):
                news[task][other] = overlap
    return news


async def _tell_all(app: App, project_id: str) -> None:
    if news := await app.db.read(_news, project_id):
        await app.db.write(_send, project_id, await load_prompts(next(iter(news)).project))


def _send(uow: UnitOfWork, project_id: str, prompts: Prompts) -> None:
    for task, overlaps in _news(uow, project_id).items():
        assert task.run
        text = prompts.render(
            "radar/conflict",
            target=next(iter(overlaps.values())).target,
            against_target=_files(overlaps[None]) if None in overlaps else [],
            tasks=[
                {"id": other.id, "title": other.title[:200], "files": _files(overlap)}
                for other, overlap in list(overlaps.items())[:_MOST_LISTED]
                if other
            ],
        )
        enqueue(uow, task.run, text)
        uow.session.add_all(
            Told(task_id=task.id, about=other.id if other else TARGET) for other in overlaps
        )
        uow.record(RadarChanged(project_id=project_id))


def _files(overlap: Overlap) -> list[str]:
    """Quoted, so that a name with a line break cannot pass for a sentence of ours."""
    return [repr(path[:200]) for path in overlap.conflicts[:_MOST_LISTED]]


RECONCILER = Reconciler(
    "conflict warnings",
    lambda uow: uow.session.scalars(sa.select(Overlap.project_id).where(_CONFLICTS).distinct()),
    _tell_all,
    [
        wake_on(ConflictFound, lambda event: event.project_id),
        wake_on(
            RunStatusChanged,
            lambda event: event.project_id if event.status is RunStatus.WORKING else None,
        ),
    ],
)
