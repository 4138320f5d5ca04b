"""Showing the tasks that a breakdown proposes, and adding exactly those that were shown."""

import hashlib

from dalang.automation.imports.api import Parsed, import_tasks
from dalang.code.jobs.manifest import read_manifest
from dalang.code.jobs.schemas import BreakdownOut
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import Input
from dalang.runs.runs.api import Run, RunTool, get_run
from dalang.work.docs.api import of_tasks
from dalang.work.tasks.api import PRD_FOLDER, Flow, Task, document_of, doer_of, get_task


async def preview(app: App, actor: Actor, task_id: str) -> BreakdownOut:
    return (await _read(app, actor, task_id))[0]


async def _read(app: App, actor: Actor, task_id: str) -> tuple[BreakdownOut, Parsed | None]:
    job = await app.db.read(get_task, task_id)
    if job.flow is not Flow.BREAKDOWN:
        raise Conflict(f"Task {job.id} follows the {job.flow} flow, and is no breakdown.")
    path = document_of(await app.db.read(doer_of, job.id)) or ""
    shown = BreakdownOut(manifest=path, digest=None, problem=None, rows=[])
    prd = next((each for each in of_tasks.cited_by(job) if each.startswith(PRD_FOLDER)), None)
    try:
        file = await of_tasks.read_file(app, actor, job.id, path)
        shown.digest = hashlib.sha256((file.text or "").encode()).hexdigest()
        if file.text is None:
            raise InvalidInput(file.notice or "")
        parsed = read_manifest(file.text, prd)
    except NotFound:
        shown.problem = f"The job has not written {path}."
        return shown, None
    except InvalidInput as error:
        shown.problem = f"{path} is not a valid manifest. {error.message}"
        return shown, None
    shown.rows = (await app.db.read(import_tasks, SYSTEM, job.project_id, parsed, True)).rows
    refused = [f"Task {row.line}: {row.note}" for row in shown.rows if row.action == "refuse"]
    shown.problem = " ".join(refused[:5]) or None
    return shown, parsed


async def accept(app: App, actor: Actor, task_id: str, digest: str) -> BreakdownOut:
    """All or none. A title that the project has is skipped, so accepting again adds nothing."""
    shown, parsed = await _read(app, actor, task_id)
    if shown.problem or parsed is None:
        raise InvalidInput(f"Nothing was added. {shown.problem}", code="invalid_manifest")
    if digest != shown.digest:
        raise Conflict(f"{shown.manifest} changed since it was shown to you. Read it again.")

    def add(uow: UnitOfWork) -> BreakdownOut:
        job = get_task(uow, task_id)
        imported = import_tasks(uow, actor, job.project_id, parsed, False)
        for row in imported.rows:
            if row.action == "add" and row.task_id:
                task = get_task(uow, row.task_id)
                task.source_id, task.base_branch = job.source_id, job.base_branch
        return shown.model_copy(update={"rows": imported.rows, "added": imported.added})

    return await app.db.write(add)


async def _check_manifest(app: App, actor: Actor, _arguments: Input, _delivery: str) -> str:
    run = await app.db.read(get_run, actor.require_run())
    shown = await preview(app, SYSTEM, run.task_id or "")
    return shown.problem or f"The manifest is valid. Tasks: {len(shown.rows)}."


def _is_breakdown(uow: UnitOfWork, run: Run) -> bool:
    task = uow.session.get(Task, run.task_id) if run.task_id else None
    return task is not None and task.flow is Flow.BREAKDOWN


TOOL = RunTool(
    "check_manifest", "Check the manifest that you wrote.", Input, _check_manifest, _is_breakdown
)
