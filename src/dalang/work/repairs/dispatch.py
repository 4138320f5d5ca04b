"""Merge the target into the task's worktree, and hand what that shows to an agent."""

import sqlalchemy as sa

from dalang.base.projects.api import tip_of
from dalang.base.prompts.api import load_prompts
from dalang.core.actors import SYSTEM
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import enqueue
from dalang.runs.runs.api import (
    Cause,
    Continuity,
    LaunchPlan,
    Process,
    Run,
    Wanted,
    choose_adapter,
    default_agent,
    get_run,
    relaunch,
    request_end,
    with_defaults,
)
from dalang.runs.worktrees.api import ensure_present, lock_of
from dalang.system.git import Git, printable
from dalang.system.git_status import read_status
from dalang.work.landing.api import Landing, LandingState, merge_each, restorations
from dalang.work.repairs.events import RepairRequested
from dalang.work.repairs.models import Repair, RepairState
from dalang.work.repairs.service import give_up, open_repair
from dalang.work.repairs.settings import ConflictRunSettings
from dalang.work.scheduler.api import ROOM_MAY_OPEN, Place, has_place, no_room
from dalang.work.tasks.api import Destination, Repairer

_IS_WANTED = Repair.state == RepairState.WANTED


async def _send_all(app: App, _key: str) -> None:
    for repair in await app.db.read(_wanted):
        try:
            if await app.db.write(_clear_the_way, repair.landing_id):
                await app.db.write(_send, repair.landing_id, *await _prepare(app, repair.landing))
        except Unavailable:
            raise
        except DalangError as error:
            await app.db.write(give_up, repair.landing_id, error.message)


def _wanted(uow: UnitOfWork) -> list[Repair]:
    return list(uow.session.scalars(sa.select(Repair).where(_IS_WANTED)))


def _run_of(uow: UnitOfWork, repair: Repair) -> Run:
    return get_run(uow, str(repair.landing.task.run_id))


def _agent_for(uow: UnitOfWork, repair: Repair) -> str:
    if repair.by is Repairer.AGENT:
        return _run_of(uow, repair).agent
    chosen = uow.settings.of(ConflictRunSettings).choice.agent
    return chosen or repair.landing.task.project.agent or default_agent(uow.settings)


def reserved_places(uow: UnitOfWork) -> list[Place]:
    """Work that is nearly done goes ahead of work that has not begun."""
    waiting = (each for each in _wanted(uow) if not has_place(uow, _run_of(uow, each)))
    return [Place(each.landing.project_id, _agent_for(uow, each)) for each in waiting]


def _clear_the_way(uow: UnitOfWork, landing_id: str) -> bool:
    """Whether the repair can be sent now. If not, an event will say when to ask again."""
    repair = uow.session.get_one(Repair, landing_id)
    run = _run_of(uow, repair)
    if repair.state is not RepairState.WANTED:
        return False
    if run.busy or run.holdup:
        raise Conflict("Its agent has been given other work meanwhile.")
    is_live = run.process is not Process.ENDED
    project, agent = repair.landing.task.project, _agent_for(uow, repair)
    if repair.automatic and no_room(uow, project, agent, has_place=has_place(uow, run)):
        return False
    if is_live and repair.by is Repairer.CONFLICT_RUN:
        request_end(uow, run, Wanted.PARKED)
    return not is_live or run.wanted is Wanted.RUNNING


async def _prepare(app: App, landing: Landing) -> tuple[str, str]:
    """Returns the briefing and the new tip. Merging would make the agent ask for permission."""
    project, worktree_id = landing.task.project, str(landing.task.worktree_id)
    target = f"refs/remotes/origin/{landing.target}"
    if landing.destination is Destination.LOCAL:
        target = (await tip_of(project, landing.target)).commit
    else:  # a sandboxed worktree does not know every branch by its name
        target = await project.git.commit_of(target) or target
    async with lock_of(app, worktree_id):
        git = Git((await ensure_present(app, worktree_id)).path(app.home))
        # A revert of its own work would otherwise come in with the target, and take that away.
        head = await git.text("rev-parse", "HEAD")
        commits = [*await restorations(app, landing, head, target), target]
        complaint = await merge_each(git, commits, landing.queue.label)
        changes, head = (await read_status(git)).changes, await git.text("rev-parse", "HEAD")
    conflicts = [printable(change.path) for change in changes if change.conflicted]
    briefing = (await load_prompts(project)).render(
        "repairs/repair",
        target=landing.queue.label,
        failure=landing.reason if landing.state is LandingState.FAILED else None,
        conflicts=conflicts[:200],
        merge_problem=None if conflicts else complaint,
    )
    return briefing, head


def _send(uow: UnitOfWork, landing_id: str, briefing: str, head: str) -> None:
    if not _clear_the_way(uow, landing_id):
        return
    repair = uow.session.get_one(Repair, landing_id)
    run = _run_of(uow, repair)
    repair.state, repair.briefing, repair.given_commit = RepairState.SENT, briefing, head
    if run.process is not Process.ENDED:
        enqueue(uow, run, briefing).wakes = True  # autopilot may be about to park it
        return
    agent = choose_adapter(uow.settings, _agent_for(uow, repair)).name
    is_fresh = repair.by is Repairer.CONFLICT_RUN
    relaunch(uow, SYSTEM, run, Cause.HANDOVER if is_fresh else Cause.RESUME, agent)
    repair.launch_id = run.launch_id
    if is_fresh:
        choice = with_defaults(uow.settings, agent, uow.settings.of(ConflictRunSettings).choice)
        run.conversation_id, run.model, run.effort = None, choice.model, choice.effort


async def brief(app: App, launch: LaunchPlan) -> None:
    repair = await app.db.read(open_repair, launch.run.task_id, RepairState.SENT)
    if repair is None or repair.briefing is None:
        return
    knows = (
        launch.continuity is Continuity.CONVERSATION and launch.run.launch_id != repair.launch_id
    )
    if not knows:
        launch.prompt.append(repair.briefing)


RECONCILER = Reconciler(
    "repairs",
    lambda uow: ["all"] if _wanted(uow) else [],
    _send_all,
    [
        wake_on(RepairRequested, lambda event: "all"),
        *ROOM_MAY_OPEN,
    ],
)
