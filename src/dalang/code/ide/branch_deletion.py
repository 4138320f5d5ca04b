"""Deleting branches. The list and the locks are worked out again here, whatever a client saw."""

from dalang.base.projects.api import Project
from dalang.code.ide import remotes
from dalang.code.ide.access import operable_project
from dalang.code.ide.branches import LOCAL, WHY_LOCKED, survey
from dalang.code.ide.events import BranchDeleted
from dalang.code.ide.schemas import BranchDeletion, BranchOut, BranchResult
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, NotFound
from dalang.runs.worktrees.api import keep_copy


async def delete_merged(
    app: App, actor: Actor, project_id: str, wanted: BranchDeletion
) -> list[BranchResult]:
    project = await operable_project(app, project_id)
    if wanted.scope != "local" and await remotes.has_origin(project):
        await remotes.fetch(app, project)
    found = await survey(app, project, wanted.base)
    known = {branch.name: branch for branch in found.branches}
    results = {name: BranchResult(name=name, deleted=[]) for name in wanted.names}
    on_origin: dict[str, str] = {}
    for name, result in results.items():
        try:
            branch = _unlocked(name, known.get(name))
            local = branch.local if wanted.scope != "remote" else None
            remote = branch.remote if wanted.scope != "local" else None
            if remote and remote.merged:
                on_origin[name] = remote.commit
            if local and local.merged:
                await _delete_local(app, actor, project, name, local.commit)
                result.deleted.append("local")
        except DalangError as error:
            result.problem = error.message
            continue
        sides = {found.base or "a base branch": local, f"origin/{found.base}": remote}
        if lacking := [base for base, side in sides.items() if side and not side.merged]:
            result.problem = f"It is not merged into {' or '.join(lacking)}."
        elif not (local or remote):
            result.problem = f"It is {'only' if wanted.scope == 'local' else 'not'} on origin."
    refused = await remotes.delete_on_origin(app, project, on_origin) if on_origin else {}
    for name, commit in on_origin.items():
        if name in refused:
            results[name].problem = refused[name]
        else:
            results[name].deleted.append("remote")
            await _record(app, actor, project, name, "remote", commit)
    return list(results.values())


async def delete_branch(app: App, actor: Actor, project_id: str, name: str) -> BranchResult:
    """One local branch, merged or not. Commits that are not merged get a ref of their own."""
    project = await operable_project(app, project_id)
    branches = (await survey(app, project)).branches
    local = _unlocked(name, next((each for each in branches if each.name == name), None)).local
    if local is None:
        raise NotFound(f"{name} is only on origin.", code="branch_not_found")
    copy_ref = None if local.merged else await keep_copy(project.git, local.commit)
    await _delete_local(app, actor, project, name, local.commit)
    return BranchResult(name=name, deleted=["local"], copy_ref=copy_ref)


def _unlocked(name: str, branch: BranchOut | None) -> BranchOut:
    if branch is None:
        raise NotFound(f"There is no branch {name}.", code="branch_not_found")
    if branch.locks:
        why = ", and ".join(WHY_LOCKED[lock] for lock in branch.locks)
        raise Conflict(f"{name} is locked: {why}.", code="branch_locked")
    return branch


async def _delete_local(app: App, actor: Actor, project: Project, name: str, commit: str) -> None:
    """Only from `commit`. `git branch -d` would ask whether HEAD has it, not the base."""
    await project.git.run("update-ref", "--no-deref", "-d", LOCAL + name, commit)
    await project.git.attempt("config", "--local", "--remove-section", f"branch.{name}")
    await _record(app, actor, project, name, "local", commit)


async def _record(
    app: App, actor: Actor, project: Project, name: str, where: str, commit: str
) -> None:
    deleted = BranchDeleted(project_id=project.id, branch=name, where=where, commit=commit)
    await app.db.write(lambda uow: uow.record(deleted, actor))
