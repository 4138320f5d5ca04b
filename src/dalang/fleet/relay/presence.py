"""What the other machines report. A report is under a key that only its machine can write."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import sqlalchemy as sa
from pydantic import ValidationError

from dalang.core.app import App
from dalang.core.errors import Unavailable
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.api import LIVE, membership, peers
from dalang.fleet.relay import reports
from dalang.fleet.relay.events import PresenceChanged
from dalang.fleet.relay.reports import Report
from dalang.fleet.relay.schemas import MachinePresence, PresentRun
from dalang.runs.runs.api import Run, RunStatus
from dalang.work.tasks.api import Task

if TYPE_CHECKING:
    from dalang.fleet.machines.connection import Connection

_RETRY_SECONDS = 2
_STATUSES = {status.value: status for status in RunStatus}


@dataclass(frozen=True)
class Heard:
    report: Report
    #: By run and status. No other machine's clock is believed about that.
    since: dict[tuple[str, str], datetime]


class Reports(dict[str, Heard]):
    """By machine."""

    def __init__(self, _app: App) -> None:
        super().__init__()

    def take(self, machine: str, frame: bytes, now: datetime) -> bool:
        """Whether it is news. A bad frame is dropped, and the last good one stands."""
        if len(frame) > reports.LARGEST_BYTES:
            return False
        try:
            report = Report.model_validate_json(frame)
        except ValidationError:
            return False
        before = self.get(machine) or Heard(Report(), {})
        states = ((run.id, run.status) for run in report.runs)
        is_news = machine not in self or report != before.report
        self[machine] = Heard(report, {state: before.since.get(state, now) for state in states})
        return is_news


async def hear(app: App, live: "Connection") -> None:
    heard = app.resource(Reports)
    try:
        while True:
            with suppress(Unavailable):
                async for entries, _ in live.follow(LIVE, f"*.{reports.KEY}"):
                    # Of a machine's frames in one gap, only the newest is read.
                    newest = {entry.key.partition(".")[0]: entry.value for entry in entries}
                    news = [heard.take(name, frame, app.clock()) for name, frame in newest.items()]
                    if any(news):
                        app.write_behind(lambda uow: uow.record(PresenceChanged()))
                    await asyncio.sleep(reports.GAP_SECONDS)
            await asyncio.sleep(_RETRY_SECONDS)
    finally:
        heard.clear()


async def of_others(app: App) -> dict[str, Heard]:
    """Of those that are online, by name."""
    if not (heard := app.resource(Reports)):
        return {}
    return {name: heard[name] for name in sorted(await app.db.read(peers.online)) if name in heard}


async def list_presence(app: App) -> list[MachinePresence]:
    return await app.db.read(_show, await of_others(app), list(app.resource(reports.EndedRuns)))


def _show(uow: UnitOfWork, others: dict[str, Heard], ended: list[str]) -> list[MachinePresence]:
    if (member := membership(uow)) is None:
        return []
    own = reports.compose(uow, ended)
    since = {(r.id, r.status): uow.session.get_one(Run, r.id).status_since for r in own.runs}
    return [
        _of_one(uow, member.name, name, heard)
        for name, heard in ({member.name: Heard(own, since)} | others).items()
    ]


def _of_one(uow: UnitOfWork, me: str, machine: str, heard: Heard) -> MachinePresence:
    report = heard.report
    theirs = Task.id.in_({run.task_id for run in report.runs})
    titles = dict(uow.session.execute(sa.select(Task.id, Task.title).where(theirs)).all())
    runs = [
        PresentRun(
            **run.model_dump(exclude={"status"}),
            title=titles.get(run.task_id or ""),
            status=_STATUSES.get(run.status, RunStatus.WORKING),  # a newer version may have more
            status_since=heard.since[run.id, run.status],
        )
        for run in report.runs
    ]
    return MachinePresence(
        machine=machine,
        is_self=machine == me,
        runs=runs,
        omitted=report.omitted,
        granted=report.grants.get(me, []),
        ships_logs=me in report.ships_logs_to,
    )
