"""One call to an agent for each entry. Whatever becomes of it, the entry is saved."""

import re

import sqlalchemy as sa

from dalang.base.prompts.api import load_prompts
from dalang.code.changelog.events import EntryRequested, EntryWritten
from dalang.code.changelog.models import Entry
from dalang.code.changelog.settings import ChangelogSettings
from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.core.events import Subjects
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import oneshot

#: The prompt states it, which makes an agent answer at once instead of exploring.
SECONDS = 120
_WRAPPED = re.compile(r"```(?:markdown|md)?\n(.*)\n```", re.DOTALL)
_MARKUP = re.compile(r"[\\*_\[\]<>#|~&]")


async def _write(app: App, entry_id: str) -> None:
    async with app.lock("changelog"):  # one agent at a time, however many entries wait
        entry = await app.db.read(lambda uow: uow.session.get(Entry, entry_id))
        if entry is None or not entry.writing:
            return
        try:
            body, problem = (await _ask(app, entry)).strip(), "The agent wrote nothing."
        except DalangError as error:
            body, problem = "", error.message
        if body:
            await app.db.write(_record, entry_id, body, None)
        else:
            listed = "\n".join("- " + _MARKUP.sub(r"\\\g<0>", change) for change in entry.changes)
            await app.db.write(_record, entry_id, listed, f"This is a plain list. {problem}")


async def _ask(app: App, entry: Entry) -> str:
    choice = app.settings.of(ChangelogSettings).choice
    prompt = (await load_prompts(entry.project)).render(
        "changelog/notes", project=entry.project.name, changes=entry.changes, seconds=SECONDS
    )
    shot = oneshot.OneShot(
        purpose="changelog",
        prompt=prompt,
        timeout=SECONDS,
        agent=choice.agent or entry.project.agent,
        model=choice.model,
        effort=choice.effort,
        subjects=Subjects(project_id=entry.project_id, task_id=None, run_id=None),
    )
    reply = (await oneshot.ask(app, shot)).replace("\0", "").replace("\r\n", "\n").strip()
    return wrapped[1] if (wrapped := _WRAPPED.fullmatch(reply)) else reply


def _record(uow: UnitOfWork, entry_id: str, body: str, warning: str | None) -> None:
    if entry := uow.session.get(Entry, entry_id):
        entry.body, entry.warning, entry.writing = body, warning, False
        entry.searchable = f"{entry.title}\n{body}".casefold()
        uow.record(
            EntryWritten(entry_id=entry.id, fallback=entry.fallback, project_id=entry.project_id)
        )


RECONCILER = Reconciler(
    "changelog",
    lambda uow: uow.session.scalars(sa.select(Entry.id).where(Entry.writing)),
    _write,
    [wake_on(EntryRequested, lambda event: event.entry_id)],
)
