"""A worktree's own stash outlives it."""

from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.runs.worktrees.api import Worktree, WorktreeEvent
from dalang.system.git_guard import Guard


def kept_stashes(worktree: Worktree) -> str:
    return f"refs/dalang/stashes/{worktree.id}"


async def keep_stash(app: App, worktree: Worktree) -> None:
    for commit, message in Guard.of(worktree.path(app.home)).stashed().items():
        ref = f"{kept_stashes(worktree)}/{commit[:12]}"
        if (await worktree.project.git.attempt("update-ref", ref, commit)).ok:
            body = f'"{message[:100]}" is kept. To have it back: git stash apply {ref}'
            about = WorktreeEvent(worktree_id=worktree.id, **worktree.subjects())
            title = "A removed worktree had stashed work"
            await app.db.write(notify, ref, Level.INFO, title, body, about=about)
