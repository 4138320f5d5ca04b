"""Type a launch's first prompt, for a CLI that could otherwise take it only as an argument.

A file's name says how far it has come, so a restarted server goes on from there.
"""

import time
from pathlib import Path

import sqlalchemy as sa

from dalang.agents.base import InputBox
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.home import Home
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.keyboard import Keyboard, pasteable
from dalang.runs.runs import agents
from dalang.runs.runs.events import RunAcknowledged, RunLaunched
from dalang.runs.runs.files import RunFiles
from dalang.runs.runs.models import Process, Run, Wanted
from dalang.system.tmux import PaneNotFound

# All in seconds.
_SOONEST_LOOK, _LATEST_LOOK = 0.05, 2
_BETWEEN_ENTERS = 0.7
_LOST_AFTER = 10  # a paste that the box does not show by then went to a dialog


def is_untyped(home: Home, run: Run) -> bool:
    return RunFiles(home, run.id, run.launch_id).untyped.exists()


async def _step(app: App, run_id: str) -> float | None:
    run = await app.db.read(lambda uow: uow.session.get(Run, run_id))
    if run is None or run.process is not Process.LIVE or run.wanted is not Wanted.RUNNING:
        return None
    files = RunFiles(app.home, run.id, run.launch_id)
    file = next(filter(Path.exists, (files.untyped, files.pasted, files.entered)), None)
    if file is None:
        return None
    if run.acknowledged and file != files.untyped:
        file.unlink()
        return None
    waited = time.time() - file.stat().st_mtime
    try:
        acted = await _advance(app, run, files, file, waited)
    except PaneNotFound:
        return None  # the run has ended
    return _SOONEST_LOOK if acted else min(max(waited / 10, _SOONEST_LOOK), _LATEST_LOOK)


async def _advance(app: App, run: Run, files: RunFiles, file: Path, waited: float) -> bool:
    adapter, keyboard = agents.adapter_of(app.settings, run), Keyboard(app.home, run.id)
    box = adapter.input_box(await keyboard.screen())
    is_lost = file == files.pasted and waited > _LOST_AFTER
    if box is InputBox.EMPTY and (file == files.untyped or is_lost):
        text = adapter.as_plain_words(pasteable(file.read_bytes().decode()))
        await keyboard.stage(buffer := f"prompt-{run.launch_id}", text)
        file.rename(files.pasted).touch()
        await keyboard.paste(buffer)
        crash_point("prompt.pasted")
        return True
    if box is not InputBox.FILLED or (file == files.entered and waited < _BETWEEN_ENTERS):
        return False
    if file != files.untyped:
        file.rename(files.entered).touch()
        await keyboard.press("Enter")
    elif adapter.set_aside_key and waited > _BETWEEN_ENTERS:  # a person was quicker
        file.touch()
        await keyboard.press(adapter.set_aside_key)
    else:
        return False
    return True


def _pending(uow: UnitOfWork) -> list[str]:
    live = uow.session.execute(
        sa.select(Run.id, Run.launch_id, Run.acknowledged).where(Run.process == Process.LIVE)
    )
    return [
        run_id
        for run_id, launch_id, acknowledged in live
        if not acknowledged or RunFiles(uow.home, run_id, launch_id).untyped.exists()
    ]


RECONCILER = Reconciler(
    "first prompts",
    _pending,
    _step,
    [wake_on(kind, lambda event: event.run_id) for kind in (RunLaunched, RunAcknowledged)],
)
