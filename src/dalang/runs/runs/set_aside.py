"""Hook calls that could not be taken in whole. They are kept apart, so that later ones go on."""

import json
from contextlib import suppress

from dalang.agents.hooks import Decide, Json
from dalang.agents.signals import Dialog, Report, Route
from dalang.base.notifications.api import Level, notify
from dalang.core.events import Event
from dalang.core.failures import cause_of
from dalang.core.home import write_private
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.files import RunFiles
from dalang.runs.runs.service import get_run

MOST_KEPT = 20
_REFUSED = "Dalang could not take in this request. Check its input, and try it another way."


def keep(uow: UnitOfWork, run_id: str, delivery_id: str, payload: Json, error: Exception) -> None:
    run = get_run(uow, run_id)
    folder = RunFiles(uow.home, run.id, run.launch_id).set_aside
    with suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
        if len(list(folder.iterdir())) < MOST_KEPT:
            write_private(folder / delivery_id, json.dumps(payload))
    title = f"A hook call of {run.agent} was set aside"
    body = (
        f"{cause_of(error)} The run goes on, but its activity may have a gap. If it seems to wait, "
        f"look at its terminal. The call is in {folder}."
    )
    about = Event(**run.subjects())
    notify(uow, f"hook-set-aside:{run.launch_id}", Level.WARNING, title, body, about=about)


def reply(report: Report) -> Decide | None:
    """Its question may never reach the inbox, so the agent must not wait for an answer."""
    if isinstance(report.signal, Dialog) and report.signal.route is Route.REPLY:
        return Decide(allow=False, reason=_REFUSED)
    return None
