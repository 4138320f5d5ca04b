"""A specialist's context document. It writes the one in its worktree; the channel keeps it."""

import hashlib
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import NotFound
from dalang.core.home import Home, write_private
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.channel import Channel
from dalang.crew.events import ContextSaved
from dalang.crew.mail import service as mail
from dalang.crew.models import Specialist
from dalang.crew.schemas import ContextDocument
from dalang.runs.runs.api import Run
from dalang.system.git_files import read_at, read_in

#: Snapshots keep it, and it is never committed for the agent.
FOLDER = ".dalang/context"
PATH = f"{FOLDER}/context.md"
LARGEST = 1024 * 1024
#: In place of a hash, so that the specialist is told only once.
_TOO_LARGE = "too large"


def request_for(occasion: str) -> str:
    return (
        f"{occasion} Start nothing new, and rewrite your context document {PATH} so that you "
        "could go on from it alone, without this conversation. Then end your turn."
    )


def pause_request(uow: UnitOfWork, run: Run) -> str | None:
    return request_for("Pause now.") if roster.of_run(uow, run) else None


def was_written(home: Home, run: Run) -> bool:
    """Since its process began, and small enough to be kept."""
    with suppress(OSError):
        written = datetime.fromtimestamp((run.cwd(home) / PATH).stat().st_mtime, UTC)
        is_new = run.launch.started_at is not None and written > run.launch.started_at
        return is_new and not _is_too_large(run.cwd(home))
    return False


def saved(home: Home, specialist: Specialist) -> str | None:
    channel = Channel(home, specialist.crew_id)
    with suppress(NotFound):
        return read_in(channel.saved_context, channel.context_of(specialist.prefix).name).text
    return None


async def save(app: App, specialist_id: str, snapshot: str | None = None) -> None:
    """Keep the worktree's document if the agent has changed it. `snapshot` outlives the folder."""
    async with app.lock("context", specialist_id):
        specialist = await app.db.read(lambda uow: uow.session.get(Specialist, specialist_id))
        worktree = specialist.task.worktree if specialist and specialist.task else None
        if specialist is None or worktree is None:
            return
        try:
            if (folder := worktree.path(app.home)).is_dir() or snapshot is None:
                file = read_in(folder, PATH, LARGEST)
            else:
                file = await read_at(specialist.project.git, snapshot, PATH, LARGEST)
        except NotFound:
            return
        if file.size > LARGEST:
            await app.db.write(_refuse, specialist.id)
        elif (text := file.text) and text.strip() and _hash(text) != specialist.context_hash:
            channel = Channel(app.home, specialist.crew_id)
            channel.create()
            write_private(channel.context_of(specialist.prefix), text)
            await app.db.write(_record, specialist.id, text)


async def restore(app: App, specialist: Specialist, worktree: Path) -> str | None:
    """Before a launch: put the newest document in the worktree, and return it."""
    await save(app, specialist.id)
    async with app.lock("context", specialist.id):
        text, folder = saved(app.home, specialist), worktree / FOLDER
        if folder.resolve() == worktree.resolve() / FOLDER:  # a link would lead somewhere else
            folder.mkdir(parents=True, exist_ok=True)
            write_private(folder / ".gitignore", "*\n")  # so that `git add -A` leaves it out
            if text and not _is_too_large(worktree):  # which is newer, and has no other copy
                write_private(worktree / PATH, text)
                await app.db.write(_record, specialist.id, text)
        return text


def _is_too_large(worktree: Path) -> bool:
    with suppress(OSError):
        return (worktree / PATH).lstat().st_size > LARGEST
    return False


def _refuse(uow: UnitOfWork, specialist_id: str) -> None:
    specialist = uow.session.get(Specialist, specialist_id)
    if specialist and specialist.context_hash != _TOO_LARGE:
        specialist.context_hash = _TOO_LARGE
        subject = "Your context document was not saved"
        body = f"{PATH} is over {LARGEST // 2**20} MiB. Shorten it, or it ends with this task."
        mail.tell(uow, specialist.crew_id, specialist.prefix, subject, body, wakes=False)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _record(uow: UnitOfWork, specialist_id: str, text: str) -> None:
    if specialist := uow.session.get(Specialist, specialist_id):
        specialist.context_hash = _hash(text)
        about = {"crew_id": specialist.crew_id, "project_id": specialist.project_id}
        uow.record(ContextSaved(prefix=specialist.prefix, **about))


def show(uow: UnitOfWork, actor: Actor, project: str | None, prefix: str) -> ContextDocument:
    member = roster.identify(uow, actor, project, Capability.CREW_READ)
    specialist = roster.get_specialist(uow, member.crew_id, prefix)
    text, file = saved(uow.home, specialist), Channel(uow.home, member.crew_id).context_of(prefix)
    time = datetime.fromtimestamp(file.stat().st_mtime, UTC) if text else None
    return ContextDocument(prefix=prefix, text=text, saved_at=time)
