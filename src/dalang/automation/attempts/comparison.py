"""Test each finished attempt, have the lead compare the best, and say when all are ranked."""

import os
from contextlib import suppress

import sqlalchemy as sa

from dalang.automation.attempts import ranking, service
from dalang.automation.attempts.events import AttemptsChanged
from dalang.automation.attempts.models import Attempt, Tests
from dalang.automation.lead.api import LEAD, Case, LeadOff, Option, Source, decide
from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import accepted_recipe, tip_of
from dalang.core.actors import SYSTEM
from dalang.core.app import App
from dalang.core.errors import DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import RunStatus
from dalang.runs.worktrees.api import (
    CommandFailed,
    Workspace,
    add_checkout,
    discard_checkout,
    set_up_and_verify,
    unused_port,
    variables,
)
from dalang.work.landing.api import enqueue
from dalang.work.tasks.api import Stage, Task, as_text, task_diff

_SCRATCH_PREFIX = "attempt-"
_LONGEST_DIFF = 40_000


def _is_unchecked(attempt: Attempt) -> bool:
    task = attempt.task
    is_finished = task.stage is Stage.DONE and not (task.finish_request or task.deleted_at)
    return is_finished and attempt.result is None


def _has_ended(attempt: Attempt) -> bool:
    task = attempt.task
    if task.deleted_at or task.stage is Stage.CANCELLED or task.problem or task.run is None:
        return True
    is_over = task.run.status in (RunStatus.FAILED, RunStatus.EXITED)
    at_rest = is_over or task.run.complete or task.done_by is not None
    return at_rest and not task.finish_request and not _is_unchecked(attempt)


def _open_attempts(uow: UnitOfWork, task_id: str) -> tuple[Task, list[Attempt]]:
    task = uow.session.get_one(Task, task_id)
    return task, ranking.attempts_of(uow, task_id) if service.is_open(task) else []


async def _step(app: App, task_id: str) -> float | None:
    await _clear_scratch(app, task_id)
    task, attempts = await app.db.read(_open_attempts, task_id)
    if unchecked := next(filter(_is_unchecked, attempts), None):
        await _check(app, task_id, unchecked)
        return 0
    if attempts and all(map(_has_ended, attempts)) and _state(task) == "running":
        await _compare(app, task, attempts)
    if attempts:
        await app.db.write(_conclude, task_id)
    return None


def _state(task: Task) -> str | None:
    return task.attempts["state"] if task.attempts else None


async def _check(app: App, task_id: str, attempt: Attempt) -> None:
    """The tests run on its commit in a fresh checkout, as nothing else of its worktree lands."""
    files, problem = [], None
    try:
        files = (await task_diff(app, SYSTEM, attempt.task_id)).files
        tests = await _test(app, task_id, attempt)
    except Unavailable:
        raise
    except DalangError as error:
        tests, problem = Tests.FAILED, error.message

    def record(uow: UnitOfWork) -> None:
        row = uow.session.get_one(Attempt, attempt.task_id)
        row.commit, row.tests, row.problem = attempt.task.end_commit, tests, problem
        row.files, row.additions = len(files), sum(file.additions for file in files)
        row.deletions = sum(file.deletions for file in files)
        uow.record(AttemptsChanged(**uow.session.get_one(Task, task_id).subjects()))

    await app.db.write(record)


async def _test(app: App, task_id: str, attempt: Attempt) -> Tests:
    task, worktree = attempt.task, attempt.task.worktree
    if worktree is None or task.end_commit is None:
        raise DalangError("It has no commit to test.")
    recipe = await accepted_recipe(task.project, await tip_of(task.project, worktree.base_branch))
    if not (verify := task.verify or recipe.verify):
        return Tests.UNTESTED
    env = {**variables(worktree), "DALANG_PORT": await app.db.read(unused_port)}
    scratch = Workspace(
        app,
        task.project,
        app.home.scratch / f"{_SCRATCH_PREFIX}{task_id}",
        attempt.log(app.home),
        env,
    )
    scratch.log.parent.mkdir(parents=True, exist_ok=True)
    await add_checkout(
        app, task.project, scratch.path, "--detach", task.end_commit, like_a_clone=True
    )
    try:
        await scratch.copy_in(recipe.copy)
        await set_up_and_verify(scratch, verify, recipe)
    finally:
        with suppress(CommandFailed):  # it is in the log, and says nothing about the work
            await scratch.run("teardown", recipe.teardown, recipe.setup_timeout)
    return Tests.PASSED


async def _clear_scratch(app: App, task_id: str) -> None:
    """That of the last check, whether it ended or its server was killed."""
    if (folder := app.home.scratch / f"{_SCRATCH_PREFIX}{task_id}").exists():
        project = await app.db.read(lambda uow: uow.session.get_one(Task, task_id).project)
        await Workspace(app, project, folder, folder).end_processes()
        discard_checkout(app, project, folder)


async def _compare(app: App, task: Task, attempts: list[Attempt]) -> None:
    """The lead is not told whose work is whose."""
    best = ranking.contenders(attempts)
    earlier = await app.db.read(ranking.comparison, attempts)
    if len(best) < 2 or earlier:
        return
    diffs = []
    for attempt in best:
        with suppress(DalangError):
            changes = await task_diff(app, SYSTEM, attempt.task_id)
            diffs.append(f"{attempt.label}:\n{as_text(changes, _LONGEST_DIFF)}")
    case = Case(
        source=Source.COMPARISON,
        project=task.project,
        question="Which of these attempts does the task best? List them, the best first.",
        options=[Option(attempt.label) for attempt in best],
        min_choices=1,
        max_choices=len(best),
        title=task.title,
        task_id=task.id,
        situation=ranking.situation(best),
        context="\n\n".join(diffs),
    )
    with suppress(LeadOff):
        await decide(app, LEAD, case)


def _conclude(uow: UnitOfWork, task_id: str) -> None:
    task, attempts = _open_attempts(uow, task_id)
    have_ended = all(map(_has_ended, attempts))
    if _state(task) == "ranked" and not have_ended:
        service.set_state(uow, task, "running")
    if _state(task) != "running" or not have_ended:
        return
    service.set_state(uow, task, "ranked")
    ranked = ranking.rank(uow, task.id).attempts
    good = [a for a in ranked if a.tests is Tests.PASSED and a.files and a.task.stage is Stage.DONE]
    if good and task.land_when_done:
        enqueue(uow, SYSTEM, uow.session.get_one(Task, good[0].task.id), {"automatic": True})
        return
    task.land_when_done = False
    body = f"{len(good)} of {len(ranked)} changed something and passed the tests."
    key, about = f"ranked:{ranking.situation(attempts)}", AttemptsChanged(**task.subjects())
    notify(uow, key, Level.WARNING, f"Pick an attempt: {task.title}", body, about=about)


def _pending(uow: UnitOfWork) -> set[str]:
    running = sa.select(Task.id).where(
        Task.stage == Stage.EXECUTING, Task.attempts["state"].as_string() != "closed"
    )
    left = (name for name in os.listdir(uow.home.scratch) if name.startswith(_SCRATCH_PREFIX))
    return {*uow.session.scalars(running), *(name.removeprefix(_SCRATCH_PREFIX) for name in left)}


RECONCILER = Reconciler(
    "attempts", _pending, _step, [wake_on(AttemptsChanged, lambda event: event.task_id)]
)
