"""The reconciler that keeps the inbox true to the terminal, where no hook does.

It notices a dialog that keeps a run from starting, and one that a person has dealt with there.
"""

import asyncio

import sqlalchemy as sa

from dalang.agents.registry import ADAPTERS
from dalang.agents.session import SessionEnded
from dalang.agents.signals import QuestionPart, Route
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions import intake, lifecycle
from dalang.runs.questions.events import QuestionOpened
from dalang.runs.questions.models import Question, QuestionKind
from dalang.runs.runs.api import (
    DraftChanged,
    Process,
    Run,
    RunActivity,
    RunLaunched,
    get_run,
    session_of,
    status,
)

START_UP_SECONDS = 15
SETTLED_IN_TERMINAL = "It was settled in the terminal."

_APPEARS_WITHIN_SECONDS = 10
_HOOK_SECONDS = 1  # a hook usually follows a dialog's end, and it knows the answer


def look_soon(app: App, run_id: str) -> None:
    app.reconcilers.wake(RECONCILER, run_id)


async def close_those_gone(app: App, run_id: str) -> float | None:
    """Only a dialog that was seen open can be seen gone: a CLI may be slow to show one."""
    questions = await app.db.read(_open_dialogs, run_id)
    if not questions:
        return None
    run, showing = questions[0].run, await _in_dialog(app, questions[0].run)
    seen = {question.id for question in questions if question.dialog_seen}
    unseen = {question.id for question in questions} - seen
    if showing and unseen:
        await app.db.write(_note_seen, run_id, unseen)
    elif showing is False and seen:
        await asyncio.sleep(_HOOK_SECONDS)
        if await _in_dialog(app, run) is False:
            await app.db.write(_close, run_id, seen)
    age = (app.clock() - questions[-1].created_at).total_seconds()
    return 0.1 + age / 2 if unseen and not showing and age < _APPEARS_WITHIN_SECONDS else None


async def _step(app: App, run_id: str) -> float | None:
    run = await app.db.read(lambda uow: uow.session.get(Run, run_id))
    if run is None or run.process is not Process.LIVE or run.launch.started_at is None:
        return None
    if run.acknowledged:
        return await close_those_gone(app, run_id) if run.waiting else None
    if not ADAPTERS[run.agent_kind].has_dialogs:
        return None  # its start has a time limit of its own
    wait = START_UP_SECONDS - (app.clock() - run.launch.started_at).total_seconds()
    if wait > 0:
        return wait
    await app.db.write(_note_stuck, run_id, run.launch_id)
    return None


def _note_stuck(uow: UnitOfWork, run_id: str, launch_id: str) -> None:
    run = get_run(uow, run_id)
    still_stuck = (run.process, run.launch_id, run.acknowledged) == (Process.LIVE, launch_id, False)
    if not still_stuck or lifecycle.in_dialogs(uow, run):
        return
    text = f"{run.agent} has not taken its prompt. It is probably showing a dialog."
    point_to_terminal(uow, run, text)
    status.refresh(uow, run)


def point_to_terminal(uow: UnitOfWork, run: Run, text: str, screen: str = "") -> None:
    text += f" Open its terminal, or run `dalang run attach {run.id}`."
    question = Question(
        run=run,
        kind=QuestionKind.DIALOG,
        stored_parts=intake.stored([QuestionPart(text)]),
        created_at=uow.now,
        detail=screen,
        launch_id=run.launch_id,
        route=Route.KEYS,
        has_dialog=True,
    )
    lifecycle.announce(uow, uow.add(question))


async def _in_dialog(app: App, run: Run) -> bool | None:
    try:
        return await session_of(app, run).in_dialog()
    except SessionEnded:
        return None


def _open_dialogs(uow: UnitOfWork, run_id: str) -> list[Question]:
    run = get_run(uow, run_id)
    is_up = run.process is Process.LIVE and run.acknowledged
    known = (q for q in lifecycle.in_dialogs(uow, run) if q.kind is not QuestionKind.DIALOG)
    return [question for question in known if is_up and question.delivery is None]


def _note_seen(uow: UnitOfWork, run_id: str, ids: set[str]) -> None:
    for question in _open_dialogs(uow, run_id):
        question.dialog_seen |= question.id in ids


def _close(uow: UnitOfWork, run_id: str, ids: set[str]) -> None:
    for question in _open_dialogs(uow, run_id):
        if question.id in ids:
            lifecycle.close(uow, question, SETTLED_IN_TERMINAL)
            status.settle(uow, question.run)


RECONCILER = Reconciler(
    "dialogs",
    lambda uow: uow.session.scalars(
        sa.select(Run.id).where(Run.process == Process.LIVE, Run.waiting | ~Run.acknowledged)
    ),
    _step,
    [
        wake_on(kind, lambda event: event.run_id)
        for kind in (RunLaunched, QuestionOpened, RunActivity, DraftChanged)
    ],
)
