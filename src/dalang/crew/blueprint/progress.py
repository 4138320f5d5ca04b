"""After each turn of a founding `overview-`: tell the person what is ready, or it what is wrong."""

import hashlib

import sqlalchemy as sa

from dalang.base.notifications.api import Level, Notification, notify
from dalang.core.app import App
from dalang.core.errors import DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.blueprint import documents
from dalang.crew.blueprint.proposal import read_proposal
from dalang.crew.events import CrewChanged
from dalang.crew.mail import service as mail
from dalang.crew.models import OVERVIEW, Phase
from dalang.runs.runs.api import RunEnded, RunSettled

_MOST_CORRECTIONS = 3


def _founding_crew(uow: UnitOfWork, task_id: str) -> tuple[str, Phase] | None:
    specialist = roster.of_task(uow, task_id)
    if specialist is None or specialist.prefix != OVERVIEW:
        return None
    phase = roster.phase_of(uow, specialist.crew_id)
    return None if phase is Phase.WORKING else (specialist.crew_id, phase)


async def _look_at_documents(app: App, task_id: str) -> None:
    if (found := await app.db.read(_founding_crew, task_id)) is None:
        return
    crew_id, phase = found
    file = await documents.read(app, crew_id, "spec" if phase is Phase.EXPLORING else "proposal")
    if file is None:
        return
    problem = None
    try:
        if phase is Phase.DESIGNING:
            await read_proposal(app, crew_id)
    except Unavailable:
        raise
    except DalangError as error:
        problem = error.message
    version = hashlib.sha256((file.text or "").encode()).hexdigest()[:16]
    await app.db.write(_tell, crew_id, f"founding:{task_id}:", version, problem)


def _tell(uow: UnitOfWork, crew_id: str, stem: str, version: str, problem: str | None) -> None:
    about = CrewChanged(crew_id=crew_id, project_id=crew_id)
    uow.record(about)
    if problem is None:
        is_spec = roster.phase_of(uow, crew_id) is Phase.EXPLORING
        what, verb = ("spec", "agree") if is_spec else ("proposed crew", "accept")
        body = (
            f"Read it on the Crew page. Then mail {OVERVIEW} your changes, or: dalang crew {verb}"
        )
        notify(uow, stem + version, Level.INFO, f"The {what} is ready to read", body, about=about)
        return
    told = sa.select(Notification.key).where(Notification.key.startswith(f"{stem}bad:"))
    keys, key = set(uow.session.scalars(told)), f"{stem}bad:{version}"
    if key not in keys and len(keys) < _MOST_CORRECTIONS:
        mail.tell(uow, crew_id, OVERVIEW, "The proposal cannot be used", problem, wakes=False)
    notify(uow, key, Level.WARNING, "The proposed crew has a mistake", problem, about=about)


RECONCILER = Reconciler(
    "founding",
    lambda uow: (),
    _look_at_documents,
    [wake_on(kind, lambda event: event.task_id) for kind in (RunSettled, RunEnded)],
)
