"""Reopening the task, bringing its branch to the target's tip, and telling the agent."""

from dalang.base.projects.api import Project, Tip, tip_of
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import FollowedUp, latest_follow_up
from dalang.runs.runs.api import Cause, Continuity, LaunchPlan, Run, status
from dalang.runs.worktrees.api import (
    Worktree,
    ensure_present,
    get_worktree,
    keep_replaced,
    lock_of,
)
from dalang.system.git import SLOW_SECONDS, Git
from dalang.work.landing.api import Landing, LandingState
from dalang.work.tasks import api as tasks
from dalang.work.tasks.api import PhaseState, Stage, Task, TaskAction, get_task


def reopen_task(uow: UnitOfWork, event: FollowedUp) -> None:
    """A landing that is under way or was refused stays, since the message may be about it."""
    task = get_task(uow, str(event.task_id))
    tasks.require(uow, task, TaskAction.REOPEN)
    if task.stage is Stage.DONE or (task.stage is Stage.CANCELLED and task.end_commit):
        # With no phase left, the end of the agent's turn finishes it again.
        task.reported = dict.fromkeys(task.phases, PhaseState.SKIPPED.value) | task.reported
        task.done_by = task.done_reason = None
    task.problem = None
    is_landing = task.landing_state not in ("none", "landed", "reverted")
    if task.stage is Stage.CANCELLED or (task.stage is Stage.DONE and not is_landing):
        tasks.reopen(uow, task, reported=task.reported)
        if task.run:
            status.set_complete(uow, task.run, False)


async def move_to_tip(app: App, run: Run) -> None:
    """If its branch has nothing that is yet to land. What is uncommitted comes along."""
    if run.launch.cause is not Cause.FOLLOW_UP or run.worktree is None:
        return
    task, landing = await app.db.read(_with_landing, run)
    if task.landing or task.stacked_on or (landing and landing.state is LandingState.REVERTED):
        return
    async with lock_of(app, run.worktree.id):
        worktree = await ensure_present(app, run.worktree.id)
        git, tip = Git(worktree.path(app.home)), await _tip(task.project, worktree, landing)
        head = await git.commit_of(f"refs/heads/{worktree.branch}")
        if head is None or head != await git.commit_of("HEAD"):
            return
        is_spent = head == worktree.base_commit or (landing and head == landing.source)
        if not (is_spent or await git.is_ancestor(head, tip.commit)):
            return
        await keep_replaced(task.project.git, head, tip.commit)
        switch = ("checkout", "--quiet", "--no-overwrite-ignore", "-B", worktree.branch, tip.commit)
        # git refuses if an uncommitted file is in the way. The agent is then told of the gap.
        if (await git.attempt(*switch, timeout=SLOW_SECONDS)).ok:
            await app.db.write(_record_base, worktree.id, tip)


def _with_landing(uow: UnitOfWork, run: Run) -> tuple[Task, Landing | None]:
    task = get_task(uow, str(run.task_id))
    earlier = task.earlier_landing
    return task, uow.session.get(Landing, earlier["id"]) if earlier else None


async def _tip(project: Project, worktree: Worktree, landing: Landing | None) -> Tip:
    """That of the branch which has its work: it may have landed on origin, or off its base."""
    if landing and landing.found_at:
        for branch in dict.fromkeys([worktree.base_branch, landing.target]):
            for ref in (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}"):
                tip = await project.git.commit_of(ref)
                if tip and await project.git.is_ancestor(landing.found_at, tip):
                    return Tip(branch, tip)
    return await tip_of(project, worktree.base_branch)


def _record_base(uow: UnitOfWork, worktree_id: str, tip: Tip) -> None:
    worktree = get_worktree(uow, worktree_id)
    worktree.base_branch, worktree.base_commit, worktree.start_commit = tip.branch, tip.commit, None


async def brief(app: App, launch: LaunchPlan) -> None:
    run, render = launch.run, launch.prompts.render
    if run.launch.cause is not Cause.FOLLOW_UP or not launch.adapter.takes_instructions:
        return
    task, landing = await app.db.read(_with_landing, run)
    if task.worktree is None:
        return
    git, tip = Git(launch.cwd), await _tip(task.project, task.worktree, landing)
    newest = ("log", "--first-parent", "--max-count=5", "--format=%h %<(60,trunc)%s", tip.commit)
    words = render(
        "follow_ups/message",
        message=await app.db.read(latest_follow_up, run.id),
        brief=render("tasks/brief", task=tasks.facts(task)),
        has_conversation=launch.continuity is Continuity.CONVERSATION,
        next_phase=task.next_phase,
        target=tip.branch,
        landed=(landing.found_at or "")[:12] if landing else "",
        reverted=landing is not None and landing.state is LandingState.REVERTED,
        behind=int(await git.text("rev-list", "--count", f"HEAD..{tip.commit}")),
        commits=await git.text(*newest, "--"),
    )
    launch.prompt.append(words)
