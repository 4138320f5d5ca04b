"""The third way in: every so often, the lead looks at what nobody has asked it about."""

from contextlib import suppress
from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.automation.lead import actions, chains, situations, trail
from dalang.automation.lead.admission import Admission, Busy, Rates
from dalang.automation.lead.consultation import consult
from dalang.automation.lead.models import Action, Decision, OptIn, Result
from dalang.automation.lead.schemas import DecisionOut
from dalang.automation.lead.settings import LeadSettings
from dalang.automation.lead.situations import Situation
from dalang.automation.lead.switches import LEAD, LeadOff, opted_in, require_on_duty, switched_off
from dalang.automation.lead.verdicts import LONGEST_DECISION, trimmed
from dalang.base.projects.api import accepted_recipe, get_project, tip_of
from dalang.core.app import App
from dalang.core.errors import DalangError, Unavailable
from dalang.core.reconcile import Reconciler
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks.api import Task, get_task

MOST_IN_A_PULSE = 10


async def pulse_now(app: App, project_id: str) -> list[DecisionOut]:
    return [DecisionOut.model_validate(decision) for decision in await _pulse(app, project_id)]


async def _pulse(app: App, project_id: str) -> list[Decision]:
    """One situation at a time, so that a waiting run's question gets its turn in between."""
    project, decisions = await app.db.read(get_project, project_id), []
    async with app.lock("lead pulse", project.id):
        await app.db.read(require_on_duty, project)
        for situation in (await situations.find_all(app, project))[:MOST_IN_A_PULSE]:
            async with app.resource(Admission).turn(situation.case.run_id):
                await app.db.read(require_on_duty, project)
                if await app.db.read(_too_late, situation):
                    continue
                decision = await consult(app, situation.case)
            await _act(app, situation, decision)
            decisions.append(decision)
    return decisions


async def _act(app: App, situation: Situation, decision: Decision) -> None:
    try:
        if (decision.result, decision.action) == (Result.DECIDED, Action.LAND):
            await _require_tests(app, await app.db.read(get_task, decision.task_id or ""))
        await app.db.write(_apply, situation, decision)
    except Unavailable:
        raise
    except DalangError as error:
        decision.void(Result.REFUSED, error.message)
        await app.db.write(trail.write_chain, [decision])


async def _require_tests(app: App, task: Task) -> None:
    if not app.settings.of(LeadSettings).land_needs_tests or task.verify:
        return
    tip = await tip_of(task.project, task.worktree.base_branch if task.worktree else None)
    if not (await accepted_recipe(task.project, tip)).verify:
        raise DalangError(
            "The lead lands only tested work (lead.land_needs_tests), and the project has no "
            "verify command."
        )


def _too_late(uow: UnitOfWork, situation: Situation) -> str | None:
    case = situation.case
    task = uow.session.get(Task, case.task_id) if case.task_id else None
    if task and situations.state_of(task) != situation.seen:
        return "The task changed while the lead was deciding."
    if Action.LAND in case.actions and not uow.session.get_one(OptIn, case.project.id).land:
        return "The lead may no longer land work."
    return switched_off(uow, case.project.id)


def _apply(uow: UnitOfWork, situation: Situation, decision: Decision) -> None:
    if decision.result is Result.DECIDED and (late := _too_late(uow, situation)):
        decision.void(Result.DROPPED, late)
    if decision.result is Result.DECIDED:
        words = trimmed(decision.decision, LONGEST_DECISION)
        actions.perform(uow, LEAD, decision, Action(decision.action or ""), decision.choices, words)
    trail.write_chain(uow, [decision])


def _last_pulses(_app: App) -> dict[str, datetime]:
    return {}


async def _pulse_if_due(app: App, project_id: str) -> None:
    app.resource(Rates).prune()
    interval = timedelta(minutes=app.settings.of(LeadSettings).pulse_minutes)
    last = app.resource(_last_pulses).get(project_id)
    if interval and (last is None or app.clock() - last >= interval):
        app.resource(_last_pulses)[project_id] = app.clock()
        with suppress(LeadOff, Busy):
            await _pulse(app, project_id)


async def _expire_chains(app: App, _key: str) -> None:
    await app.db.write(chains.expire)


# No event wakes these two: the pass that comes once a minute is their clock.
PULSE = Reconciler("lead pulse", opted_in, _pulse_if_due)
EXPIRY = Reconciler(
    "lead chains",
    lambda uow: ["all"] if uow.session.scalar(sa.select(sa.exists().where(chains.IS_OPEN))) else [],
    _expire_chains,
)
