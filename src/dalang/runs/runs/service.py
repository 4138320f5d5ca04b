"""What should run. The supervisor makes tmux match."""

import sqlalchemy as sa

from dalang.agents.base import Adapter
from dalang.base.projects.api import Project, ProjectRemoved, ProjectRenamed
from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.app import App
from dalang.core.credentials import secret_hash
from dalang.core.errors import Conflict, DalangError, NotFound
from dalang.core.tables import ambiguous, names, new_id, typed_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs import status
from dalang.runs.runs.choices import ModelChoice, with_defaults
from dalang.runs.runs.events import EndRequested, LaunchRequested, RunEnded
from dalang.runs.runs.models import (
    Cause,
    Holdup,
    Launch,
    Outcome,
    Process,
    Run,
    RunKind,
    RunStatus,
    Wanted,
)
from dalang.runs.runs.schemas import RunOut
from dalang.runs.runs.settings import AgentSettings
from dalang.runs.worktrees import api as worktrees
from dalang.runs.worktrees.api import Worktree

TOKEN_PREFIX = "dlr_"
HAS_PROCESS = Run.process.in_([Process.PENDING, Process.LIVE])
#: An interrupted run counts: it is about to take its process back.
IS_ACTIVE = sa.or_(HAS_PROCESS, Run.status == RunStatus.INTERRUPTED)
#: Starting, in a turn, or waiting for its own background work. A shell is no agent.
IS_AT_WORK = sa.and_(
    HAS_PROCESS,
    Run.kind != RunKind.SHELL,
    sa.or_(
        Run.process == Process.PENDING,
        ~Run.acknowledged,
        Run.busy,
        Run.holdup.is_not_distinct_from(Holdup.BACKGROUND) & ~Run.waiting,
    ),
)


def get_run(uow: UnitOfWork, run_id: str) -> Run:
    """By its own id or its task's, or a unique prefix of either."""
    if run := uow.session.get(Run, run_id):
        return run
    typed = typed_id(run_id)
    query = sa.select(Run.id, Run.task_id).where(names(typed, Run.id) | names(typed, Run.task_id))
    found = {
        own if own.startswith(typed) else str(task_id): own  # a task's newest comes last
        for own, task_id in uow.session.execute(query.order_by(Run.created_at))
    }
    if not found:
        raise NotFound(
            f"No run, and no task that has one here, has the id {typed!r}.", code="run_not_found"
        )
    if len(found) > 1 and typed not in found:
        raise ambiguous("run or task", typed, sorted(found)[:5])
    return uow.session.get_one(Run, found.get(typed) or found.popitem()[1])


async def identify(app: App, secret: str) -> Actor | None:
    return await app.db.read(_holder, secret) if secret.startswith(TOKEN_PREFIX) else None


def _holder(uow: UnitOfWork, secret: str) -> Actor | None:
    # Plain SQL: every hook call comes through here, and building a query is most of the cost.
    found = uow.session.connection().exec_driver_sql(
        "SELECT id FROM runs WHERE token_hash = ?", (secret_hash(secret),)
    )
    run_id = found.scalar()
    return Actor("run", run_id, run_id) if run_id else None


def create_run(
    uow: UnitOfWork,
    actor: Actor,
    kind: RunKind,
    title: str,
    project: Project,
    adapter: Adapter,
    *,
    worktree: Worktree | None = None,
    cause: Cause = Cause.START,
    choice: ModelChoice | None = None,
) -> Run:
    actor.require(Capability.RUNS_SPAWN)
    is_shell = kind is RunKind.SHELL
    choice = ModelChoice() if is_shell else with_defaults(uow.settings, adapter.name, choice)
    run = Run(
        kind=kind,
        title=title,
        project=project,
        # A person's shell is not the task's run, and its end finishes nothing.
        task_id=worktree.task_id if worktree and not is_shell else None,
        worktree=worktree,
        agent=adapter.name,
        agent_kind=adapter.kind,
        model=choice.model,
        effort=choice.effort,
        created_at=uow.now,
        wanted=Wanted.RUNNING,
        process=Process.PENDING,
        launch_id=new_id(),
        status=RunStatus.STARTING,
        status_since=uow.now,
    )
    _add_launch(uow, actor, uow.add(run), cause)
    return run


