"""Whether a preview should run. `serving` makes it so."""

from dalang.base.projects.api import accepted_recipe, tip_of
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.api import RemovalRequested, Worktree, vacated
from dalang.system.shell import read_tail
from dalang.work.previews.events import PreviewChanged
from dalang.work.previews.models import MAY_HAVE_PROCESSES, Preview, PreviewState
from dalang.work.previews.schemas import PreviewOut
from dalang.work.tasks.api import get_task

_SHOWN_LOG = 64 * 1024


async def show_preview(app: App, task_id: str) -> PreviewOut:
    if (preview := await app.db.read(_of_task, task_id)) is None:
        return PreviewOut(state=PreviewState.STOPPED, port=None, problem=None, log="")
    log = read_tail(preview.log(app.home), _SHOWN_LOG)
    port = preview.worktree.port
    return PreviewOut(state=preview.state, port=port, problem=preview.problem, log=log)


async def start_preview(app: App, actor: Actor, task_id: str) -> PreviewOut:
    """Starting one that runs changes nothing."""
    await preview_command(await app.db.read(_usable_worktree, task_id))
    await app.db.write(_request_start, actor, task_id)
    return await show_preview(app, task_id)


async def stop_preview(app: App, actor: Actor, task_id: str) -> PreviewOut:
    await app.db.write(lambda uow: _request_stop(uow, _of_task(uow, task_id), actor))
    return await show_preview(app, task_id)


async def preview_command(worktree: Worktree) -> str:
    tip = await tip_of(worktree.project, worktree.base_branch)
    if not (command := (await accepted_recipe(worktree.project, tip)).preview):
        raise Conflict(
            "This project has no preview command. Set one in its settings, or in "
            f"{worktree.project.recipe_file}.",
            code="no_preview_command",
        )
    return command


def stop_before_removal(uow: UnitOfWork, requested: RemovalRequested) -> None:
    _request_stop(uow, uow.session.get(Preview, requested.worktree_id), SYSTEM)


def occupies(uow: UnitOfWork, worktree: Worktree) -> bool:
    preview = uow.session.get(Preview, worktree.id)
    return preview is not None and preview.state in MAY_HAVE_PROCESSES


def report(
    uow: UnitOfWork,
    worktree_id: str,
    request: str | None,
    state: PreviewState,
    problem: str | None = None,
) -> None:
    """What became of `request`. It counts for nothing if another has taken its place."""
    preview = uow.session.get_one(Preview, worktree_id)
    if preview.request != request or preview.state is state:
        return
    preview.problem = problem
    _set_state(uow, preview, state, SYSTEM)
    if state not in MAY_HAVE_PROCESSES:
        preview.request = None
        vacated(uow, preview.worktree)


def _request_start(uow: UnitOfWork, actor: Actor, task_id: str) -> None:
    worktree = _usable_worktree(uow, task_id)
    preview = uow.session.get(Preview, worktree.id) or uow.add(
        Preview(worktree=worktree, state=PreviewState.STOPPED)
    )
    if preview.request is None:
        preview.request, preview.problem = new_id(), None
        _set_state(uow, preview, PreviewState.STARTING, actor)


def _request_stop(uow: UnitOfWork, preview: Preview | None, by: Actor) -> None:
    if preview and preview.request:
        preview.request = None
        _set_state(uow, preview, PreviewState.STOPPING, by)


def _set_state(uow: UnitOfWork, preview: Preview, state: PreviewState, by: Actor) -> None:
    preview.state, worktree = state, preview.worktree
    uow.record(PreviewChanged(worktree_id=worktree.id, state=state, **worktree.subjects()), by)


def _of_task(uow: UnitOfWork, task_id: str) -> Preview | None:
    worktree_id = get_task(uow, task_id).worktree_id
    return uow.session.get(Preview, worktree_id) if worktree_id else None


def _usable_worktree(uow: UnitOfWork, task_id: str) -> Worktree:
    task = get_task(uow, task_id)
    worktree = task.worktree
    if worktree is None or not worktree.on_disk or worktree.removing:
        raise Conflict(
            f"Task {task.id} has no worktree now. Start it with `dalang task start {task.id}`.",
            code="no_worktree",
        )
    return worktree
