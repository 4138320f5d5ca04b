"""Ask GitHub about each open pull request, until it is merged or closed."""

import time

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import Tip, branch_name, fetching
from dalang.base.prompts.api import storable
from dalang.connect.github.api import Json, connect
from dalang.connect.pulls.description import given_for
from dalang.connect.pulls.events import PullChanged
from dalang.connect.pulls.models import Kind, NoteState, Pull, PullState
from dalang.connect.pulls.news import News, Reader
from dalang.connect.pulls.schemas import PullDetail
from dalang.connect.pulls.service import (
    IS_FOLLOWED,
    announce,
    get_pull,
    live_landing,
    newest_pull,
    open_pull,
    show_pull,
)
from dalang.connect.pulls.settings import PullSettings
from dalang.core.actors import SYSTEM
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.landing.api import (
    UNDER_WAY,
    Landing,
    LandingState,
    call_off,
    get_landing,
    look_at,
    origin,
    set_state,
)


def _last_looks(_app: App) -> dict[str, float]:
    return {}


async def _follow(app: App, task_id: str) -> float | None:
    looks, interval = app.resource(_last_looks), app.settings.of(PullSettings).poll_seconds
    async with app.lock("pull", task_id):
        if (wait := looks.get(task_id, -interval) + interval - time.monotonic()) > 0:
            return wait
        await _look(app, task_id)
        return interval if task_id in looks else None


async def refresh(app: App, task_id: str) -> PullDetail:
    owner = (await app.db.read(newest_pull, task_id)).task_id
    async with app.lock("pull", owner):
        await _look(app, owner)
    return await app.db.read(show_pull, task_id)


async def _look(app: App, task_id: str) -> None:
    """The caller holds the lock."""
    looks = app.resource(_last_looks)
    if (pull := await app.db.read(open_pull, task_id)) is None:
        looks.pop(task_id, None)
        return
    try:
        if remote := await settle_if_ended(app, pull):
            await _reword(app, pull, remote)
            known = await app.db.read(lambda uow: {n.key for n in get_pull(uow, pull.id).notes})
            news = await Reader(connect(app), pull, known).read(remote)
            crash_point("pull.read")
            await app.db.write(_record_news, pull.id, news)
    except Unavailable:
        raise
    except DalangError as error:
        await app.db.write(_record_problem, pull.id, storable(error.message))
    looks[task_id] = time.monotonic()


async def _reword(app: App, pull: Pull, remote: Json) -> None:
    if (given := given_for(pull.task, pull)) == pull.given:
        return
    if new := {k: text for k, text in given.items() if text not in (pull.given.get(k), remote[k])}:
        await connect(app).patch(f"/repos/{pull.owner}/{pull.repo}/pulls/{pull.number}", **new)
    sent = sa.update(Pull).filter_by(id=pull.id).values(given=given)
    await app.db.write(lambda uow: uow.session.execute(sent))


async def settle_if_ended(app: App, pull: Pull) -> Json | None:
    """Returns GitHub's record of it if it is still open. The caller holds the lock."""
    github, project = connect(app), pull.task.project
    remote: Json = await github.get(f"/repos/{pull.owner}/{pull.repo}/pulls/{pull.number}")
    if (target := remote["base"]["ref"]) != pull.target:
        await app.db.write(_retarget, pull.id, target)
    if remote["state"] == "open":
        return remote
    if not remote["merged"]:
        await app.db.write(_record_closed, pull.id)
        return None
    tip = await origin.fetch_tip(app, project, target)
    commit = await project.git.commit_of(remote["merge_commit_sha"] or tip.commit)
    if not (commit and await project.git.is_ancestor(commit, tip.commit)):
        raise fetching.Unreachable(f"It is merged, but origin/{target} does not have that commit.")
    async with fetching.lock_of(app, project):
        await origin.catch_up(project, Tip(target, commit))
    merger = remote["merged_by"]["login"] if remote["merged_by"] else None
    is_aside = await branch_name(project) not in (None, target)  # it may have been retargeted
    landing = await app.db.read(_landing_of, pull.id, remote["head"]["sha"])
    same = await project.git.attempt(
        "diff-tree", "--quiet", "-r", str(landing.passed_commit), commit
    )
    await app.db.write(_record_merged, pull.id, landing.id, commit, merger, is_aside, same.ok)
    return None


