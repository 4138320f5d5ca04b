from contextlib import suppress
from typing import Annotated

from fastapi import Query, WebSocket, WebSocketDisconnect

from dalang.core.access import ADMIN, needs
from dalang.core.actors import Capability
from dalang.core.errors import DalangError, Unavailable
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging
from dalang.core.routing import Router
from dalang.fleet.machines.api import MachineName
from dalang.fleet.relay import client, grants, inbox, presence, server_logs
from dalang.fleet.relay.channel import Call, Finished
from dalang.fleet.relay.listener import Listener
from dalang.fleet.relay.remote_calls import CLOSED, REFUSED
from dalang.fleet.relay.schemas import (
    CollectedLog,
    NewRelayGrant,
    RelayGrantOut,
    RemoteId,
)
from dalang.runs.messages.api import MessageOut, NewMessage
from dalang.runs.questions.api import Answer, QuestionOut
from dalang.runs.runs.api import ModelChoice, RunLog, RunOut
from dalang.runs.terminal.api import History, ViewerOptions
from dalang.work.tasks.api import MarkDone, TaskDetail

router = Router(prefix="/relay", tags=["relay"], access=ADMIN)
remote = Router(prefix="/relay/machines/{machine}", tags=["relay"], access=ADMIN)

_LONGEST_CLOSE_REASON = 123


router.serve(
    "GET /presence",
    presence.list_presence,
    access=needs(Capability.RUNS_READ),
    description="What each online machine runs, this one first. Empty while it is alone.",
)
router.serve(
    "GET /questions",
    inbox.gather,
    name="list_remote_questions",
    access=needs(Capability.RUNS_READ),
    description="The open questions of the machines that have given this one a grant: 1,000 of "
    "each.",
)
router.serve("GET /grants", grants.list_grants, name="list_relay_grants")


@router.put("/grants/{machine}")
async def give_relay_grant(
    machine: MachineName, new: NewRelayGrant, app: CurrentApp, actor: CurrentActor
) -> RelayGrantOut:
    """Lets that machine reach this one. It replaces an earlier grant, and closes its terminals."""
    given = await app.db.write(grants.grant, actor, machine, new)
    await app.resource(Listener).apply()
    return given


@router.delete("/grants/{machine}", status_code=204)
async def end_relay_grant(machine: MachineName, app: CurrentApp, actor: CurrentActor) -> None:
    """Its terminals are closed before the reply."""
    await app.db.write(grants.end, actor, machine)
    await app.resource(Listener).apply()


@remote.get("/log")
async def get_collected_log(machine: MachineName, app: CurrentApp) -> CollectedLog:
    """What this machine has collected of that server's log."""
    return await server_logs.show(app, machine)


@remote.get("/runs")
async def list_remote_runs(
    machine: MachineName, app: CurrentApp, actor: CurrentActor, paging: CurrentPaging
) -> list[RunOut]:
    """Newest first."""
    return await client.get(app, actor, machine, "/runs", list[RunOut], **vars(paging))


@remote.get("/runs/{run_id}")
async def get_remote_run(
    machine: MachineName, run_id: RemoteId, app: CurrentApp, actor: CurrentActor
) -> RunOut:
    return await client.get(app, actor, machine, f"/runs/{run_id}", RunOut)


@remote.get("/runs/{run_id}/log")
async def get_remote_run_log(
    machine: MachineName, run_id: RemoteId, app: CurrentApp, actor: CurrentActor
) -> RunLog:
    return await client.get(app, actor, machine, f"/runs/{run_id}/log", RunLog)


@remote.get("/runs/{run_id}/history")
async def get_remote_terminal_history(
    machine: MachineName, run_id: RemoteId, app: CurrentApp, actor: CurrentActor
) -> History:
    return await client.get(app, actor, machine, f"/runs/{run_id}/history", History)


@remote.post("/runs/{run_id}/stop")
async def stop_remote_run(
    machine: MachineName, run_id: RemoteId, app: CurrentApp, actor: CurrentActor
) -> RunOut:
    return await client.post(app, actor, machine, f"/runs/{run_id}/stop", RunOut)


@remote.post("/runs/{run_id}/messages", status_code=202)
async def send_remote_message(
    machine: MachineName, run_id: RemoteId, new: NewMessage, app: CurrentApp, actor: CurrentActor
) -> MessageOut:
    return await client.post(app, actor, machine, f"/runs/{run_id}/messages", MessageOut, new)


@remote.get("/questions/{question_id}")
async def get_remote_question(
    machine: MachineName, question_id: RemoteId, app: CurrentApp, actor: CurrentActor
) -> QuestionOut:
    return await client.get(app, actor, machine, f"/questions/{question_id}", QuestionOut)


@remote.post("/questions/{question_id}/answer")
async def answer_remote_question(
    machine: MachineName, question_id: RemoteId, new: Answer, app: CurrentApp, actor: CurrentActor
) -> QuestionOut:
    """The first answer wins, from whichever machine. A later one gives 409."""
    path = f"/questions/{question_id}/answer"
    return await client.post(app, actor, machine, path, QuestionOut, new)


@remote.post("/tasks/{task_id}/start", status_code=202)
async def start_remote_task(
    machine: MachineName,
    task_id: RemoteId,
    app: CurrentApp,
    actor: CurrentActor,
    how: ModelChoice | None = None,
) -> TaskDetail:
    return await client.post(app, actor, machine, f"/tasks/{task_id}/start", TaskDetail, how)


@remote.post("/tasks/{task_id}/done")
async def mark_remote_task_done(
    machine: MachineName,
    task_id: RemoteId,
    app: CurrentApp,
    actor: CurrentActor,
    how: MarkDone | None = None,
) -> TaskDetail:
    return await client.post(app, actor, machine, f"/tasks/{task_id}/done", TaskDetail, how)


@remote.websocket("/runs/{run_id}/terminal")
async def view_remote_terminal(
    socket: WebSocket,
    machine: MachineName,
    run_id: RemoteId,
    options: Annotated[ViewerOptions, Query()],
    app: CurrentApp,
    actor: CurrentActor,
) -> None:
    """The frames of a terminal here. After a 4503, it is worth connecting again."""
    query = {name: str(value) for name, value in options.model_dump(exclude_none=True).items()}
    call = Call(method="WS", path=f"/runs/{run_id}/terminal", query=query)
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            async with (
                client.reaching(app, actor, machine),
                client.dial(app, machine, call) as to,
            ):
                await client.carry(socket, to)
        except DalangError as error:
            if not isinstance(error, Unavailable):
                await socket.send_json({"type": "closing", "reason": error.message})
            code = CLOSED if isinstance(error, Finished) else REFUSED + error.status
            reason = error.message.encode()[:_LONGEST_CLOSE_REASON].decode(errors="ignore")
            await socket.close(code, reason)
