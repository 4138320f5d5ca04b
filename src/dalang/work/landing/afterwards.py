"""Work that came after a landing was asked for must not vanish into the trash unannounced."""

from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.runs.worktrees.api import RemovalRequested, Worktree, work_among
from dalang.system.git import Git, name_some
from dalang.system.git_status import read_status
from dalang.work.landing.service import landed_source


async def tell_of_later_work(app: App, worktree: Worktree) -> None:
    source = await app.db.read(landed_source, worktree.task_id)
    if source is None:
        return
    status = await read_status(Git(worktree.path(app.home)))
    files = [change.path for change in work_among(app, worktree, status.changes)]
    if files or status.head != source:
        body = (
            f"{name_some(files) or 'Commits'} came after the landing was asked for. Its newest "
            f"snapshot holds that work: dalang task snapshots {worktree.task_id}"
        )
        about = RemovalRequested(worktree_id=worktree.id, **worktree.subjects())
        key, title = f"later work:{source}", "A landed task had more work, which did not land"
        await app.db.write(notify, key, Level.WARNING, title, body, about=about)
