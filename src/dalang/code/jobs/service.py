"""Project jobs, each a task of its own flow."""

from pathlib import Path

import sqlalchemy as sa

from dalang.base.projects.api import NewProject, Project, add_project, get_project
from dalang.code.jobs import next_tasks, prds
from dalang.code.jobs.schemas import NewProjectJob
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.runs.runs.api import choose_adapter, require_ready
from dalang.system.git import Git
from dalang.work.tasks.api import JOB_FLOWS, Flow, NewTask, Task, TaskDetail, TaskOut, detail


async def add_job(app: App, actor: Actor, job: NewProjectJob) -> TaskDetail:
    _check(job)
    project_id = job.project or await _new_project(app, actor, job)
    project = await app.db.read(get_project, project_id)
    title, body, source = f"Document {project.name} from its code", job.brief, None
    if job.kind == "scaffold":
        title = f"Scaffold {project.name}"
    elif job.prd:
        prd, source = await prds.ready_prd(app, actor, project.id, job.prd)
        title, body = f"Break down: {prd.title}", f"The PRD is `{prd.path}`.\n\n{job.brief}".strip()
    new = NewTask(project=project.id, flow=Flow(job.kind), title=job.title or title, body=body)
    return await next_tasks.add(app, actor, new, job, source)


def _check(job: NewProjectJob) -> None:
    if bool(job.project) == bool(job.folder) or (job.folder and job.kind != "scaffold"):
        raise InvalidInput("A job needs a project. A scaffold may name a new folder in its place.")
    if job.kind == "prd" and not job.title:
        raise InvalidInput("A PRD needs a title, which names its file and its branch.")
    if job.kind == "scaffold" and not job.brief.strip():
        raise InvalidInput("A scaffold needs a brief: the idea, in a few sentences.")
    if (job.kind == "breakdown") != bool(job.prd):
        raise InvalidInput("A breakdown, and no other job, names the PRD to work from.")


async def _new_project(app: App, actor: Actor, job: NewProjectJob) -> str:
    actor.require(Capability.PROJECTS_WRITE, Capability.RUNS_SPAWN)
    if job.start:  # before anything is made
        await require_ready(app, choose_adapter(app.settings, job.agent))
    try:
        folder = Path(job.folder or "").expanduser()
        if not folder.is_absolute() or folder.resolve().is_relative_to(app.home.root):
            raise InvalidInput("Give the new folder's full path, outside Dalang's home.")
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise Conflict(f"{folder} is not empty. Add it as a project, or name a new folder.")
    except (OSError, RuntimeError) as error:
        raise InvalidInput(f"The folder cannot be made: {error}.") from None
    git = Git(folder.resolve())
    await git.run("init", "--quiet", "--initial-branch=main")
    first = ("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "-m", "Start")
    await git.run(*first, env=await git.identity())
    return (await add_project(app, actor, NewProject(path=str(folder)))).id


def list_jobs(uow: UnitOfWork, project: str | None, paging: Paging) -> Page[TaskOut]:
    query = sa.select(Task).where(
        Task.flow.in_([Flow.AUDIT, *JOB_FLOWS]),
        Task.deleted_at.is_(None),
        Task.attempt_of.is_(None),
        Task.project_id == get_project(uow, project).id
        if project
        else Task.project.has(Project.removed_at.is_(None)),
    )
    return uow.page(query.order_by(Task.created_at.desc()), paging).map(lambda t: detail(uow, t))
