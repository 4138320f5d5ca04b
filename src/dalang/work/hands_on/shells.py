"""A task's worktree for a person: its folder, its variables, and a shell in it."""

import sqlalchemy as sa

from dalang.base.projects.api import accepted_recipe, tip_of, variables_of
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import (
    HAS_PROCESS,
    Run,
    RunKind,
    RunOut,
    Wanted,
    create_run,
    request_end,
    shell_adapter,
)
from dalang.runs.worktrees.api import (
    RemovalRequested,
    Workspace,
    Worktree,
    creation,
    keep_open,
    lock_of,
)
from dalang.work.hands_on.schemas import ShellVariables, TaskFolder
from dalang.work.tasks.api import doer_of, get_task


def _worktree_of(uow: UnitOfWork, task_id: str) -> Worktree:
    task = doer_of(uow, get_task(uow, task_id).id)
    if (worktree := task.worktree) is None:
        raise Conflict(
            f"Task {task.id} has no worktree yet. Start it with `dalang task start {task.id}`.",
            code="no_worktree",
        )
    if task.is_landed and (worktree.removing or not worktree.on_disk):
        raise Conflict(
            f"Task {task.id} has landed, so its worktree is gone. The project is in "
            f"{task.project.folder}.",
            code="no_worktree",
        )
    return worktree


async def open_worktree(app: App, task_id: str) -> TaskFolder:
    def keep(uow: UnitOfWork) -> Worktree:
        keep_open(uow, worktree := _worktree_of(uow, task_id))
        return worktree

    worktree = await app.db.write(keep)
    path, project = worktree.path(app.home), worktree.project
    async with lock_of(app, worktree.id):
        if not path.is_dir():
            recipe = await accepted_recipe(project, await tip_of(project, worktree.base_branch))
            await creation.set_up(app, await creation.ensure_present(app, worktree.id), recipe)
    return TaskFolder(path=str(path))


async def show_variables(app: App, task_id: str) -> ShellVariables:
    worktree = await app.db.read(_worktree_of, task_id)
    ours = (await Workspace.of(app, worktree).environment()).variables
    usual = variables_of(app.home, worktree.project)
    return ShellVariables(variables=dict(ours.items() - usual.items()))


def _shells(uow: UnitOfWork, worktree_id: str | None) -> list[Run]:
    query = sa.select(Run).filter_by(kind=RunKind.SHELL, wanted=Wanted.RUNNING).where(HAS_PROCESS)
    found = query.where(Run.worktree_id == worktree_id)
    return list(uow.session.scalars(found)) if worktree_id else []


def show_shell(uow: UnitOfWork, task_id: str) -> RunOut | None:
    shells = _shells(uow, doer_of(uow, task_id).worktree_id)
    return RunOut.model_validate(shells[0]) if shells else None


def open_shell(uow: UnitOfWork, actor: Actor, task_id: str) -> RunOut:
    worktree, shell = _worktree_of(uow, task_id), shell_adapter()
    title = f"Shell in {worktree.branch}"
    return show_shell(uow, task_id) or RunOut.model_validate(
        create_run(uow, actor, RunKind.SHELL, title, worktree.project, shell, worktree=worktree)
    )


def close_before_removal(uow: UnitOfWork, requested: RemovalRequested) -> None:
    for shell in _shells(uow, requested.worktree_id):
        request_end(uow, shell, Wanted.STOPPED)
