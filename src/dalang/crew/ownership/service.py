"""Approving a change to another's files, and showing who owns what."""

import asyncio
from collections import Counter, defaultdict

import sqlalchemy as sa

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, Forbidden
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.events import OwnershipChanged
from dalang.crew.mail import service as mail
from dalang.crew.models import OVERVIEW, PERSON
from dalang.crew.ownership import store
from dalang.crew.ownership.globs import Owners
from dalang.crew.ownership.models import Approval, Ownership
from dalang.crew.ownership.schemas import (
    ApprovalOut,
    FolderOut,
    NewApproval,
    OwnerOut,
    OwnershipMap,
    PathOwners,
)
from dalang.system.git import printable
from dalang.system.git_files import inside_path

MOST_APPROVALS = _MOST_LISTED = 500


async def approve(
    app: App, actor: Actor, project: str | None, new: NewApproval
) -> list[ApprovalOut]:
    """It lasts until that specialist's branch has landed."""
    project_id, given = await app.db.write(_approve, actor, project, new)
    await store.renew_guards(app, project_id)
    return given


def _approve(
    uow: UnitOfWork, actor: Actor, project: str | None, new: NewApproval
) -> tuple[str, list[ApprovalOut]]:
    member = roster.identify(uow, actor, project, Capability.GIT_OPERATE)
    specialist = roster.get_specialist(uow, member.crew_id, new.prefix)
    if specialist.crew_task is None:
        raise Conflict(f"{specialist.prefix} has no work under way. Spawn it first.")
    owners = store.current(uow, specialist.project_id)
    for path in new.paths if member.address not in (PERSON, OVERVIEW) else ():
        whose = owners.of(path.strip("/"))
        if not owners.globs.get(member.address) or (whose and member.address not in whose):
            raise Forbidden(f"{path} is not yours. Its owner or {OVERVIEW} can approve that.")
    crew_task_id = specialist.crew_task.id
    earlier = uow.session.scalars(sa.select(Approval).filter_by(task_id=crew_task_id)).all()
    globs = set(new.paths) - {each.glob for each in earlier if each.approver == member.address}
    if len(earlier) + len(globs) > MOST_APPROVALS:
        raise Conflict(
            f"A crew task can have {MOST_APPROVALS} approvals. Approve a folder instead."
        )
    for glob in sorted(globs):
        uow.add(
            Approval(task_id=crew_task_id, glob=glob, approver=member.address, created_at=uow.now)
        )
    if globs and member.address == PERSON:  # an agent says so itself
        body = f"The user lets you change these until your branch lands: {', '.join(sorted(globs))}"
        mail.tell(uow, member.crew_id, specialist.prefix, "A change is approved", body, wakes=False)
    uow.record(OwnershipChanged(**specialist.subjects()), actor)
    given = _approvals(uow, member.crew_id, specialist.project_id)
    return specialist.project_id, [each for each in given if each.prefix == specialist.prefix]


def _approvals(uow: UnitOfWork, crew_id: str, project_id: str) -> list[ApprovalOut]:
    crew = (each for each in roster.everyone(uow, crew_id) if each.project_id == project_id)
    crew_tasks = {each.crew_task.id: each.prefix for each in crew if each.crew_task}
    query = (
        sa.select(Approval).where(Approval.task_id.in_(crew_tasks)).order_by(Approval.created_at)
    )
    return [
        ApprovalOut(
            prefix=crew_tasks[a.task_id], glob=a.glob, approver=a.approver, created_at=a.created_at
        )
        for a in uow.session.scalars(query)
    ]


async def owners_of(
    app: App, actor: Actor, project: str | None, paths: list[str]
) -> list[PathOwners]:
    member = await app.db.read(roster.identify, actor, project, Capability.CREW_READ)
    await store.refresh(app, member.project)
    owners = await app.db.read(store.current, member.project.id)
    return [PathOwners(path=path, owners=owners.of(path)) for path in map(inside_path, paths)]


async def draw_map(
    app: App, actor: Actor, project: str | None = None, folder: str = ""
) -> OwnershipMap:
    member = await app.db.read(roster.identify, actor, project, Capability.CREW_READ)
    tip, folder = await store.refresh(app, member.project), inside_path(folder)
    files = await member.project.git.fields("ls-tree", "-r", "-z", "--name-only", tip.commit)

    def stored(uow: UnitOfWork) -> tuple[Ownership, set[str], list[ApprovalOut]]:
        prefixes = {each.prefix for each in roster.everyone(uow, member.crew_id)}
        given = _approvals(uow, member.crew_id, member.project.id)
        return uow.session.get_one(Ownership, member.project.id), prefixes, given

    row, prefixes, approvals = await app.db.read(stored)
    whose = await asyncio.to_thread(_resolve, store.compiled(row.globs), files)
    counts = Counter(owners[0] for owners in whose.values() if len(owners) == 1)
    unowned = [path for path, owners in whose.items() if not owners]
    ambiguous = [path for path, owners in whose.items() if len(owners) > 1]
    return OwnershipMap(
        project_id=row.project_id,
        problem=row.problem,
        owners=[
            OwnerOut(prefix=prefix, globs=own, files=counts[prefix], in_crew=prefix in prefixes)
            for prefix, own in row.globs.items()
        ],
        folder=folder,
        entries=await asyncio.to_thread(_entries, whose, folder),
        unowned=unowned[:_MOST_LISTED],
        unowned_count=len(unowned),
        ambiguous=[PathOwners(path=path, owners=whose[path]) for path in ambiguous[:_MOST_LISTED]],
        ambiguous_count=len(ambiguous),
        approvals=approvals,
    )


def _resolve(owners: Owners, files: list[str]) -> dict[str, list[str]]:
    return {printable(path): owners.of(path) for path in files}


def _entries(whose: dict[str, list[str]], folder: str) -> list[FolderOut]:
    start = f"{folder}/" if folder else ""
    shares: defaultdict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
    for path, owners in whose.items():
        if path.startswith(start):
            name, slash, _ = path.removeprefix(start).partition("/")
            shares[not slash, start + name][owners[0] if len(owners) == 1 else ""] += 1
    return [
        FolderOut(
            path=path,
            is_file=is_file,
            files=counts.total(),
            owners={prefix: count for prefix, count in counts.most_common() if prefix},
        )
        for (is_file, path), counts in sorted(shares.items())[:_MOST_LISTED]
    ]
