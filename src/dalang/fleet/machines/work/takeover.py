"""Making a task of another machine's into one of this machine's, from its fencing ref."""

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import Tip
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.events import LandedElsewhere, LeaseDue, TaskTakenUp
from dalang.fleet.machines.models import Claim, Lease
from dalang.fleet.machines.work import claims, fencing_refs, parcels
from dalang.fleet.machines.work.fencing_refs import Arrival, FencingRef, Link
from dalang.fleet.machines.work.holders import is_leased
from dalang.runs.runs import api as runs
from dalang.runs.runs.api import Cause, Run, RunKind, Wanted, until_ended
from dalang.runs.worktrees.api import (
    Worktree,
    copies_in,
    get_worktree,
    keep_open,
    keep_replaced,
    lock_of,
    plan_worktree,
)
from dalang.system.git import name_some
from dalang.system.git_snapshot import restore
from dalang.work.scheduler.api import AutomaticRun
from dalang.work.snapshots.api import Reason, Snapshot, capture, take_undo
from dalang.work.tasks.api import (
    Checked,
    LandingSummary,
    Stage,
    Start,
    Task,
    model_choice,
    request_finish,
    set_stage,
    show_landing,
)

TAKEOVER = Actor("system", "takeover", "takeover", is_admin=True)


async def take_up(
    app: App, me: str, task: Task, checked: Checked, found: Link | None, was_sent: bool
) -> None:
    """The hub's claim is this machine's. The caller holds the fencing ref's lock."""
    fresh = FencingRef(machine=me, base_branch=checked.base.branch, base_commit=checked.base.commit)
    source = found.fencing_ref.machine if found else None
    while found is None or found.fencing_ref.machine != me:  # its last holder may push once more
        fencing_ref = (found.fencing_ref if found else fresh).model_copy(update={"machine": me})
        found = await fencing_refs.push(app, task, fencing_ref, found.commit if found else None)
    for run in await app.db.read(_live_runs, task.id):  # of work that was set aside here
        await app.db.write(_stop, run)
        await until_ended(app, run)
    async with lock_of(app, task.id):
        await _open_parcels(app, task, found)
        # Its machine may have gone before it sent anything.
        if not await task.project.git.commit_of(found.fencing_ref.base_commit):
            found = Link(
                found.commit,
                found.fencing_ref.model_copy(update={"base_commit": fresh.base_commit}),
            )
        snapshot = (
            await _unpack(app, task, found.fencing_ref) if not found.fencing_ref.landed else None
        )
        await app.db.write(_arrive, task.id, checked, found, snapshot, source, was_sent)


async def _open_parcels(app: App, task: Task, link: Link) -> None:
    claim = await app.db.read(lambda uow: uow.session.get(Claim, task.id))
    key, head = claims.key_of(app.home, claim), link.fencing_ref.head
    if left := await parcels.unpack(app, task, key, link.commit, head):
        key, title = f"left:{link.commit}", f"Some files were too much to send: {task.title}"
        body = (
            f"The machine that had it keeps {name_some(left)}. There: dalang storage kept {task.id}"
        )
        about = LeaseDue(**task.subjects())
        await app.db.write(notify, key, Level.WARNING, title, body, about=about)


def _live_runs(uow: UnitOfWork, task_id: str) -> list[str]:
    return list(
        uow.session.scalars(sa.select(Run.id).where(Run.task_id == task_id, runs.HAS_PROCESS))
    )


def _stop(uow: UnitOfWork, run_id: str) -> None:
    runs.request_end(uow, runs.get_run(uow, run_id), Wanted.STOPPED, TAKEOVER)


