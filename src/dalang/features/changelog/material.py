"""What an entry is written from. No commit's id is ever collected."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

import sqlalchemy as sa

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import DalangError, InvalidInput, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.changelog.models import EntrySource
from dalang.features.changelog.schemas import FromCommits, FromTasks, FromVersion, Inputs, NewEntry
from dalang.features.changelog.scrubbing import scrub_line
from dalang.features.projects.models import Project
from dalang.features.projects.repository import commit_named, require_present
from dalang.features.projects.service import get_project
from dalang.features.tasks.models import STANDS, Task

MOST_CHANGES = 2000
_LONGEST_CHANGE = 300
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
        found = await _of_version(project, new)
    else:
        found = await _of_commits(project, new)
    if len(found.changes) > MOST_CHANGES:
        raise InvalidInput(f"{found.scope}: more than {MOST_CHANGES:,}. Choose a shorter range.")
    scrubbed = (scrub_line(change[:_LONGEST_CHANGE]) for change in found.changes)
    if not (changes := list(dict.fromkeys(filter(None, scrubbed)))):
        why = "none says anything that a user could read" if found.changes else "there are none"
        raise NothingToWrite(f"{found.scope}: {why}. Choose another range.")
    return Material(new.title or found.title, found.scope, changes)


def _was_done(project_id: str) -> sa.ColumnElement[bool]:
    """`done_at` is when a task was first done, whatever has happened to it since."""
    return sa.and_(Task.project_id == project_id, Task.done_at.is_not(None), STANDS)


def _of_tasks(uow: UnitOfWork, project_id: str, new: FromTasks) -> Material:
    if new.until < new.since:
        raise InvalidInput(f"The range ends ({new.until}) before it begins ({new.since}).")
    # Midnights in that zone, so that a day with a change of clocks has its true length.
    start, end = (
        datetime.combine(day, time(), new.timezone).astimezone()
        for day in (new.since, new.until + timedelta(days=1))
    )
    titles = sa.select(Task.title).where(_was_done(project_id), Task.done_at >= start)
    titles = titles.where(Task.done_at < end).order_by(Task.done_at).limit(MOST_CHANGES + 1)
    days = _span(str(new.since), str(new.until))
    return Material(days, f"Tasks done {days}", list(uow.session.scalars(titles)))


async def _of_commits(project: Project, new: FromCommits) -> Material:
    require_present(project)
    start, end = await commit_named(project, new.start), await commit_named(project, new.end)
    days, subjects = await _log(project, end, f"^{start}")
    scope = f"Commits after {_short(new.start, start)} up to {_short(new.end, end)}"
    return Material(_span(min(days), max(days)) if days else "", scope, subjects)


async def _of_version(project: Project, new: FromVersion) -> Material:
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
        subjects = (await _log(project, commit, f"^{start}"))[1]
        return Material(tag, f"Commits of {tag} since {previous}", subjects)
    return Material(tag, f"Commits up to {tag}", (await _log(project, commit))[1])


async def _log(project: Project, *ends: str) -> tuple[list[str], list[str]]:
    """Each commit's day, and each one's subject, oldest first."""
    listing = await project.git.text(
        *("log", "-z", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--reverse"),
        *(f"--max-count={MOST_CHANGES + 1}", "--format=%cs%x00%s", *ends, "--"),
    )
    fields = listing.split("\0")[:-1]
    return fields[::2], fields[1::2]


def _span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def _short(typed: str, commit: str) -> str:
    return typed[:8] if commit.startswith(typed) else typed


async def available(app: App, actor: Actor, project_id: str) -> Inputs:
    """Never a refusal for want of material: each empty source has its reason."""
    actor.require(Capability.DOCS_READ, Capability.TASKS_READ)
    project = await app.db.read(get_project, project_id)
    done = await app.db.read(lambda uow: uow.count(Task, _was_done(project.id)))
    reasons = {} if done else {EntrySource.TASKS: "No task of this project is done yet."}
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
