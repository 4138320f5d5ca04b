"""A person's message to a task whose agent has finished or gone: the work goes on from it."""

import sqlalchemy as sa

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import service
from dalang.runs.messages.events import FollowedUp
from dalang.runs.messages.models import Message, MessageState
from dalang.runs.messages.schemas import MessageOut
from dalang.runs.runs.api import (
    Cause,
    Launch,
    Process,
    Run,
    RunAcknowledged,
    RunKind,
    RunLaunched,
    Wanted,
    adapter_to_launch,
    get_run,
    relaunch,
    require_ready,
    until_ended,
)


async def post_message(app: App, actor: Actor, run_id: str, text: str) -> MessageOut:
    run = await app.db.read(get_run, run_id)
    if _is_through(run) and (run.wanted is not Wanted.RUNNING or run.process is Process.ENDED):
        await until_ended(app, run.id)
        await require_ready(app, adapter_to_launch(app.settings, run))
    return await app.db.write(send_or_follow_up, actor, run.id, text)


def send_or_follow_up(uow: UnitOfWork, actor: Actor, run_id: str, text: str) -> MessageOut:
    run = get_run(uow, run_id)
    if not _is_through(run):
        return service.send_message(uow, actor, run.id, text)
    launches = run.process is Process.ENDED or run.is_over
    uow.record(FollowedUp(**run.subjects()), actor)
    if launches:
        actor.require(Capability.RUNS_SPAWN)
        relaunch(uow, actor, run, Cause.FOLLOW_UP)
    message = uow.session.get_one(Message, service.send_message(uow, actor, run.id, text).id)
    if launches and run.launch.cause is Cause.FOLLOW_UP:
        message.receipt = run.launch_id
        service.set_state(uow, message, MessageState.SENDING)
    return MessageOut.model_validate(message)


def _is_through(run: Run) -> bool:
    return run.kind is RunKind.TASK and (run.is_over or run.complete)


def latest_follow_up(uow: UnitOfWork, run_id: str) -> str | None:
    """The message that the run was last launched with, unless it has begun afresh since."""
    launch_id = (
        sa.select(Launch.id)
        .where(Launch.run_id == run_id, Launch.cause.in_((Cause.START, Cause.FOLLOW_UP)))
        .order_by(Launch.requested_at.desc())
        .limit(1)
        .scalar_subquery()
    )
    return uow.session.scalar(sa.select(Message.text).filter_by(run_id=run_id, receipt=launch_id))


def mark_taken(uow: UnitOfWork, event: RunLaunched | RunAcknowledged) -> None:
    run = get_run(uow, event.run_id)
    if run.acknowledged and run.launch.cause is Cause.FOLLOW_UP:
        taken = MessageState.DELIVERED if run.has_turns else MessageState.SENT
        for message in service.unfinished(uow, run.id):
            if message.is_the_prompt:
                service.set_state(uow, message, taken)
