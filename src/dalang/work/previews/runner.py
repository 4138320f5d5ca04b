"""Run the preview command for as long as it is wanted, and leave none of its processes behind."""

import asyncio
import dataclasses

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError
from dalang.core.events import Event
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.api import Workspace
from dalang.system.process_tree import end_marked
from dalang.work.previews.events import PreviewChanged
from dalang.work.previews.models import MAY_HAVE_PROCESSES, Preview, PreviewState
from dalang.work.previews.service import preview_command, report

_MARK = "DALANG_PREVIEW"
_FIRST_PROBE_SECONDS, _SLOWEST_PROBE_SECONDS = 0.05, 2


async def _step(app: App, worktree_id: str) -> None:
    preview = await app.db.read(_get, worktree_id)
    if preview.state not in MAY_HAVE_PROCESSES:
        return
    mark, request = str(preview.log(app.home)), preview.request
    await end_marked(_MARK, mark)  # a killed server's daemons, which its tether does not reach

    async def called_off() -> bool:
        return (await app.db.read(_get, worktree_id)).request != request

    def relevant(event: Event) -> bool:
        return isinstance(event, PreviewChanged) and event.worktree_id == worktree_id

    problem = None
    if request:
        try:
            problem = await app.events.unless(_serve(app, preview, mark), called_off, relevant)
        finally:
            await end_marked(_MARK, mark)
    state = PreviewState.FAILED if problem else PreviewState.STOPPED
    await app.db.write(report, worktree_id, request, state, problem)


async def _serve(app: App, preview: Preview, mark: str) -> str:
    """Returns only when the preview has ended by itself, and says why."""
    worktree, log = preview.worktree, preview.log(app.home)
    usual = Workspace.of(app, worktree)
    workspace = dataclasses.replace(usual, log=log, variables={**usual.variables, _MARK: mark})
    await app.db.write(report, worktree.id, preview.request, PreviewState.STARTING)
    log.unlink(missing_ok=True)
    try:
        command = await preview_command(worktree)
        if await _listens(worktree.port):
            raise Conflict(
                f"Port {worktree.port} is in use, perhaps by a server that the agent started. "
                "End that, and start the preview again."
            )
        watching = asyncio.create_task(_report_listening(app, preview))
        try:
            await workspace.run("preview", command, None, tethered=True, serves=worktree.port)
        finally:
            watching.cancel()
    except DalangError as error:
        return error.message.partition("\n")[0]  # the rest is in the log
    except OSError as error:
        return f"The preview command could not start: {error.strerror}."
    return "The preview command ended. It must stay in the foreground while it serves."


async def _report_listening(app: App, preview: Preview) -> None:
    pause = _FIRST_PROBE_SECONDS
    while not await _listens(preview.worktree.port):
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, _SLOWEST_PROBE_SECONDS)
    await app.db.write(report, preview.worktree_id, preview.request, PreviewState.LISTENING)


async def _listens(port: int | None) -> bool:
    try:
        _, writer = await asyncio.wait_for(asyncio.open_connection("localhost", port), 2)
    except OSError:
        return False
    writer.close()
    return True


def _get(uow: UnitOfWork, worktree_id: str) -> Preview:
    return uow.session.get_one(Preview, worktree_id)


RECONCILER = Reconciler(
    "previews",
    lambda uow: uow.session.scalars(
        sa.select(Preview.worktree_id).where(Preview.state.in_(MAY_HAVE_PROCESSES))
    ),
    _step,
    [wake_on(PreviewChanged, lambda event: event.worktree_id)],
)
