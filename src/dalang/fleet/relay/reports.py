"""What this machine tells the others of its runs. It holds no path and no title."""

import asyncio
import hashlib
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel, Field

from dalang.base.accounts.api import TokenRevoked, UserChanged, UserRemoved
from dalang.core.app import App
from dalang.core.errors import Unavailable
from dalang.core.events import Event
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.api import LIVE
from dalang.fleet.relay import grants
from dalang.fleet.relay.events import RelayGrantEvent
from dalang.fleet.relay.schemas import RemoteId
from dalang.runs.questions.api import IS_OPEN, Question, QuestionEvent
from dalang.runs.runs.api import (
    HAS_PROCESS,
    LaunchRequested,
    Run,
    RunDeleted,
    RunEnded,
    RunStatusChanged,
)
from dalang.work.tasks.api import PhaseReported, Task

if TYPE_CHECKING:
    from dalang.fleet.machines.connection import Connection

KEY = "presence"
#: A sender trims its report to the first, and a reader drops one beyond the second.
TRIMMED_BYTES, LARGEST_BYTES = 32 * 1024, 64 * 1024
BEAT_SECONDS = 30
#: Changes within this time make one report.
GAP_SECONDS = 0.25
_ENDED_SHOWN = 10
_OF_RUNS = (LaunchRequested, RunStatusChanged, RunEnded, RunDeleted, PhaseReported)

Word = Annotated[str, Field(max_length=200)]


class ReportedRun(BaseModel):
    id: RemoteId
    project_id: Word
    task_id: RemoteId | None = None
    flow: Word | None = None
    phase: Word | None = None
    agent: Word
    started_at: AwareDatetime
    status: Word


class Report(BaseModel):
    runs: list[ReportedRun] = []
    omitted: int = Field(0, ge=0, le=10**9)
    #: By machine. Only a hint of whom to ask: each call is checked where it arrives.
    grants: dict[Word, list[Word]] = {}
    ships_logs_to: list[Word] = []
    #: It changes with the open questions, and is empty when there are none.
    asking: Word = ""


class EndedRuns(deque[str]):
    """The last few stay in the report, so that their logs can be found."""

    def __init__(self, _app: App) -> None:
        super().__init__(maxlen=_ENDED_SHOWN)


def compose(uow: UnitOfWork, ended: Iterable[str]) -> Report:
    query = sa.select(Run, Task).outerjoin(Task, Task.id == Run.task_id)
    query = query.order_by(Run.created_at.desc())
    rows = [
        *uow.session.execute(query.where(HAS_PROCESS)),
        *uow.session.execute(query.where(Run.id.in_(ended), ~HAS_PROCESS)),
    ]
    runs = [
        ReportedRun(
            id=run.id,
            project_id=run.project_id,
            task_id=run.task_id,
            flow=task and task.flow,
            phase=task and task.next_phase,
            agent=run.agent,
            started_at=run.created_at,
            status=run.status,
        )
        for run, task in rows
    ]
    given, asked = (
        grants.in_force(uow),
        sorted(uow.session.scalars(sa.select(Question.id).where(IS_OPEN))),
    )
    return Report(
        runs=runs,
        grants={each.machine: each.capabilities for each in given},
        ships_logs_to=[each.machine for each in given if each.logs],
        asking=hashlib.sha256(" ".join(asked).encode()).hexdigest()[:16] if asked and given else "",
    )


def encode(report: Report) -> bytes:
    """With as many runs as fit, and the count of the rest."""
    bare = report.model_copy(update={"runs": [], "omitted": len(report.runs)})
    room, kept = TRIMMED_BYTES - len(bare.model_dump_json().encode()), 0
    for run in report.runs:
        if (room := room - len(run.model_dump_json().encode()) - 1) < 0:
            break
        kept += 1
    trimmed = {"runs": report.runs[:kept], "omitted": len(report.runs) - kept}
    return report.model_copy(update=trimmed).model_dump_json().encode()


async def send(app: App, live: "Connection") -> None:
    changed, ended = asyncio.Event(), app.resource(EndedRuns)

    def notice(event: Event) -> None:
        if isinstance(event, RunEnded) and event.run_id not in ended:
            ended.append(event.run_id)
        if isinstance(
            event,
            (*_OF_RUNS, QuestionEvent, RelayGrantEvent, TokenRevoked, UserChanged, UserRemoved),
        ):
            changed.set()

    with app.events.listening(notice):
        while True:
            changed.clear()
            with suppress(Unavailable):  # the next one makes up for it
                report = await app.db.read(compose, list(ended))
                await live.put(LIVE, f"{live.name}.{KEY}", encode(report))
            await asyncio.sleep(GAP_SECONDS)
            with suppress(TimeoutError):
                # The hub forgets it after a lease.
                async with asyncio.timeout(min(BEAT_SECONDS, live.lease_seconds / 3)):
                    await changed.wait()
