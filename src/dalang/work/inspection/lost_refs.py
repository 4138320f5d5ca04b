"""The user's branches, tags and stash entries that went while an agent was at work.

git does not record who deleted them, so they are kept until a person says.
"""

from datetime import datetime

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.tables import find
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.api import Worktree
from dalang.system.git import Git
from dalang.work.inspection.commits import reflog
from dalang.work.inspection.events import LostRefsChanged
from dalang.work.inspection.findings import digest
from dalang.work.inspection.models import STASH, LostRef
from dalang.work.inspection.schemas import LostRefOut, RestoredRef

MOST_LISTED = 1000


async def keep(app: App, worktree: Worktree, lost: list[LostRef]) -> None:
    """Several tasks may notice the same loss."""
    for each in lost:
        each.id = digest(worktree.project.git_dir, each.ref, each.tip)[:12]
    if not (lost := list({each.id: each for each in lost}.values())):
        return
    commands = "".join(f"update {each.keeper} {each.tip}\n" for each in lost)
    await worktree.project.git.run("update-ref", "--stdin", stdin=commands.encode())

    def record(uow: UnitOfWork) -> None:
        new = [each for each in lost if uow.session.get(LostRef, each.id) is None]
        for each in new:
            each.project_id, each.task_id = worktree.project_id, worktree.task_id
            each.noticed_at = uow.now
            uow.add(each)
        if new:
            uow.record(LostRefsChanged(**worktree.subjects()))

    await app.db.write(record)


def list_lost_refs(uow: UnitOfWork) -> list[LostRefOut]:
    query = sa.select(LostRef).order_by(LostRef.noticed_at.desc()).limit(MOST_LISTED)
    return [LostRefOut.model_validate(each) for each in uow.session.scalars(query)]


def _look_up(uow: UnitOfWork, lost_id: str) -> tuple[LostRef, Git]:
    lost = find(uow.session, LostRef, lost_id)
    return lost, uow.session.get_one(Project, lost.project_id).git


async def restore(app: App, actor: Actor, lost_id: str) -> RestoredRef:
    """If its name is in use again, it gets one beside that, so this replaces nothing."""
    async with app.lock("lost refs"):
        lost, git = await app.db.read(_look_up, lost_id)
        ref = lost.ref
        if ref == STASH:
            if lost.tip not in {entry.id for entry in await reflog(git, STASH)}:
                await store_in_stash(git, lost.tip, lost.message)
        else:
            ref = await _create(git, lost)
        await _forget(app, actor, lost, git)
    return RestoredRef(ref=ref, tip=lost.tip)


async def store_in_stash(git: Git, entry: str, message: str) -> None:
    await git.run("stash", "store", "--message", message, entry, env=await git.identity())


async def _create(git: Git, lost: LostRef) -> str:
    for ref in (lost.ref, f"{lost.ref}-restored", f"{lost.ref}-{lost.id}"):
        made = await git.attempt("update-ref", "-m", "dalang: put back", ref, lost.tip, "")
        if made.ok or (await git.attempt("rev-parse", "-q", "--verify", ref)).text == lost.tip:
            return ref
    raise Conflict(f"git could not make {lost.ref}. {made.complaint} It is kept as {lost.keeper}.")


def dismiss(uow: UnitOfWork, actor: Actor, lost_id: str) -> None:
    lost = find(uow.session, LostRef, lost_id)
    lost.in_inbox, lost.noticed_at = False, uow.now
    uow.record(LostRefsChanged(project_id=lost.project_id, task_id=lost.task_id), actor)


async def _forget(app: App, actor: Actor, lost: LostRef, git: Git) -> None:
    def record(uow: UnitOfWork) -> None:
        uow.session.execute(sa.delete(LostRef).filter_by(id=lost.id))
        uow.record(LostRefsChanged(project_id=lost.project_id, task_id=lost.task_id), actor)

    await app.db.write(record)
    await git.attempt("update-ref", "-d", lost.keeper)


async def expire(app: App, actor: Actor, before: datetime) -> None:
    """One that waits in the inbox stays."""
    old = sa.select(LostRef.id).where(~LostRef.in_inbox, LostRef.noticed_at < before)
    async with app.lock("lost refs"):
        for lost_id in await app.db.read(lambda uow: uow.session.scalars(old).all()):
            await _forget(app, actor, *await app.db.read(_look_up, lost_id))
