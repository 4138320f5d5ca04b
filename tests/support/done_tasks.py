"""Done tasks made straight in the database and in git, for tests that need many and no agent."""

import asyncio

from dalang.base.projects import service as projects
from dalang.base.projects.repository import Tip
from dalang.base.projects.schemas import NewProject
from dalang.core.actors import OWNER
from dalang.runs.worktrees.service import plan_worktree
from dalang.work.landing.models import UNDER_WAY, Landing
from dalang.work.landing.schemas import NewLandings
from dalang.work.landing.service import request_landings
from dalang.work.tasks.models import Stage
from dalang.work.tasks.schemas import NewTask
from dalang.work.tasks.service import create_task


async def add_project(app, repo, **settings):
    return (await projects.add_project(app, OWNER, NewProject(path=str(repo.path), **settings))).id


async def done_task(app, project, repo, files):
    """Its branch has one commit on `main` with these files. Returns its id."""
    base = Tip("main", repo.tip("main"))

    def add(uow):
        task = create_task(uow, OWNER, NewTask(project=project, title=" ".join(files)))
        task.worktree = plan_worktree(uow, task.project, task.id, base, task_id=task.id)
        task.stage, task.done_at = Stage.DONE, uow.now
        return task.id

    task_id = await app.db.write(add)
    repo.commit_aside(f"dalang/{task_id}", base.commit, files)
    return task_id


async def land_all(app, task_ids, **options):
    """Queue them together, and return their landings once the queue is empty."""
    queued = await app.db.write(request_landings, OWNER, NewLandings(task_ids=task_ids, **options))

    def ended(uow):
        landings = [uow.session.get_one(Landing, task.landing.id) for task in queued]
        return None if any(each.state in UNDER_WAY for each in landings) else landings

    async with asyncio.timeout(300):
        return await app.events.until(lambda: app.db.read(ended), lambda event: True)
