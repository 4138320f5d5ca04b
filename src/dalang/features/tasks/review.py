"""A task's changes, as they would land."""

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.features.tasks.models import Task
from dalang.features.tasks.schemas import DiffOut
from dalang.features.tasks.views import readable_task
from dalang.features.worktrees.models import Worktree
from dalang.features.worktrees.points import PRIVATE_PATHS
from dalang.system.git_diff import diff
from dalang.system.git_snapshot import capture

_LARGEST_FILE = 100 * 2**20


async def task_diff(app: App, actor: Actor, task_id: str, since: str | None = None) -> DiffOut:
    """Up to the files in its worktree while it has one; after that, up to its end commit."""
    task = await app.db.read(readable_task, actor, task_id)
    if (worktree := task.worktree) is None:
        raise Conflict(f"Task {task.id} has not started, so it has no changes.", code="not_started")
    git, path = task.project.git, worktree.path(app.home)
    if worktree.on_disk and not worktree.removing and path.exists():
        files = await capture(path, app.home.scratch, _LARGEST_FILE)
        head, after = files.head or worktree.base_commit, files.tree
    else:
        tip = task.end_commit or await git.commit_of(f"refs/heads/{worktree.branch}")
        head = after = tip or worktree.base_commit
    hidden = [*app.plugins.get(PRIVATE_PATHS), *worktree.copied]
    before = since or await _fork_point(task, worktree, head)
    return DiffOut.model_validate(await diff(git, before, after, hidden))


async def _fork_point(task: Task, worktree: Worktree, head: str) -> str:
    """The base commit, or a later one if the agent has caught up with other people's work."""
    git, landed = task.project.git, task.landing and task.landing["commit"]
    target = f"{landed}^" if landed else f"refs/heads/{worktree.base_branch}"
    shared = (await git.attempt("merge-base", head, target)).text
    is_later = shared not in ("", head) and await git.is_ancestor(worktree.base_commit, shared)
    return shared if is_later else worktree.base_commit
