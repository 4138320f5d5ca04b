"""What an entry is written from."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

import sqlalchemy as sa

from dalang.base.projects.api import Project, commit_named, get_project, require_present
from dalang.code.changelog import commits
from dalang.code.changelog.models import EntrySource
from dalang.code.changelog.schemas import FromCommits, FromTasks, FromVersion, Inputs, NewEntry
from dalang.code.changelog.user_titles import for_users
from dalang.core.app import App
from dalang.core.errors import DalangError, InvalidInput, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.landing.api import Landing
from dalang.work.tasks.api import DECIDING_LANDING_ID, IS_DELIVERED, IS_REPORTED, Task

MOST_CHANGES = 2000
_MOST_TAGS = 200


class NothingToWrite(InvalidInput):
    code = "nothing_to_write"


@dataclass(frozen=True)
class Material:
    title: str
    scope: str
    changes: list[str]


async def gather(app: App, project: Project, new: NewEntry) -> Material:
    if isinstance(new, FromTasks):
        found = await app.db.read(_of_tasks, project.id, new)
    elif isinstance(new, FromVersion):
        found = await _of_version(app, project, new)
    else:
        found = await _of_commits(app, project, new)
    if len(found.changes) > MOST_CHANGES:
        raise InvalidInput(f"{found.scope}: more than {MOST_CHANGES:,}. Choose a shorter range.")
    if not (changes := list(dict.fromkeys(filter(None, map(for_users, found.changes))))):
        why = "none says anything that a user could read" if found.changes else "there are none"
        raise NothingToWrite(f"{found.scope}: {why}. Choose another range.")
    return Material(new.title or found.title, found.scope, changes)


def _is_delivered(project_id: str) -> sa.ColumnElement[bool]:
    own = (Task.project_id == project_id, Task.attempt_of.is_(None))
    return sa.and_(*own, IS_DELIVERED, IS_REPORTED)


def _of_tasks(uow: UnitOfWork, project_id: str, new: FromTasks) -> Material:
    if new.until < new.since:
        raise InvalidInput(f"The range ends ({new.until}) before it begins ({new.since}).")
    # Midnights in that zone, so that a day with a change of clocks has its true length.
    start, end = (
        datetime.combine(day, time(), new.timezone).astimezone()
        for day in (new.since, new.until + timedelta(days=1))
    )
    # Work that landed on another machine, or came another way, has only the day it was done.
    landed_at = sa.select(Landing.ended_at).where(Landing.id == DECIDING_LANDING_ID)
    at = sa.func.coalesce(landed_at.scalar_subquery(), Task.done_at, type_=Task.done_at.type)
    titles = sa.select(Task.title).where(_is_delivered(project_id), at >= start, at < end)
    titles = titles.order_by(at, Task.done_at).limit(MOST_CHANGES + 1)
    days = _span(str(new.since), str(new.until))
    return Material(days, f"Tasks landed {days}", list(uow.session.scalars(titles)))


async def _of_commits(app: App, project: Project, new: FromCommits) -> Material:
    require_present(project)
    start, end = await commit_named(project, new.start), await commit_named(project, new.end)
    days, subjects = await _log(app, project, end, f"^{start}")
    scope = f"Commits after {_short(new.start, start)} up to {_short(new.end, end)}"
    return Material(_span(min(days), max(days)) if days else "", scope, subjects)


async def _of_version(app: App, project: Project, new: FromVersion) -> Material:
    require_present(project)
    git, tag = project.git, new.tag
    if not (await git.attempt("show-ref", "--verify", "--quiet", f"refs/tags/{tag}")).ok:
        raise NotFound(f"There is no tag {tag!r}.", code="tag_not_found")
    commit = await commit_named(project, f"refs/tags/{tag}")
    # `describe` goes by ancestry, where dates may tie. Other names of this commit do not count.
    own = await git.text(
        "for-each-ref",
        f"--points-at={commit}",
        "--format=--exclude=%(refname:strip=2)",
        "refs/tags",
    )
    previous = (await git.attempt("describe", "--tags", "--abbrev=0", *own.split(), commit)).text
    if start := previous and await git.commit_of(f"tags/{previous}"):
        subjects = (await _log(app, project, commit, f"^{start}"))[1]
        return Material(tag, f"Commits of {tag} since {previous}", subjects)
    return Material(tag, f"Commits up to {tag}", (await _log(app, project, commit))[1])


async def _log(app: App, project: Project, *ends: str) -> tuple[list[str], list[str]]:
    """Each commit's day, and each one's subject, oldest first."""
    found = await commits.log(project, MOST_CHANGES + 1, *ends)
    if len(found) <= MOST_CHANGES:
        found = await commits.without_reverted(app, project, found)
    return [commit.day for commit in found], [commit.subject for commit in found]


def _span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def _short(typed: str, commit: str) -> str:
    return typed[:8] if commit.startswith(typed) else typed


async def available(app: App, project_id: str) -> Inputs:
    """Never a refusal for want of material: each empty source has its reason."""
    project = await app.db.read(get_project, project_id)
    done = await app.db.read(lambda uow: uow.count(Task, _is_delivered(project.id)))
    reasons = {} if done else {EntrySource.TASKS: "No task of this project has landed yet."}
    try:
        require_present(project)
        tags = await project.git.text(
            *("for-each-ref", "--sort=-version:refname", "--sort=-creatordate"),
            *(f"--count={_MOST_TAGS}", "--format=%(refname:strip=2)", "refs/tags"),
        )
    except DalangError as error:
        reasons |= dict.fromkeys((EntrySource.COMMITS, EntrySource.VERSION), error.message)
        return Inputs(done_tasks=done, tags=[], reasons=reasons)
    if not tags:
        reasons[EntrySource.VERSION] = "The repository has no tag. Make one with `git tag`."
    return Inputs(done_tasks=done, tags=tags.split(), reasons=reasons)
