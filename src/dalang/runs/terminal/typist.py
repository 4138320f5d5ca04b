"""Tells the runs feature when a person has unsent text in a run's terminal."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

from dalang.core.app import App
from dalang.core.errors import NotFound, Unavailable
from dalang.core.events import Event
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions.api import QuestionEvent, in_dialogs
from dalang.runs.runs.api import DraftChanged, Process, Run, get_run, set_draft
from dalang.runs.terminal.draft import Draft


class Typist:
    """Shared by a launch's viewers, as its input box is. A key costs no database call."""

    def __init__(self, app: App, run: Run) -> None:
        self._app, self._run_id, self._launch_id = app, run.id, run.launch_id
        self._draft = Draft(unseen=run.draft)
        self._reported = run.draft
        self._in_dialog = False

    def pressed(self, keys: bytes) -> None:
        if self._in_dialog:
            return
        self._draft = self._draft.after(keys)
        if self._draft.exists != self._reported:
            self._reported = self._draft.exists
            self._app.spawn(self._report(self._reported))

    def notice(self, event: Event) -> None:
        if event.run_id != self._run_id:
            return
        if isinstance(event, QuestionEvent):
            self._app.spawn(self.look_for_dialog())
        elif isinstance(event, DraftChanged) and not event.draft:
            self._reported = False  # perhaps cleared by another; the next key says if text is left

    async def look_for_dialog(self) -> None:
        """Not every question has one: during `dalang ask`, keys still go to the input box."""
        async with self._app.lock("typist", self._run_id):
            with suppress(NotFound):
                self._in_dialog = await self._app.db.read(
                    lambda uow: bool(in_dialogs(uow, get_run(uow, self._run_id)))
                )

    async def _report(self, exists: bool) -> None:
        def store(uow: UnitOfWork) -> None:
            with suppress(NotFound):
                run = get_run(uow, self._run_id)
                if run.process is Process.LIVE and run.launch_id == self._launch_id:
                    set_draft(uow, run, exists)

        try:
            await self._app.db.write(store)
        except Unavailable:
            self._reported = not exists  # so the next key tries again


def _typists(_app: App) -> WeakValueDictionary[str, Typist]:
    return WeakValueDictionary()


@asynccontextmanager
async def typist_of(app: App, run: Run) -> AsyncIterator[Typist]:
    typist = app.resource(_typists).setdefault(run.launch_id, Typist(app, run))
    with app.events.listening(typist.notice):
        await typist.look_for_dialog()
        yield typist
