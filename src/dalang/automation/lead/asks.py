"""The first way in: someone asks, and waits. The lead only advises; it acts on nothing."""

from contextlib import AsyncExitStack
from dataclasses import replace

import sqlalchemy as sa

from dalang.automation.lead import chains, trail
from dalang.automation.lead.admission import Admission, Rates
from dalang.automation.lead.cases import Case, Option
from dalang.automation.lead.consultation import consult
from dalang.automation.lead.models import NO_VERDICT, Chain, ChainState, Decision, Result, Source
from dalang.automation.lead.schemas import Advice, LeadAsk, LeadQuestion
from dalang.automation.lead.switches import LeadOff, require_on_duty, switched_off
from dalang.automation.lead.verdicts import LONGEST_DECISION, LONGEST_REASON, trimmed
from dalang.base.projects.api import Project, get_project
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import InvalidInput, TooManyRequests
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import OneShotFailed, OneShotTimedOut, Run, RunTool, get_run
from dalang.work.tasks.api import readable_task


class ImpossibleBounds(InvalidInput):
    status = 400
    code = "impossible_bounds"


async def ask(app: App, actor: Actor, new: LeadAsk) -> Advice:

    def describe(uow: UnitOfWork) -> tuple[Case, str | None]:
        case = _case(get_project(uow, new.project), new)
        if new.task:
            task = readable_task(uow, actor, new.task)
            if task.project_id != case.project.id:
                raise InvalidInput(f"Task {task.id} is in the project {task.project_id}.")
            case = replace(case, task_id=task.id, title=task.title)
        return case, new.chain and chains.with_room(uow, actor, new.chain, case.project.id).id

    return _advice(await decide(app, actor, *await app.db.read(describe)))


async def ask_from_run(
    app: App, actor: Actor, new: LeadQuestion, delivery_id: str | None = None
) -> Advice:
    """A call that is repeated after a restart gets the verdict that it already has."""
    run = await app.db.read(get_run, actor.require_run())
    situation = delivery_id and f"ask:{run.id}:{delivery_id}"
    same = sa.select(Decision).where(Decision.situation == situation)
    if situation and (known := await app.db.read(lambda uow: uow.session.scalar(same))):
        return _advice(known)
    case = _case(run.project, new)
    case = replace(case, task_id=run.task_id, run_id=run.id, title=run.title, situation=situation)
    if wait := app.resource(Rates).take(run.id):
        raise TooManyRequests(f"The lead is being asked too often. Ask again in {wait + 1:.0f} s.")
    return _advice(await decide(app, actor, case))


async def decide(app: App, actor: Actor, case: Case, chain_id: str | None = None) -> Decision:
    """Take a turn, consult the agent and write the trail. Raises only if it was never asked."""

    def earlier_steps(uow: UnitOfWork) -> list[Decision]:
        require_on_duty(uow, case.project)
        return chains.with_room(uow, actor, chain_id, case.project.id).decisions if chain_id else []

    await app.db.read(earlier_steps)
    async with AsyncExitStack() as held:
        if chain_id:
            await held.enter_async_context(app.lock("lead chain", chain_id))
        async with app.resource(Admission).turn(case.run_id):
            decision = await consult(app, case, await app.db.read(earlier_steps))
        await app.db.write(_record, actor, decision, chain_id)
    return decision


def _record(uow: UnitOfWork, actor: Actor, decision: Decision, chain_id: str | None) -> None:
    if decision.result is Result.DECIDED and (off := switched_off(uow, decision.project_id)):
        decision.void(Result.DROPPED, off)
    if chain_id is None:
        trail.write_chain(uow, [decision], actor)
        return
    chain = uow.session.get_one(Chain, chain_id)
    trail.write_step(uow, chain, len(chain.decisions) + 1, decision)
    if chain.state is ChainState.WAITING and decision.result is Result.DECIDED:
        chains.set_state(uow, chain, ChainState.PARTIAL)


def _case(project: Project, new: LeadQuestion) -> Case:
    labels = list(dict.fromkeys(new.options))
    least = min(1, len(labels)) if new.min_choices is None else new.min_choices
    most = max(1, least) if new.max_choices is None else new.max_choices
    if not 0 <= least <= min(most, len(labels)) or most < 1:
        raise ImpossibleBounds(
            f"Nobody can choose at least {least} and at most {most} of {len(labels)} options. "
            "Change the bounds, or the options."
        )
    return Case(
        source=Source.ASK,
        project=project,
        question=new.question,
        context=new.context,
        options=[Option(label) for label in labels],
        min_choices=least,
        max_choices=most,
    )


def _advice(decision: Decision) -> Advice:
    notes = " ".join(decision.notes)
    if decision.result is Result.DROPPED:
        raise LeadOff(notes)
    if decision.result is Result.TIMED_OUT:
        raise OneShotTimedOut(notes, code="lead_timed_out")
    if decision.result in NO_VERDICT:
        raise OneShotFailed(notes[:4000], code="lead_failed")
    return Advice.model_validate(decision).model_copy(
        update={
            "decision": trimmed(decision.decision, LONGEST_DECISION),
            "reason": f"{trimmed(decision.reason, LONGEST_REASON)} {notes}".strip(),
        }
    )


async def _call(app: App, actor: Actor, new: LeadQuestion, delivery_id: str) -> str:
    advice = await ask_from_run(app, actor, new, delivery_id)
    return advice.model_dump_json(exclude={"id", "chain_id"})


def _is_offered(uow: UnitOfWork, run: Run) -> bool:
    return switched_off(uow, run.project_id) is None


TOOL = RunTool(
    "ask_lead",
    "Ask the lead, an agent that knows the project and speaks for the user, for a decision. It "
    "answers within minutes. Use the answer only if its result is `decided`.",
    LeadQuestion,
    _call,
    _is_offered,
)
