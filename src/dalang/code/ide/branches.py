"""A repository's branches, live from git, and the five locks that keep one from being deleted."""

import json
from collections import defaultdict
from pathlib import Path

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.code.ide.access import readable_project
from dalang.code.ide.graph import LONGEST_SUBJECT, commit_time
from dalang.code.ide.models import ENDED, Operation
from dalang.code.ide.remotes import has_origin
from dalang.code.ide.schemas import Branches, BranchOut, BranchSide, Lock
from dalang.core.app import App
from dalang.core.errors import NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import IS_ACTIVE, Run, RunStatus
from dalang.runs.worktrees.api import Worktree
from dalang.system.git_status import being_rebased
from dalang.work.landing.api import IS_UNDER_WAY, Landing
from dalang.work.tasks.api import Stage, Task

LOCAL, REMOTE = "refs/heads/", "refs/remotes/origin/"
WHY_LOCKED = {
    Lock.CURRENT: "it is the current branch",
    Lock.BASE: "it is the base branch",
    Lock.WORKTREE: "it is checked out in a worktree",
    Lock.TASK: "an open task uses it",
    Lock.RUN: "a run uses it",
}


async def list_branches(app: App, project_id: str, base: str | None, unmerged: bool) -> Branches:
    found = await survey(app, await readable_project(app, project_id), base)
    if not unmerged:
        found.branches = [branch for branch in found.branches if _is_merged(branch)]
    return found


async def current_branch(project: Project) -> str | None:
    head = await project.git.attempt("symbolic-ref", "--quiet", "HEAD")
    return head.text.removeprefix(LOCAL) or None


async def survey(app: App, project: Project, wanted_base: str | None = None) -> Branches:
    """Every branch, newest first. `for-each-ref` has no rows such as "(no branch)" to skip."""
    listing = await project.git.text(
        *("for-each-ref", "--sort=-committerdate", LOCAL, REMOTE),
        "--format=%(refname)%00%(symref)%00%(objectname)%00%(committerdate:unix)%00%(subject)",
    )
    rows = [line.split("\0", 4) for line in listing.split("\n") if line]
    tips = {ref: commit for ref, symref, commit, *_ in rows if not symref}
    current = await current_branch(project)
    base = _base_among(tips, wanted_base, current)
    merged = await _merged(project, tips, base)
    names = {ref.removeprefix(LOCAL if ref.startswith(LOCAL) else REMOTE) for ref, *_ in rows}
    locks, tasks = await app.db.read(_users, project.id, names)
    origin_default = [symref.removeprefix(REMOTE) for _, symref, *_ in rows if symref]
    for name in filter(None, (base, project.base_branch, *origin_default)):
        locks[name].add(Lock.BASE)
    for name in await _checked_out_elsewhere(project):
        locks[name].add(Lock.WORKTREE)
    if current:
        locks[current].add(Lock.CURRENT)

    def side(ref: str) -> BranchSide | None:
        return BranchSide(commit=tips[ref], merged=ref in merged) if ref in tips else None

    branches: dict[str, BranchOut] = {}
    for ref, symref, _, stamp, subject in rows:
        name = ref.removeprefix(LOCAL if ref.startswith(LOCAL) else REMOTE)
        if not symref and name not in branches:
            branches[name] = BranchOut(
                name=name,
                local=side(LOCAL + name),
                remote=side(REMOTE + name),
                subject=subject[:LONGEST_SUBJECT],
                time=commit_time(stamp),
                locks=[lock for lock in Lock if lock in locks[name]],
                task_id=tasks.get(name),
            )
    return Branches(
        base=base,
        current=current,
        has_origin=await has_origin(project),
        branches=[*branches.values()],
    )


def _is_merged(branch: BranchOut) -> bool:
    return any(side and side.merged for side in (branch.local, branch.remote))


def _base_among(tips: dict[str, str], wanted: str | None, current: str | None) -> str | None:
    def exists(name: str) -> bool:
        return LOCAL + name in tips or REMOTE + name in tips

    if wanted and not exists(wanted):
        raise NotFound(f"There is no branch {wanted}.", code="branch_not_found")
    return next(
        (name for name in (wanted, "main", "master", current) if name and exists(name)), None
    )


async def _merged(project: Project, tips: dict[str, str], base: str | None) -> set[str]:
    """By the base's commit: a tag or a file may have its name. Origin's go by origin's base."""
    merged: set[str] = set()
    for place in (LOCAL, REMOTE):
        if base and (tip := tips.get(place + base)):
            refs = await project.git.text(
                "for-each-ref", "--format=%(refname)", f"--merged={tip}", place
            )
            merged.update(refs.split("\n"))
    return merged


async def _checked_out_elsewhere(project: Project) -> list[str]:
    linked = [each.branch for each in (await project.git.checkouts())[1:] if each.branch]
    return [*linked, *being_rebased(Path(project.git_dir))]


def _users(
    uow: UnitOfWork, project_id: str, branches: set[str]
) -> tuple[defaultdict[str, set[Lock]], dict[str, str]]:
    """The locks that the database knows of, and the task of each branch."""
    locks: defaultdict[str, set[Lock]] = defaultdict(set)
    ours = Worktree.project_id == project_id
    is_open = sa.and_(
        Task.project_id == project_id,
        Task.deleted_at.is_(None),
        Task.stage.in_([Stage.BACKLOG, Stage.PLANNING, Stage.EXECUTING])
        | Task.finish_request.is_not(None)
        | Task.id.in_(sa.select(Landing.task_id).where(IS_UNDER_WAY)),
    )
    # A task needs the branch that it starts from and lands on, as well as its own.
    of_tasks = sa.select(Task.base_branch, Worktree.branch, Worktree.base_branch)
    of_tasks = of_tasks.outerjoin(Worktree, Task.worktree_id == Worktree.id).where(is_open)
    for names in uow.session.execute(of_tasks):
        for name in filter(None, names):
            locks[name].add(Lock.TASK)
    may_go_on = IS_ACTIVE | ((Run.status == RunStatus.PARKED) & Worktree.on_disk)
    of_runs = sa.select(Worktree.branch).join(Run, Run.worktree_id == Worktree.id)
    operated = sa.select(Operation.branch).where(Operation.project_id == project_id)
    for query in (of_runs.where(ours, may_go_on), operated.where(Operation.state.not_in(ENDED))):
        for name in uow.session.scalars(query):
            locks[name].add(Lock.RUN)
    owners = sa.select(Worktree.branch, Task.id).join(Task, Task.worktree_id == Worktree.id)
    # As one value: there may be more branches than a query takes parameters.
    listed = sa.select(sa.func.json_each(json.dumps([*branches])).table_valued("value"))
    owners = owners.where(ours, Worktree.branch.in_(listed), Task.deleted_at.is_(None))
    rows = uow.session.execute(owners)
    return locks, {row.branch: row.id for row in rows}
