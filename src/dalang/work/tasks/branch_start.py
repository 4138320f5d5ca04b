"""Where a task's branch begins, and what it is called, when that is not the usual."""

from itertools import count
from typing import NamedTuple

import sqlalchemy as sa

from dalang.base.projects.api import Project, Tip
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.api import Worktree
from dalang.work.tasks.dependencies import needs_of
from dalang.work.tasks.documents import PRD_BRANCHES, PRD_FOLDER, ascii_slug, document_of
from dalang.work.tasks.models import Task
from dalang.work.tasks.views import get_task


class Beginning(NamedTuple):
    base_commit: str
    start_commit: str


def doer_of(uow: UnitOfWork, task_id: str) -> Task:
    """The task, or the attempt at it that was picked."""
    task = get_task(uow, task_id, even_deleted=True)
    return get_task(uow, task.doer_id, even_deleted=True) if task.doer_id else task


async def has_file(project: Project, commit: str, path: str | None) -> bool:
    return bool(path) and (await project.git.attempt("cat-file", "-e", f"{commit}:{path}")).ok


async def beginning_of(app: App, task: Task, base: Tip) -> Beginning | None:
    """The work of its source, while the base lacks that."""
    # One that comes after others needs their work, which only the base has.
    needs = await app.db.read(needs_of, task.id)
    if task.source_id is None or needs:
        return None
    source, git = await app.db.read(doer_of, task.source_id), task.project.git
    if source.worktree is None or source.is_landed:
        return None
    if await has_file(task.project, base.commit, document_of(source)):
        return None
    tip = await git.commit_of(f"refs/heads/{source.worktree.branch}") or source.end_commit
    shared = tip and (await git.attempt("merge-base", tip, base.commit)).text
    return Beginning(shared, tip) if tip and shared and shared != tip else None


async def prd_branch(app: App, project: Project, base: Tip, title: str) -> str | None:
    """`prd/<slug>`, with a number if a branch or a PRD has that name."""
    refs = await project.git.text("for-each-ref", "--format=%(refname:strip=2)", "refs/heads/prd")
    if refs == "prd":
        return None  # git cannot have a branch of that name and others below it
    ours = sa.select(Worktree.branch).where(
        Worktree.project_id == project.id, Worktree.branch.startswith(PRD_BRANCHES)
    )
    branches = [*refs.split(), *await app.db.read(lambda uow: uow.session.scalars(ours).all())]
    files = await project.git.fields("ls-tree", "-z", "--name-only", base.commit, PRD_FOLDER)
    taken = {branch.split("/")[1].lower() for branch in branches}
    taken |= {file.removeprefix(PRD_FOLDER).lower().removesuffix(".md") for file in files}
    slug = ascii_slug(title) or "prd"
    names = (slug + (f"-{number}" if number > 1 else "") for number in count(1))
    return PRD_BRANCHES + next(name for name in names if name not in taken)
