"""Naming a task and describing its work: what its agent proposes, and what a person sets."""

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks.commit_messages import subject_of, whole_message
from dalang.work.tasks.events import TaskChanged
from dalang.work.tasks.models import Task
from dalang.work.tasks.schemas import Wording, WordingOut, WorkDescription
from dalang.work.tasks.views import get_task


def rename(task: Task, title: str) -> None:
    if task.started_at and title != task.title:
        task.first_title = task.asked_title
        if task.run and task.run.title == task.title:
            task.run.title = title
    task.title = title


def take_proposal(uow: UnitOfWork, actor: Actor, task: Task, proposed: WorkDescription) -> None:
    """A name that a person has chosen stays."""
    if not (proposed.title or proposed.message or proposed.pull_body):
        return
    if proposed.title and task.title_is_prompt:
        rename(task, proposed.title)
    task.proposed_message = proposed.message or task.proposed_message
    task.proposed_pull_body = proposed.pull_body or task.proposed_pull_body
    task.updated_at = uow.now
    uow.record(TaskChanged(fields=["proposal"], **task.subjects()), actor)


def set_wording(actor: Actor, task: Task, given: Wording) -> list[str]:
    """Returns the fields that changed."""
    wanted = given.model_dump(include=set(Wording.model_fields), exclude_none=True)
    changed = {name: text for name, text in wanted.items() if (text or None) != getattr(task, name)}
    if changed:
        actor.require(Capability.GIT_OPERATE)
    if "commit_message" in changed and _is_written(task):
        raise Conflict(
            f"Task {task.id} is in the queue with another message. Take it out first: dalang task "
            f"land {task.id} --withdraw"
        )
    for name, text in changed.items():
        setattr(task, name, text or None)
    return list(changed)


def _is_written(task: Task) -> bool:
    """The queue has made its commit, or is making it."""
    is_built = task.landing_state in ("queued", "waiting") and (task.landing or {}).get(
        "part_commit"
    )
    return bool(is_built) or task.landing_state == "verifying"


def forget_wording(task: Task) -> None:
    """It described work that has now landed."""
    for name in ("proposed_message", "proposed_pull_body", *Wording.model_fields):
        setattr(task, name, None)


async def show_wording(app: App, task_id: str) -> WordingOut:
    task = await app.db.read(get_task, task_id)
    if (worktree := task.worktree) is None:
        raise Conflict(f"Task {task.id} has not started, so it has no message.", code="not_started")
    base = worktree.base_branch
    bounds = [*worktree.all_bases, f"refs/heads/{base}", f"refs/remotes/origin/{base}"]
    source = task.end_commit or f"refs/heads/{worktree.branch}"
    git, landed = task.project.git, (task.landing or {}).get("part_commit")
    if task.is_landed and landed and await git.commit_of(landed):
        message = await git.text("log", "-1", "--no-show-signature", "--format=%B", landed)
    else:
        message = await whole_message(task, git, source, bounds)
    return WordingOut(
        commit_message=message,
        pull_title=task.pull_title or subject_of(message),
        pull_body=task.pull_body or task.proposed_pull_body,
        own=[name for name in Wording.model_fields if getattr(task, name)],
    )