def _retarget(uow: UnitOfWork, pull_id: str, target: str) -> None:
    pull = get_pull(uow, pull_id)
    pull.target = target
    if landing := live_landing(uow, pull.task):
        landing.target = target
        look_at(uow, landing)
    announce(uow, pull)


def _landing_of(uow: UnitOfWork, pull_id: str, head: str) -> Landing:
    pull = get_pull(uow, pull_id)
    return get_landing(uow, pull.pushes.get(head, pull.landing_id))


def _record_merged(
    uow: UnitOfWork,
    pull_id: str,
    landing_id: str,
    commit: str,
    merger: str | None,
    is_aside: bool,
    is_as_tested: bool,
) -> None:
    pull = _end(uow, pull_id, PullState.MERGED)
    merged = get_landing(uow, landing_id)
    merged.merged_as, merged.aside = commit, is_aside
    reason = f"Pull request #{pull.number} was merged{f' by {merger}' if merger else ''}."
    if merged.verified and not is_as_tested:
        merged.verify = None
        reason += " It has other changes beside it than when it passed verify."
    set_state(uow, merged.id, LandingState.LANDED, reason)
    later = live_landing(uow, pull.task)
    if later and later.state is LandingState.IN_REVIEW:  # it was pushed just after the merge
        look_at(uow, set_state(uow, later.id, LandingState.QUEUED))


def _record_closed(uow: UnitOfWork, pull_id: str) -> None:
    pull = _end(uow, pull_id, PullState.CLOSED)
    landing = live_landing(uow, pull.task)
    # One that a person has asked for since is for a new pull request.
    asked_anew = landing and landing.id != pull.landing_id and landing.requested_by != str(SYSTEM)
    if landing and not (asked_anew and landing.state in UNDER_WAY):
        call_off(uow, pull.task, f"Pull request #{pull.number} was closed without merging.")


def _end(uow: UnitOfWork, pull_id: str, state: PullState) -> Pull:
    pull = get_pull(uow, pull_id)
    pull.state, pull.problem, pull.holdup = state, None, None
    for note in pull.notes:
        if note.state is NoteState.DUE:
            note.state = NoteState.OUTDATED
    announce(uow, pull)
    return pull


def _record_news(uow: UnitOfWork, pull_id: str, news: News) -> None:
    pull, checks = get_pull(uow, pull_id), [check.model_dump() for check in news.checks]
    facts = checks, news.verdict, news.problem
    has_changed = (pull.checks, pull.verdict, pull.problem) != facts
    pull.checks, pull.verdict, pull.problem = facts
    for note in pull.notes:
        if note.kind is not Kind.COMMENT and note.state in (NoteState.DUE, NoteState.OUTDATED):
            state = NoteState.DUE if note.key in news.failing else NoteState.OUTDATED
            has_changed |= state is not note.state
            note.state = state
    for note in news.notes:
        note.position, note.created_at = len(pull.notes), uow.now
        pull.notes.append(note)
    if not (has_changed or news.notes):
        return
    changed = announce(uow, pull)
    if any(note.state is NoteState.HELD for note in news.notes):
        title = f"Comments wait for you to read them: {pull.task.title}"
        notify(uow, f"pull:{pull.id}:held:{pull.rounds}", Level.INFO, title, about=changed)


def _record_problem(uow: UnitOfWork, pull_id: str, problem: str) -> None:
    if (pull := get_pull(uow, pull_id)).problem != problem:
        pull.problem = problem
        announce(uow, pull)


RECONCILER = Reconciler(
    "pull requests",
    lambda uow: uow.session.scalars(sa.select(Pull.task_id).where(IS_FOLLOWED)),
    _follow,
    [wake_on(PullChanged, lambda event: event.task_id)],
)
