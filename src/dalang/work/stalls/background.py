"""A task's turn has ended while its commands or subagents go on: the finish waits for them."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.agents.registry import ADAPTERS
from dalang.agents.signals import Choice
from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.core.home import Home
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Holdup, LaunchPlan, Run, RunFiles, status
from dalang.system.background_jobs import Job, find_jobs
from dalang.system.git import Git, name_some
from dalang.system.git_status import read_status
from dalang.work.stalls import inbox, nudges
from dalang.work.stalls.events import WaitBegan
from dalang.work.stalls.models import Stall, Turn
from dalang.work.stalls.settings import StallSettings

#: Stands among a turn's subagents for one that was asked for, and has not shown itself yet.
STARTING = ""
KEEP_WAITING = Choice("Keep waiting", "For as long again")
STOP_WAITING = Choice("Stop waiting", "Go on with the files as they are")

# All in seconds.
QUIET_SECONDS = 3  # without a sign of work, before the wait ends
SERVICE_SECONDS = 60  # the most that a server or a watcher which keeps writing is waited for
_WAKE_SECONDS = 10  # for a CLI that tells its agent of the end, which may then have more to do
_LOOK_SECONDS, _LOOK_SECONDS_IN_INBOX = 1.5, 10
#: Of one core. A test suite may listen too, but a server with no visitor does not compute.
_BUSY_SHARE = 0.25


async def clear_mark(_app: App, launch: LaunchPlan) -> None:
    """Inherited from a user who works inside that CLI, it would make the agent itself a command."""
    if (mark := launch.adapter.command_mark) and launch.adapter.env.get(mark):
        launch.variables[mark] = ""


def wait_if_any(uow: UnitOfWork, turn: Turn) -> None:
    if turn.ignores_background:
        return
    jobs = _jobs(uow.home, turn.run)
    if not (jobs or turn.subagents):
        turn.told_of_background, turn.due_at = False, None
        return
    due = turn.due_at or _a_wait_from_now(uow)
    nudges.wait_until(uow, turn, due, Holdup.BACKGROUND)
    _show(uow, turn, _at_work(turn, jobs))


def take_decision(uow: UnitOfWork, turn: Turn, answer: str) -> bool:
    """False for an answer that is meant for the agent."""
    if answer == KEEP_WAITING.label:
        nudges.wait_until(uow, turn, _a_wait_from_now(uow), Holdup.BACKGROUND)
        return True
    if answer == STOP_WAITING.label:
        turn.ignores_background, turn.run.busy = True, False  # a subagent's tool made it busy
    nudges.end_wait(uow, turn)
    return turn.ignores_background


def _a_wait_from_now(uow: UnitOfWork) -> datetime:
    return uow.now + timedelta(minutes=uow.settings.of(StallSettings).background_minutes)


def _jobs(home: Home, run: Run) -> list[Job]:
    mark = ADAPTERS[run.agent_kind].command_mark
    keeper = RunFiles(home, run.id, run.launch_id).keeper_pid()
    return find_jobs(keeper, mark) if keeper and mark else []


def _at_work(turn: Turn, jobs: list[Job]) -> list[str]:
    names = list(dict.fromkeys(f"`{job.name}`" for job in jobs if not job.is_service))
    count = len(set(turn.subagents) - {STARTING})
    return [*names, f"{count} subagent{'s' * (count > 1)}"] if count else names


def _show(uow: UnitOfWork, turn: Turn, names: list[str]) -> None:
    if names and turn.due_at:
        until = nudges.clock_time(turn.due_at)
        detail = f"Waiting until {until} at most for background work: {name_some(names)}."
    else:
        detail = f"Waiting up to {SERVICE_SECONDS} s for its background commands to fall quiet."
    status.refresh(uow, turn.run, detail)


@dataclass
class _Watch:
    """What has been seen during one wait."""

    began: float = field(default_factory=time.monotonic)
    looked: float = field(default_factory=time.monotonic)
    ends: float = field(default_factory=lambda: time.monotonic() + QUIET_SECONDS)
    cpu_seconds: float | None = None
    shown: tuple[datetime | None, bool] | None = None

    def computing(self, jobs: list[Job]) -> list[str]:
        now, used = time.monotonic(), sum(job.cpu_seconds for job in jobs)
        share = 0 if self.cpu_seconds is None else (used - self.cpu_seconds) / (now - self.looked)
        self.looked, self.cpu_seconds = now, used
        busiest = sorted(jobs, key=lambda job: job.cpu_seconds)[-1:]
        return [f"`{job.name}`" for job in busiest if share >= _BUSY_SHARE]

    def extend(self, seconds: float) -> None:
        self.ends = max(self.ends, time.monotonic() + seconds)


def _waiting(uow: UnitOfWork, run_id: str) -> Turn | None:
    turn = uow.session.get(Turn, run_id)
    return turn if turn and turn.run.holdup is Holdup.BACKGROUND else None


def _watches(_app: App) -> dict[str, _Watch]:
    return {}


def forget(app: App, run_id: str) -> None:
    app.resource(_watches).pop(run_id, None)


async def _step(app: App, run_id: str) -> float | None:
    if (turn := await app.db.read(_waiting, run_id)) is None:
        forget(app, run_id)
        return None
    watch, run = app.resource(_watches).setdefault(run_id, _Watch()), turn.run
    jobs = await asyncio.to_thread(_jobs, app.home, run)
    computing, awaited = watch.computing(jobs), _at_work(turn, jobs)
    wakes_agent = awaited and ADAPTERS[run.agent_kind].subagent_wakes_parent
    if names := awaited or computing:
        watch.extend(_WAKE_SECONDS if wakes_agent else QUIET_SECONDS)
        is_overdue = turn.due_at is not None and turn.due_at <= app.clock() and not run.waiting
        if is_overdue or watch.shown != (turn.due_at, run.waiting):
            watch.shown = turn.due_at, run.waiting
            await app.db.write(_go_on_waiting, run_id, names)
    elif time.monotonic() >= watch.ends:
        may_write = jobs and time.monotonic() - watch.began < SERVICE_SECONDS
        if not (may_write and await _has_fresh_files(app, run)):
            await app.db.write(_conclude, run_id, turn.due_at)
            forget(app, run_id)
    return _LOOK_SECONDS_IN_INBOX if run.waiting else _LOOK_SECONDS


async def _has_fresh_files(app: App, run: Run) -> bool:
    """Logs and ignored files do not count: a server writes those for as long as it runs."""
    root, since = run.cwd(app.home), time.time() - QUIET_SECONDS
    with suppress(DalangError):  # the finish will say what is wrong with git
        for change in (await read_status(Git(root))).changes:
            with suppress(OSError):
                file = root / change.path
                if file.suffix not in (".log", ".out") and file.lstat().st_mtime > since:
                    return True
    return False


def _go_on_waiting(uow: UnitOfWork, run_id: str, names: list[str]) -> None:
    if (turn := _waiting(uow, run_id)) is None or turn.run.waiting:
        return
    minutes, what = uow.settings.of(StallSettings).background_minutes, name_some(names)
    if turn.due_at and turn.due_at > uow.now:
        _show(uow, turn, names)
    elif turn.told_of_background:
        text = f"The task cannot finish while its background work runs: {what}."
        inbox.ask(uow, turn, Stall.BACKGROUND, text, KEEP_WAITING, STOP_WAITING)
    else:
        turn.told_of_background = True
        text = (
            f"Your background work is still running after {minutes:g} minutes: {what}. The task "
            "cannot finish until it ends. Wait for what the task needs, stop the rest, and then "
            "end your turn."
        )
        nudges.tell(uow, turn, text, "Its agent is being told that background work still runs.")


def _conclude(uow: UnitOfWork, run_id: str, due_at: datetime | None) -> None:
    turn = _waiting(uow, run_id)
    if turn is None or turn.due_at != due_at or _at_work(turn, []):
        return
    turn.subagents, turn.told_of_background, turn.run.busy = [], False, False
    if turn.stall is Stall.BACKGROUND:
        inbox.withdraw(uow, turn, "The background work has ended.")
    nudges.end_wait(uow, turn)
    status.settle(uow, turn.run)


RECONCILER = Reconciler(
    "background work",
    lambda uow: uow.session.scalars(
        sa.select(Turn.run_id).join(Run).where(Run.holdup == Holdup.BACKGROUND)
    ),
    _step,
    [wake_on(WaitBegan, lambda event: event.run_id)],
)