def relaunch(
    uow: UnitOfWork, actor: Actor, run: Run, cause: Cause, agent: str | None = None
) -> None:
    """Go on with a run whose process has ended. Asking for a live one changes nothing.

    Another `agent` takes over without the conversation. Subscribers of `LaunchRequested` may
    refuse by raising.
    """
    handing_over = agent not in (None, run.agent)
    if run.process is not Process.ENDED:
        if handing_over:
            raise Conflict(
                f"Run {run.id} is live under {run.agent}. Pause it first: dalang run pause {run.id}"
            )
        if run.wanted is not Wanted.RUNNING:
            raise Conflict(f"Run {run.id} is still ending. Try again in a moment.")
        return
    if agent and handing_over:
        _hand_over(uow, run, agent)
        cause = cause if cause is Cause.START else Cause.HANDOVER
    ever_started = sa.exists().where(Launch.run_id == run.id, Launch.started_at.is_not(None))
    if not uow.session.scalar(sa.select(ever_started)):
        cause = Cause.START  # there is nothing to go on from
    run.wanted, run.process, run.launch_id = Wanted.RUNNING, Process.PENDING, new_id()
    run.exit_code, run.complete = None, False
    _add_launch(uow, actor, run, cause)
    status.refresh(uow, run)


def try_relaunch(uow: UnitOfWork, run: Run, cause: Cause, agent: str | None = None) -> str | None:
    """For automation, whose transaction must go on. Returns the refusal, if there is one."""
    recorded = len(uow.recorded)
    try:
        with uow.session.begin_nested():
            relaunch(uow, SYSTEM, run, cause, agent)
    except DalangError as refusal:
        del uow.recorded[recorded:]
        return refusal.message
    return None


def _hand_over(uow: UnitOfWork, run: Run, agent: str) -> None:
    """Another account of the same CLI keeps the model; another CLI would not know it."""
    entry = uow.settings.of(AgentSettings).entries().get(agent)
    same_cli = entry is not None and entry.kind == run.agent_kind
    kept = ModelChoice(model=run.model, effort=run.effort) if same_cli else None
    choice = with_defaults(uow.settings, agent, kept)
    run.agent, run.model, run.effort, run.conversation_id = agent, choice.model, choice.effort, None


def _add_launch(uow: UnitOfWork, actor: Actor, run: Run, cause: Cause) -> None:
    uow.add(
        Launch(id=run.launch_id, run_id=run.id, agent=run.agent, cause=cause, requested_at=uow.now)
    )
    uow.session.refresh(run, ["launch"])
    if run.worktree:
        worktrees.keep_open(uow, run.worktree)
    uow.record(LaunchRequested(launch_id=run.launch_id, cause=cause, **run.subjects()), actor)


def request_end(uow: UnitOfWork, run: Run, wanted: Wanted, by: Actor = SYSTEM) -> None:
    """Stop a run for good, or park it so that it can go on later. A stop is never undone."""
    if Wanted.STOPPED is run.wanted or wanted is run.wanted:
        return
    run.wanted = wanted
    uow.record(EndRequested(wanted=wanted, **run.subjects()), by)
    if run.status in (RunStatus.INTERRUPTED, RunStatus.PARKED):
        # It has no process to end; it only must not come back.
        if wanted is Wanted.STOPPED:
            outcome = Outcome.STOPPED
            status.announce(uow, run, RunStatus.EXITED, None if run.complete else "Stopped.")
        else:
            outcome = Outcome.PARKED
            status.announce(uow, run, RunStatus.PARKED, None)
        ended = RunEnded(launch_id=run.launch_id, outcome=outcome, exit_code=None, **run.subjects())
        uow.record(ended)


def show_run(uow: UnitOfWork, actor: Actor, run_id: str) -> RunOut:
    return RunOut.model_validate(readable_run(uow, actor, run_id))


def readable_run(uow: UnitOfWork, actor: Actor, run_id: str) -> Run:
    if actor.kind == "run" and run_id in ((own := get_run(uow, actor.id)).id, own.task_id):
        return own
    actor.require(Capability.RUNS_READ)
    return get_run(uow, run_id)


def count_at_work(uow: UnitOfWork) -> int:
    return uow.count(Run, IS_AT_WORK)


def occupies(uow: UnitOfWork, worktree: Worktree) -> bool:
    inside = sa.exists().where(Run.worktree_id == worktree.id, HAS_PROCESS)
    return bool(uow.session.scalar(sa.select(inside)))


def refuse_while_in_use(uow: UnitOfWork, change: ProjectRemoved | ProjectRenamed) -> None:
    query = sa.select(Run.id).where(Run.project_id == change.project_id, IS_ACTIVE)
    if live := uow.session.scalars(query).all():
        raise Conflict(f"The project still has live runs: {', '.join(live)}. Stop them first.")
