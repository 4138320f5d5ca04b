"""End a launch: every process, then the pane, then the record of how it ended."""

import signal
import sys
from contextlib import suppress

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.failures import cause_of, log_failure
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs import guards, hooks, status
from dalang.runs.runs.events import RunEnded
from dalang.runs.runs.files import MARK, RunFiles
from dalang.runs.runs.history import save_transcript
from dalang.runs.runs.models import Continuity, HookDelivery, Outcome, Process, Run, Wanted
from dalang.runs.runs.service import get_run
from dalang.runs.worktrees.api import vacated
from dalang.system import process_tree
from dalang.system.process import ProgramMissing
from dalang.system.tmux import Tmux

_FROM_OUTSIDE = (signal.SIGHUP, signal.SIGKILL, signal.SIGTERM)
_RESUME_FAILED = "The earlier conversation could not be resumed."


async def end_processes(app: App, run: Run) -> str:
    """Needs neither the database nor disk space. Returns the pane's last text."""
    files = RunFiles(app.home, run.id, run.launch_id)
    async with app.lock("ending", run.id):
        with suppress(ProgramMissing):  # no tmux, and so no pane
            # Before the kill, since a TUI wipes its screen on the way out.
            text = await save_transcript(app, run)
            keeper = files.keeper_pid()
            # On Linux, a keeper that saw its agent exit has ended all that the agent left.
            if keeper or files.exit_code() is None or sys.platform != "linux":
                await process_tree.end_marked(MARK, run.id, keeper)
            await Tmux(app.home).kill(run.id)
            with suppress(OSError):
                files.spec.unlink()
            return text
    return ""


async def close(app: App, run: Run, launch_error: str | None = None) -> None:
    files = RunFiles(app.home, run.id, run.launch_id)
    text = await end_processes(app, run)
    crash_point("run.killed")
    try:
        await hooks.replay_spool(app, run)
    except OSError as error:
        log_failure("spool_not_replayed", error, run=run.id)
    last_lines = "\n".join([line for line in text.splitlines() if line][-6:])[-1000:]
    await app.db.write(_record_ended, run.id, files, launch_error, last_lines)
    app.resource(hooks.heard_from).discard(run.id)
    guards.forget(app, run.id)
    with suppress(OSError):
        files.token.unlink()


def _record_ended(
    uow: UnitOfWork, run_id: str, files: RunFiles, launch_error: str | None, last_lines: str
) -> None:
    skipped = uow.tolerate()  # the process has ended, whatever comes of that
    run, code = get_run(uow, run_id), files.exit_code()
    if files.stop_marker.exists():
        run.wanted = Wanted.STOPPED
    outcome, detail = _judge(run, code, launch_error, last_lines)
    if detail == _RESUME_FAILED:
        run.conversation_id = None
    ended_itself = code is not None and run.wanted is Wanted.RUNNING
    # A signal is reported as a shell would: 128 and its number.
    run.exit_code = (
        (code if code >= 0 else 128 - code) if code is not None and ended_itself else None
    )
    run.launch.outcome, run.launch.exit_code = outcome, run.exit_code
    vanished = code is None and run.wanted is Wanted.RUNNING and not launch_error
    run.launch.ended_at = None if vanished else uow.now
    run.process, run.token_hash, run.busy, run.draft = Process.ENDED, None, False, False
    uow.session.execute(sa.delete(HookDelivery).where(HookDelivery.run_id == run.id))
    status.refresh(uow, run, detail)
    ended = RunEnded(
        launch_id=run.launch_id, outcome=outcome, exit_code=run.exit_code, **run.subjects()
    )
    uow.record(ended)
    if outcome is Outcome.FAILED:
        title = f"Run failed: {run.title}"
        notify(uow, f"failed:{run.launch_id}", Level.ERROR, title, detail or "", about=ended)
    if run.worktree:
        uow.react(vacated, run.worktree)
    if skipped:
        title = f"Its end was not followed up: {run.title}"
        body = f"{cause_of(skipped[0])} Its work is kept. To go on: dalang run resume {run.id}"
        notify(uow, f"end-unfollowed:{run.launch_id}", Level.ERROR, title, body, about=ended)


def _judge(
    run: Run, code: int | None, launch_error: str | None, last_lines: str
) -> tuple[Outcome, str | None]:
    if run.wanted is Wanted.STOPPED:
        return (Outcome.COMPLETED, None) if run.complete else (Outcome.STOPPED, "Stopped.")
    if run.wanted is Wanted.PARKED:
        return Outcome.PARKED, None
    if launch_error:
        return Outcome.FAILED, launch_error
    if code == 0:
        return Outcome.COMPLETED, None
    killer = _killing_signal(run, code)
    if code is not None and killer is None:
        if run.launch.continuity is Continuity.CONVERSATION and not run.acknowledged:
            return Outcome.INTERRUPTED, _RESUME_FAILED
        how = f"exit {code}" if code > 0 else f"signal {-code}"
        return Outcome.FAILED, f"Failed, {how}.\n{last_lines}".strip()
    if run.complete:
        return Outcome.PARKED, "Its process ended after the work was finished."
    if killer is None:
        return Outcome.INTERRUPTED, "Its terminal vanished: tmux ended, or the machine restarted."
    return Outcome.INTERRUPTED, f"Its process was ended by signal {killer}."


def _killing_signal(run: Run, code: int | None) -> int | None:
    """The signal, if the agent was killed from outside. Ctrl-C is a person's wish, not a crash."""
    if code is None:
        return None
    if run.agent_kind == "command":
        return -code if -code in _FROM_OUTSIDE else None
    if code - 128 in _FROM_OUTSIDE:  # a CLI that catches the signal exits as a shell would
        return code - 128
    return -code if code < 0 and -code not in (signal.SIGINT, signal.SIGQUIT) else None