async def _unpack(app: App, task: Task, fencing_ref: FencingRef) -> Snapshot | None:
    """Point its branch at the fencing ref's work. What it had here stays among its snapshots."""
    if fencing_ref.snapshot is None:
        return None
    git, head = task.project.git, fencing_ref.head or fencing_ref.base_commit
    worktree = task.worktree and await app.db.read(get_worktree, task.worktree.id)
    branch = worktree.branch if worktree else f"dalang/{task.id}"
    snapshot = Snapshot(id=new_id(), worktree_id=task.id, commit=fencing_ref.snapshot, head=head)
    snapshot.tree = await git.text("rev-parse", f"{fencing_ref.snapshot}^{{tree}}")
    changed = await git.fields("diff-tree", "-r", "-z", "--name-only", head, fencing_ref.snapshot)
    snapshot.reason, snapshot.uncommitted, snapshot.omitted = Reason.HANDOVER, len(changed), {}
    await git.run("update-ref", snapshot.ref, snapshot.commit)
    await keep_replaced(git, await git.commit_of(f"refs/heads/{branch}"), head)
    if worktree and worktree.on_disk and (path := worktree.path(app.home)).is_dir():
        present = await take_undo(app, worktree, fencing_ref.snapshot)
        await restore(
            path,
            present=present.commit,
            wanted=fencing_ref.snapshot,
            branch=branch,
            head=head,
            spared=copies_in(app.home, worktree),
        )
    else:
        await git.run("update-ref", f"refs/heads/{branch}", head)
    return snapshot


def _arrive(
    uow: UnitOfWork,
    task_id: str,
    checked: Checked,
    link: Link,
    snapshot: Snapshot | None,
    source: str | None,
    was_sent: bool,
) -> None:
    task, claim, fencing_ref = (
        uow.session.get_one(Task, task_id),
        uow.session.get(Claim, task_id),
        link.fencing_ref,
    )
    is_over = task.deleted_at or task.stage is Stage.CANCELLED
    if is_over or claim is None or claim.machine != fencing_ref.machine or is_leased(uow, task_id):
        return
    uow.add(
        Lease(
            task_id=task.id,
            link=link.commit,
            fencing_ref=fencing_ref.model_dump(mode="json"),
            due=new_id(),
        )
    )
    task.machine = task.result = task.landing = task.run = task.end_commit = None
    task.reported = {name: state.value for name, state in fencing_ref.reported.items()}
    uow.record(TaskTakenUp(source=source, task_id=task.id, project_id=task.project_id), TAKEOVER)
    uow.record(LeaseDue(task_id=task.id, project_id=task.project_id))
    if fencing_ref.landed:
        _record_landed(uow, task, fencing_ref, fencing_ref.landed)
        return
    worktree = _worktree(uow, task, fencing_ref, snapshot)
    task.land_when_done |= fencing_ref.lands
    task.done_at = None  # so that its finish here counts as the first, for what lands by itself
    set_stage(uow, task, task.working_stage, TAKEOVER)
    if fencing_ref.done and snapshot:
        request_finish(uow, task, TAKEOVER)
        return
    task.run = runs.create_run(
        uow,
        TAKEOVER,
        RunKind.TASK,
        task.title,
        task.project,
        checked.adapter,
        worktree=worktree,
        cause=Cause.HANDOVER if snapshot else Cause.START,
        choice=model_choice(task, Start()),
    )
    uow.session.flush()
    if not was_sent:
        uow.session.add(AutomaticRun(run_id=task.run.id))


def _worktree(
    uow: UnitOfWork, task: Task, fencing_ref: FencingRef, snapshot: Snapshot | None
) -> Worktree:
    base = Tip(fencing_ref.base_branch, fencing_ref.base_commit)
    task.worktree = task.worktree or plan_worktree(
        uow, task.project, task.id, base, task_id=task.id
    )
    keep_open(uow, task.worktree)
    if snapshot:
        task.worktree.base_branch, task.worktree.base_commit = base.branch, base.commit
        task.worktree.has_history = True
        capture.record(uow, snapshot)
    return task.worktree


def _record_landed(uow: UnitOfWork, task: Task, fencing_ref: FencingRef, arrival: Arrival) -> None:
    """Its machine was gone before it could say so."""
    summary = LandingSummary(id=new_id(), state="landed", reason=None, **arrival.model_dump())
    task.end_commit, task.done_at, task.land_when_done = (
        fencing_ref.head,
        task.done_at or uow.now,
        False,
    )
    set_stage(uow, task, Stage.DONE, TAKEOVER)
    show_landing(uow, task, summary)
    uow.record(LandedElsewhere(branch=arrival.target, **task.subjects()))
