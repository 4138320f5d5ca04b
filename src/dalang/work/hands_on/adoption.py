"""`dalang adopt`: a task that begins with a copy of the user's uncommitted changes."""

from collections.abc import Callable
from pathlib import Path

from dalang.base.projects.api import Project, Tip, accepted_recipe, get_project, tip_of
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Cause, Continuity, LaunchPlan
from dalang.runs.worktrees.api import PRIVATE_PATHS, Caches, Workspace, is_within, plan_worktree
from dalang.system.git import Git, name_some, printable
from dalang.system.git_commit import loose_commit
from dalang.system.git_snapshot import capture as capture_files
from dalang.system.git_status import Change, Status, read_status
from dalang.work.hands_on.checkouts import chosen_checkout
from dalang.work.hands_on.conversations import find_conversation
from dalang.work.hands_on.schemas import Adoptable, Adopted, Adoption
from dalang.work.hands_on.tryouts import refuse_while_tried
from dalang.work.inspection.api import adopted_ref
from dalang.work.snapshots.api import Reason, Snapshot, SnapshotSettings, capture
from dalang.work.tasks import api as tasks
from dalang.work.tasks.api import NewTask


async def show_adoptable(app: App, project_id: str, checkout: str | None = None) -> Adoptable:
    project = await app.db.read(get_project, project_id)
    folder = await chosen_checkout(app, project, checkout)
    status, _, is_work = await _look(app, project, folder)
    return Adoptable(
        checkout=str(folder),
        branch=status.branch,
        files=_names([change.path for change in status.changes if is_work(change)]),
        left_out=_names([change.path for change in status.changes if not is_work(change)]),
    )


async def _look(
    app: App, project: Project, checkout: Path
) -> tuple[Status, Tip, Callable[[Change], bool]]:
    """Its state, where a task of it begins, and which of its changes go along."""
    await app.db.read(refuse_while_tried, project.id)
    status = await read_status(Git(checkout))
    tip = await tip_of(project, status.branch)
    if not (status.head and await project.git.is_ancestor(status.head, tip.commit)):
        raise Conflict(f"{checkout} has commits that are on no branch. Switch to a new branch.")
    # What `copy` brings, such as `.env`, must never enter a git object.
    nowhere = app.home.scratch / new_id()
    patterns = (await accepted_recipe(project, tip)).copy
    copied = set(await Workspace(app, project, nowhere, nowhere).to_copy(patterns))
    private, caches = app.plugins.get(PRIVATE_PATHS), Caches(checkout)

    def is_work(change: Change) -> bool:
        path = change.path
        if change.submodule or path.endswith("/") or is_within(path, private):
            return False
        return not (change.untracked and (is_within(path, copied) or path in caches))

    return status, Tip(tip.branch, status.head), is_work


async def adopt(app: App, actor: Actor, project_id: str, how: Adoption) -> Adopted:
    project = await app.db.read(get_project, project_id)
    checkout = await chosen_checkout(app, project, how.checkout)
    own, transcript = None, None
    if how.conversation:
        actor.require_admin()
        if not how.start:
            raise Conflict("A conversation can only go to a task that starts at once.")
        own, transcript = await find_conversation(
            app, project, checkout, how.agent, how.conversation
        )
    status, base, is_work = await _look(app, project, checkout)
    largest = int(app.settings.of(SnapshotSettings).largest_file_mib * 2**20)
    files = await capture_files(
        checkout, app.home.scratch, largest, select=lambda found: list(filter(is_work, found))
    )
    if files.head != base.commit:
        raise Conflict(f"HEAD has just moved in {checkout}. Ask again.")
    taken = await project.git.fields(
        "diff-tree", "-r", "-z", "--name-only", base.commit, files.tree
    )
    left_out = [*files.omitted, *(change.path for change in status.changes if not is_work(change))]
    if not (taken or own):
        raise Conflict(f"{checkout} has no uncommitted changes to adopt.", code="nothing_to_adopt")

    begun = f"the changes to {name_some(taken, 3)}" if taken else "what this conversation began"
    new = NewTask(
        project=project.id,
        title=how.title or f"Finish {' '.join(begun.split())}",
        body=how.body,
        agent=own.agent if own else how.agent,
        base_branch=status.branch,
    )
    checked = await tasks.check_new(app, new) if how.start else None
    task_id, namer = new_id(), await tasks.namer_for(project)
    commit = await loose_commit(project.git, files.tree, base.commit, message="Adopted changes")
    first = Snapshot(id=new_id(), worktree_id=task_id, commit=commit, tree=files.tree)
    first.head, first.uncommitted, first.omitted = base.commit, len(taken), {}
    first.reason, first.pinned = Reason.ADOPTION, True
    for ref in (first.ref, adopted_ref(task_id)):
        await project.git.run("update-ref", ref, commit)

    def create(uow: UnitOfWork) -> Adopted:
        task = tasks.create_task(uow, actor, new, task_id)
        branch = namer.name(uow, task) if namer else None
        task.worktree = plan_worktree(
            uow, task.project, task_id, base, task_id=task_id, branch=branch
        )
        task.worktree.has_history = True  # so it is built from its snapshot
        capture.record(uow, first)
        if checked:
            tasks.begin(uow, actor, task, checked)
        if own and (run := task.run):
            run.conversation_id, run.transcript_path, run.forks = own.id, str(transcript), True
        shown = dict(tasks.detail(uow, task))
        return Adopted(**shown, files=_names(taken), left_out=_names(left_out))

    return await app.db.write(create)


def _names(paths: list[str]) -> list[str]:
    return [printable(path) for path in sorted(paths)]


async def brief(app: App, launch: LaunchPlan) -> None:
    run = launch.run
    if not (run.worktree and launch.adapter.takes_instructions and run.launch.cause is Cause.START):
        return
    last = await app.db.read(capture.newest, run.worktree.id)
    if last and last.reason is Reason.ADOPTION:
        moved = launch.continuity is Continuity.CONVERSATION
        words = launch.prompts.render(
            "hands_on/adopted", has_conversation=moved, folder=str(launch.cwd)
        )
        launch.prompt.append(words)
