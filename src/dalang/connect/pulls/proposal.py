"""Push a landing that has passed verify, and open its pull request. Each step may be repeated."""

import sqlalchemy as sa

from dalang.base.projects.api import Tip, fetching
from dalang.connect.github.api import GitHubAway, LoginChanged, Repository, connect, repository_of
from dalang.connect.pulls.description import describe
from dalang.connect.pulls.models import Kind, NoteState, Pull, PullState
from dalang.connect.pulls.news import web_link
from dalang.connect.pulls.poller import settle_if_ended
from dalang.connect.pulls.service import announce, get_pull, open_pull
from dalang.connect.pulls.settings import PullSettings
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.system.git import name_some
from dalang.system.git_merge_tree import merge_tree
from dalang.work.checkpoints.api import without_checkpoints
from dalang.work.landing.api import (
    UNDER_WAY,
    Landing,
    LandingSettings,
    LandingState,
    get_landing,
    look_at,
    origin,
    refuse_dropped_work,
    set_state,
)
from dalang.work.tasks.api import Destination

_MOST_PUSHES = 3


async def propose(app: App, landing: Landing) -> None:
    try:
        async with app.lock("pull", landing.task_id):
            await _propose(app, landing)
    except GitHubAway as away:
        raise fetching.Unreachable(away.message) from None


async def _propose(app: App, landing: Landing) -> None:
    connect(app)  # with no token, nothing is pushed either
    if earlier := await app.db.read(open_pull, landing.task_id):
        await settle_if_ended(app, earlier)
    pull = await app.db.write(_intend, landing.id, await repository_of(app, landing.task.project))
    if pull is None:
        return
    await _push(app, pull, landing)
    crash_point("pull.pushed")
    number, url = (pull.number, pull.url) if pull.number else await _open(app, pull, landing)
    crash_point("pull.opened")
    await app.db.write(_record_open, pull.id, landing.id, number, url)


def _intend(uow: UnitOfWork, landing_id: str, repository: Repository) -> Pull | None:
    landing = get_landing(uow, landing_id)
    if landing.state not in UNDER_WAY or landing.task.worktree is None:
        return None
    unended = Pull.state.in_([PullState.OPENING, PullState.OPEN])
    pull = uow.session.scalar(sa.select(Pull).where(Pull.task_id == landing.task_id, unended))
    if pull and pull.number and pull.target != landing.target:
        raise Conflict(
            f"Its pull request #{pull.number} is for {pull.target}. Land it there, or change that "
            "on GitHub first."
        )
    pull = pull or Pull(
        project_id=landing.project_id,
        task=landing.task,
        branch=landing.task.worktree.branch,
        state=PullState.OPENING,
        landing_id=landing.id,
        created_at=uow.now,
    )
    if pull.number is None:
        pull.owner, pull.repo, pull.target = repository.owner, repository.name, landing.target
    return uow.add(pull)


async def _push(app: App, pull: Pull, landing: Landing) -> None:
    project, seconds = landing.task.project, app.settings.of(LandingSettings).remote_timeout
    work = await without_checkpoints(project.git, str(landing.passed_on), str(landing.source))
    for _ in range(_MOST_PUSHES):
        async with fetching.lock_of(app, project):
            theirs = await fetching.find_tip(project, pull.branch, seconds)
        if theirs and not pull.number and landing.task.worktree:
            await refuse_dropped_work(landing.task.worktree, theirs, work)
        if theirs and await project.git.is_ancestor(work, theirs.commit):
            return
        commit = await _on_top_of(theirs, work, landing) if theirs else work
        await app.db.write(_note_push, pull.id, commit, landing.id)
        if await origin.push(app, project, theirs or Tip(pull.branch, ""), commit, seconds):
            return
    raise fetching.Unreachable(f"Others keep pushing to origin/{pull.branch}; trying again soon.")


async def _on_top_of(theirs: Tip, work: str, landing: Landing) -> str:
    """Reviewers may have pushed to the branch. Their commits are merged, never overwritten."""
    git = landing.task.project.git
    if await git.is_ancestor(theirs.commit, work):
        return work
    merged = await merge_tree(git, work, theirs.commit)
    if merged.conflicts:
        raise Conflict(
            f"origin/{theirs.branch} has commits that conflict with the new work in "
            f"{name_some(merged.conflicts)}. Merge it in the task's worktree, and land it again."
        )
    made = await git.run(
        *("commit-tree", "-p", work, "-p", theirs.commit, merged.tree),
        stdin=f"Merge origin/{theirs.branch}\n".encode(),
        env=await git.identity(),
    )
    return made.text


def _note_push(uow: UnitOfWork, pull_id: str, commit: str, landing_id: str) -> None:
    pull = get_pull(uow, pull_id)
    pull.pushes = pull.pushes | {commit: landing_id}


async def _open(app: App, pull: Pull, landing: Landing) -> tuple[int, str | None]:
    """One that exists is adopted: ours from before a crash, or one that a person opened."""
    github = connect(app)
    pulls = f"/repos/{pull.owner}/{pull.repo}/pulls"
    for found in await github.every(pulls, head=f"{pull.owner}:{pull.branch}", state="all"):
        is_ours = found["state"] == "open" or pull.mark in (found["body"] or "")
        if is_ours and found["head"]["ref"] == pull.branch:
            return found["number"], web_link(found["html_url"])
    made = await github.post(
        pulls,
        **await describe(pull, landing),
        head=pull.branch,
        base=pull.target,
        draft=app.settings.of(PullSettings).draft,
    )
    return made["number"], web_link(made["html_url"])


def _record_open(
    uow: UnitOfWork, pull_id: str, landing_id: str, number: int, url: str | None
) -> None:
    pull = get_pull(uow, pull_id)
    pull.state, pull.number, pull.url = PullState.OPEN, number, url
    pull.landing_id, pull.checks = landing_id, []
    for note in pull.notes:
        if note.kind is not Kind.COMMENT and note.state is NoteState.DUE:
            note.state = NoteState.OUTDATED
    reason = f"It is in pull request #{number}: {url}"
    set_state(uow, landing_id, LandingState.IN_REVIEW, reason)
    announce(uow, pull)


def on_login_changed(uow: UnitOfWork, _changed: LoginChanged) -> None:
    waiting = {"state": LandingState.WAITING, "destination": Destination.PULL_REQUEST}
    for landing in uow.session.scalars(sa.select(Landing).filter_by(**waiting)).all():
        look_at(uow, landing)
