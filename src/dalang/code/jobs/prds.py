"""PRDs, and how far each has come. Nothing about one is stored."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePosixPath

import sqlalchemy as sa

from dalang.base.projects.api import Project, get_project, list_projects, tip_of
from dalang.code.jobs import next_tasks
from dalang.code.jobs.schemas import PrdOut, PrdTask
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.docs.api import cited_by, files_of, shelf
from dalang.work.tasks.api import (
    JOB_FLOWS,
    PRD_BRANCHES,
    PRD_FOLDER,
    SETTLED,
    STANDS,
    Flow,
    NewTask,
    Task,
    TaskDetail,
    document_of,
    doer_of,
    get_task,
    has_file,
)


async def list_prds(app: App, actor: Actor, project_id: str | None) -> list[PrdOut]:
    actor.require(Capability.DOCS_READ, Capability.TASKS_READ)
    if project_id:
        return await _of_project(app, await app.db.read(get_project, project_id))
    found = []
    for project in await app.db.read(list_projects):
        with suppress(DalangError):  # one repository that has moved must not hide the others'
            found += await list_prds(app, actor, project.id)
    return found


async def _of_project(app: App, project: Project) -> list[PrdOut]:
    base = await tip_of(project)
    listing = ("ls-tree", "-rz", "--name-only", base.commit, PRD_FOLDER)
    on_base = set(await project.git.fields(*listing))
    titles = await asyncio.to_thread(_titles, project, await files_of(project, PRD_FOLDER))
    jobs, tasks = await app.db.read(_jobs_and_tasks, project.id)
    # A landed job's PRD that the base no longer has was deleted.
    current = [path for path, job in jobs.items() if path in on_base or not job.is_landed]
    found = []
    for path in sorted({*titles, *current}):
        job, own = jobs.get(path), tasks.get(path, [])
        done = sum(task.outcome in SETTLED for task in own)
        prd = PrdOut(
            project_id=project.id,
            path=path,
            title=titles.get(path) or jobs[path].title,
            status="draft" if not own else "realised" if done == len(own) else "escalated",
            tasks=len(own),
            done=done,
            task_ids=[task.id for task in own],
            job_id=job.id if job else None,
            in_checkout=path in titles,
            ready=path in on_base or bool(job and job.end_commit),
        )
        found.append(prd)
    return found


def _titles(project: Project, files: list[str]) -> dict[str, str]:
    paths = (p for p in shelf.documents_among(files) if PurePosixPath(p).stem.lower() != "readme")
    read = filter(None, (shelf.read(Path(project.path), path) for path in paths))
    return {file.path: shelf.title_of(file) for file in read}


def _jobs_and_tasks(
    uow: UnitOfWork, project_id: str
) -> tuple[dict[str, Task], dict[str, list[Task]]]:
    """Both by the PRD's path."""
    ours = sa.select(Task).where(Task.project_id == project_id, STANDS).order_by(Task.created_at)
    writers = [doer_of(uow, t.id) for t in uow.session.scalars(ours.where(Task.flow == Flow.PRD))]
    jobs = {path: job for job in writers if (path := document_of(job))}
    written_by: dict[str | None, str] = {job.id: path for path, job in jobs.items()}
    may_count = sa.or_(
        Task.source_id.is_not(None),
        Task.base_branch.startswith(PRD_BRANCHES),
        Task.title.contains(PRD_FOLDER),
        sa.cast(Task.payload, sa.Text).contains(PRD_FOLDER),
    )
    tasks = defaultdict(list)
    for task in uow.session.scalars(ours.where(Task.flow.not_in(JOB_FLOWS), may_count)):
        paths = {*cited_by(task), written_by.get(task.source_id, "")}
        if task.base_branch and task.base_branch.startswith(PRD_BRANCHES):
            paths.add(f"{PRD_FOLDER}{task.base_branch.removeprefix(PRD_BRANCHES)}.md")
        for path in paths:
            tasks[path].append(task)
    return jobs, tasks


async def ready_prd(
    app: App, actor: Actor, project_id: str, typed: str
) -> tuple[PrdOut, Task | None]:
    """A PRD that an agent will find in its worktree, and the job that wrote it."""
    names = (typed.removeprefix("./"), f"{PRD_FOLDER}{typed}", f"{PRD_FOLDER}{typed}.md")
    prd = next((p for p in await list_prds(app, actor, project_id) if p.path in names), None)
    if prd is None:
        raise NotFound(
            f"There is no PRD {typed[:200]!r} in {PRD_FOLDER}. See `dalang prd list`.",
            code="prd_not_found",
        )
    job = await app.db.read(get_task, prd.job_id) if prd.job_id else None
    if not prd.ready:
        remedy = f"Wait for its job, {job.id}." if job else "Commit it to the base branch."
        raise Conflict(f"No agent could read {prd.path} yet. {remedy}", code="prd_not_ready")
    if job and job.end_commit and not await has_file(job.project, job.end_commit, prd.path):
        raise Conflict(f"Job {job.id} ended without writing {prd.path}.", code="prd_not_ready")
    return prd, job


async def take_to_backlog(app: App, actor: Actor, project_id: str, how: PrdTask) -> TaskDetail:
    prd, job = await ready_prd(app, actor, project_id, how.prd)
    body = f"Meet every requirement of the PRD `{prd.path}`."
    new = NewTask(
        project=prd.project_id, flow=Flow(how.flow), title=how.title or prd.title, body=body
    )
    return await next_tasks.add(app, actor, new, how, job)
