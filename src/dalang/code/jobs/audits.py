"""What follows from an audit: a decision, follow-ups, and in the end its report's removal."""

import asyncio

import sqlalchemy as sa

from dalang.base.projects.api import Tip, tip_of
from dalang.base.prompts.api import fenced, load_prompts
from dalang.code.jobs import next_tasks
from dalang.code.jobs.advice import read_advice
from dalang.code.jobs.events import AuditEscalated
from dalang.code.jobs.models import AuditDecision
from dalang.code.jobs.schemas import Escalate, EscalationOut, Launch, Prefill
from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Continuity, LaunchPlan
from dalang.system.git import printable
from dalang.work.docs.api import of_tasks
from dalang.work.tasks.api import (
    STANDS,
    Flow,
    NewTask,
    Payload,
    PhaseState,
    Stage,
    Task,
    TaskDetail,
    blockers,
    detail,
    document_of,
    doer_of,
    get_task,
    has_file,
)

#: With the task's own text, a prompt must fit in one argument of a program.
_MOST_QUOTED_BYTES = 24_000


def _audit(uow: UnitOfWork, actor: Actor, task_id: str) -> tuple[Task, str]:
    """The task, and its report's path."""
    actor.require(Capability.TASKS_READ)
    task = get_task(uow, task_id)
    if task.flow is not Flow.AUDIT:
        raise Conflict(f"Task {task.id} follows the {task.flow} flow, and is no audit.")
    return task, document_of(doer_of(uow, task.id)) or ""


async def _report(app: App, task_id: str, path: str) -> str | None:
    try:
        return (await of_tasks.read_file(app, SYSTEM, task_id, path)).text
    except NotFound:
        return None


async def show(app: App, actor: Actor, task_id: str) -> EscalationOut:
    audit, path = await app.db.read(_audit, actor, task_id)
    report = await _report(app, audit.id, path)
    base = await tip_of(audit.project, audit.base_branch)

    def look_up(uow: UnitOfWork) -> tuple[EscalationOut, list[Task]]:
        decision = uow.session.get(AuditDecision, audit.id)
        standing = sa.select(Task).where(STANDS)
        following = standing.where(Task.source_id == audit.id).order_by(Task.created_at)
        follow_ups = list(uow.session.scalars(following))
        clean_up = decision and uow.session.scalar(standing.where(Task.id == decision.clean_up_id))
        return EscalationOut(
            report=path,
            has_report=report is not None,
            advice=None,
            decided_by=decision.decided_by if decision else None,
            follow_ups=[detail(uow, task) for task in follow_ups],
            clean_up=detail(uow, clean_up) if clean_up else None,
            kept_because=None,
        ), follow_ups

    shown, follow_ups = await app.db.read(look_up)
    shown.advice = await asyncio.to_thread(read_advice, report or "")
    if not shown.decided_by:
        shown.kept_because = "Nobody has decided what follows from it."
    elif waiting := await blockers(follow_ups, audit.project, base):
        shown.kept_because = f"Its follow-up {waiting[0].id} is not done and on {base.branch} yet."
    elif not await has_file(audit.project, base.commit, path):
        shown.kept_because = f"It is not on {base.branch}, so there is nothing to remove."
    return shown


async def escalate(app: App, actor: Actor, task_id: str, how: Escalate) -> EscalationOut:
    """Asking again for the same flow and title adds no second task."""
    audit, path = await app.db.read(_audit, actor, task_id)

    def decide(uow: UnitOfWork, follow_up: Task | None = None) -> None:
        uow.session.merge(AuditDecision(task_id=audit.id, decided_by=str(actor)))
        if follow_up and follow_up.flow is Flow.BUG:
            follow_up.reported = {"Audit": PhaseState.SKIPPED.value}
        follow_up_id = follow_up.id if follow_up else None
        uow.record(
            AuditEscalated(target=how.target, follow_up_id=follow_up_id, **audit.subjects()), actor
        )

    async with app.lock("audit", audit.id):
        before = await show(app, actor, audit.id)
        if audit.stage is not Stage.DONE or audit.finish_request:
            raise Conflict(f"Audit {audit.id} is not done. Wait for its report.")
        if how.target == "none":
            await app.db.write(decide)
        elif not before.has_report:
            raise Conflict(f"Audit {audit.id} ended without its report, {path}.")
        else:
            new = _follow_up(
                audit, path, how, before.advice.prefill if before.advice else Prefill()
            )
            if all((t.flow, t.title) != (new.flow, new.title) for t in before.follow_ups):
                await next_tasks.add(app, actor, new, how, audit, decide)
    return await show(app, actor, audit.id)


def _follow_up(audit: Task, path: str, how: Escalate, prefill: Prefill) -> NewTask:
    flow = Flow(how.target)
    context = prefill.context if how.context is None else how.context
    payload = Payload(
        severity=(how.severity or prefill.severity or "") if flow is Flow.BUG else "",
        constraints=prefill.constraints if how.constraints is None else how.constraints,
    )
    return NewTask(
        project=audit.project_id,
        flow=flow,
        title=how.title or prefill.title or audit.title,
        body=f"{context}\n\nThis follows from the audit report `{path}`.".strip(),
        payload=payload,
    )


async def clean_up(app: App, actor: Actor, task_id: str, how: Launch) -> TaskDetail:
    """A task, since only a reader can tell whether the findings are recorded somewhere lasting."""
    actor.require(Capability.TASKS_WRITE)
    audit, path = await app.db.read(_audit, actor, task_id)

    def remember(uow: UnitOfWork, task: Task) -> None:
        uow.session.get_one(AuditDecision, audit.id).clean_up_id = task.id
        task.base_branch = audit.base_branch

    async with app.lock("audit", audit.id):
        state = await show(app, actor, audit.id)
        if existing := state.clean_up:
            return await app.db.read(lambda uow: detail(uow, get_task(uow, existing.id)))
        if state.kept_because:
            raise Conflict(f"{path} cannot be cleaned up. {state.kept_because}", code="report_kept")
        base = await tip_of(audit.project, audit.base_branch)
        prompts = await load_prompts(audit.project, base)
        mentions = await _mentions(audit, base, path)
        body = prompts.render("jobs/clean-up", report=path, mentions=mentions)
        new = NewTask(
            project=audit.project_id, title=f"Retire the audit: {audit.title[:900]}", body=body
        )
        return await next_tasks.add(app, actor, new, how, prepare=remember)


async def _mentions(audit: Task, base: Tip, path: str) -> list[str]:
    """Any link to it holds its name, which has the task's id in it."""
    name = path.rpartition("/")[2]
    found = await audit.project.git.attempt("grep", "-lzIF", "-e", name, base.commit)
    files = (each.removeprefix(f"{base.commit}:") for each in found.text.split("\0")[:-1])
    return [printable(file) for file in files if file != path][:200]


async def quote_report(app: App, launch: LaunchPlan) -> None:
    """A PRD that follows from an audit is written from its report."""
    if launch.run.task_id is None or launch.continuity is Continuity.CONVERSATION:
        return
    task = await app.db.read(get_task, launch.run.task_id)
    if task.flow is not Flow.PRD or task.source_id is None:
        return
    path = document_of(await app.db.read(doer_of, task.source_id)) or ""
    report = (await _report(app, task.id, path) or "").encode()
    text = report[:_MOST_QUOTED_BYTES].decode(errors="ignore")
    is_cut = len(report) > _MOST_QUOTED_BYTES
    words = launch.prompts.render("jobs/report", path=path, report=fenced(text), is_cut=is_cut)
    if report:
        launch.prompt.append(words)
