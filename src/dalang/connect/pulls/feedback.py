"""Hand failures and comments to the agent. They are marked sent in the same transaction."""

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.base.prompts.api import Prompts, fenced, load_prompts
from dalang.connect.pulls.events import NotesSent, PullChanged
from dalang.connect.pulls.models import Kind, Note, NoteState, Pull
from dalang.connect.pulls.schemas import Forwarding, PullDetail
from dalang.connect.pulls.service import (
    IS_FOLLOWED,
    UNSENT,
    announce,
    get_pull,
    live_landing,
    newest_pull,
    open_pull,
    show_pull,
)
from dalang.connect.pulls.settings import PullSettings
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, Unavailable
from dalang.core.events import Event
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.tables import find
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import enqueue, is_outstanding
from dalang.runs.runs.api import Cause, Continuity, LaunchPlan, Process, Run, Wanted, relaunch
from dalang.work.landing.api import IN_LINE, LandingChanged, origin
from dalang.work.scheduler.api import ROOM_MAY_OPEN, has_place, no_room

#: Of one message. What does not fit stays due.
_MOST_CHARACTERS = 40_000
_HAS_DUE = sa.and_(IS_FOLLOWED, Pull.notes.any(Note.state == NoteState.DUE))
_NEW_CHANCES: tuple[type[Event], ...] = (PullChanged, LandingChanged)
_OUT_OF_ROUNDS = "Its agent has had all its rounds (pulls.max_rounds), so you send the rest."


def _holdup(uow: UnitOfWork, pull: Pull) -> str | None:
    """Why its agent may not be set to work unasked."""
    task, run, landing = pull.task, pull.task.run, live_landing(uow, pull.task)
    if landing is None or run is None:
        return "The task no longer lands through this pull request."
    is_live = run.process is not Process.ENDED
    if task.finish_request or is_outstanding(uow, run) or (is_live and not run.complete):
        return "Its agent has not finished its present work."
    if landing.repairing or landing.state in IN_LINE:
        return "Its newest work has not been pushed yet."
    if run.wanted is Wanted.STOPPED or not run.complete:
        return "Its agent was stopped, or did not finish."
    if pull.rounds >= uow.settings.of(PullSettings).max_rounds:
        return _OUT_OF_ROUNDS
    return no_room(uow, task.project, run.agent, has_place=has_place(uow, run))


def _may_send(uow: UnitOfWork, pull: Pull) -> bool:
    """An earlier failure stays on show until a try has worked, as each change wakes us."""
    if holdup := _holdup(uow, pull):
        _show_holdup(uow, pull.id, holdup)
    return holdup is None


def _show_holdup(uow: UnitOfWork, pull_id: str, holdup: str | None) -> None:
    if (pull := get_pull(uow, pull_id)).holdup != holdup:
        pull.holdup = holdup
        changed = announce(uow, pull)
        if holdup == _OUT_OF_ROUNDS:
            title = f"A pull request needs you: {pull.task.title}"
            notify(uow, f"pull:{pull.id}:rounds", Level.WARNING, title, holdup, about=changed)


async def _send_all(app: App, _key: str) -> None:
    def send(uow: UnitOfWork, pull_id: str, prompts: Prompts) -> None:
        pull = get_pull(uow, pull_id)
        if (notes := _due(pull)) and pull.task.run and _may_send(uow, pull):
            pull.rounds += 1
            _send(uow, SYSTEM, pull, pull.task.run, notes, prompts)

    def ready(uow: UnitOfWork) -> list[Pull]:
        pulls = uow.session.scalars(sa.select(Pull).where(_HAS_DUE)).all()
        return [pull for pull in pulls if _may_send(uow, pull)]

    if not await app.db.read(_pending):
        return
    for pull in await app.db.write(ready):
        try:
            await app.db.write(send, pull.id, await _prepare(app, pull))
        except Unavailable:
            raise
        except DalangError as error:
            await app.db.write(_show_holdup, pull.id, error.message)


async def _prepare(app: App, pull: Pull) -> Prompts:
    notes = await app.db.read(lambda uow: _due(get_pull(uow, pull.id)))
    if any(note.kind is Kind.CONFLICT for note in notes):
        await origin.fetch_tip(app, pull.task.project, pull.target)  # for the agent to merge
    return await load_prompts(pull.task.project)


async def forward(app: App, actor: Actor, task_id: str, how: Forwarding) -> PullDetail:
    found = await app.db.read(newest_pull, task_id)
    prompts = await _prepare(app, found)

    def send(uow: UnitOfWork) -> PullDetail:
        pull = open_pull(uow, found.task_id)
        if pull is None or pull.task.run is None:
            raise Conflict(f"Task {found.task_id} has no open pull request, or no agent.")
        for note in (find(uow.session, Note, i, Note.pull_id == pull.id) for i in how.note_ids):
            if note.state not in UNSENT:
                raise Conflict(f"Note {note.id} is not waiting to be sent: it is {note.state}.")
            note.state = NoteState.DUE
        if not (notes := _due(pull)):
            raise Conflict("Nothing is due. Name the held notes to send.", code="nothing_to_send")
        _send(uow, actor, pull, pull.task.run, notes, prompts)
        return show_pull(uow, pull.task_id)

    return await app.db.write(send)


def _due(pull: Pull) -> list[Note]:
    notes, size = [], 0
    for note in (each for each in pull.notes if each.state is NoteState.DUE):
        if (size := size + len(_worded(note)) + 100) > _MOST_CHARACTERS:
            break
        notes.append(note)
    return notes


def _worded(note: Note) -> str:
    """Names come from outside too, so they go inside the markers."""
    heading = " ".join(filter(None, [note.author, note.place and f"on {note.place}", note.url]))
    return f"{heading}\n\n{note.text}"


def _send(
    uow: UnitOfWork, by: Actor, pull: Pull, run: Run, notes: list[Note], prompts: Prompts
) -> None:
    text = prompts.render(
        "pulls/feedback",
        number=pull.number,
        target=pull.target,
        has_conflict=any(note.kind is Kind.CONFLICT for note in notes),
        failures=[fenced(_worded(note)) for note in notes if note.kind is Kind.CHECK],
        comments=[fenced(_worded(note)) for note in notes if note.kind is Kind.COMMENT],
    )
    if run.process is Process.ENDED:
        relaunch(uow, by, run, Cause.RESUME)
        pull.launch_id = run.launch_id
    elif run.wanted is Wanted.STOPPED:
        raise Conflict(f"Run {run.id} is still ending. Try again in a moment.")
    else:
        enqueue(uow, run, text, by).wakes = True  # autopilot may be about to park it
    pull.briefing, pull.holdup = text, None
    for note in notes:
        note.state = NoteState.SENT
    uow.record(NotesSent(pull_id=pull.id, notes=len(notes), **pull.task.subjects()), by)


async def brief(app: App, launch: LaunchPlan) -> None:
    """For the launch that was started to hear it, and any later one that has lost the thread."""
    pull = await app.db.read(open_pull, launch.run.task_id)
    if pull is None or pull.briefing is None:
        return
    knows = launch.continuity is Continuity.CONVERSATION and launch.run.launch_id != pull.launch_id
    if not knows:
        launch.prompt.append(pull.briefing)


def _pending(uow: UnitOfWork) -> list[str]:
    return ["all"] if uow.session.scalar(sa.select(Pull.id).where(_HAS_DUE).limit(1)) else []


RECONCILER = Reconciler(
    "pull request feedback",
    _pending,
    _send_all,
    [*(wake_on(kind, lambda event: "all") for kind in _NEW_CHANCES), *ROOM_MAY_OPEN],
)
