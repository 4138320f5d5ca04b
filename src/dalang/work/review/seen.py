"""What has changed since a viewer last looked."""

from functools import partial

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.system.git import fixed_identity
from dalang.system.git_commit import loose_commit, with_files_of
from dalang.system.git_merge_tree import merge_tree
from dalang.work.review.events import ChangesSeen
from dalang.work.review.models import SeenMark
from dalang.work.review.schemas import SeenOut
from dalang.work.tasks.api import DiffOut, Task, doer_of, get_task, task_diff


def last_seen(uow: UnitOfWork, actor: Actor, task_id: str) -> SeenOut | None:
    mark = uow.session.get(SeenMark, (get_task(uow, task_id).id, actor.id))
    return SeenOut.model_validate(mark) if mark else None


async def unseen_changes(app: App, actor: Actor, task_id: str) -> DiffOut:
    seen = await app.db.read(last_seen, actor, task_id)
    if seen is None:
        return await task_diff(app, actor, task_id)
    task = await app.db.read(doer_of, task_id)
    return await task_diff(app, actor, task_id, partial(_caught_up, task, seen.commit))


async def _caught_up(task: Task, seen: str, fork: str) -> str:
    """The files as they were seen, with the work of others that the task has taken in since."""
    git = task.project.git
    fork_then = await git.commit_of(f"{seen}^") or (task.worktree and task.worktree.base_commit)
    if not fork_then or fork_then == fork:
        return seen
    ours, theirs = [await loose_commit(git, files, fork_then) for files in (seen, fork)]
    merged = await merge_tree(git, ours, theirs)
    # How a conflict was resolved is the task's own work.
    return await with_files_of(git, merged.tree, seen, merged.conflicts)


async def mark_seen(app: App, actor: Actor, task_id: str, tree: str) -> SeenOut:
    task = await app.db.read(get_task, task_id)
    git = task.project.git
    if not (await git.attempt("cat-file", "-e", f"{tree}^{{tree}}")).ok:
        raise InvalidInput(f"The repository has no tree {tree}. Load the changes again.")
    fork = (await task_diff(app, actor, task.id)).before
    async with app.lock("seen", task.id, actor.id):
        # Uncommitted files are in no commit, so without a ref `git gc` would take them. Its
        # parent tells later which of those files were the task's own work.
        keeper = await git.run(
            *(
                "commit-tree",
                "--no-gpg-sign",
                "-m",
                "Seen in review",
                "-p",
                fork,
                f"{tree}^{{tree}}",
            ),
            env=fixed_identity(),
        )
        await git.run("update-ref", f"refs/dalang/seen/{task.id}/{actor.id}", keeper.text)
        return await app.db.write(_record, actor, task, keeper.text)


def _record(uow: UnitOfWork, actor: Actor, task: Task, commit: str) -> SeenOut:
    mark = SeenMark(task_id=task.id, viewer=actor.id, commit=commit, seen_at=uow.now)
    uow.record(ChangesSeen(**task.subjects()), actor)
    return SeenOut.model_validate(uow.session.merge(mark))
