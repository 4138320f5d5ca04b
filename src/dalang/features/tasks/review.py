"""A task's changes, as they would land."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.features.projects.models import Project
from dalang.features.tasks.models import Task
from dalang.features.tasks.schemas import DiffOut, FileDiffOut
from dalang.features.tasks.views import readable_task
from dalang.features.worktrees.models import Worktree
from dalang.features.worktrees.points import PRIVATE_PATHS, last_copy
from dalang.features.worktrees.provided import to_capture
from dalang.system.git import printable
from dalang.system.git_diff import LARGEST_FILE, MOST_FILES, FileDiff, diff
from dalang.system.git_snapshot import capture


async def task_diff(app: App, actor: Actor, task_id: str, since: str | None = None) -> DiffOut:
    """Up to the files in its worktree while it has one; after that, as they last were."""
    task = await app.db.read(readable_task, actor, task_id)
    if task.worktree is None and task.attempts and task.attempts["pick"]:
        return await task_diff(app, actor, task.attempts["pick"], since)
    if (worktree := task.worktree) is None:
        raise Conflict(f"Task {task.id} has not started, so it has no changes.", code="not_started")
    git, path = task.project.git, worktree.path(app.home)
    omitted: dict[str, str] = {}
    if worktree.on_disk and not worktree.removing and path.exists():
        select = partial(to_capture, app.home, worktree)
        files = await capture(path, app.home.scratch, LARGEST_FILE, select=select)
        head, after, omitted = files.head or worktree.base_commit, files.tree, files.omitted
    else:
        tip = task.end_commit or await git.commit_of(f"refs/heads/{worktree.branch}")
        head = after = tip or worktree.base_commit
        copy = None if task.is_landed else await app.db.read(last_copy, worktree)
        after = copy if copy and await git.is_ancestor(head, copy) else after
    # One of these that the agent committed itself would land, so it must be seen.
    brought = [f":(literal){name}" for name in worktree.copied]
    committed = (
        await git.fields("ls-tree", "-z", "--name-only", head, "--", *brought) if brought else []
    )
    hidden = [*app.plugins.get(PRIVATE_PATHS), *set(worktree.copied).difference(committed)]
    before = since or await _fork_point(task, worktree, head)
    return await changes_between(task.project, before, after, hidden, omitted)


async def changes_between(
    project: Project,
    before: str,
    after: str,
    hidden: Sequence[str] = (),
    omitted: Mapping[str, str] = {},
) -> DiffOut:
    """`omitted` are the files that `after` could not hold, each with the reason."""
    changes = await diff(project.git, before, after, hidden)
    unseen = [
        FileDiff(printable(name), None, "modified", 0, 0, notice=f"Not shown: {why}.")
        for name, why in islice(omitted.items(), MOST_FILES)
    ]
    return DiffOut(
        project_id=project.id,
        before=before,
        after=after,
        files=[FileDiffOut.model_validate(file) for file in changes.files + unseen],
        total_files=changes.total_files + len(omitted),
    )


def as_text(changes: DiffOut, longest: int) -> str:
    """For a model: as many whole patches as fit, and the names of the other files."""
    parts, room = [], longest
    for file in changes.files:
        part = file.patch or f"{file.path}: {file.notice}\n"
        if len(part) > room:
            part = f"{file.path}: +{file.additions} -{file.deletions}, too long to show\n"
        if (room := room - len(part)) < 0:
            break
        parts.append(part)
    left_out = changes.total_files - len(parts)
    return "".join(parts) + (f"And {left_out} more files." if left_out else "")


async def _fork_point(task: Task, worktree: Worktree, head: str) -> str:
    """The base commit, or a later one if the agent has caught up with other people's work."""
    git, landed = task.project.git, task.landing and task.landing["commit"]
    target = f"{landed}^" if landed else f"refs/heads/{worktree.base_branch}"
    shared = (await git.attempt("merge-base", head, target)).text
    is_later = shared not in ("", head) and await git.is_ancestor(worktree.base_commit, shared)
    return shared if is_later else worktree.base_commit
